test_that("basis pursuit solves the linear program", {
  skip_if_not_installed("Rglpk")
  for (seed in 1:10) {
    data <- simulated(15, 40, rho = 0.5 * (seed %% 2), seed = seed)
    x <- if (seed > 5) round(data$x) else data$x
    b <- coef(basis_pursuit(x, data$y))
    expect_same(x %*% b, data$y)
    expect_same(sum(abs(b)), least_l1(x, data$y), 1e-8)
  }
})

test_that("denoising stops on the path at the radius", {
  data <- simulated(30, 60)
  path <- lasso_path(data$x, data$y, intercept = FALSE, standardize = FALSE)
  for (radius in c(1e-5, 0.5, 5)) {
    fit <- basis_pursuit(data$x, data$y, radius)
    expect_same(sqrt(sum(residuals(fit)^2)) / radius, 1, 1e-7)
    expect_same(coef(fit), coef(path, fit$lambda)[-1])
  }
  expect_true(all(coef(basis_pursuit(data$x, data$y, 1e6)) == 0))
  expect_output(print(fit), "Radius 5")
})

test_that("an unreachable response names the least radius", {
  error <- expect_refused(basis_pursuit(diabetes_x, diabetes_y), "least radius possible")
  expect_same(error$least_radius, sqrt(deviance(lm(diabetes_y ~ diabetes_x - 1))))
  fit <- basis_pursuit(diabetes_x, diabetes_y, error$least_radius)
  expect_same(coef(fit), coef(lm(diabetes_y ~ diabetes_x - 1)), 1e-5)
})

# Cross-validation written out, with a fresh fit for each fold.
by_hand <- function(x, y, folds, lambda, ...) {
  errors <- lapply(unique(folds), function(fold) {
    out <- folds == fold
    fit <- lasso_path(x[!out, ], y[!out], ...)
    (y[out] - predict(fit, x[out, , drop = FALSE], lambda = lambda * sqrt(mean(!out))))^2
  })
  colMeans(do.call(rbind, errors))
}

test_that("each fold is a fit to its own rows", {
  for (p in c(8, 150)) {
    data <- simulated(45, p)
    folds <- rep_len(letters[1:4], 45)
    # One column is constant without fold a, and one almost so.
    x <- cbind(data$x + 100, folds == "a")
    for (x in list(x, cbind(x, (folds == "b") + 1e-6 * rnorm(45)))) {
      fit <- cv_lasso(x, data$y, folds)
      expect_same(fit$curve$error, by_hand(x, data$y, folds, fit$curve$lambda), 1e-7)
    }
    fit <- cv_lasso(x, data$y, folds, ridge = 0.2, positive = TRUE)
    expected <- by_hand(x, data$y, folds, fit$curve$lambda, ridge = 0.2, positive = TRUE)
    expect_same(fit$curve$error, expected, 1e-7)
  }
})

test_that("many small folds of a tall table are fits to their own rows too", {
  data <- simulated(240, 4, 2)
  # A timestamp, a constant, a copy, and a column that only one row has.
  x <- cbind(data$x, 1e9 + 1:240, 0.1, data$x[, 1], 1:240 == 7)
  for (folds in list(sample(240), sample(rep_len(1:110, 240)))) {
    fit <- cv_lasso(x, data$y, folds)
    expect_same(fit$curve$error, by_hand(x, data$y, folds, fit$curve$lambda), 1e-7)
  }
  x <- Matrix::Matrix(data$x * (data$x > 0.5), sparse = TRUE)
  fit <- cv_lasso(x, data$y, 1:240, intercept = FALSE, ridge = 0.2)
  expected <- by_hand(x, data$y, 1:240, fit$curve$lambda, intercept = FALSE, ridge = 0.2)
  expect_same(fit$curve$error, expected, 1e-7)
  # A weight of two is a row that is given twice, in one fold.
  twice <- c(1:200, 1:100)
  weighted <- cv_lasso(data$x, data$y, 1:240, weights = tabulate(twice, 240))
  expect_same(weighted$curve$error, cv_lasso(data$x[twice, ], data$y[twice], twice)$curve$error)
})

test_that("folds with a constant response are fine", {
  data <- simulated(20, 4, 2)
  y <- replace(numeric(20), 1:2, 5)
  folds <- rep(1:5, each = 4)
  fit <- cv_lasso(data$x, y, folds)
  expect_same(fit$curve$error, by_hand(data$x, y, folds, fit$curve$lambda))
  expect_same(coef(cv_lasso(data$x, rep(3, 20))), c(3, 0, 0, 0, 0))
})

test_that("the grid reaches the minimum when effects are strong", {
  data <- simulated(80, 160, 3, 200)
  fit <- cv_lasso(data$x, data$y)
  expect_lt(min(fit$curve$error), 2.5)
  expect_gte(fit$lambda_1se, fit$lambda_min)
  expect_same(coef(fit, lambda = "min"), coef(fit$path, fit$lambda_min))
  expect_output(print(fit), "1se")
  expect_contains(plotted_text(plot(fit)), "Mean squared error")
})

test_that("the adaptive lasso is the lasso with reciprocal weights", {
  initial <- coef(lm(y ~ ., diabetes))
  norms <- sqrt(colSums(scale(diabetes_x, scale = FALSE)^2))
  fit <- adaptive_lasso(y ~ ., diabetes, initial = initial, power = 2)
  factors <- 1 / (initial[-1] * norms)^2
  expect_lt(optimality_gap(fit$path, diabetes_x, diabetes_y, factors), 1e-10)
})

test_that("the adaptive lasso finds strong signs, and does not fit pure noise", {
  data <- simulated(100, 300, 12, 3)
  expect_gt(irrepresentability(data$x, data$b), 1)
  expect_same(signs(adaptive_lasso(data$x, data$y)), sign(data$b))
  sizes <- replicate(15, sum(signs(adaptive_lasso(data$x, rnorm(100))) != 0))
  expect_lt(mean(sizes), 1)
})
