x <- diabetes_x[1:40, 1:5]
y <- diabetes_y[1:40]
truth <- c(1, 0, -1, 0, 0)

test_that("errors name the argument and the cause", {
  expect_refused(lasso_path(x, y[-1]), "`y` has 39 values, but the predictors have 40 rows")
  expect_refused(lasso_path(replace(x, 83, NA), y), "row 3 of column 3 \\(\"bmi\"\\)")
  expect_refused(lasso_path(replace(x > 30, 42, NA), y), "row 2 of column 2")
  expect_refused(lasso_path(x, replace(y, 5, Inf)), "`y`.*row 5")
  expect_refused(lasso_path(x[0, ], y[0]), "`x` is empty")
  expect_refused(lasso_path(matrix("a", 40, 2), y), "`x` must be a numeric matrix")
  expect_refused(lasso_path(x, factor(y)), "`y` must be numeric")
  expect_refused(lasso_path(x * 1e300, y), "too large or too small")
  expect_refused(lasso_path(x * 1e200, y * 1e-200), "overflow")
  expect_refused(lasso_path(x, y, standardise = FALSE), "Did you mean `standardize`")
  expect_refused(coef(lasso_path(x, y), lamda = 1), "Did you mean `lambda`")
  expect_refused(recover_signs(x, y, fwer = 2), "`fwer` must be a number.*not 2")
  expect_refused(lasso_path(y ~ absent, diabetes), "absent")
  expect_refused(basis_pursuit(y ~ bmi + offset(bp), diabetes), "offset")
  error <- expect_refused(recover_signs(x), "Give either")
  expect_equal(conditionCall(error), quote(recover_signs(x)))
})

test_that("sizes past the limits are refused before any work", {
  expect_too_large <- function(code) expect_error(code, "limit", class = "signlasso_size_error")
  expect_too_large(simulate_design(1e6, 1e6))
  expect_too_large(knockoffs(matrix(0, 3, 5001)))
  expect_too_large(recover_signs(matrix(0, 20, 2001), 1:20, method = "lasso"))
  expect_too_large(recovery_curves(x, 1, reps = 1e12))
  expect_too_large(coef(lasso_path(x, y), lambda = 1:2e9))
})

test_that("an invalid sparse matrix is refused", {
  skip_if_not_installed("Matrix")
  good <- Matrix::Matrix(x, sparse = TRUE)
  edits <- list(
    i = rev(good@i), i = good@i + 1L, i = good@i - 1L, p = rev(good@p),
    p = good@p[-2], x = good@x[-1], Dim = c(40L, 6L)
  )
  for (k in seq_along(edits)) {
    bad <- good
    attr(bad, names(edits)[[k]]) <- edits[[k]]
    expect_refused(lasso_path(bad, y), "not a valid sparse matrix")
    expect_refused(predict(lasso_path(x, y), bad), "`newdata`")
    expect_refused(knockoff_filter(x, y, knockoffs = bad), "`knockoffs`")
  }
})

bad_values <- list(
  NULL, NA, NaN, Inf, -Inf, -1, 0, 0.5, 1e300, 1e-310, 2^31, numeric(), "a", NA_character_,
  TRUE, 1i, as.raw(1), 1:3, 1:40, c(NA, 1:4), factor("a"), Sys.Date(), I(2), list(), list(1, "a"),
  sum, y ~ 1, quote(a), globalenv(), matrix(0, 0, 0), matrix(NA, 40, 5), matrix(1, 40, 5),
  matrix(1e300, 5, 5), array(1, c(2, 2, 2)), data.frame(), data.frame(a = I(as.list(1:40)))
)

# What is wrong with how `call` ends, or NULL if it gives our error or, when it `may_pass`, an
# answer without gaps.
misbehaviour <- function(call, may_pass = FALSE) {
  tryCatch(
    {
      result <- suppressMessages(call())
      numbers <- if (inherits(result, "signlasso_fit")) coef(result) else result
      if (!may_pass) "accepted" else if (is.numeric(numbers) && anyNA(numbers)) "NA"
    },
    signlasso_internal_error = conditionMessage,
    signlasso_error = function(error) NULL,
    error = conditionMessage, warning = conditionMessage
  )
}

# No argument can be one of these.
is_nonsense <- function(value) {
  is.complex(value) || is.environment(value) || is.name(value) || identical(value, list(1, "a")) ||
    (is.atomic(value) && anyNA(value)) || identical(value, "a")
}

expect_robust <- function(name, good, arguments) {
  problems <- character()
  for (argument in arguments) {
    for (k in seq_along(bad_values)) {
      good_but <- replace(good, argument, bad_values[k])
      may_pass <- argument != "misspelt" && !is_nonsense(bad_values[[k]])
      problem <- misbehaviour(\() do.call(name, good_but, quote = TRUE), may_pass)
      problems <- c(problems, sprintf("%s(%s = bad_values[[%d]]): %s", name, argument, k, problem))
    }
  }
  testthat::expect(length(problems) == 0, paste(head(problems), collapse = "\n"))
}

