test_that("the likelihood, covariance and intervals are those of lm() and sandwich", {
  fit <- recover_signs(mpg ~ wt + qsec, mtcars, robust = FALSE)
  peer <- lm(mpg ~ wt + qsec, mtcars)
  expect_equal(formula(fit), formula(peer), ignore_attr = TRUE)
  expect_equal(vcov(fit), vcov(peer))
  expect_equal(AIC(fit), AIC(peer))
  for (interval in c("confidence", "prediction")) {
    expect_equal(
      predict(fit, mtcars[1:3, ], interval = interval, level = 0.9),
      predict(peer, mtcars[1:3, ], interval = interval, level = 0.9)
    )
  }
  chicks <- recover_signs(weight ~ Time, ChickWeight, cluster = Chick)
  expect_equal(vcov(chicks), sandwich::vcovCL(lm(weight ~ Time, ChickWeight), ChickWeight$Chick))
  counts <- lasso_path(breaks ~ tension, warpbreaks, family = poisson, lambda = 0)
  expect_equal(logLik(counts), logLik(glm(breaks ~ tension, poisson, warpbreaks)))
  formula <- survival::Surv(time, status) ~ sex + age
  cox <- recover_signs(update(formula, . ~ sex), survival::lung, covariates = ~age, robust = FALSE)
  expect_same(logLik(cox), logLik(survival::coxph(formula, survival::lung)))
  expect_same(vcov(cox), vcov(survival::coxph(formula, survival::lung)), 1e-6)
  expect_refused(vcov(counts), "recover_signs")
  expect_refused(formula(recover_signs(diabetes_x, diabetes_y)), "no formula")
})

test_that("the tidiers take broom's arguments", {
  fit <- recover_signs(case ~ spontaneous + age, infert)
  ratios <- generics::tidy(fit, exponentiate = TRUE, conf.level = 0.9)
  expect_same(ratios[2, c("conf.low", "conf.high")], as.list(exp(confint(fit, 1, 0.9))))
  expect_equal(nrow(generics::tidy(fit, return_zeros = TRUE, conf.int = FALSE)), 3)
  expect_same(generics::augment(fit, type.predict = "response")$.fitted, fitted(fit))
})

test_that("plots tell long names apart, say what they leave out, and fit a quarter page", {
  data <- simulated(400, 40, 30)
  colnames(data$x) <- sprintf("a very long name of measurement %d, taken in the morning", 1:40)
  fit <- recover_signs(data$x, data$y)
  text <- plotted_text({
    par(mfrow = c(2, 2))
    plot(fit)
  })
  expect_equal(anyDuplicated(grep("[.][.]", text, value = TRUE)), 0)
  expect_match(text, "more not shown", all = FALSE)
  text <- plotted_text({
    par(mfrow = c(2, 2))
    for (fit in example_fits()) if (!inherits(fit, "signlasso_pursuit")) plot(fit)
    plot(recover_signs(outer(1871:1970, setNames(nm = 1872:1970), ">="), Nile), "probability")
  })
  expect_contains(text, c("In a group", "1900", "Knockoff won", "bmi"))
})

test_that("prediction intervals allow for faint serial noise, and refuse strong", {
  set.seed(1)
  series <- \(persistence) as.vector(arima.sim(list(ar = persistence), 4000))
  x <- replicate(5, series(0.8))
  old <- 1:1000
  y <- x[, 1] - x[, 2] + series(0.4)
  fit <- recover_signs(x[old, ], y[old])
  bounds <- predict(fit, x[-old, ], interval = "prediction")
  expect_within(mean(bounds[, "lwr"] < y[-old] & y[-old] < bounds[, "upr"]), 0.95, 0.015)
  expect_refused(predict(fit, x, interval = "confidence"), "share noise")
  fit <- recover_signs(x, x[, 1] + series(0.98))
  expect_refused(predict(fit, x, interval = "prediction"), "share noise")
})

test_that("a knockoff filter names the levels that its selections are compared with", {
  set.seed(1)
  data <- data.frame(level = factor(sample(letters[1:15], 900, TRUE)))
  data$y <- 3 * (data$level != "a") + rnorm(900)
  expect_output(print(knockoff_filter(y ~ ., data, fdr = 0.2)), "compared with level = a")
})
