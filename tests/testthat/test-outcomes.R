Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata

test_that("the unpenalised end is that of glm() and coxph()", {
  set.seed(1)
  data <- transform(esoph, w = runif(88), size = ncases + ncontrols, alcgp = as.integer(alcgp))
  for (case in list(
    list(cbind(ncases, ncontrols) ~ alcgp + tobgp, binomial),
    list(ncases ~ alcgp + tobgp + offset(log(size)), poisson),
    list(ncases > 1 ~ 0 + tobgp, binomial)
  )) {
    peer <- suppressWarnings(glm(case[[1]], case[[2]], data, w, control = list(epsilon = 1e-14)))
    fit <- lasso_path(case[[1]], data, family = case[[2]], weights = w, lambda = c(1, 0))
    expect_same(tail(coef(fit)[, 2], length(coef(peer))), coef(peer), 1e-7)
    expect_same(deviance(fit)[[2]], deviance(peer))
    expect_same(predict(fit, data[1:9, ], lambda = 0, type = "response"), fitted(peer)[1:9], 1e-7)
  }
  heart <- transform(
    survival::heart, w = runif(172), stop = ceiling(stop / 10), start = floor(start / 10)
  )
  for (formula in c(
    Surv(stop, event) ~ age + year + offset(surgery),
    Surv(start, stop, event) ~ age + transplant + strata(surgery)
  )) {
    peer <- survival::coxph(formula, heart, w, eps = 1e-11)
    fit <- lasso_path(formula, heart, weights = w, lambda = 0)
    expect_same(coef(fit)[-1], coef(peer), 1e-7)
    expect_same(residuals(fit), residuals(peer), 1e-7)
  }
})

test_that("paths meet the optimality conditions, and agree with glmnet", {
  data <- simulated(150, 400, magnitude = 0.5, rho = 0.4)
  sparse <- Matrix::Matrix(data$x * (abs(data$x) > 1.7), sparse = TRUE)
  responses <- list(
    binomial = as.double(data$y > 0), poisson = rpois(150, exp(data$y / 2)),
    cox = Surv(rexp(150, exp(data$y)), rbinom(150, 1, 0.8))
  )
  for (family in names(responses)) {
    for (x in list(data$x, sparse)) {
      y <- responses[[family]]
      fit <- lasso_path(x, y, family = family, n_lambda = 30, tolerance = 1e-8)
      if (family != "cox") expect_lt(grid_breach(fit, x, y, family = family), 1e-8)
      lambda <- fit$lambda[c(1, 4, 9)]
      ties <- if (family == "cox") list(cox.ties = "efron")
      peer <- do.call(glmnet::glmnet, c(
        list(x, y, family, lambda = lambda / sqrt(150), control = list(thresh = 1e-14)), ties
      ))
      expect_within(coef(fit, lambda = lambda)[-1, ], as.matrix(peer$beta), 1e-4)
      expect_equal(fit$size[1:2] > 0, c(FALSE, TRUE))
    }
  }
})

test_that("the response picks the family, and says which level is the event", {
  data <- transform(infert, case = c("no", "yes")[case + 1])
  fit <- recover_signs(case ~ spontaneous + induced + parity, data)
  peer <- glm(factor(case) ~ spontaneous + induced + parity, binomial, data)
  expect_output(print(fit), "\"yes\" against \"no\".*odds_ratio")
  expect_same(coef(fit), coef(peer), 1e-6)
  expect_same(vcov(fit), vcov(peer), 1e-4)
  expect_same(logLik(fit), logLik(peer))
  expect_same(anova(fit)$`F value`, drop1(peer, test = "LRT")$LRT[-1], 0.03)
  expect_equal(predict(fit, data, type = "class") == "yes", unname(fitted(peer) > 0.5))
  expect_same(coef(recover_signs(case ~ spontaneous + induced + parity, infert)), coef(fit))
  expect_null(recover_signs(case ~ induced, infert, family = "gaussian")$training$family)
  expect_refused(recover_signs(Species ~ ., iris), "two levels")
  expect_refused(cv_lasso(diabetes_x, diabetes_y, family = binomial), "from 0 to 1")
  expect_refused(lasso_path(diabetes_x, diabetes_y, family = binomial("probit")), "usual link")
  expect_refused(basis_pursuit(diabetes_x, Surv(diabetes_y)), "survival")
})

