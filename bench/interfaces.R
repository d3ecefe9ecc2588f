# Every export through every interface, small and large, on one thread and two.
# Times are in milliseconds.

source("bench/common.R")
source("tests/testthat/helper-plink.R")
set.seed(c(as.integer(commandArgs(TRUE)), 1)[[1]])
grDevices::pdf(NULL)

on_threads <- function(threads, call) {
  function() {
    old <- options(signlasso.threads = threads)
    on.exit(options(old))
    call()
  }
}

show <- function(job, call) {
  seconds <- race(on_threads(1, call), on_threads(2, call), budget = 0.2)
  cat(sprintf(
    "%-56s %9.2f %9.2f %5.2fx\n",
    job, 1000 * seconds[[1]], 1000 * seconds[[2]], seconds[[1]] / seconds[[2]]
  ))
}

show_all <- function(calls, label, inputs) {
  for (call in as.list(calls)[-1]) {
    show(paste(label, strtrim(deparse1(call), 38)), \() eval(call, inputs))
  }
}

cat(sprintf("%-56s %9s %9s\n", "", "1 thread", "2 threads"))
for (shape in list(c(100, 50), c(400, 8000), c(8000, 400))) {
  integer <- designs$linkage(shape[[1]], shape[[2]], 0.7)
  x <- integer + 0
  b <- draw_effects(ncol(x), 10)
  y <- respond(x, b)
  file <- read_plink(write_plink(integer))
  inputs <- list(
    file = file, by_file = recover_signs(file, y), case = factor(y > stats::median(y)),
    times = survival::Surv(rank(y + stats::rnorm(y, sd = 2))), traits = replicate(8, respond(x, b)),
    x = x, y = y, b = b, integer = integer,
    frame = data.frame(x, y), predictors = data.frame(x),
    sparse = Matrix::Matrix(x, sparse = TRUE), path = lasso_path(x, y),
    found = recover_signs(x, y), grid = 2^seq(5, -2, length.out = 100)
  )
  show_all(quote({
    lasso_path(x, y)
    lasso_path(integer, y)
    lasso_path(y ~ ., frame)
    lasso_path(sparse, y)
    lasso_path(x, y, n_lambda = 100)
    lasso_path(x, case)
    lasso_path(x, times)
    lasso_path(file, y)
    cv_lasso(x, y)
    cv_lasso(file, y)
    cv_lasso(x, case)
    recover_signs(x, case)
    recover_signs(x, times)
    recover_signs(file, y)
    recover_many(file, traits)
    predict(by_file, file)
    predict(found, x, interval = "confidence")
    effect_groups(found, 0.9)
    confint(found, 1:5)
    plot(found)
    recover_signs(x, y)
    recover_signs(integer, y)
    recover_signs(y ~ ., frame)
    recover_signs(sparse, y)
    adaptive_lasso(x, y)
    basis_pursuit(x, y, sqrt(2 * length(y)))
    coef(path, grid)
    predict(path, x, grid)
    predict(path, predictors, grid)
    predict(path, sparse, grid)
    predict(found, x)
    residuals(found)
    signs(path, size = 5)
    path_criteria(path, 1)
    plot(path)
    summary(found)
    irrepresentability(x, b)
    identifiability(x, b)
    recovery_bound(x, b, grid, reps = 500)
    lambda_for_bound(x, 1, 0.1, reps = 500)
  }), paste(shape, collapse = " x "), inputs)
}

inputs <- list(
  small = problem(100, 300), square = problem(1500, 500, 40), tall = problem(20000, 1000),
  wide = problem(1000, 20000, 50), diabetes = diabetes
)
inputs$frame <- data.frame(inputs$wide$x, y = inputs$wide$y)
show_all(quote({
  lasso_path(tall$x, tall$y)
  lasso_path(wide$x, wide$y)
  lasso_path(wide$x, wide$y, max_steps = 200)
  lasso_path(y ~ ., frame, max_steps = 200)
  noise_feature_study(y ~ ., diabetes, reps = 100)
  sign_recovery_study(1, 5, 1, reps = 100, rounds = 50)
  recovery_curves(small$x, c(20, 30), reps = 200)
  knockoff_threshold(small$x, small$y, 1)
  knockoffs(square$x)
  knockoff_filter(square$x, square$y, draws = 4)
  simulate_design(1000, 2000)
  lambda_amp(100, 300, 5, 1)
}), "", inputs)
