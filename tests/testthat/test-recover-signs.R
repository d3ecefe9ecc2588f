confirmed <- function(fit) signs(fit)[signs(fit) != 0]

test_that("diabetes has five confirmed signs, refitted by least squares", {
  fit <- recover_signs(y ~ ., diabetes)
  expect_identical(confirmed(fit), c(sex = -1L, bmi = 1L, bp = 1L, hdl = -1L, ltg = 1L))
  model <- lm(y ~ sex + bmi + bp + hdl + ltg, diabetes)
  table <- as.data.frame(fit)
  expected <- coef(summary(model))[table$predictor, 1:3]
  expect_same(as.matrix(table[c("estimate", "std_error", "statistic")]), expected)
  expect_same(predict(fit, diabetes), fitted(model))
  expect_same(fit$sigma, summary(model)$sigma)
  expect_output(print(summary(fit)), "Irrepresentability.*below 1.*Identifiability")
  expect_contains(plotted_text(plot(fit)), c("bmi", "Confirmed"))
})

test_that("the threshold is Bonferroni's, for few rows and for many", {
  for (n in c(8, 100, 990, 1020, 20000)) {
    data <- simulated(n, 30, 1, magnitude = 50)
    fit <- recover_signs(data$x, data$y, fwer = 0.001)
    expect_same(fit$threshold, qt(0.001 / 60, n - 2 - length(fit$column), lower.tail = FALSE), 1e-6)
  }
})

test_that("strong signs are found with more columns than rows", {
  for (shape in list(c(100, 300, 20, 2), c(100, 300, 5, 5, 0.9), c(600, 1500, 90, 1))) {
    data <- do.call(simulated, as.list(shape))
    expect_same(signs(recover_signs(data$x, data$y)), sign(data$b))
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
      expect_true(all(is.finite(c(coef(fit), fit$statistic, fit$std_error))))
      expect_output(print(summary(fit)), "Noise")
    }
  }
})

error_rate <- function(draws, draw) {
  mean(vapply(seq_len(draws), function(seed) {
    set.seed(seed)
    data <- draw()
    found <- signs(recover_signs(data$x, drop(data$x %*% data$b) + data$noise))
    any(found != 0 & found != sign(data$b))
  }, NA))
}

test_that("a stand-in for many true columns is not confirmed", {
  # Testing against one rival at a time errs in over 80% of the first kind.
  for (rho in c(0.9, 0.1)) {
    expect_lte(error_rate(60, function() {
      list(x = simulate_design(100, 300, rho), b = rep(1:0, c(30, 270)), noise = rnorm(100))
    }), 0.1)
  }
  expect_lte(error_rate(150, function() {
    b <- sample(rep(c(0.5, 0), c(8, 12)))
    list(x = autoregressive(200, 20, 0.9), b = b, noise = rnorm(200))
  }), 0.05)
})

test_that("rare variants and skewed noise do not fool it", {
  expect_lte(error_rate(200, function() {
    x <- matrix(rbinom(100 * 200, 2, 0.02), 100)
    list(x = x, b = numeric(200), noise = exp(rnorm(100)))
  }), 0.08)
  data <- simulated(50, 5, 1, 3)
  fit <- recover_signs(cbind(data$x, 1:50 == 7), data$y + 30 * (1:50 == 7))
  expect_equal(as.data.frame(fit)$reason[[2]], "rests on too few rows")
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

test_that("weights give weighted least squares", {
  frame <- transform(diabetes, w = rep(c(0, 1, 2), length.out = 442))
  fit <- recover_signs(y ~ . - w, frame, weights = w)
  table <- as.data.frame(fit)
  model <- lm(reformulate(table$predictor, "y"), frame, weights = w)
  expect_same(as.matrix(table[c("estimate", "std_error")]), coef(summary(model))[-1, 1:2])
})

test_that("the papers' thresholded estimators need no truth", {
  data <- simulated(60, 90, 4, 3)
  for (method in c("lasso", "basis_pursuit")) {
    fit <- recover_signs(data$x, data$y, method = method)
    expect_same(signs(fit), sign(data$b))
    rescaled <- recover_signs(sweep(data$x, 2, 1:90, "*"), data$y, method = method)
    expect_same(signs(rescaled), sign(data$b))
    expect_refused(recover_signs(data$x > 2, data$y, method = method), "default method")
    expect_refused(recover_signs(data$x[, c(1, 1:9)], data$y, method = method), "duplicated")
  }
  threshold <- knockoff_threshold(data$x, data$y, lambda = 1, covariance = diag(90))
  path <- lasso_path(data$x, data$y)
  expect_gt(sum(signs(path, lambda = 1) != 0), 4)
  expect_same(signs(path, lambda = 1, threshold = threshold), sign(data$b))
})
