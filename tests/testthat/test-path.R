test_that("diabetes has the published knots", {
  fit <- lasso_path(diabetes_x, diabetes_y)
  expect_same(fit$lambda, c(
    949.4352604, 889.3137854, 452.8957005, 316.0733789, 130.1295371,
    88.78429935, 68.96479019, 19.98116536, 5.477536366, 5.088236294,
    2.182266844, 1.310441340, 0
  ))
  expect_equal(fit$events$predictor, c(
    "bmi", "ltg", "bp", "hdl", "sex", "glu", "tc", "tch", "ldl", "age", "hdl", "hdl"
  ))
  expect_equal(which(fit$events$action == "drop"), 11)
  expect_equal(fit$stop, "complete")
  expect_same(coef(fit, lambda = 0), coef(lm(y ~ ., diabetes)))
})

test_that("ordinary paths are optimal to 1e-10, whatever their shape", {
  shapes <- list(c(60, 8), c(300, 150), c(100, 100), c(40, 90), c(60, 1500))
  for (shape in shapes) {
    for (rho in c(0, 0.9)) {
      data <- simulated(shape[[1]], shape[[2]], rho = rho)
      expect_lt(path_gap(data$x, data$y), 1e-10)
      expect_lt(path_gap(data$x + 3, data$y, intercept = FALSE, standardize = FALSE), 1e-10)
    }
  }
})

test_that("hard inputs are optimal to 1e-7 and reach least squares", {
  for (seed in 1:4) {
    cases <- hard_inputs(seed)
    for (name in names(cases)) {
      x <- cases[[name]]$x
      y <- cases[[name]]$y
      fit <- lasso_path(x, y)
      expect_lt(optimality_gap(fit, x, y), 1e-7, label = name)
      expect_true(all(diff(fit$lambda) < 0), label = name)
      if (name != "vandermonde") expect_equal(fit$stop, "complete", label = name)
      if (fit$stop == "complete") expect_identical(min(fit$lambda), 0, label = name)
    }
  }
})

test_that("degenerate integer designs are optimal under every option", {
  skip_if_not_installed("Matrix")
  # The first five once gave false knots: merged ties, and steps of mixed length.
  gaps <- vapply(c(1619, 1935, 1065, 12669, 51320, 1:600), function(seed) {
    do.call(path_gap, degenerate_problem(seed))
  }, 0)
  expect_lt(max(gaps), 1e-7)
})

test_that("screening misses nothing on wide data with duplicates and options", {
  data <- simulated(40, 400, 8)
  x <- cbind(data$x, data$x[, 1:60], round(data$x[, 61:120]))
  factors <- sample(c(0.5, 1, 3, Inf), ncol(x), TRUE)
  factors[c(7, 407)] <- 0
  expect_lt(path_gap(x, data$y, penalty_factor = factors), 1e-10)
  expect_lt(path_gap(x, data$y, positive = TRUE, weights = runif(40)), 1e-10)
  expect_lt(path_gap(x, data$y, ridge = 0.1, max_steps = 150), 1e-10)
  expect_lt(path_gap(x, data$y, type = "stagewise", max_steps = 150), 1e-10)
})

test_that("long paths are optimal, in every geometry", {
  for (shape in list(c(400, 330), c(300, 700))) {
    data <- simulated(shape[[1]], shape[[2]], rho = 0.5)
    sparse <- Matrix::rsparsematrix(shape[[1]], shape[[2]], 0.02)
    expect_lt(path_gap(data$x, data$y), 1e-11)
    expect_lt(path_gap(sparse, data$y, weights = runif(shape[[1]])), 1e-11)
    expect_lt(path_gap(data$x, data$y, ridge = 0.01, max_steps = 450), 1e-11)
  }
  for (seed in 2:13) expect_lt(do.call(path_gap, degenerate_problem(seed, large = TRUE)), 1e-9)
})

test_that("a long noiseless path ends on the true columns alone", {
  data <- simulated(500, 650, 230)
  fit <- lasso_path(data$x, drop(data$x %*% data$b))
  expect_identical(unname(sign(coef(fit, lambda = 0)[-1])), data$b)
})