test_that("separation, no events and huge counts give a finite answer or the cause", {
  data <- simulated(60, 5)
  x <- data$x
  path <- lasso_path(x, x[, 1] > 0, family = "binomial", lambda = c(1, 0))
  expect_equal(path[c("lambda", "stop")], list(lambda = 1, stop = "separated"))
  expect_output(print(lasso_path(x, x[, 1] > 0, family = "binomial", min_lambda = 1e-8)), "99.9%")
  expect_equal(unname(signs(recover_signs(x, x[, 1] > 0))), c(1, 0, 0, 0, 0))
  # Firth's estimate for a 2 x 2 table adds a half to each cell.
  table <- recover_signs(cbind(x = rep(0:1, c(30, 20))), rep(c(0, 1, 1), c(22, 8, 20)))
  expect_same(coef(table)[[2]], log(20.5 / 0.5 * 22.5 / 8.5), 1e-4)
  expect_equal(signs(recover_signs(x, Surv(rank(-x[, 2]))))[[2]], 1)
  expect_refused(cv_lasso(x, 1:60 == 1, family = "binomial"), "every event")
  expect_refused(recover_signs(x, Surv(1:60, rep(0, 60))), "censored")
  huge <- lasso_path(x, round(exp(28 + x[, 1])), family = "poisson", lambda = 0)
  expect_within(coef(huge), c(28, 1, 0, 0, 0, 0), 1e-8)
})

test_that("levels that separate the outcome leave the other tests as glm() has them", {
  for (seed in 1:20) {
    set.seed(seed)
    level <- factor(sample(12, 1500, TRUE, prob = 1 / (1:12)^2.5))
    data <- data.frame(level, other = sample(level), a = rexp(1500)^2, b = rnorm(1500))
    data$y <- rbinom(1500, 1, plogis(data$a + 4 * (as.integer(level) > 3) - 1))
    table <- anova(recover_signs(y ~ ., data, robust = FALSE))
    ratios <- suppressWarnings(drop1(glm(y ~ ., binomial, data), test = "LRT")$LRT[-1])
    kept <- table$Res.Df / (table$Res.Df + sum(table$Df) + 1)
    expect_within(table$`F value` * table$Df, kept * ratios, 0.01)
  }
})

test_that("tests beside many controls are glm()'s too", {
  set.seed(1)
  x <- matrix(rnorm(3000 * 110), 3000) + rnorm(3000)
  y <- rbinom(3000, 1, plogis(x[, 1:3] %*% c(2, -1, 0.3)))
  table <- anova(recover_signs(x, y, robust = FALSE))[1:4, ]
  deviance_of <- \(x) glm.fit(cbind(1, x), y, family = binomial())$deviance
  ratios <- vapply(1:4, \(j) deviance_of(x[, -j]), 0) - deviance_of(x)
  expect_within(table$`F value`, ratios * table$Res.Df / (table$Res.Df + 111), 1e-4)
})

test_that("cross-validation balances its folds, and scores them as the peers do", {
  data <- simulated(200, 20, magnitude = 0.6)
  y <- data$y > 1
  fit <- cv_lasso(
    data$x, y, family = "binomial", folds = 5, lambda = c(2, 0.5), measure = "auc", tolerance = 1e-9
  )
  expect_lte(diff(range(table(fit$folds[y]))), 1)
  links <- matrix(0, 200, 2)
  for (k in 1:5) {
    out <- fit$folds == k
    path <- lasso_path(
      data$x[!out, ], y[!out], family = "binomial", lambda = c(2, 0.5) * sqrt(0.8), tolerance = 1e-9
    )
    links[out, ] <- predict(path, data$x[out, ])
  }
  auc <- survival::concordance(as.double(y) ~ links[, 2] + strata(fit$folds))$concordance
  expect_same(fit$curve$error[[2]], auc)
  deviances <- cv_lasso(
    data$x, y, family = "binomial", folds = fit$folds, lambda = c(2, 0.5), tolerance = 1e-9
  )
  expect_same(deviances$curve$error, -2 * colMeans(plogis(links * (2 * y - 1), log.p = TRUE)), 1e-7)
  times <- Surv(ceiling(10 * rexp(200, exp(data$y))), rbinom(200, 1, 0.8))
  best <- cv_lasso(data$x, times, measure = "concordance")
  expect_within(
    max(best$curve$error), survival::concordance(times ~ predict(best), reverse = TRUE)$concordance,
    0.04
  )
  expect_equal(unname(signs(adaptive_lasso(data$x, times))[1:4]), c(1, -1, 1, -1))
})

