# The knockoff filter's false discovery rate and power on rows that are not alike, at a level of
# 0.1. Takes the number of draws.

source("bench/common.R")
source("bench/scenarios.R")
draws <- as.integer(c(commandArgs(TRUE), 300)[[1]])

# Each gives x and the noise, for coefficients b.
kinds <- list(
  plain = \(n, p, b) list(x = normal(n, p), noise = rnorm(n)),
  two_batches = function(n, p, b, s = rep_len(c(1, 3), n)) {
    list(x = normal(n, p) * s, noise = rnorm(n) * s)
  },
  multivariate_t = function(n, p, b, s = sqrt(3 / rchisq(n, 3))) {
    list(x = chained(n, p, 0.4) * s, noise = rnorm(n) * s)
  },
  read_depths = function(n, p, b, s = exp(0.7 * rnorm(n))) {
    list(x = matrix(rpois(n * p, 4 * s), n) / 2, noise = rnorm(n) * s)
  },
  grows_with_the_mean = function(n, p, b, x = exp(equicorrelated(n, p, 0.4) / 2)) {
    list(x = 1.6 * x, noise = rnorm(n) * rowMeans(x[, 1:15])^2 / 1.5)
  },
  time_series = \(n, p, b) list(x = over_time(n, p, 0.7), noise = drop(over_time(n, 1, 0.7))),
  clusters = function(n, p, b, id = rep(seq_len(n / 4), 4)) {
    x <- normal(n, p)
    x[, seq(2, p, 4)] <- normal(n / 4, p)[id, seq(2, p, 4)]
    list(x = x, noise = (rnorm(n / 4)[id] + rnorm(n)) / sqrt(2))
  }
)

one_draw <- function(draw, kind, n, p, magnitude, ...) {
  set.seed(draw)
  b <- leading(p, rep(magnitude, 15))
  data <- kind(n, p, b)
  fit <- tryCatch(
    knockoff_filter(data$x, drop(data$x %*% b) + data$noise, ...), signlasso_error = \(e) NULL
  )
  true <- b[fit$selected] != 0
  c(sum(!true) / max(1, length(true)), sum(true) / 15, is.null(fit))
}

cat("FDR, power, share refused: the default | one draw with robust = FALSE\n")
for (cell in list(c(1000, 100, 0.2), c(1000, 100, 0), c(200, 120, 0.5), c(200, 120, 0))) {
  for (name in names(kinds)) {
    rates <- function(count, ...) {
      outcomes <- parallel::mclapply(
        seq_len(count), one_draw, kinds[[name]], cell[[1]], cell[[2]], cell[[3]], ..., mc.cores = 2
      )
      sprintf("%.3f", rowMeans(do.call(cbind, outcomes)))
    }
    label <- sprintf("%4d x %d, effects %.1f, %-20s", cell[[1]], cell[[2]], cell[[3]], name)
    cat(label, rates(draws), "|", rates(draws / 2, robust = FALSE, draws = 1)[1:2], "\n")
  }
}
