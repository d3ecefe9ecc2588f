# Each conversion in ?`signlasso-switching`.

data <- simulated(80, 12, rho = 0.4)
x <- sweep(data$x, 2, 1:12, "*") + 2
y <- 3 * data$y
n <- 80
s <- 0.3

glmnet_coef <- function(...) {
  skip_if_not_installed("glmnet")
  as.matrix(coef(do.call(glmnet::glmnet, c(list(x, y, lambda = s, ...), glmnet_exact()))))
}

glmnet_exact <- function() {
  tight <- list(thresh = 1e-16)
  if ("control" %in% names(formals(glmnet::glmnet))) list(control = tight) else tight
}

test_that("glmnet's lambda converts", {
  expect_same(coef(lasso_path(x, y), s * sqrt(n)), glmnet_coef(), 1e-6)
  expect_same(
    coef(lasso_path(x, y, standardize = FALSE), s * n),
    glmnet_coef(standardize = FALSE), 1e-6
  )
  expect_same(
    coef(lasso_path(x, y, standardize = FALSE, intercept = FALSE), s * n),
    glmnet_coef(standardize = FALSE, intercept = FALSE), 1e-6
  )
})

test_that("glmnet's weights, penalty factors and limits convert", {
  w <- runif(n)
  f <- c(0, 1:11)
  expect_same(coef(lasso_path(x, y, weights = w), s * sqrt(n)), glmnet_coef(weights = w), 1e-6)
  expect_same(
    coef(lasso_path(x, y, penalty_factor = f / mean(f)), s * sqrt(n)),
    glmnet_coef(penalty.factor = f), 1e-6
  )
  expect_same(
    coef(lasso_path(x, y, positive = TRUE), s * sqrt(n)),
    glmnet_coef(lower.limits = 0), 1e-6
  )
})

test_that("glmnet's elastic net converts", {
  alpha <- 0.4
  fit <- lasso_path(x, y, ridge = s * (1 - alpha) / sqrt(mean((y - mean(y))^2)))
  expect_same(coef(fit, s * alpha * sqrt(n)), glmnet_coef(alpha = alpha), 1e-6)
})

test_that("cross-validation matches cv.glmnet on the same folds and grid", {
  skip_if_not_installed("glmnet")
  folds <- rep_len(1:7, n)
  grid <- c(2, 1, 0.3, 0.05)
  for (standardize in c(TRUE, FALSE)) {
    scale <- if (standardize) sqrt(n) else n
    options <- list(x, y, weights = 1 + folds %% 3, standardize = standardize)
    ours <- do.call(cv_lasso, c(options, list(folds = folds, lambda = grid * scale)))
    theirs <- do.call(
      glmnet::cv.glmnet, c(options, list(foldid = folds, lambda = grid), glmnet_exact())
    )
    expect_same(ours$curve$error, theirs$cvm, 1e-6)
    expect_same(ours$curve$se, theirs$cvsd, 1e-5)
    expect_same(
      c(ours$lambda_min, ours$lambda_1se) / scale, c(theirs$lambda.min, theirs$lambda.1se)
    )
  }
})

test_that("lars' modes convert", {
  skip_if_not_installed("lars")
  theirs <- lars::lars(x, y)
  fit <- lasso_path(x, y)
  expect_same(coef(fit, lambda = 5)[-1], coef(theirs, s = 5, mode = "lambda"))
  expect_same(coef(fit, l1 = 40)[-1], coef(theirs, s = 40, mode = "norm"))
  expect_same(coef(fit, l1 = 0.6 * max(fit$l1))[-1], coef(theirs, s = 0.6, mode = "fraction"))
  expect_same(coef(fit, step = 3)[-1], coef(theirs, s = 4, mode = "step"))
  raw <- lars::lars(x, y, normalize = FALSE, intercept = FALSE)
  expect_same(t(coef(lasso_path(x, y, standardize = FALSE, intercept = FALSE))[-1, ]), coef(raw))
})

test_that("from_glmnet() converts every combination of options", {
  skip_if_not_installed("glmnet")
  set.seed(1)
  for (draw in 1:60) {
    sometimes <- function(value) if (runif(1) < 0.5) value
    options <- Filter(Negate(is.null), list(
      alpha = sometimes(sample(c(0, 0.3, 0.8), 1)), weights = sometimes(c(0, runif(n - 1))),
      penalty.factor = sometimes(c(0, Inf, 1:10)), standardize = sometimes(FALSE),
      intercept = sometimes(FALSE), family = sometimes("binomial")
    ))
    response <- if (is.null(options$family)) y else as.double(y > median(y))
    ours <- do.call(fit_like_glmnet, c(list(x, response, s = 0.05), options))
    theirs <- do.call(glmnet::glmnet, c(list(x, response, lambda = 0.05), options, glmnet_exact()))
    expect_same(coef(ours), as.matrix(coef(theirs)), 1e-4)
  }
})

test_that("the parsnip engine predicts as glmnet's does", {
  skip_if_not_installed("parsnip")
  data <- transform(diabetes, sex = factor(sex), high = factor(y > 150))
  both <- function(model, formula, type) {
    lapply(c("signlasso", "glmnet"), function(engine) {
      fit <- parsnip::fit(parsnip::set_engine(model, engine), formula, data)
      predict(fit, data[1:20, ], type = type)
    })
  }
  linear <- both(parsnip::linear_reg(penalty = 3, mixture = 0.5), y ~ . - high, "numeric")
  expect_equal(linear[[1]], linear[[2]], tolerance = 1e-3)
  for (type in c("prob", "class")) {
    logistic <- both(parsnip::logistic_reg(penalty = 0.02), high ~ . - y, type)
    expect_equal(logistic[[1]], logistic[[2]], tolerance = 1e-3)
  }
})
