test_that("copies among very sparse columns are certified too", {
  set.seed(1)
  x <- Matrix::rsparsematrix(60, 900, 0.02)
  links <- as.vector(x[, 1:30] %*% rnorm(30))
  responses <- list(gaussian = links + rnorm(60), poisson = rpois(60, exp(pmin(links, 3))))
  for (family in names(responses)) {
    fit <- lasso_path(x, responses[[family]], family = family, n_lambda = 40)
    expect_gt(max(fit$size), 30)
    expect_lt(grid_breach(fit, x, responses[[family]], family = family), 1.01e-3)
  }
})

test_that("every option gives certified solutions, at any tolerance", {
  set.seed(1)
  x <- Matrix::rsparsematrix(700, 900, 0.02)
  y <- as.vector(x[, 1:30] %*% rep(c(1, -1), 15)) + rnorm(700)
  for (options in list(
    list(), list(tolerance = 1e-9), list(weights = rep(0:3, 175)), list(positive = TRUE),
    list(ridge = 0.3, standardize = FALSE), list(intercept = FALSE),
    list(penalty_factor = rep(c(1, 2, 0.5, Inf), 225) * (1:900 > 3 | 1:900 == 4))
  )) {
    fit <- do.call(lasso_path, c(list(x, y, n_lambda = 30), options))
    exact <- do.call(
      lasso_path,
      c(list(x, y, min_lambda = min(fit$lambda)), options[names(options) != "tolerance"])
    )
    expect_equal(dim(coef(fit)), c(901, 30))
    expect_equal(fit$lambda[[1]], exact$lambda[[1]])
    expect_gt(max(fit$size), 250)
    breach <- do.call(grid_breach, c(list(fit, x, y), options))
    expect_lt(breach, options$tolerance %||% 1e-3)
    expect_lte(breach, max(fit$breach) + 1e-9)
    expect_same(predict(fit, x), predict(exact, x, lambda = fit$lambda), 0.005)
  }
})

test_that("a long dense path is handed over, and agrees with the exact one", {
  set.seed(2)
  x <- matrix(rbinom(1400 * 1700, 2, 0.3), 1400)
  y <- drop(x[, 1:400] %*% rnorm(400)) + rnorm(1400)
  age <- cbind(age = rnorm(1400) + x[, 1])
  exact <- lasso_path(x, y, covariates = age, max_size = 600)
  lambda <- min(exact$lambda) * c(1, 1.5, 5)
  fit <- lasso_path(x, y, covariates = age, lambda = lambda, tolerance = 1e-8)
  expect_equal(fit$lambda, rev(lambda))
  expect_gt(max(fit$breach), 0)
  expect_same(coef(fit, lambda = lambda), coef(exact, lambda = lambda), 1e-6)
})

test_that("another lambda is solved, and zero is the unpenalised fit", {
  fit <- lasso_path(y ~ ., diabetes, lambda = c(500, 0, 20))
  exact <- lasso_path(y ~ ., diabetes)
  expect_same(coef(fit)[, 3], coef(lm(y ~ ., diabetes)))
  expect_same(coef(fit, lambda = c(100, Inf, 20)), coef(exact, lambda = c(100, Inf, 20)))
  expect_same(fit$deviance, deviance(exact, lambda = fit$lambda))
  expect_equal(path_criteria(fit)$cp[[3]], 11)
  expect_output(print(fit), "At 3 values of lambda")
  expect_equal(max(lasso_path(y ~ ., diabetes, n_lambda = 50, max_size = 4)$size), 4)
  expect_refused(lasso_path(y ~ ., diabetes, lambda = 1, type = "lar"), "type")
  expect_refused(lasso_path(y ~ ., diabetes, tolerance = 1e-4), "exact")
  expect_refused(coef(fit, l1 = 1), "exact")
})

test_that("hard and degenerate inputs are certified, or end with a reason", {
  cases <- hard_inputs(1)
  for (name in names(cases)) {
    expect_lt(do.call(hard_grid_breach, cases[[name]]), 1.01e-3, label = name)
  }
  for (seed in c(1:150, 1238, 2377, 2416, 5103, 5423)) {
    expect_lt(degenerate_grid_breach(seed), 1.01e-3, label = paste("seed", seed))
  }
})

test_that("cross-validation on the grid is that of exact paths, and stops after its minimum", {
  set.seed(3)
  x <- Matrix::rsparsematrix(1500, 2500, 0.01)
  y <- as.vector(x[, 1:150] %*% rep(c(1, -1), 75)) + rnorm(1500)
  folds <- rep(1:4, length.out = 1500)
  fit <- cv_lasso(x, y, folds = folds)
  expect_s3_class(fit$path, "signlasso_grid")
  expect_lt(nrow(fit$curve), 100)
  lambda <- fit$curve$lambda * sqrt(3 / 4)
  errors <- vapply(1:4, function(k) {
    path <- lasso_path(x[folds != k, ], y[folds != k], min_lambda = min(lambda))
    colMeans((y[folds == k] - predict(path, x[folds == k, ], lambda = lambda))^2)
  }, lambda)
  expect_same(fit$curve$error, rowMeans(errors), 1e-3)
  expect_gt(fit$lambda_min, 1.3 * min(fit$curve$lambda))
})
