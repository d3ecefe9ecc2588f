# How far each main job is from what this machine allows. A floor is the time to
# read x once, plus the arithmetic that an exact path cannot avoid at peak speed.

source("bench/common.R")
set.seed(1)
options(matprod = "blas")

square <- normal_matrix(2000, 2000)
peak <- 2000^3 / race(\() square %*% square)
large <- matrix(1, 5000, 20000)
bandwidth <- 8 * length(large) / race(\() crossprod(large, numeric(5000)))
cat(sprintf("Peak %.1f G multiply-adds/s; memory %.1f GB/s\n", peak / 1e9, bandwidth / 1e9))

# The inner products among the columns that enter, which are free if x is sparse; two
# triangular solves for an entry and one for a drop; and writing each coefficient.
path_floor <- function(fit, x) {
  sizes <- summary(fit)$size
  solves <- ifelse(fit$events$sign == 0, 1, 2) * sizes[fit$events$step + 1]^2 / 2
  products <- if (isS4(x)) 0 else nrow(x) * length(unique(fit$events$column))^2 / 2
  bytes <- as.double(utils::object.size(x)) + 12 * sum(sizes)
  bytes / bandwidth + (products + sum(solves)) / peak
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
  # Each of the 20 effects, and about as many other vectors, meets every column.
  short <- lasso_path(data$x, data$y, max_size = 128)
  floor <- path_floor(short, data$x) * (shape[[1]] < shape[[2]]) + 40 * length(data$x) / peak
  show(paste("recover_signs(),", name), floor, \() recover_signs(data$x, data$y))
  fit <- cv_lasso(data$x, data$y)
  # The folds can share their inner products.
  shared <- 10 * shape[[1]] * length(unique(fit$path$knots$index))^2 / 2 / peak
  show(
    paste("cv_lasso(),", name), 11 * path_floor(fit$path, data$x) - shared,
    \() cv_lasso(data$x, data$y)
  )
}
