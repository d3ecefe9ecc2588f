# Basis pursuit and recovery curves against GLPK, both studies against loops over
# lars, and the knockoff filter against the knockoff package.

source("bench/common.R")
set.seed(1)

glpk_pursuit <- function(x, y) {
  Rglpk::Rglpk_solve_LP(rep(1, 2 * ncol(x)), cbind(x, -x), rep("==", nrow(x)), y)$optimum
}

for (shape in list(c(100, 300), c(400, 2000))) {
  data <- problem(shape[[1]], shape[[2]])
  found <- list()
  seconds <- race(
    \() found$ours <<- sum(abs(coef(basis_pursuit(data$x, data$y)))),
    \() found$theirs <<- glpk_pursuit(data$x, data$y)
  )
  agree(found$ours, found$theirs)
  report(paste("basis_pursuit(),", shape[[1]], "x", shape[[2]]), "GLPK", seconds, 50)
}

x <- normal_matrix(100, 300)
sizes <- c(10, 25, 30, 40)
glpk_curve <- function(size) {
  mean(replicate(10, {
    b <- draw_effects(300, size)
    glpk_pursuit(x, drop(x %*% b)) > size - 1e-6
  }))
}
report("recovery_curves(), 4 sizes x 10", "GLPK loop", race(
  \() recovery_curves(x, sizes, reps = 10, intercept = FALSE, standardize = FALSE),
  \() vapply(sizes, glpk_curve, 0)
), 50)

x <- as.matrix(diabetes[1:10])
lars_noise_study <- function() {
  grid <- expand.grid(rep = 1:10, j = 1:10, sigma = 10^-(1:3), n = seq(20, 440, 20))
  rowMeans(mapply(grid$j, grid$sigma, grid$n, FUN = function(j, sigma, n) {
    noisy <- x[1:n, ]
    noisy[, j] <- stats::rnorm(n, sd = sigma)
    used <- lars::lars(noisy, diabetes$y[1:n])$beta != 0
    steps <- used[-1, ] | used[-nrow(used), ]
    !steps[match(1:9, rowSums(steps)), j]
  }))
}
seconds <- race(
  \() found$ours <<- with(noise_feature_study(x, diabetes$y), tapply(rejection, size, mean)),
  \() found$theirs <<- lars_noise_study()
)
agree(as.vector(found$ours), found$theirs, 0.03)
report("noise_feature_study(), the full grid", "lars loop", seconds, 100)

# The six estimators of one cell, sharing each lars path as far as they can.
lars_cell <- function(reps, rounds) {
  x <- normal_matrix(100, 300)
  amp <- lambda_amp(100, 300, 5, 1, standardize = FALSE)
  fit <- function(x, y, lambda) {
    path <- lars::lars(x, y, normalize = FALSE, intercept = FALSE, use.Gram = TRUE)
    t(matrix(coef(path, s = lambda, mode = "lambda"), length(lambda)))
  }
  lambda <- c(0, amp, amp / 2)
  largest <- replicate(rounds, {
    b <- draw_effects(300, 5)
    y <- respond(x, b)
    controls <- replicate(10, fit(cbind(x, normal_matrix(100, 30)), y, lambda)[-(1:300), ])
    c(max(abs(fit(x, y, 0)[b == 0])), apply(abs(controls), 2, max))
  })
  thresholds <- c(0, 0, apply(largest, 1, stats::quantile, 0.95))
  rowMeans(replicate(reps, {
    b <- draw_effects(300, 5)
    y <- respond(x, b)
    found <- fit(x, y, c(81.18, 0, lambda))
    adaptive <- fit(sweep(x, 2, abs(found[, 4]) + 1e-7, "*"), y, 81.18)
    found <- cbind(adaptive, found)
    colSums(sign(found) * (abs(found) > rep(thresholds, each = 300)) != sign(b)) == 0
  }))
}
six <- c("L", "aL", "BP", "BPk", "Lk", "Lks")
report("sign_recovery_study(), 20 replicates and rounds", "lars loop", race(
  \() sign_recovery_study(1, 5, 1, reps = 20, rounds = 20, estimators = six),
  \() lars_cell(20, 20)
), 50)

for (shape in list(c(600, 200), c(1500, 500))) {
  x <- designs$ar(shape[[1]], shape[[2]], 0.5)
  y <- respond(x, draw_effects(shape[[2]], 40, 0.3))
  name <- paste0("knockoff_filter(), ", shape[[1]], " x ", shape[[2]])
  report(paste(name, "fixed"), "knockoff", race(
    \() knockoff_filter(x, y),
    \() knockoff::knockoff.filter(x, y, knockoff::create.fixed, knockoff::stat.glmnet_lambdasmax)
  ), 20)
  one_core <- \(x, copies, y) knockoff::stat.glmnet_coefdiff(x, copies, y, cores = 1)
  report(paste(name, "gaussian"), "knockoff", race(
    \() knockoff_filter(x, y, type = "gaussian"),
    \() suppressWarnings(knockoff::knockoff.filter(x, y, statistic = one_core))
  ), 20)
}
