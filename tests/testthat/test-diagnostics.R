test_that("irrepresentability is its formula, for the fit that one would get", {
  data <- simulated(30, 50, rho = 0.3)
  x <- sweep(data$x, 2, runif(50, 0.5, 2), "*") + 1
  for (intercept in c(TRUE, FALSE)) {
    for (standardize in c(TRUE, FALSE)) {
      z <- penalised_problem(x, data$y, intercept, standardize)$z
      a <- crossprod(z[, -(1:5)], z[, 1:5] %*% solve(crossprod(z[, 1:5]), data$b[1:5]))
      expect_same(irrepresentability(x, data$b, intercept, standardize), max(abs(a)))
    }
  }
  fit <- recover_signs(y ~ ., diabetes)
  expect_same(irrepresentability(diabetes[11:1], fit), irrepresentability(diabetes_x, signs(fit)))
})

test_that("identifiability solves its linear program", {
  skip_if_not_installed("Rglpk")
  for (seed in 1:12) {
    data <- simulated(20, 45, seed, seed = seed)
    x <- sweep(data$x, 2, runif(45, 0.5, 2), "*")
    options <- list(intercept = seed %% 2 == 0, standardize = seed %% 3 == 0)
    z <- do.call(penalised_problem, c(list(x, data$y), options))$z
    true <- z[, seq_len(seed), drop = FALSE]
    others <- z[, -seq_len(seed)]
    a <- crossprod(others, true %*% solve(crossprod(true), data$b[seq_len(seed)]))
    span <- cbind(true, if (options$intercept) 1)
    outside <- qr.Q(qr(span), complete = TRUE)[, -seq_len(ncol(span))]
    rows <- rbind(crossprod(outside, others), t(a))
    index <- do.call(identifiability, c(list(x, data$b), options))
    expect_same(index, 1 / least_l1(rows, c(numeric(nrow(rows) - 1), 1)), 1e-7)
    expect_lte(index, max(abs(a)))
  }
})

test_that("duplicates are on the boundary, and full rank is always identifiable", {
  data <- simulated(30, 8, 2)
  expect_identical(identifiability(data$x, data$b), 0)
  doubled <- cbind(data$x, 2 * data$x[, 1] + 1)
  expect_identical(identifiability(doubled, c(data$b, 0)), 1)
  expect_identical(irrepresentability(doubled, c(data$b, 0)), 1)
  expect_refused(identifiability(doubled, c(data$b, 1)), "dependent")
})

test_that("with strong effects a threshold recovers just the identifiable signs", {
  outcomes <- vapply(1:40, function(seed) {
    data <- simulated(30, 80, 9, 1e6, seed = seed)
    separated <- function(b) min(b[1:9] * sign(data$b[1:9])) > max(abs(b[-(1:9)]))
    path <- lasso_path(data$x, data$y, intercept = FALSE, standardize = FALSE)
    # Unequal effects are what defeat every threshold when signs are not identifiable.
    uneven <- replicate(60, {
      b <- data$b * 10^runif(80, 0, 3)
      separated(coef(basis_pursuit(data$x, drop(data$x %*% b) + rnorm(30))))
    })
    exact <- coef(basis_pursuit(data$x, drop(data$x %*% data$b)))
    c(
      identifiable = identifiability(data$x, data$b, FALSE, FALSE) < 1,
      lasso = separated(coef(path, lambda = 2)[-1]), always = all(uneven),
      exact = isTRUE(all.equal(unname(exact), data$b))
    )
  }, logical(4))
  identifiable <- outcomes["identifiable", ]
  expect_true(any(identifiable) && !all(identifiable))
  expect_equal(outcomes["exact", ], identifiable)
  expect_true(all(outcomes[c("lasso", "always"), identifiable]))
  expect_false(any(outcomes["always", !identifiable]))
})

test_that("the bound is the lasso's chance with strong effects", {
  data <- simulated(50, 80, 3, 1000)
  lambda <- c(6, 9, 14)
  bound <- recovery_bound(data$x, data$b, lambda, sigma = 2)
  recovered <- replicate(1000, {
    fit <- lasso_path(data$x, drop(data$x %*% data$b) + rnorm(50, sd = 2), min_lambda = 6)
    colSums(sign(coef(fit, lambda)[-1, ]) != sign(data$b)) == 0
  })
  expect_gt(diff(range(bound$probability)), 0.5)
  expect_within(rowMeans(recovered), bound$probability, 3.5 * sqrt(11) * bound$se + 0.002)
})

test_that("the paper's lambda gives a bound near 0.95", {
  set.seed(1)
  x <- simulate_design(100, 300)
  lambda <- lambda_for_bound(x, 5, reps = 4000, intercept = FALSE, standardize = FALSE)
  expect_within(lambda, 81.18, 10)
  error <- expect_refused(lambda_for_bound(x, 10, reps = 500), "attainable")
  expect_within(error$attainable, 0.55, 0.2)
})

test_that("lambda_amp() matches the reference and scales", {
  table <- reference("lambda-amp")
  found <- mapply(lambda_amp, 100, 300, table$size, table$magnitude, standardize = FALSE)
  expect_same(found, table$lambda, 1e-5)
  expect_same(lambda_amp(100, 300, 20, 1.5, sigma = 3), 0.3 * table$lambda[[6]], 1e-5)
})

test_that("recovery curves match the reference", {
  table <- reference("recovery-curves")
  sizes <- list(c(7, 10, 30, 35), c(5, 30), c(2, 40))
  set.seed(1)
  for (setting in 1:3) {
    curves <- recovery_curves(
      simulate_design(100, 300, if (setting == 1) 0 else 0.9), sizes[[setting]],
      positive = setting == 3, reps = 300, intercept = FALSE, standardize = FALSE
    )
    rows <- table[table$setting == setting & table$size %in% sizes[[setting]], ]
    # The reference is for another draw of the design.
    expect_within(
      curves$probability, as.vector(rbind(rows$irrepresentable, rows$identifiable)),
      3 * curves$se + 0.05
    )
  }
  expect_contains(plotted_text(plot(curves)), "Identifiable")
})

test_that("simulated designs have the stated covariance", {
  set.seed(1)
  expect_within(cov(simulate_design(20000, 4, 0.6)), 0.6 + diag(0.4, 4), 0.035)
})
