gaps_of <- function(x, ...) 1 - diag(cor(x, knockoffs(x, ...)))

test_that("fixed-X knockoffs meet their identities to rounding", {
  set.seed(1)
  for (n in c(31, 100)) {
    x <- sweep(autoregressive(n, 15, 0.7), 2, 1:15, "*") + 4
    for (method in c("mvr", "sdp", "equi")) {
      copies <- knockoffs(x, "fixed", method)
      expect_same(colMeans(copies), colMeans(x), 1e-12)
      expect_same(cov(copies), cov(x), 1e-10)
      difference <- cor(x) - cor(x, copies)
      expect_within(difference, diag(diag(difference)), 1e-10)
    }
  }
  expect_refused(knockoffs(x[1:30, ], "fixed"), "at least 31 rows")
})

test_that("Gaussian knockoffs have the stated joint law", {
  set.seed(1)
  covariance <- toeplitz(0.6^(0:3)) * outer(1:4, 1:4)
  x <- matrix(rnorm(4e5), ncol = 4) %*% chol(covariance) + 7
  known <- knockoffs(x, covariance = covariance, mean = rep(7, 4))
  for (copies in list(known, knockoffs(x, "gaussian"))) {
    expect_within(colMeans(copies), 7, 0.05)
    expect_within(cor(copies), cor(x), 0.015)
    difference <- cor(x) - cor(x, copies)
    expect_within(difference, diag(diag(difference)), 0.015)
    expect_gt(min(diag(difference)), 0.3)
  }
})

test_that("each choice of d is optimal", {
  set.seed(1)
  x <- autoregressive(120, 25, 0.8)
  correlation <- cor(x)
  expect_same(gaps_of(x, method = "equi"), rep(2 * min(eigen(correlation)$values), 25), 1e-7)
  gaps <- gaps_of(x)
  inverse <- solve(2 * correlation - diag(gaps))
  expect_same(colSums(inverse^2), 1 / gaps^2, 1e-5)
  skip_if_not_installed("knockoff")
  for (x in list(x, diabetes_x)) {
    expect_same(sum(gaps_of(x, method = "sdp")), sum(knockoff::create.solve_sdp(cor(x))), 1e-4)
  }
})

test_that("a swap flips the statistic, at ties too", {
  data <- simulated(60, 12)
  tied <- list(x = sign(data$x[1:8, ]), y = sign(data$y[1:8]), copies = sign(data$x[9:16, ]))
  tied$copies[, 2] <- tied$x[, 2]
  data$copies <- knockoffs(data$x)
  swapped <- c(1, 2, 7, 12)
  for (case in list(data, tied)) {
    x <- case$x
    copies <- case$copies
    x[, swapped] <- case$copies[, swapped]
    copies[, swapped] <- case$x[, swapped]
    for (statistic in c("coefficient", "entry")) {
      before <- knockoff_filter(case$x, case$y, knockoffs = case$copies, statistic = statistic)
      after <- knockoff_filter(x, case$y, knockoffs = copies, statistic = statistic)
      expect_true(any(before$statistic != 0))
      expect_identical(after$statistic, before$statistic * ifelse(1:12 %in% swapped, -1, 1))
    }
  }
})

test_that("the shortcut for fixed-X has the law of real knockoffs", {
  data <- simulated(25, 6, 2, 0.6, 0.4)
  draw <- function(own) {
    replicate(
      400,
      knockoff_filter(
        data$x, data$y, statistic = "entry", knockoffs = own, draws = 1, robust = FALSE
      )$statistic
    )
  }
  short <- draw(NULL)
  long <- draw(knockoffs)
  error <- sqrt((apply(short, 1, var) + apply(long, 1, var)) / 400)
  expect_within(rowMeans(short), rowMeans(long), 4 * error + 1e-9)
})

test_that("the threshold is the knockoff+ rule", {
  data <- simulated(90, 40)
  for (draw in 1:30) {
    w <- round(rnorm(40, 1.5, 1.5))
    fit <- knockoff_filter(data$x, data$y, 0.2, statistic = function(...) w)
    cuts <- sort(unique(abs(w[w != 0])))
    rates <- vapply(cuts, function(cut) (1 + sum(w <= -cut)) / max(1, sum(w >= cut)), 0)
    expect_equal(fit$selected, which(w >= min(cuts[rates <= 0.2], Inf)))
    expect_equal(fit$least_fdr, min(rates))
  }
})

