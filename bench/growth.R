# How time and memory grow. Run it with MALLOC_MMAP_THRESHOLD_=65536, or memory that
# an earlier call freed hides what a later one takes.

source("bench/common.R")
set.seed(1)

cat("Ten times the size: time in ms and extra memory in MiB, before and after\n")
grow <- function(job, prepare, call) {
  measured <- vapply(c(1, 10), function(times) {
    data <- prepare(times)
    c(1000 * race(\() call(data), budget = 0.3), extra_memory(call(data)))
  }, numeric(2))
  cat(do.call(sprintf, c("%-40s %8.1f %8.1f   %6.1f %6.1f\n", job, as.list(t(measured)))))
}
path <- \(data) lasso_path(data$x, data$y)
main_job <- \(data) recover_signs(data$x, data$y)
grow("path, 5,000 rows x 200", \(times) problem(5000 * times, 200), path)
grow("path, 200 x 10,000 columns", \(times) problem(200, 10000 * times), path)
grow("recover_signs(), 5,000 rows x 200", \(times) problem(5000 * times, 200), main_job)
grow("recover_signs(), 200 x 10,000 columns", \(times) problem(200, 10000 * times, 5), main_job)
grow(
  "noise study, 20 replicates", identity,
  \(times) noise_feature_study(y ~ ., diabetes, reps = 20 * times)
)

wide <- problem(1000, 20000, 50)
memory <- extra_memory(lasso_path(wide$x, wide$y, max_steps = 200))
cat(sprintf("1000 x 20000, 200 steps: %.2f of x\n", memory * 2^20 / (8 * length(wide$x))))