test_that("every argument of every export survives every kind of bad value", {
  fitting <- list(x = x, y = y)
  calls <- list(
    lasso_path = fitting, recover_signs = fitting, cv_lasso = fitting, adaptive_lasso = fitting,
    basis_pursuit = c(fitting, radius = 900), knockoff_filter = fitting,
    knockoff_threshold = c(fitting, lambda = 1, fwer = 0.3),
    noise_feature_study = c(fitting, n = 20, reps = 1),
    knockoffs = list(x = x), irrepresentability = list(x = x, signs = truth),
    identifiability = list(x = x, signs = truth),
    recovery_bound = list(x = x, signs = truth, lambda = 1, reps = 5),
    lambda_for_bound = list(x = x, size = 1, reps = 5),
    lambda_amp = list(n = 9, p = 9, size = 1, magnitude = 1),
    recovery_curves = list(x = x, sizes = 1, reps = 2), simulate_design = list(n = 3, p = 3),
    sign_recovery_study = list(x = x, size = 1, magnitude = 1, reps = 1, rounds = 1),
    effect_groups = list(fit = recover_signs(x, y)),
    sign_probabilities = list(fit = recover_signs(x, y)),
    summary_statistics = list(z = c(1, 2), correlation = diag(2), n = 50),
    from_glmnet = c(fitting, s = 1), fit_like_glmnet = c(fitting, s = 1),
    recover_many = list(x = x, traits = cbind(a = y)),
    read_plink = list(path = system.file("extdata", "example.bed", package = "signlasso")),
    path_criteria = list(object = lasso_path(x, y)), signs = list(object = recover_signs(x, y))
  )
  expect_setequal(names(calls), getNamespaceExports("signlasso"))
  for (name in names(calls)) {
    expect_robust(name, calls[[name]], c(setdiff(names(formals(name)), "..."), "misspelt"))
    for (left_out in head(names(calls[[name]]), 2)) {
      without <- \() do.call(name, replace(calls[[name]], left_out, NULL))
      expect_null(misbehaviour(without, may_pass = name == "sign_recovery_study"), name)
    }
  }
  expect_robust(
    "lasso_path", list(formula = y ~ ., data = diabetes),
    c("formula", "data", "na.action", "subset", "weights", "covariates")
  )
})

test_that("so do the methods", {
  pdf(NULL)
  on.exit(dev.off())
  path <- lasso_path(x, y)
  expect_robust("coef", list(path), c("lambda", "size", "l1", "step", "criterion", "refit"))
  expect_robust("plot", list(path), c("xvar", "labels"))
  for (fit in example_fits()) {
    expect_robust(
      "predict", list(fit, newdata = diabetes),
      c("newdata", "lambda", "covariates", "type", "offset", "interval")
    )
    expect_robust("signs", list(fit), "threshold")
  }
})

test_that("a fit with parts removed is refused or still right", {
  pdf(NULL)
  on.exit(dev.off())
  uses <- list(coef, fitted, nobs, \(fit) predict(fit, diabetes), \(fit) capture.output(fit))
  for (fit in example_fits()) {
    for (part in names(fit)) {
      damaged <- fit
      damaged[[part]] <- NULL
      for (use in uses) expect_refused(use(damaged), "not a whole fit")
    }
    for (part in intersect(c("knots", "training", "path"), names(fit))) {
      for (inner in names(Filter(length, fit[[part]]))) {
        damaged <- fit
        damaged[[part]][[inner]] <- NULL
        expect_refused(coef(damaged), "not a whole fit")
      }
    }
  }
  path <- lasso_path(x, y)
  path$knots$index[[1]] <- 99L
  expect_refused(coef(path), "damaged")
})

test_that("inputs are left untouched", {
  inputs <- list(x = x + 0, y = y + 0, weights = 1:40 + 0, penalty_factor = 1:5 + 0)
  before <- serialize(inputs, NULL)
  do.call(cv_lasso, inputs)
  do.call(knockoff_filter, inputs[1:2])
  expect_identical(serialize(inputs, NULL), before)
})

test_that("a request must have exactly its fields", {
  good <- list(n = 9, p = 9, size = 1, magnitude = 1)
  expect_fault <- function(entry, request, reason) {
    expect_error(call_rust(entry, request), reason, class = "signlasso_internal_error")
  }
  expect_gt(call_rust("lambda_amp", good)$lambda, 0)
  expect_fault("lambda_amp", good[-1], "missing field n")
  expect_fault("lambda_amp", c(good, extra = 1), "unknown field extra")
  expect_fault("lambda_amp", replace(good, "p", "9"), "expected a number in p")
  expect_fault("absent", good, "unknown entry point")
  expect_error(
    call_on_data("condition_index", design_data(x), list(
      support = list(columns = 1L, signs = 1, standardize = TRUE), condition = "other"
    )),
    "unknown choice other"
  )
})