test_that("signs keep their rate for skew, few cases, extra variance and clusters", {
  draws <- list(
    skewed = function() {
      x <- exp(simulated(800, 10, rho = 0.6, seed = sample(1e6, 1))$x)
      list(x, rbinom(800, 1, plogis(1.5 * x[, 1] - 3)))
    },
    rare = function() {
      x <- matrix(rbinom(1000 * 100, 2, rep(c(0.2, rep(0.01, 99)), each = 1000)), 1000)
      list(x, rbinom(1000, 1, plogis(1.5 * x[, 1] - 4)))
    },
    counts = function() {
      x <- matrix(rnorm(200 * 20), 200)
      list(x, rnbinom(200, size = 1, mu = exp(1 + 0.6 * x[, 1])), family = "poisson")
    },
    clinics = function() {
      clinic <- rep(1:30, 10)
      x <- cbind(rnorm(300), matrix(rnorm(30 * 4), 30)[clinic, ])
      list(x, Surv(rexp(300, exp(0.7 * x[, 1] + rnorm(30)[clinic]))), cluster = clinic)
    }
  )
  set.seed(1)
  for (name in names(draws)) {
    found <- replicate(60, signs(do.call(recover_signs, draws[[name]]())))
    expect_lt(mean(colSums(found[-1, ] != 0) > 0), 0.14, label = name)
    expect_gt(mean(found[1, ] == 1), 0.85, label = name)
  }
})

test_that("knockoffs select for a yes or a no", {
  found <- vapply(1:8, function(seed) {
    data <- simulated(700, 60, 20, 0.6, 0.2, seed)
    selected <- knockoff_filter(
      data$x, rbinom(700, 1, plogis(data$x %*% data$b)), family = "binomial"
    )$selected
    c(mean(1:20 %in% selected), sum(selected > 20) / max(1, length(selected)))
  }, numeric(2))
  expect_gt(mean(found[1, ]), 0.7)
  expect_lt(mean(found[2, ]), 0.15)
})

# The worst breach of the optimality conditions, from one risk set at a time. Times are untied.
cox_breach <- function(fit, x, y) {
  x <- as.matrix(x)
  norms <- sqrt(colSums(scale(x, scale = FALSE)^2))
  max(vapply(seq_along(fit$lambda), function(k) {
    b <- coef(fit)[-1, k]
    links <- drop(x %*% b)
    scores <- y[, "status"]
    for (i in which(scores > 0)) {
      at_risk <- y[, "start"] < y[i, "stop"] & y[, "stop"] >= y[i, "stop"]
      risks <- exp(links[at_risk] - max(links[at_risk]))
      scores[at_risk] <- scores[at_risk] - risks / sum(risks)
    }
    pulls <- drop(crossprod(x, scores)) / norms / fit$lambda[[k]]
    max(ifelse(b == 0, abs(pulls) - 1, abs(pulls - sign(b)))[norms > 0])
  }, 0))
}

test_that("Cox's links may spread further than an exponential can hold", {
  set.seed(1)
  times <- 1:1500
  x <- cbind(order = -times + rnorm(1500, sd = 0.5), matrix(rnorm(3000), 1500))
  y <- Surv(pmax(0, times - sample(2000, 1500)), times, runif(1500) < 0.8)
  fit <- lasso_path(x, y, family = "cox", lambda = c(1, 1e-2, 1e-3))
  expect_equal(fit$stop, "complete")
  expect_gt(diff(range(predict(fit, x, lambda = 1e-3))), 2000)
  expect_lt(cox_breach(fit, x, y), 1.01e-3)
})

test_that("Cox's model on wide sparse columns is certified near saturation", {
  set.seed(2)
  x <- Matrix::rsparsematrix(150, 2000, 0.02)
  times <- rexp(150, exp(as.vector(x[, 1:30] %*% rnorm(30))))
  y <- Surv(times * runif(150) * (runif(150) < 0.3), times, runif(150) < 0.8)
  fit <- lasso_path(x, y, family = "cox", n_lambda = 20)
  expect_length(fit$lambda, 20)
  expect_gt(max(fit$size), 100)
  expect_lt(cox_breach(fit, x, y), 1.01e-3)
})
