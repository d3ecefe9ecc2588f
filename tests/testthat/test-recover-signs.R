confirmed <- function(fit) signs(fit)[signs(fit) != 0]

test_that("diabetes has four confirmed signs, and hdl is only one of a group", {
  fit <- recover_signs(y ~ ., diabetes)
  expect_identical(confirmed(fit), c(sex = -1L, bmi = 1L, bp = 1L, ltg = 1L))
  expect_gt(length(intersect(fit$rivals$hdl, c("tc", "ldl", "tch"))), 0)
  model <- lm(y ~ sex + bmi + bp + hdl + ltg, diabetes)
  expect_same(predict(fit, diabetes), fitted(model))
  expect_same(fit$sigma, summary(model)$sigma)
  expect_output(print(summary(fit)), "only a linear model.*Irrepresentability.*Identifiability")
  expect_contains(plotted_text(plot(fit)), c("bmi", "Confirmed"))
})

test_that("with few columns and plain noise, the test is lm()'s with Holm's adjustment", {
  data <- transform(diabetes, w = rep(c(0, 1, 2), length.out = 442), band = cut(age, 4))
  fit <- recover_signs(y ~ . - w - age, data, weights = w, robust = FALSE)
  model <- lm(y ~ . - w - age, data, weights = w)
  table <- as.data.frame(fit)
  expected <- cbind(coef(summary(model))[-1, ], confint(model)[-1, ])
  expected[, 4] <- p.adjust(expected[, 4], "holm")
  columns <- c("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")
  expect_same(as.matrix(table[columns]), expected[table$predictor, ])
  expect_same(confint(fit, level = 0.8), confint(model, level = 0.8)[-1, ])
  expect_same(anova(fit)$`Pr(>F)`, drop1(model, test = "F")$`Pr(>F)`[-1])
  skip_if_not_installed("generics")
  tidied <- generics::tidy(fit)[-1, ]
  expect_same(as.matrix(tidied[c("conf.low", "conf.high")]), expected[tidied$term, 5:6])
})

test_that("with many columns, the test is lm()'s beside both selections", {
  data <- simulated(80, 200, 3, 3)
  x <- data$x
  x[, 50] <- x[, 1] + 0.6 * x[, 50]
  x[, 70] <- x[, 60] + 0.3 * x[, 70]
  fit <- recover_signs(x, data$y, robust = FALSE)
  expect_same(confint(fit, 1), confint(lm(data$y ~ x[, c(1:3, 50)]))[2, ])
  expect_same(confint(fit, "x60"), confint(lm(data$y ~ x[, c(60, 1:3, 70)]))[2, ])
  expect_equal(
    confint(recover_signs(cbind(x, x[, 1], 5), data$y), 201:202)[, 2], c(x201 = Inf, x202 = Inf)
  )
  expect_refused(confint(fit, "absent"), "absent")
})

test_that("the threshold is Bonferroni's, for few rows and for many", {
  for (n in c(8, 100, 990, 1020, 20000)) {
    data <- simulated(n, 30, 1, magnitude = 50)
    fit <- recover_signs(data$x, data$y, fwer = 0.001)
    expect_same(
      fit$threshold,
      qt(0.001 / 60, n - 1 - if (n < 120) length(fit$column) else 30, lower.tail = FALSE), 1e-6
    )
  }
})

test_that("strong signs are found with more columns than rows", {
  for (shape in list(c(100, 300, 20, 2), c(100, 300, 5, 5, 0.9), c(600, 1500, 90, 1))) {
    data <- do.call(simulated, as.list(shape))
    expect_same(signs(recover_signs(data$x, data$y, fwer = 0.005)), sign(data$b))
  }
})

test_that("many effects of one size are found, though they hide on a short path", {
  data <- simulated(1000, 1600, 200)
  expect_same(signs(recover_signs(data$x, data$y)), data$b)
})

