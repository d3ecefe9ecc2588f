# The knockoff filter's false discovery rate and power, beside the knockoff
# package's default for the same kind of knockoffs, on the same draws. Takes their number, and
# which cells to run.

source("bench/common.R")
arguments <- as.integer(commandArgs(TRUE))
reps <- c(arguments, 300)[[1]]
level <- 0.1

covariances <- list(
  independent = function(p, rho) diag(p),
  ar = function(p, rho) stats::toeplitz(rho^(seq_len(p) - 1)),
  equicorrelated = function(p, rho) rho + diag(1 - rho, p),
  blocks = function(p, rho) kronecker(diag(p / 5), rho + diag(1 - rho, 5))
)

cells <- utils::read.table(header = TRUE, text = "
  type      design         rho    n   p size magnitude shift
  fixed     independent    0    300 100   20      0.25     0
  fixed     independent    0    300 100   20      0.25     5
  fixed     independent    0    300 100    0      0        0
  fixed     ar             0.8  300 100   20      0.55     5
  fixed     equicorrelated 0.6  300 100   20      0.4      0
  fixed     blocks         0.9  300 100   20      0.8      5
  known     independent    0    150 200   20      0.45     5
  known     ar             0.8  150 200   20      0.9      0
  known     equicorrelated 0.6  150 200   20      0.8      5
  known     blocks         0.9   80 100   15      2        0
  estimated independent    0     80 100   15      0.7      5
  estimated ar             0.9   80 100   15      2        0
  estimated ar             0.5  150 200   20      0.5      5
  estimated equicorrelated 0.9   80 100   15      2        0
  estimated equicorrelated 0.3   80 100   15      1        5
  estimated blocks         0.9   80 100   15      2        0
  estimated blocks         0.6  150 200   20      0.7      5
  estimated blocks         0.9   80 100    0      0        0
")

package_filter <- function(cell, x, y, covariance) {
  create <- switch(cell$type,
    fixed = knockoff::create.fixed,
    known = function(x) {
      knockoff::create.gaussian(
        x, rep(cell$shift, cell$p), covariance, diag_s = attr(covariance, "s")
      )
    },
    estimated = knockoff::create.second_order
  )
  # Its cross-validated default statistic has no guarantee for fixed-X.
  statistic <- if (cell$type == "fixed") {
    knockoff::stat.glmnet_lambdasmax
  } else {
    \(x, copies, y) knockoff::stat.glmnet_coefdiff(x, copies, y, cores = 1)
  }
  remembered(c("knockoff", rownames(cell), signif(y[1:2], 8)), {
    suppressWarnings(knockoff::knockoff.filter(x, y, create, statistic, level)$selected)
  })
}

measure <- function(cell, filter) {
  covariance <- covariances[[cell$design]](cell$p, cell$rho)
  # The package would solve for this again in every draw.
  if (cell$type == "known" && identical(filter, package_filter)) {
    attr(covariance, "s") <- knockoff::create.solve_sdp(covariance)
  }
  outcomes <- parallel::mclapply(seq_len(reps), mc.cores = 2, function(draw) {
    set.seed(draw)
    x <- designs[[cell$design]](cell$n, cell$p, cell$rho) + cell$shift
    b <- draw_effects(cell$p, cell$size, cell$magnitude)
    true <- b[filter(cell, x, respond(x, b), covariance)] != 0
    c(sum(!true) / max(1, length(true)), sum(true) / max(1, cell$size))
  })
  do.call(rbind, outcomes)
}

ours <- function(...) {
  function(cell, x, y, covariance) {
    knockoff_filter(x, y, level, if (cell$type == "known") covariance, ...)$selected
  }
}

cat("FDR and power: default | one draw | package | the default's lead in power (se)\n")
for (row in if (length(arguments) > 1) arguments[-1] else seq_len(nrow(cells))) {
  cell <- cells[row, ]
  outcomes <- lapply(list(ours(), ours(draws = 1), package_filter), measure, cell = cell)
  lead <- outcomes[[1]][, 2] - outcomes[[3]][, 2]
  cat(
    do.call(sprintf, c("%-9s %-14s %.1f %3d x %3d k=%2d t=%.2f mean=%d", cell)),
    vapply(outcomes, \(outcome) paste(sprintf("%.3f", colMeans(outcome)), collapse = " "), ""),
    sprintf("%+.3f (%.3f)\n", mean(lead), stats::sd(lead) / sqrt(reps)),
    sep = " | "
  )
}