test_that("a stagewise path on wide data runs to an exact fit", {
  data <- simulated(150, 400)
  fit <- lasso_path(data$x, data$y, "stagewise")
  expect_equal(fit$stop, "complete")
  expect_same(predict(fit, data$x, lambda = 0), data$y)
  faint <- lasso_path(cbind(-1:1), c(1, -2, 1) + 1e-11 * (-1:1), "stagewise")
  expect_same(1e11 * coef(faint, lambda = 0)[[2]], 1, 1e-4)
})

test_that("a path that cannot reach least squares says so", {
  data <- simulated(30, 3, 2)
  x <- cbind(data$x, data$x[, 1] + 2e-9 * rnorm(30))
  fit <- lasso_path(x, data$y)
  expect_equal(fit$stop, "collinear")
  expect_output(print(fit), "short of least squares")
})

test_that("every type agrees with lars", {
  skip_if_not_installed("lars")
  types <- c(
    lasso = "lasso", lar = "lar", stagewise = "forward.stagewise",
    stepwise = "stepwise"
  )
  tall <- list(x = diabetes_x, y = diabetes_y)
  for (data in list(tall, simulated(50, 20, rho = 0.6))) {
    for (type in names(types)) {
      theirs <- lars::lars(data$x, data$y, types[[type]])
      ours <- lasso_path(data$x, data$y, type)
      expect_same(t(coef(ours)[-1, ]), coef(theirs), 1e-8)
      expect_same(head(ours$lambda, -1), theirs$lambda, 1e-8)
      expect_same(ours$residual_norm^2, theirs$RSS)
    }
  }
})

test_that("whole weights are repeated rows", {
  weights <- rep(0:2, length.out = 441)
  rows <- rep(1:441, weights)
  weighted <- lasso_path(y ~ ., diabetes[1:441, ], weights = weights)
  repeated <- lasso_path(y ~ ., diabetes[rows, ])
  expect_same(weighted$lambda / sqrt(294), repeated$lambda / sqrt(441))
  expect_same(coef(weighted), coef(repeated))
  expect_equal(nobs(weighted), 294)
})

test_that("a ridge ends at ridge regression, and reports the plain residual", {
  data <- simulated(20, 30)
  fit <- lasso_path(data$x, data$y, ridge = 2, intercept = FALSE, standardize = FALSE)
  expected <- solve(crossprod(data$x) + diag(2, 30), crossprod(data$x, data$y))
  expect_same(coef(fit, lambda = 0)[-1], expected)
  expect_same(fit$residual_norm, sqrt(colSums(residuals(fit)^2)))
})

test_that("stop rules stop where they say", {
  whole <- lasso_path(diabetes_x, diabetes_y)
  stopped <- list(
    max_steps = lasso_path(diabetes_x, diabetes_y, max_steps = 3),
    max_size = lasso_path(diabetes_x, diabetes_y, max_size = 3),
    min_lambda = lasso_path(diabetes_x, diabetes_y, min_lambda = 400)
  )
  for (rule in names(stopped)) {
    fit <- stopped[[rule]]
    expect_equal(fit$stop, rule)
    expect_length(fit$lambda, 4)
    expect_same(coef(fit), coef(whole, lambda = fit$lambda))
    expect_refused(coef(fit, lambda = 100), "beyond the end")
    expect_refused(coef(fit, size = 4), "beyond the end")
    expect_refused(coef(fit, l1 = 3000), "beyond the end")
  }
  expect_identical(min(stopped$min_lambda$lambda), 400)
  empty <- lasso_path(diabetes_x, diabetes_y, min_lambda = 1e9)
  expect_same(coef(empty, lambda = 1e9), c(mean(diabetes_y), numeric(10)))
})

test_that("ties never push a model past max_size", {
  case <- hard_inputs(1)$hadamard
  fit <- lasso_path(case$x, case$y, max_size = 7)
  expect_equal(sum(signs(fit) != 0), 5)
  expect_refused(coef(fit, size = 3), "enter in one step")
})
