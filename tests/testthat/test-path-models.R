fit <- lasso_path(y ~ ., diabetes)
norms <- sqrt(colSums(scale(diabetes_x, scale = FALSE)^2))

test_that("models are found by size and by L1 norm", {
  expect_same(colSums(coef(fit, size = 0:10)[-1, ] != 0), 0:10)
  expect_equal(names(which(signs(fit, size = 3) != 0)), c("bmi", "bp", "ltg"))
  wanted <- c(0, 10, 1500, 3000)
  expect_same(colSums(abs(coef(fit, l1 = wanted)[-1, ]) * norms), wanted)
  # Least angle coefficients cross zero within a step.
  lar <- lasso_path(y ~ ., diabetes, type = "lar")
  wanted <- seq(2200, 3400, by = 100)
  expect_same(colSums(abs(coef(lar, l1 = wanted)[-1, ]) * norms), wanted)
})

test_that("predictions, fitted values and residuals follow the coefficients", {
  expected <- cbind(1, diabetes_x) %*% coef(fit, lambda = c(300, 2))
  expect_same(predict(fit, diabetes[11:1], lambda = c(300, 2)), expected)
  expect_same(fitted(fit, lambda = c(300, 2)), expected)
  expect_same(residuals(fit, lambda = c(300, 2)), diabetes_y - expected)
  expect_same(predict(fit, diabetes_x[5, ], lambda = 300), expected[5, 1])
})

test_that("a wide fit keeps only the columns it uses, and still refits", {
  data <- simulated(50, 4000, magnitude = 3)
  wide <- lasso_path(data$x, data$y, max_size = 6)
  expect_lt(object.size(wide), object.size(data$x) / 10)
  expect_same(fitted(wide), predict(wide, data$x))
  used <- signs(wide) != 0
  refit <- coef(wide, step = length(wide$lambda) - 1, refit = TRUE)
  expect_same(refit[c(TRUE, used)], coef(lm(data$y ~ data$x[, used])))
})

test_that("criteria match lars' Cp and the normal likelihood", {
  criteria <- path_criteria(fit)
  sigma <- summary(lm(y ~ ., diabetes))$sigma
  deviance <- -2 * colSums(dnorm(residuals(fit), sd = sigma, log = TRUE))
  expect_same(criteria$bic, deviance + log(442) * colSums(coef(fit) != 0))
  expect_equal(sum(signs(fit, criterion = "aic") != 0), 7)
  skip_if_not_installed("lars")
  # At the knot where hdl reaches zero, lars still counts it.
  expect_same(criteria$cp + 2 * (1:13 == 11), lars::lars(diabetes_x, diabetes_y)$Cp)
})

test_that("criteria need sigma when there are more columns than rows", {
  data <- simulated(60, 200, magnitude = 2)
  wide <- lasso_path(data$x, data$y)
  expect_refused(coef(wide, criterion = "bic"), "`sigma` is needed")
  chosen <- signs(wide, criterion = "bic", sigma = 1)
  expect_same(chosen[1:5], sign(data$b[1:5]))
  expect_lt(sum(chosen != 0), 20)
})

test_that("signs are named integers, and can be thresholded", {
  b <- coef(fit, lambda = 10)[-1, 1]
  expected <- setNames(as.integer(sign(b) * (abs(b) > 1)), names(b))
  expect_identical(signs(fit, lambda = 10, threshold = 1), expected)
  expect_refused(signs(fit), "Pick one model")
  expect_refused(coef(fit, lambda = 1, size = 2), "only one of")
})

test_that("a path prints, summarises, plots and updates", {
  expect_output(print(fit), "442 rows, 10 predictors.*12 steps")
  expect_equal(summary(fit)$change[11], "drop hdl")
  expect_contains(plotted_text(plot(fit, main = "Mine")), c("bmi", "L1 norm", "Mine"))
  expect_contains(plotted_text(plot(fit, xvar = "lambda")), "ltg")
  expect_length(update(fit, max_steps = 2)$lambda, 3)
  expect_false("bmi" %in% rownames(coef(update(fit, . ~ . - bmi))))
})

test_that("tidiers describe every kind of fit", {
  skip_if_not_installed("generics")
  tidied <- generics::tidy(fit, lambda = 400, refit = TRUE)
  expect_same(tidied$estimate, coef(lm(y ~ bmi + bp + ltg, diabetes)))
  expect_same(tidied$lambda, rep(400, 4))
  for (one in Filter(\(one) !inherits(one, "signlasso_path"), example_fits())) {
    expected <- replace(coef(one), one[["column"]] + 1, one[["estimate"]] %||% 0)
    expect_same(generics::tidy(one)$estimate, expected[coef(one) != 0])
    expect_equal(generics::glance(one)$nobs, 120)
    expect_same(generics::augment(one)$.resid, residuals(one))
  }
  ozone <- generics::augment(recover_signs(Ozone ~ ., airquality), airquality)
  expect_equal(!is.na(ozone$.fitted), complete.cases(airquality))
})
