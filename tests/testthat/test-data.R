set.seed(1)
people <- data.frame(
  height = rnorm(60), visits = rpois(60, 3), smoker = runif(60) < 0.4,
  site = factor(sample(c("b", "a", "c"), 60, TRUE), c("b", "a", "c", "unused")),
  diet = sample(c("fish", "meat"), 60, TRUE),
  stage = ordered(sample(3, 60, TRUE)), seen = as.Date("2020-01-01") + sample(400, 60),
  y = rnorm(60)
)

least_squares <- function(...) coef(lasso_path(...), lambda = 0)[, 1]

test_that("formulas give lm()'s columns and predictions", {
  formulas <- c(
    y ~ ., y ~ . - diet - seen, y ~ site * height + log(visits + 1),
    y ~ poly(height, 2) + site:diet, exp(y) ~ . + height:site,
    y ~ site + diet + height - 1, y ~ 0 + site + I(height^2), y ~ (height + site + smoker)^2
  )
  for (formula in formulas) {
    model <- lm(formula, people)
    fit <- lasso_path(formula, people)
    expect_same(predict(fit, people[9:3, 8:1], lambda = 0), fitted(model)[9:3], 1e-7)
    expected <- setdiff(sub("smokerTRUE", "smoker", names(coef(model))), "(Intercept)")
    expect_equal(rownames(coef(fit))[-1], expected)
  }
  expect_same(least_squares(y ~ .^2, people[c(1:2, 8)]), coef(lm(y ~ .^2, people[c(1:2, 8)])))
})

test_that("every way of passing the data gives one answer", {
  expected <- coef(lasso_path(model.matrix(y ~ ., droplevels(people))[, -1], people$y))
  expect_same(coef(lasso_path(y ~ ., people)), expected)
  expect_same(coef(lasso_path(formula = y ~ ., data = people)), expected)
  expect_same(coef(people |> lasso_path(formula = y ~ .)), expected)
  expect_same(coef(lasso_path(people[-8], people["y"])), expected)
  skip_if_not_installed("tibble")
  expect_same(coef(lasso_path(y ~ ., tibble::as_tibble(people))), expected)
})

test_that("integer, logical and sparse matrices act as doubles", {
  skip_if_not_installed("Matrix")
  for (shape in list(c(400, 30), c(60, 300))) {
    x <- matrix(runif(prod(shape)) < 0.08, shape[[1]])
    y <- drop(x[, 1:3] %*% c(8, -8, 8)) + rnorm(nrow(x))
    folds <- rep_len(1:5, nrow(x))
    results <- function(x) {
      path <- lasso_path(x, y, weights = folds, max_steps = 25)
      c(
        path$lambda, predict(path, x), coef(recover_signs(x, y)),
        head(cv_lasso(x, y, folds)$curve$error, 20)
      )
    }
    sparse <- Matrix::Matrix(x + 0, sparse = TRUE)
    for (other in list(x, x + 0L, sparse, as(sparse, "TsparseMatrix"), sparse > 0)) {
      expect_same(results(other), results(x + 0), 1e-7)
    }
  }
})

test_that("a sparse matrix is never made dense, and keeps a large mean's digits", {
  skip_if_not_installed("Matrix")
  huge <- Matrix::sparseMatrix(
    sample(1e5, 5e5, TRUE), c(rep(1, 500), sample(1e5, 5e5 - 500, TRUE)),
    x = 1, dims = c(1e5, 1e5)
  )
  y <- 5 * huge[, 1] + rnorm(1e5)
  expect_equal(lasso_path(huge, y, max_steps = 3)$events$column[[1]], 1)
  expect_equal(recover_signs(huge, y)$selected, 1)
  case <- hard_inputs(1)$timestamps
  x <- cbind(case$x[, 1:2], diag(30)[, 1:20])
  expect_lt(path_gap(Matrix::Matrix(x, sparse = TRUE), case$y), 1e-9)
})

test_that("column names are only ever text", {
  odd <- c("blood pressure", "wiek \u017c", "stop('run')", "a`b", "1", "%s%n", "...", "if")
  frame <- setNames(diabetes[c(1:8, 11)], c(odd, "y"))
  fit <- lasso_path(y ~ ., frame)
  expect_equal(rownames(coef(fit))[-1], odd)
  expect_same(predict(fit, frame[9:1], lambda = 0), fitted(lm(y ~ ., diabetes[c(1:8, 11)])))
  mixed <- lasso_path(y ~ . + `blood pressure`:`1`, frame[-7])
  expect_equal(rownames(coef(mixed))[-1], c(odd[-7], "blood pressure:1"))
})