test_that("it selects true signs, whatever the order of the rows", {
  data <- simulated(200, 50, 15, 1, 0.3)
  shuffled <- sample(200)
  for (options in list(list(), list(type = "gaussian"), list(draws = 5))) {
    fit <- function(rows) {
      set.seed(3)
      do.call(knockoff_filter, c(list(data$x[rows, ], data$y[rows]), options))
    }
    first <- fit(1:200)
    expect_same(signs(first)[1:15], data$b[1:15])
    expect_lt(length(first$selected), 22)
    expect_same(fit(shuffled)$statistic, first$statistic, 1e-7)
  }
  expect_equal(which(as.data.frame(first)$selected), first$selected)
  expect_contains(plotted_text(plot(first)), "Selected")
})

test_that("a copied column costs the others nothing", {
  data <- simulated(200, 40, 15)
  for (noise in c(0, 1e-9, 1e-5, 1e-3, 0.01, 0.03, 2e-6, 1e-4)) {
    x <- cbind(data$x, data$x[, 40] + noise * rnorm(200), 1)
    expect_same(suppressWarnings(gaps_of(x))[1:39], gaps_of(data$x)[1:39], 0.05)
    for (type in c("fixed", "gaussian")) {
      expect_contains(knockoff_filter(x, data$y, type = type)$selected, 1:15)
    }
  }
})

test_that("an empty selection is explained", {
  set.seed(1)
  fit <- knockoff_filter(y ~ ., diabetes)
  expect_output(print(fit), "10 discoveries.*`fdr` that would select")
  set.seed(1)
  expect_gt(length(knockoff_filter(y ~ ., diabetes, fdr = fit$least_fdr)$selected), 0)
})

test_that("the false discovery rate holds, also with an estimated covariance", {
  root <- chol(kronecker(diag(20), 0.9 + diag(0.1, 5)))
  set.seed(1)
  rates <- function(n, size, fdr, draws) {
    rowMeans(replicate(100, {
      x <- matrix(rnorm(n * 100), n) %*% root + 3
      b <- replace(numeric(100), sample(100, size), sample(c(-2, 2), size, TRUE))
      true <- b[knockoff_filter(x, drop(x %*% b) + rnorm(n), fdr, draws = draws)$selected] != 0
      c(sum(!true) / max(1, length(true)), sum(true) / size)
    }))
  }
  for (draws in list(NULL, 1)) {
    found <- rates(80, 15, 0.1, draws)
    expect_lt(found[[1]], 0.11)
    expect_gt(found[[2]], 0.6)
    expect_lt(rates(80, 0, 0.3, draws)[[1]], 0.3)
    expect_lt(rates(201, 0, 0.3, draws)[[1]], 0.3)
  }
})

test_that("the rate holds on rows that differ in scale or share noise", {
  normal <- function(n, p) matrix(rnorm(n * p), n)
  kinds <- list(
    scales = \() normal(300, 61) * sqrt(3 / rchisq(300, 3)),
    serial = \() apply(normal(300, 61), 2, stats::filter, 0.7, "recursive"),
    clusters = \() cbind(normal(300, 15), normal(100, 46)[rep(1:100, 3), ])
  )
  for (name in names(kinds)) {
    rates <- function(...) {
      rowMeans(vapply(1:40, function(seed) {
        set.seed(seed)
        x <- kinds[[name]]()
        y <- 0.5 * rowSums(x[, 1:15]) + x[, 61] + 0.3 * rnorm(300)
        selected <- knockoff_filter(x[, -61], y, ...)$selected
        c(sum(selected > 15) / max(1, length(selected)), sum(selected <= 15) / 15)
      }, numeric(2)))
    }
    found <- rates()
    expect_lt(found[[1]], 0.1, label = name)
    expect_gt(found[[2]], 0.9, label = name)
    expect_gt(rates(robust = FALSE, draws = 1)[[1]], 0.15, label = name)
  }
})

test_that("the vote is steadier than one draw, and shows how firm it is", {
  data <- simulated(300, 100, 25, 0.25)
  selections <- function(draws = NULL) {
    replicate(12, signs(knockoff_filter(data$x, data$y, draws = draws)) != 0)
  }
  unsteadiness <- function(selected) sum(apply(selected, 1, var))
  expect_lt(unsteadiness(selections()), unsteadiness(selections(draws = 1)) / 2)
  fit <- knockoff_filter(data$x, data$y)
  expect_equal(fit$selected, which(as.data.frame(fit)$frequency > 0.5))
  expect_output(print(fit), "vote of 11 draws.*1[01] of 11")
})
