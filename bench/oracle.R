# The default of recover_signs() against the best of the paper's six estimators,
# which are told the true size, magnitude and noise level.

source("bench/common.R")
options(signlasso.threads = 2)
set.seed(1)

plans <- list(
  list(1, 5, c(0.5, 1, 2, 10)), list(1, 20, c(1, 2, 10)),
  list(2, 5, c(2, 5, 10)), list(3, 5, c(2, 5)), list(3, 5, 1.5)
)
for (plan in plans) {
  study <- sign_recovery_study(plan[[1]], plan[[2]], plan[[3]], reps = 2000, rounds = 400)
  for (cell in split(study, study$magnitude)) {
    ours <- cell[cell$estimator == "refit", ]
    others <- cell[cell$estimator != "refit", ]
    best <- others[which.max(others$recovery), ]
    margin <- 2 * sqrt(ours$recovery_se^2 + best$recovery_se^2)
    cat(sprintf(
      "setting %d k=%2d t=%4.1f  refit %.3f (FWER %.3f)  %-3s %.3f (FWER %.3f) %s\n",
      plan[[1]], ours$size, ours$magnitude, ours$recovery, ours$fwer, best$estimator,
      best$recovery, best$fwer, if (ours$recovery < best$recovery - margin) "TRAILS" else ""
    ))
  }
}