test_that("thousands of columns go through a formula, beside other terms", {
  data <- simulated(30, 6000, 1, 10)
  frame <- data.frame(data$x, y = data$y)
  expect_same(lasso_path(y ~ ., frame)$lambda, lasso_path(data$x, data$y)$lambda)
  expect_same(
    lasso_path(y ~ . + X1:X2, frame)$lambda,
    lasso_path(cbind(data$x, data$x[, 1] * data$x[, 2]), data$y)$lambda
  )
})

test_that("missing rows follow na.action", {
  fit <- lasso_path(Ozone ~ ., airquality)
  expect_same(coef(fit, lambda = 0), coef(lm(Ozone ~ ., airquality)))
  expect_output(print(fit), "111 rows \\(42 left out.*in Ozone \\(37\\), Solar.R \\(7\\)")
  expect_equal(is.na(predict(fit, airquality, lambda = 0)[, 1]), is.na(airquality$Solar.R))
  expect_equal(nobs(lasso_path(Ozone ~ . - Solar.R, airquality)), 116)
  padded <- lasso_path(Ozone ~ ., airquality, na.action = na.exclude)
  expect_same(
    residuals(padded, lambda = 0), residuals(lm(Ozone ~ ., airquality, na.action = na.exclude))
  )
  expect_refused(lasso_path(Ozone ~ ., airquality, na.action = na.fail), "missing values")
  expect_length(cv_lasso(Ozone ~ ., airquality, folds = airquality$Month)$folds, 111)
  airquality$Wind[[7]] <- Inf
  expect_refused(lasso_path(Ozone ~ ., airquality), "row 7 of column 2 \\(\"Wind\"\\)")
})

test_that("predictions for many rows are the product with the coefficients", {
  data <- simulated(1000, 210)
  fit <- lasso_path(data$x, data$y)
  lambda <- seq(0, 20, 2)
  for (x in list(data$x, Matrix::rsparsematrix(1000, 210, 0.1))) {
    expect_same(predict(fit, x, lambda), cbind(1, as.matrix(x)) %*% coef(fit, lambda))
  }
})

test_that("prediction names what is wrong with new data", {
  for (fit in list(lasso_path(y ~ ., people), lasso_path(y ~ site * height, people))) {
    expect_refused(predict(fit, people[-1]), "nothing named \"height\"")
    expect_refused(
      predict(fit, transform(people, site = "unused")), "\"site\".*not seen: \"unused\""
    )
    expect_refused(predict(fit, transform(people, height = "tall")), "\"height\".*categories")
    expect_refused(predict(fit, cbind(people, people[1])), "more than one column")
  }
})

test_that("repeated column names are matched only in the same order", {
  x <- diabetes_x
  colnames(x)[[2]] <- "age"
  fit <- lasso_path(x, diabetes_y)
  expect_same(predict(fit, x), fitted(fit))
  expect_refused(predict(fit, x[, 10:1]), "\"age\" names more than one")
  expect_refused(lasso_path(y ~ ., cbind(diabetes, diabetes[1])), "more than one column")
})

with_column <- function(mass) lasso_path(y ~ ., cbind(people, mass = I(mass)))

test_that("numbers and dates as text, and untidy labels, are refused by name", {
  numbers <- list(
    sub(".", ",", round(people$height, 2), fixed = TRUE), paste(41:100, "kg"),
    replace(as.character(people$visits), 5, "n/a"), replace(people$height, 1:55, "."),
    rep_len(c("0", "1", ""), 60), factor(c("n/a", rep_len(1:5, 59)))
  )
  for (text in numbers) {
    expect_refused(with_column(text), "\"mass\".*numbers as text, such as \".*Convert it")
    expect_refused(lasso_path(y ~ mass:height, cbind(people, mass = text)), "numbers as text")
  }
  expect_refused(lasso_path(people[1:2], numbers[[3]]), "`y` holds numbers as text.*\"n/a\"")
  days <- as.POSIXct("2020-01-01", "UTC") + 86400 * rep(1:6, 10)
  for (style in c("%F", "%d/%m/%Y", "%d.%m.%y", "%F %T", "%d%b%Y", "%B %d, %Y")) {
    expect_refused(with_column(replace(format(days, style), 1:40, "")), "\"mass\".*dates.*as.Date")
  }
  for (twin in c("Fish", "fish ")) {
    expect_refused(with_column(replace(people$diet, 1, twin)), "\"mass\".*only by case or spaces")
  }
})

