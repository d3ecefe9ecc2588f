# Calls every entry point under gctorture(), looks for leaks, and times interrupts.
# With the argument `once` it only makes the calls, for valgrind.

library(signlasso)
set.seed(1)
x <- simulate_design(30, 140)
y <- 3 * x[, 1] + rnorm(30)
few <- x[, 1:6]

calls <- list(
  \() coef(lasso_path(x, y), l1 = 1, refit = TRUE),
  \() predict(lasso_path(data.frame(few, flag = y > 0), y), data.frame(few, flag = TRUE)),
  \() summary(recover_signs(x, y))$identifiability,
  \() coef(recover_signs(few, y, method = "lasso")),
  \() coef(adaptive_lasso(few, y, folds = 3)),
  \() coef(basis_pursuit(x, y)),
  \() list(knockoffs(few), knockoff_filter(few, y, type = "gaussian")$statistic),
  \() list(recovery_bound(few, c(x1 = 1), 3, reps = 9), lambda_for_bound(few, 1, 0.5, reps = 9)),
  \() recovery_curves(x, 8, reps = 2),
  \() noise_feature_study(few, y, 30, 1, 1),
  \() sign_recovery_study(x = few, size = 1, magnitude = 1, reps = 2, rounds = 2),
  \() tryCatch(lasso_path(replace(x, 5, NA), y), error = conditionMessage)
)
run_all <- function() {
  set.seed(1)
  lapply(calls, function(call) call())
}
expected <- run_all()
if ("once" %in% commandArgs(TRUE)) quit()

# Torture while in Rust alone: in R's own code it would take hours.
invisible(suppressMessages(trace(
  "call_rust", quote(gctorture(TRUE)),
  exit = quote(gctorture(FALSE)), print = FALSE, where = asNamespace("signlasso")
)))
stopifnot(identical(run_all(), expected))
suppressMessages(untrace("call_rust", where = asNamespace("signlasso")))
cat("gctorture: same results\n")

resident <- replicate(4, {
  for (fit in 1:1000) calls[[1 + fit %% 6]]()
  gc()
  as.double(system(paste("ps -o rss= -p", Sys.getpid()), intern = TRUE)) / 1024
})
cat("MiB after each 1,000 fits:", round(resident, 1), "\n")

x <- simulate_design(5000, 4000)
y <- rnorm(5000) + rowSums(x[, 1:800])
long <- alist(
  lasso_path(x, y), cv_lasso(x, y), recover_signs(x, y), knockoff_filter(x, y),
  knockoffs(x[, 1:2000], method = "sdp"), knockoff_threshold(x[, 1:2000], y, 1),
  recovery_curves(x, 2000), sign_recovery_study(reps = 1e5)
)
for (call in long) {
  limit <- runif(1, 0.5, 4)
  seconds <- system.time(try(silent = TRUE, {
    setTimeLimit(elapsed = limit, transient = TRUE)
    eval(call)
  }))[["elapsed"]]
  setTimeLimit()
  cat(sprintf("%-45s stopped %.2f s after the limit\n", deparse(call), seconds - limit))
}
