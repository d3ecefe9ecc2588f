# How often recover_signs() gets every sign right, and how often it reports a
# wrong one, at a level of 0.05. Takes a method and a number of draws for each
# cell. Each draw has a new design, and noise of unit variance.

source("bench/common.R")
arguments <- commandArgs(TRUE)
method <- c(arguments, "refit")[[1]]
reps <- as.integer(c(arguments[-1], if (method == "refit") 2000 else 200)[[1]])

# `all` marks the cells that the slower, thresholded methods also run.
cells <- utils::read.table(header = TRUE, text = "
  design         rho    n   p size magnitude positive noise  all
  independent    0    100 300    0       0   FALSE    normal TRUE
  independent    0    100 300    5       0.3 FALSE    normal FALSE
  independent    0    100 300    5       0.5 FALSE    normal TRUE
  independent    0    100 300    5       1   FALSE    normal TRUE
  independent    0    100 300    5       2   FALSE    skewed TRUE
  independent    0    100 300   20       0.5 FALSE    normal FALSE
  independent    0    100 300   20       1   FALSE    normal FALSE
  independent    0    100 300   20       2   FALSE    normal TRUE
  independent    0    100 300   45       2   FALSE    normal FALSE
  independent    0     30 300    5       2   FALSE    normal FALSE
  independent    0    200  20    5       0.4 FALSE    normal TRUE
  equicorrelated 0.9  100 300    0       0   FALSE    normal FALSE
  equicorrelated 0.9  100 300    5       1   FALSE    normal FALSE
  equicorrelated 0.9  100 300    5       2   FALSE    normal TRUE
  equicorrelated 0.9  100 300    5       5   FALSE    normal TRUE
  equicorrelated 0.9  100 300    5       1   TRUE     normal FALSE
  equicorrelated 0.9  100 300    5       2   TRUE     normal TRUE
  equicorrelated 0.9  100 300   20       1   TRUE     normal TRUE
  equicorrelated 0.1  100 300   40       0.3 TRUE     normal FALSE
  ar             0.9  100 300    0       0   FALSE    normal FALSE
  ar             0.9  100 300    5       1   FALSE    normal TRUE
  ar             0.9  100 300   20       1   FALSE    normal FALSE
  ar             0.9  100 300   20       1   TRUE     normal TRUE
  ar             0.9  100 300   40       1   TRUE     normal FALSE
  ar             0.9  100 300   20       5   FALSE    normal TRUE
  ar             0.9  200  20    8       0.5 TRUE     normal TRUE
  ar             0.5  100 300   20       0.7 TRUE     normal FALSE
  blocks         0.9  100 300    0       0   FALSE    normal FALSE
  blocks         0.9  100 300    5       1   FALSE    normal TRUE
  blocks         0.9  100 300    5       3   FALSE    normal TRUE
  blocks         0.9  100 300   20       1   FALSE    normal FALSE
  blocks         0.9  100 300   20       2   FALSE    normal FALSE
  blocks         0.9 1000 100   30       0.2 TRUE     normal FALSE
  rare           0    100 300    0       0   FALSE    skewed TRUE
  rare           0    100 300    5       2   FALSE    skewed FALSE
  rare           0    300 300    0       0   FALSE    skewed FALSE
  rare           0    300 300    5       1   FALSE    skewed FALSE
  rare           0    300 300    5       5   FALSE    skewed FALSE
  rare           0   1000 200    5       2   FALSE    skewed FALSE
")
if (method != "refit") cells <- cells[cells$all, ]

noises <- list(
  normal = stats::rnorm,
  skewed = function(n) (exp(stats::rnorm(n)) - exp(0.5)) / sqrt(exp(2) - exp(1))
)

one_draw <- function(draw, cell) {
  set.seed(1e5 * as.integer(rownames(cell)) + draw)
  x <- designs[[cell$design]](cell$n, cell$p, cell$rho)
  b <- draw_effects(cell$p, cell$size, cell$magnitude, cell$positive)
  found <- tryCatch(
    signs(recover_signs(x, respond(x, b, noises[[cell$noise]]), method = method)),
    signlasso_argument_error = function(refusal) NULL
  )
  wrong <- any(found != 0 & found != sign(b))
  c(!is.null(found) && all(found == sign(b)), wrong, is.null(found))
}

limit <- 0.05 + 2 * sqrt(0.05 * 0.95 / reps)
cat(method, "with", reps, "draws: recovery, FWER, share refused\n")
for (cell in split(cells, seq_len(nrow(cells)))) {
  draws <- parallel::mclapply(seq_len(reps), one_draw, cell, mc.cores = 2)
  rates <- rowMeans(do.call(cbind, draws))
  cat(
    do.call(sprintf, c("%-14s %.1f %4d x %3d k=%2d t=%.1f positive=%-5s %-6s", cell[1:8])),
    sprintf("%.3f", rates), if (rates[[2]] > limit) "ABOVE THE LEVEL", "\n"
  )
}