test_that("a factor is taken at its word", {
  for (labels in list(
    c(1:22, "X", "Y"), c("AA", "Aa", "aa"), 1:25 / 10, format(people$seen[1:5])
  )) {
    column <- factor(rep_len(labels, 60))
    expect_equal(with_column(column)$training$layout$width, 9 + nlevels(column) - 1)
  }
})

test_that("ids are refused by name", {
  with_id <- cbind(people, who = paste0("P", 1:60))
  expect_refused(lasso_path(y ~ ., with_id), "\"who\".*an id")
  expect_same(least_squares(y ~ . - who, with_id), least_squares(y ~ ., people))
  expect_length(
    least_squares(y ~ dose, data.frame(dose = c("5 mg", "10 mg", "20 mg"), y = people$y)), 3
  )
})

test_that("values for each predictor are matched by name", {
  factors <- setNames(1:10, colnames(diabetes_x))
  expect_same(
    coef(lasso_path(y ~ ., diabetes, penalty_factor = rev(factors))),
    coef(lasso_path(y ~ ., diabetes, penalty_factor = 1:10))
  )
  expect_same(
    coef(lasso_path(y ~ ., diabetes, penalty_factor = c(sex = 0))),
    coef(lasso_path(y ~ ., diabetes, penalty_factor = replace(rep(1, 10), 2, 0)))
  )
  expect_refused(irrepresentability(diabetes_x, c(mass = 1)), "names \"mass\"")
})

test_that("the columns that cost most of the rows are named", {
  expect_refused(lasso_path(y ~ ., cbind(people, remarks = NA)), "remarks \\(60\\)")
  expect_message(with_column(c(1:20, rep(NA, 40))), "40 of 60 rows.*mass \\(40\\)")
})

test_that("declared missing codes count wherever they stand", {
  skip_if_not_installed("haven")
  coded <- function(values, rows) haven::labelled_spss(replace(values, rows, 999), na_values = 999)
  clean <- transform(diabetes, w = 1:442 %% 3 + 1, fold = 1:442 %% 5)
  messy <- clean
  messy[c("y", "w", "fold")] <- Map(coded, clean[c("y", "w", "fold")], 1:3)
  messy$bmi <- haven::labelled_spss(replace(clean$bmi, 4, -9), na_range = c(-Inf, 0))
  curve <- function(data) cv_lasso(log(y) ~ bmi + bp, data, folds = fold, weights = w)$curve
  expect_equal(curve(messy), curve(clean[-(1:4), ]))
  expect_refused(lasso_path(diabetes_x, messy$y), "`y` has a missing.*row 1")
  expect_equal(cv_lasso(y ~ bmi, clean, "fold")$folds, cv_lasso(y ~ bmi, clean, ~fold)$folds)
})

test_that("a response of several columns is refused", {
  skip_if_not_installed("survival")
  expect_refused(lasso_path(cbind(y, bp) ~ bmi, diabetes), "one column, not 2")
  expect_refused(basis_pursuit(diabetes_x, survival::Surv(diabetes_y)), "survival times")
})

test_that("a table that changes in place does not change a fit", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(diabetes)
  fits <- list(recover_signs(y ~ ., table), lasso_path(table, table$y, covariates = "age"))
  before <- lapply(fits, residuals)
  data.table::setkey(table, bmi)
  expect_identical(lapply(fits, residuals), before)
})

test_that("text in another encoding prints and predicts", {
  data <- data.frame(city = rep(c("Bonn", "K\xf6ln"), 30), y = rep(c(0, 5), 30) + people$y)
  for (table in list(
    data, setNames(transform(data, city = factor(city, unique(city))), c("St\xe4dte", "y"))
  )) {
    fit <- recover_signs(y ~ ., table)
    expect_output(print(fit), "K.*ln +[+]")
    expect_same(predict(fit, table), fitted(fit))
  }
})

test_that("rows of weight zero are as good as absent", {
  weights <- rep(c(2, 0, 1), length.out = 442)
  results <- function(rows) {
    set.seed(1)
    fit <- \(method) method(diabetes_x[rows, ], diabetes_y[rows], weights = weights[rows])
    list(path_criteria(fit(lasso_path)), fit(cv_lasso)$curve, as.data.frame(fit(recover_signs)))
  }
  expect_equal(results(1:442), results(weights > 0))
})