test_that("the answer is fixed, and leaves R's random stream alone", {
  data <- simulated(60, 200, 5, 0.7)
  before <- .Random.seed
  first <- recover_signs(data$x, data$y)
  expect_identical(.Random.seed, before)
  set.seed(99)
  expect_identical(recover_signs(data$x, data$y), first)
})

test_that("the Nile's break is a group of neighbouring years", {
  x <- outer(1871:1970, setNames(nm = 1872:1970), ">=")
  fit <- recover_signs(x, Nile)
  table <- as.data.frame(fit)
  expect_equal(table[c("predictor", "sign", "status", "group")], data.frame(
    predictor = "1899", sign = -1L, status = "uncertain", group = TRUE
  ))
  expect_contains(fit$rivals[["1899"]], c("1898", "1900"))
  expect_within(as.numeric(fit$rivals[["1899"]]), 1899, 6)
})

test_that("noiseless, constant and duplicated data are handled", {
  data <- simulated(40, 100, 4)
  exact <- drop(data$x %*% data$b)
  expect_same(signs(recover_signs(data$x, exact)), sign(data$b))
  expect_output(print(recover_signs(data$x, rep(2, 40))), "response does not vary")
  expect_output(print(recover_signs(0 * data$x, data$y)), "no predictor varies")
  expect_output(print(recover_signs(data$x[, 50:60], data$y)), "no predictor stands out")
  for (y in list(exact, exact + 0.1 * rnorm(40))) {
    fit <- recover_signs(cbind(data$x, 3 - 2 * data$x[, 1]), y)
    expect_same(signs(fit), c(0, sign(data$b[-1]), 0))
    last <- as.data.frame(fit)[4, ]
    expect_setequal(c(last$predictor, last$rivals), c("x1", "x101"))
  }
})

test_that("every hard input gives finite estimates or a clear refusal", {
  for (case in hard_inputs(2)) {
    if (nrow(case$x) < 4) {
      expect_refused(recover_signs(case$x, case$y), "at least 4 rows")
    } else {
      fit <- recover_signs(case$x, case$y)
      expect_true(all(is.finite(c(coef(fit), fit$statistic, fit$p_value))))
      expect_false(anyNA(confint(fit, 1)))
      expect_output(print(summary(fit)), "Noise|Logistic")
    }
  }
})

test_that("many huge effects are found in few rows", {
  for (shape in list(c(20, 10, 10, 5), c(100, 40, 35, 1), c(300, 240, 100, 1))) {
    data <- do.call(simulated, as.list(shape))
    expect_same(signs(recover_signs(data$x, data$y))[data$b != 0], sign(data$b[data$b != 0]))
  }
})

test_that("which levels differ does not depend on the reference, which is named", {
  set.seed(2)
  level <- factor(rep(letters[1:8], each = 20))
  data <- data.frame(
    level, simulate_design(160, 150), y = 2 * (level == "a") + 4 * (level == "h") + rnorm(160)
  )
  differs <- function(reference) {
    fit <- recover_signs(y ~ ., transform(data, level = relevel(level, reference)))
    expect_output(print(fit), paste("compared with level =", reference))
    expect_lt(anova(fit)["level", "Adjusted"], 1e-10)
    append(signs(fit)[1:7], 0, match(reference, letters) - 1)
  }
  contrasts <- vapply(letters[1:8], differs, numeric(8))
  means <- c(2, numeric(6), 4)
  expect_same(contrasts, sign(outer(means, means, "-")))
  expect_same(signs(recover_signs(model.matrix(y ~ ., data)[, -1], data$y))[1:7], contrasts[-1, 1])
})

test_that("signs do not change with the sign of y, or the order of columns or rows", {
  for (seed in 1:15) {
    data <- simulated(80, c(15, 60, 200)[[1 + seed %% 3]], 6, 0.7, rho = 0.4, seed = seed)
    y <- data$y + rexp(80) * (seed %% 2)
    found <- signs(recover_signs(data$x, y))
    columns <- sample(ncol(data$x))
    rows <- sample(80)
    expect_same(signs(recover_signs(data$x, -y)), -found)
    expect_same(signs(recover_signs(data$x[, columns], y)), found[columns])
    expect_same(signs(recover_signs(data$x[rows, ], y[rows])), found)
    expect_same(signs(recover_signs(data$x[order(y), ], sort(y))), found)
  }
})

