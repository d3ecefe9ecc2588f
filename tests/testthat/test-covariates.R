set.seed(1)
trial <- data.frame(matrix(rnorm(150 * 30), 150), age = rnorm(150), site = gl(3, 50))
trial$X3 <- trial$X3 + trial$age
trial$y <- with(trial, X1 - X2 - 2 * age + (site == 2) + rnorm(150))
adjusted <- residuals(lm(as.matrix(trial[c(1:30, 33)]) ~ age + site, trial))

test_that("a path with covariates is the path of what they leave", {
  options <- list(
    list(), list(positive = TRUE), list(ridge = 20), list(type = "lar"), list(max_size = 3)
  )
  for (option in options) {
    path <- function(...) do.call(lasso_path, c(list(..., standardize = FALSE), option))
    fit <- path(y ~ ., trial, covariates = ~ age + site)
    expected <- path(adjusted[, 1:30], adjusted[, 31])
    expect_same(fit$lambda, expected$lambda)
    expect_same(coef(fit)[2:31, ], coef(expected)[-1, ])
    expect_same(residuals(fit), residuals(expected))
    expect_equal(fit[c("size", "l1")], expected[c("size", "l1")])
    expect_true(all(coef(fit)["age", ] < 0))
    expect_equal(sum(signs(fit, size = 2) != 0), 2)
  }
})

test_that("cross-validation and the adaptive lasso keep them in", {
  for (method in list(cv_lasso, adaptive_lasso)) {
    fit <- method(y ~ ., trial, covariates = c("age", "site"))
    expect_named(signs(fit), paste0("X", 1:30))
    expect_same(signs(fit)[1:3], c(1, -1, 0))
    expect_same(predict(fit, trial, lambda = 1e6), fitted(lm(y ~ age + site, trial)))
  }
  full <- coef(lm(y ~ ., trial))
  expect_same(signs(adaptive_lasso(y ~ ., trial, full, covariates = ~ age + site))[1:2], c(1, -1))
})

test_that("a wide fit keeps its covariates among the columns that it stores", {
  data <- simulated(100, 3000)
  age <- rnorm(100)
  fit <- lasso_path(data$x, data$y + age, covariates = cbind(age), max_size = 5)
  expect_same(fitted(fit, size = 4), predict(fit, data$x, size = 4, covariates = cbind(age)))
  expect_same(
    fitted(fit, size = 4, refit = TRUE),
    fitted(lm(data$y + age ~ data$x[, signs(fit, size = 4) != 0] + age))
  )
})

test_that("a covariate bears on the coding of the terms that contain it", {
  for (covariates in list(~site, "site")) {
    fit <- lasso_path(y ~ site * X1, trial, covariates = covariates)
    expect_equal(names(signs(fit, step = 0)), c("X1", "site2:X1", "site3:X1"))
    expect_same(fitted(fit, lambda = 0), fitted(lm(y ~ site * X1, trial)))
  }
  expect_refused(lasso_path(y ~ X1, trial, covariates = ~y), "includes the response")
  expect_null(recover_signs(y ~ X1 + X2, trial, covariates = ~1)$training$covariates)
})

test_that("knockoffs do not select what a covariate explains", {
  for (n in c(300, 100)) {
    found <- rowMeans(vapply(1:30, function(seed) {
      data <- simulated(n, 60, 15, seed = seed)
      age <- rnorm(n)
      data$x[, 31:60] <- data$x[, 31:60] + age
      selected <- knockoff_filter(data$x, data$y + 5 * age, 0.2, covariates = age)$selected
      c(sum(selected > 15) / max(1, length(selected)), sum(selected <= 15) / 15)
    }, numeric(2)))
    expect_lt(found[[1]], 0.25)
    expect_gt(found[[2]], 0.9)
  }
  seen <- NULL
  knockoff_filter(y ~ ., trial, covariates = ~ age + site, statistic = function(x, copies, y) {
    seen <<- cbind(x, copies, y)
    numeric(30)
  })
  expect_within(cor(seen, trial$age), 0, 1e-10)
})

test_that("other functions refuse covariates, and private arguments", {
  for (method in list(basis_pursuit, knockoff_threshold, noise_feature_study)) {
    expect_refused(method(y ~ ., diabetes, covariates = "age"), "`covariates` is not an argument")
    expect_refused(method(y ~ ., diabetes, weights = age), "`weights` is not an argument")
  }
  expect_refused(knockoff_filter(y ~ ., diabetes, intercept = FALSE), "`intercept` is not an")
  expect_refused(lasso_path(y ~ ., diabetes, by_row = "y"), "`by_row` is not an argument")
})
