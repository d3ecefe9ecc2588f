test_that("the noise feature study matches the reference", {
  table <- reference("noise-feature")
  for (rule in c("first", "last")) {
    set.seed(1)
    expected <- table[table$rule == rule, ]
    study <- noise_feature_study(y ~ ., diabetes, unique(expected$n), 0.1, 300, rule)
    expect_equal(study$size, expected$size)
    expect_within(study$rejection, expected$rejection, 4 * sqrt(study$se^2 + expected$se^2) + 0.001)
  }
})

test_that("its defaults on diabetes are the paper's grid", {
  set.seed(1)
  study <- noise_feature_study(diabetes_x, diabetes_y)
  expect_named(study, c("n", "sigma", "size", "rejection", "se"))
  expect_equal(
    lapply(study[1:3], unique), list(n = seq(20, 440, 20), sigma = 10^-(1:3), size = 1:9)
  )
  three <- subset(attr(study, "inclusion"), n == 440 & size == 3 & inclusion == 1)
  expect_setequal(three$feature, c("bmi", "bp", "ltg"))
  expect_equal(attr(study, "correlation"), cor(diabetes_x))
  expect_contains(plotted_text(plot(study)), "Model size 9")
})

test_that("stopping at min_lambda keeps the noise out of every size", {
  set.seed(1)
  study <- noise_feature_study(y ~ ., diabetes, 440, 0.1, 50, min_lambda = 200)
  expect_equal(study$size, 1:9)
  expect_gt(min(study$rejection), 0.99)
})

test_that("the sign recovery study matches the reference", {
  table <- reference("sign-recovery")
  set.seed(2)
  for (cell in list(c(1, 5, 1), c(1, 20, 2), c(2, 5, 10), c(3, 5, 5))) {
    study <- sign_recovery_study(cell[[1]], cell[[2]], cell[[3]], reps = 400, rounds = 200)
    expected <- merge(table, as.list(setNames(cell, c("setting", "size", "magnitude"))))
    ours <- study[match(expected$estimator, study$estimator), ]
    # Another design, and thresholds from fewer rounds, add about 0.05.
    expect_within(ours$recovery, expected$recovery, 3 * ours$recovery_se + 0.05)
    expect_within(ours$fwer, expected$fwer, 3 * ours$fwer_se + 0.05)
    expect_same(ours$threshold, expected$threshold, 0.1)
    expect_gt(study$recovery[study$estimator == "refit"], 0.96)
  }
  expect_contains(plotted_text(plot(study)), c("refit", "Lks"))
})

test_that("a user's design is studied in standard units", {
  run <- function(x) {
    set.seed(1)
    sign_recovery_study(x = x, size = 2, magnitude = c(0.02, 3), reps = 100, rounds = 40)
  }
  study <- run(diabetes[1:10])
  expect_lt(max(study$recovery[study$magnitude == 0.02]), 0.05)
  expect_gt(study$recovery[study$magnitude == 3 & study$estimator == "refit"], 0.9)
  without_controls <- study$estimator %in% c("L", "BP", "refit")
  expect_equal(run(1000 * diabetes_x + 5)[without_controls, ], study[without_controls, ])
})

all_studies <- function() {
  set.seed(1)
  list(
    noise_feature_study(y ~ ., diabetes, c(50, 400), reps = 20),
    sign_recovery_study(2, 5, 2, reps = 20, rounds = 6),
    sign_recovery_study(x = simulate_design(400, 80), magnitude = 1, reps = 20, rounds = 12),
    recovery_curves(simulate_design(30, 60), c(3, 9), reps = 30),
    runif(1)
  )
}

test_that("workers give the same results as threads", {
  skip_if_not_installed("future")
  expected <- with_threads(1, all_studies())
  expect_identical(with_threads(2, all_studies()), expected)
  old <- future::plan(future::cluster, workers = 2)
  on.exit(future::plan(old))
  expect_identical(all_studies(), expected)
})

test_that("fresh workers can read a sparse matrix", {
  skip_if_not_installed("future")
  skip_if_not_installed("Matrix")
  x <- Matrix::rsparsematrix(60, 5, 0.6)
  study <- function() {
    set.seed(1)
    noise_feature_study(x, 3 * x[, 1] + rnorm(60), n = 50, reps = 4)
  }
  alone <- study()
  old <- future::plan(future::cluster, workers = 2)
  on.exit(future::plan(old))
  expect_identical(study(), alone)
})

test_that("a worker that dies gives an error, not a hang", {
  skip_if_not_installed("future")
  skip_on_os("windows")
  cluster <- parallel::makeCluster(2)
  # The first worker dies as soon as it starts on its share.
  parallel::clusterEvalQ(cluster[1], {
    trace("call_rust", quote(tools::pskill(Sys.getpid(), 9)), where = asNamespace("signlasso"))
  })
  old <- future::plan(future::cluster, workers = cluster)
  on.exit({
    suppressWarnings(future::plan(old))
    for (node in cluster) try(close(node$con), silent = TRUE)
  })
  expect_error(
    suppressWarnings(recovery_curves(diabetes_x, 1:4)), "worker",
    class = "signlasso_worker_error"
  )
})

test_that("progress shows only for long runs, and from inside the core too", {
  expect_silent(new_progress("Fitting", 2)$tick(1))
  expect_message(new_progress("Fitting", 2, patience = 0)$tick(1), "Fitting: 50%, 0 s")
  ticks <- 0
  local_mocked_bindings(new_progress = \(...) list(tick = \(...) ticks <<- ticks + 1, close = list))
  old <- options(signlasso.progress = TRUE)
  on.exit(options(old))
  data <- simulated(1200, 2000)
  lasso_path(data$x, data$y)
  expect_gt(ticks, 0)
  expect_null(state$progress)
})
