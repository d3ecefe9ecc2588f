# The chance of each sign, summed over every model and prior variance.
enumerated <- function(x, y) {
  x <- scale(x) / sqrt(nrow(x) - 1)
  y <- drop(scale(y)) / sqrt(nrow(x) - 1)
  freedom <- nrow(x) - 1
  variances <- freedom * 10^(-9:3 / 3)
  sums <- matrix(0, ncol(x), 2)
  total <- length(variances)
  for (code in seq_len(2^ncol(x) - 1)) {
    members <- which(bitwAnd(code, 2^(seq_len(ncol(x)) - 1)) > 0)
    gram <- eigen(crossprod(x[, members, drop = FALSE]), TRUE)
    along <- drop(crossprod(x[, members, drop = FALSE] %*% gram$vectors, y))
    inverses <- 1 / outer(gram$values, 1 / variances, "+")
    rss <- 1 - colSums(along^2 * inverses)
    weights <- 0.8^length(members) / choose(ncol(x), length(members)) *
      exp(-(colSums(log1p(outer(gram$values, variances))) + freedom * log(rss)) / 2)
    spreads <- sqrt(t(t(gram$vectors^2 %*% inverses) * rss / freedom))
    positive <- pt(gram$vectors %*% (along * inverses) / spreads, freedom)
    sums[members, ] <- sums[members, ] + cbind(positive %*% weights, (1 - positive) %*% weights)
    total <- total + sum(weights)
  }
  sums / total
}

linked <- function(seed, n = 400, p = 200, effects = c(0.4, -0.4, 0.3)) {
  set.seed(seed)
  x <- autoregressive(n, p, 0.97)
  colnames(x) <- paste0("v", seq_len(p))
  true <- sample(p, length(effects))
  list(x = x, y = drop(x[, true] %*% effects) + rnorm(n), true = colnames(x)[true])
}

z_of <- function(x, y) {
  r <- cor(x, y)[, 1]
  r * sqrt((nrow(x) - 2) / (1 - r^2))
}

test_that("probabilities agree with full enumeration", {
  for (data in list(
    list(x = diabetes_x, y = diabetes_y), linked(1, 60, 8, c(1, -0.7)), linked(2, 100, 15)
  )) {
    found <- sign_probabilities(recover_signs(data$x, data$y, robust = FALSE))
    expect_equal(found$predictor, colnames(data$x))
    expect_within(as.matrix(found[-1]), enumerated(data$x, data$y), 0.04)
  }
})

test_that("groups are disjoint and tight, and hold an effect as often as they say", {
  true <- unlist(lapply(1:60, function(seed) {
    data <- linked(seed)
    groups <- effect_groups(recover_signs(data$x, data$y, robust = FALSE))
    expect_true(all(groups$probability >= 0.95) && !anyDuplicated(unlist(groups$members)))
    expect_same(
      groups$least_correlation,
      vapply(groups$members, \(m) min(abs(cor(data$x[, m, drop = FALSE]))), 0)
    )
    vapply(groups$members, \(members) any(members %in% data$true) && length(members) < 40, NA)
  }))
  expect_gt(length(true), 130)
  expect_gt(mean(true), 0.92)
})

test_that("a lower coverage gives smaller groups, and copies stand together", {
  data <- linked(3)
  fit <- recover_signs(data$x, data$y)
  size <- function(coverage) lengths(effect_groups(fit, coverage)$members)[[1]]
  expect_lt(size(0.6), size(0.95))
  expect_output(print(fit), "predictors\n\nLikely, if few predictors matter")
  copied <- recover_signs(cbind(diabetes_x, again = diabetes$bmi), diabetes_y)
  expect_true(any(vapply(effect_groups(copied)$members, setequal, NA, c("bmi", "again"))))
  expect_refused(effect_groups(lasso_path(data$x, data$y)), "recover_signs")
})