test_that("the rows that decide a verdict are named", {
  data <- simulated(50, 5, 1, 3)
  frame <- data.frame(
    data$x, odd = 1:50 == 7, y = data$y + 30 * (1:50 == 7), row.names = paste0("r", 1:50)
  )
  fit <- recover_signs(y ~ ., frame, subset = -1)
  expect_identical(confirmed(fit), c(X1 = 1L))
  expect_output(print(fit), "evidence for odd rests on row r7")
})

test_that("covariates stay in the model and remove confounding", {
  data <- simulated(200, 30, 2)
  age <- rnorm(200)
  frame <- data.frame(data$x, age = age, site = sample(c("a", "b"), 200, TRUE))
  frame$X10 <- frame$X10 + age
  frame$y <- data$y + 2 * age
  model <- lm(y ~ X1 + X2 + age + site, frame)
  fits <- list(
    recover_signs(y ~ ., frame, covariates = c("age", "site")),
    recover_signs(y ~ ., frame, covariates = ~ age + site),
    recover_signs(frame[1:32], frame$y, covariates = c("age", "site")),
    recover_signs(as.matrix(frame[1:30]), frame$y, covariates = frame[31:32])
  )
  for (fit in fits) {
    expect_identical(confirmed(fit), c(X1 = 1L, X2 = -1L))
    expect_equal(coef(fit)[coef(fit) != 0], coef(model))
    expect_same(predict(fit, frame), fitted(model))
  }
  bare <- recover_signs(data$x, frame$y, covariates = age)
  expect_refused(predict(bare, data$x), "`covariates` is needed")
  expect_same(predict(bare, data$x, covariates = age), fitted(bare))
  expect_lt(summary(bare)$irrepresentability, 1)
})

test_that("the papers' thresholded estimators need no truth", {
  data <- simulated(60, 90, 4, 3)
  for (method in c("lasso", "basis_pursuit")) {
    fit <- recover_signs(data$x, data$y, method = method)
    expect_same(signs(fit), sign(data$b))
    rescaled <- recover_signs(sweep(data$x, 2, 1:90, "*"), data$y, method = method)
    expect_same(signs(rescaled), sign(data$b))
    copied <- recover_signs(data$x[, c(1, 1:9)], data$y, method = method)
    expect_same(signs(copied), c(0, 0, sign(data$b[2:9])))
  }
  threshold <- knockoff_threshold(data$x, data$y, lambda = 1, covariance = diag(90))
  expect_refused(
    knockoff_threshold(cbind(diabetes_x, again = diabetes$bp), diabetes_y, 1), "duplicated.*\"bp\""
  )
  path <- lasso_path(data$x, data$y)
  expect_gt(sum(signs(path, lambda = 1) != 0), 4)
  expect_same(signs(path, lambda = 1, threshold = threshold), sign(data$b))
})

test_that("the thresholded estimators run on skewed, binary and rare columns", {
  columns <- list(\(n) exp(rnorm(n)), \(n) rbinom(n, 1, 0.11), \(n) rbinom(n, 2, 0.05))
  for (method in c("lasso", "basis_pursuit")) {
    found <- vapply(1:24, function(seed) {
      set.seed(seed)
      x <- matrix(columns[[1 + seed %% 3]](200 * 20), 200)
      found <- signs(recover_signs(x, 2 * x[, 1] - 2 * x[, 2] + rnorm(200), method = method))
      c(any(found[-(1:2)] != 0), all(found[1:2] == c(1, -1)))
    }, logical(2))
    expect_lte(sum(found[1, ]), 3)
    expect_gte(sum(found[2, ]), 22)
    skip_if_not_installed("MASS")
    expect_equal(signs(recover_signs(medv ~ ., MASS::Boston, method = method))[["ptratio"]], -1)
  }
})
