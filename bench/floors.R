# How far each main job is from what this machine allows. A floor is the time to
# read x once, plus the arithmetic that an exact path cannot avoid at peak speed.

source("bench/common.R")
set.seed(1)
options(matprod = "blas")

square <- normal_matrix(2000, 2000)
peak <- 2000^3 / race(\() square %*% square)
large <- matrix(1, 5000, 20000)
bandwidth <- 8 * length(large) / race(\() crossprod(large, numeric(5000)))
cached <- normal_matrix(500, 500)
cache_bandwidth <- 8 * length(cached) / race(\() crossprod(cached, numeric(500)))
cat(sprintf(
  "Peak %.1f G multiply-adds/s; memory %.1f GB/s; 2 MB in cache %.1f GB/s\n",
  peak / 1e9, bandwidth / 1e9, cache_bandwidth / 1e9
))

# Each knot depends on the last, so its factors are read once at cache speed.
path_floor <- function(fit, x) {
  sizes <- summary(fit)$size
  tall <- nrow(x) > ncol(x)
  gram <- if (tall) nrow(x) * ncol(x)^2 / 2 else 0
  basis <- sizes * if (tall) ncol(x) - sizes else nrow(x)
  8 * length(x) / bandwidth + gram / peak + 8 * sum(basis + sizes^2 / 2) / cache_bandwidth
}

show <- function(job, floor, call) {
  seconds <- race(call)
  cat(sprintf(
    "%-36s %9.2f ms, floor %8.2f ms: %.1fx\n", job, 1000 * seconds, 1000 * floor, seconds / floor
  ))
}

for (shape in list(c(100, 300, Inf), c(500, 5000, Inf), c(5000, 500, Inf), c(1000, 20000, 200))) {
  data <- problem(shape[[1]], shape[[2]], 20)
  name <- paste(shape[1:2], collapse = " x ")
  call <- \() lasso_path(data$x, data$y, max_steps = shape[[3]])
  show(paste("path,", name), path_floor(call(), data$x), call)
  if (is.finite(shape[[3]]) || shape[[1]] == 100) next
  # One batch of 40 permutations meets every column.
  short <- lasso_path(data$x, data$y, max_size = 128)
  floor <- path_floor(short, data$x) * (shape[[1]] < shape[[2]]) + 40 * length(data$x) / peak
  show(paste("recover_signs(),", name), floor, \() recover_signs(data$x, data$y))
  fit <- cv_lasso(data$x, data$y)
  shared <- if (shape[[1]] > shape[[2]]) 9 * length(data$x) * shape[[2]] / 2 / peak else 0
  show(
    paste("cv_lasso(),", name), 11 * path_floor(fit$path, data$x) - shared,
    \() cv_lasso(data$x, data$y)
  )
}

# Long paths, to the end of glmnet's grid. For sparse x the two triangular solves of
# each knot take the place of the basis.
for (x in list(Matrix::rsparsematrix(3000, 1800, 0.04), normal_matrix(1500, 6000))) {
  y <- stats::rnorm(nrow(x))
  seconds <- system.time(theirs <- glmnet::glmnet(x, y))[["elapsed"]]
  call <- \() lasso_path(x, y, min_lambda = min(theirs$lambda) * sqrt(nrow(x)))
  fit <- call()
  floor <- if (isS4(x)) 8 * sum(summary(fit)$size^2) / cache_bandwidth else path_floor(fit, x)
  show(paste("path,", class(x)[[1]], nrow(x), "x", ncol(x)), floor, call)
  cat(sprintf("  %d knots; glmnet takes %.0f ms\n", length(fit$lambda), 1000 * seconds))
}