test_that("unequal noise makes no groups of its own", {
  false <- vapply(1:60, function(seed) {
    set.seed(seed)
    x <- exp(matrix(rnorm(300 * 20), 300))
    members <- unlist(effect_groups(recover_signs(x, 2 * x[, 1] + rnorm(300) * x[, 2]))$members)
    c("x1" %in% members, any(members != "x1"))
  }, logical(2))
  expect_gt(mean(false[1, ]), 0.95)
  expect_lt(mean(false[2, ]), 0.1)
})

test_that("a study's own summary statistics give what its rows would", {
  for (data in list(linked(4), linked(5, 120, 200, c(1, -1)), linked(6, 400, 30))) {
    x <- scale(data$x)
    y <- drop(scale(data$y))
    order <- sample(ncol(x))
    summary <- expect_silent(summary_statistics(z_of(x, y), cor(x)[order, order], nrow(x)))
    paths <- list(lasso_path(summary, max_steps = 25), lasso_path(x, y, max_steps = 25))
    expect_same(coef(paths[[1]]), coef(paths[[2]]), 1e-6)
    expect_equal(path_criteria(paths[[1]], 1), path_criteria(paths[[2]], 1), tolerance = 1e-6)
    fits <- list(recover_signs(summary), recover_signs(x, y, robust = FALSE))
    expect_equal(effect_groups(fits[[1]]), effect_groups(fits[[2]]), tolerance = 1e-6)
    expect_same(confint(fits[[1]], 1:5), confint(fits[[2]], 1:5), 1e-6)
    expect_same(predict(fits[[1]], x), fitted(fits[[2]]), 1e-6)
  }
  expect_output(print(fits[[1]]), "summary statistics of 400 rows.*need the rows")
  expect_refused(fitted(fits[[1]]), "no rows")
  expect_refused(cv_lasso(summary), "needs the rows")
  expect_refused(recover_signs(summary, weights = 1), "`weights` cannot go")
  expect_refused(summary_statistics(c(a = 1), cor(x), 100), "nothing named \"a\"")
})

test_that("a reference panel or a flipped allele is reported", {
  data <- linked(7, 5000, effects = c(0.3, -0.3))
  z <- z_of(data$x, data$y)
  panel <- cor(linked(8, 500)$x)
  expect_warning(
    summary <- summary_statistics(z, panel, 5000), "different people",
    class = "signlasso_disagreement"
  )
  expect_output(print(recover_signs(summary)), "disagree")
  wrong <- names(sort(-abs(z)))[[4]]
  z[[wrong]] <- -z[[wrong]]
  expect_equal(suppressWarnings(summary_statistics(z, cor(data$x), 5000))$flipped[[1]], wrong)
})

test_that("groups seldom join two breaks", {
  steps <- outer(1:200, setNames(nm = 2:200), ">=")
  spans <- unlist(lapply(1:30, function(seed) {
    set.seed(seed)
    fit <- recover_signs(steps, 2 * (1:200 >= 50) + 2 * (1:200 >= 100) + rnorm(200))
    vapply(effect_groups(fit)$members, \(members) diff(range(as.double(members))), 0)
  }))
  expect_gt(length(spans), 55)
  expect_lt(mean(spans > 30), 0.05)
})

test_that("a total of faint effects is seldom a group, unless it has the effect itself", {
  is_group <- function(seed, effects) {
    set.seed(seed)
    x <- matrix(rnorm(200 * 30), 200)
    x[, 21] <- rowSums(x[, 1:20]) / sqrt(20) + 0.4 * x[, 21]
    fit <- recover_signs(x, drop(x[, 1:21] %*% effects) + rnorm(200))
    "x21" %in% unlist(effect_groups(fit)$members)
  }
  expect_lt(mean(vapply(1:60, is_group, NA, c(rep(0.15, 20), 0))), 0.3)
  expect_gt(mean(vapply(1:60, is_group, NA, c(numeric(20), 0.58))), 0.9)
})
