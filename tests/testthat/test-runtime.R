test_that("results do not depend on the number of threads", {
  wide <- simulated(240, 6000, 10)
  tall <- simulated(2500, 300, 20)
  whole <- list(x = round(tall$x), y = tall$y, b = tall$b)
  run <- function() {
    set.seed(1)
    lapply(list(wide, tall, whole), function(data) {
      few <- data$x[, 1:160]
      list(
        lasso_path(data$x, data$y), recover_signs(data$x, data$y),
        cv_lasso(data$x, data$y, 3), knockoff_filter(few, data$y, draws = 2),
        recovery_bound(data$x, data$b, 5, reps = 100)
      )
    })
  }
  expect_identical(with_threads(2, run()), with_threads(1, run()))
  expect_refused(with_threads(0, lasso_path(wide$x, wide$y)), "signlasso.threads")
})

# Runs for many minutes unless it is stopped.
endless <- function() recovery_bound(matrix(rnorm(4e5), 200), 1:2000 < 3, 1, reps = 1e7)

test_that("a time limit stops a call, and the next one works", {
  for (threads in 1:2) {
    expect_error(with_threads(threads, {
      setTimeLimit(elapsed = 0.3, transient = TRUE)
      endless()
    }), "time limit")
    setTimeLimit()
    expect_length(lasso_path(diabetes_x, diabetes_y)$lambda, 13)
  }
})

test_that("Ctrl-C arrives as an interrupt", {
  skip_on_os("windows")
  script <- tempfile()
  writeLines(con = script, deparse(bquote({
    .libPaths(.(.libPaths()))
    library(signlasso)
    x <- simulate_design(200, 2000)
    system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    tryCatch(recovery_bound(x, c(x1 = 1), 1, reps = 1e7), interrupt = \(caught) cat("stopped "))
    cat(length(lasso_path(y ~ ., diabetes)$lambda), "\n")
  })))
  # A background job passes on its deafness to Ctrl-C, which a shell cannot undo.
  listening <- c("-e", shQuote("$SIG{INT} = 'DEFAULT'; exec @ARGV"))
  rscript <- file.path(R.home("bin"), "Rscript")
  output <- system2("perl", c(listening, rscript, script), stdout = TRUE, timeout = 60)
  expect_equal(output, "stopped 13 ")
})

test_that("forked workers can use threads after the parent has", {
  skip_on_os("windows")
  data <- simulated(200, 6000)
  fit <- function(...) with_threads(2, lasso_path(data$x, data$y, max_steps = 20)$lambda)
  expected <- fit()
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(expected, expected))
})

test_that("fits saved in every format still open and predict", {
  files <- dir(test_path("saved"), full.names = TRUE)
  expect_length(files, fit_format)
  for (saved in lapply(files, readRDS)) {
    for (name in names(saved$fits)) {
      fit <- saved$fits[[name]]
      expect_same(predict(fit, diabetes[201:210, ]), saved$predictions[[name]])
      expect_same(predict(fit, diabetes[1:120, ]), fitted(fit))
      expect_output(print(fit), "120 rows")
    }
  }
  expect_equal(lapply(saved$fits, class), lapply(example_fits(), class))
  fit$format <- fit_format + 1L
  expect_refused(coef(fit), "later release")
})

test_that("the README's code runs, and prints what it shows", {
  file <- Sys.getenv("SIGNLASSO_README")
  skip_if(file == "", "the README is not installed")
  lines <- readLines(file)
  fences <- which(startsWith(lines, "```"))
  starts <- which(lines == "```r")
  code <- lines[unlist(Map(seq, starts + 1, fences[match(starts, fences) + 1] - 1))]
  printed <- capture.output(
    source(exprs = parse(text = code), local = new.env(), print.eval = TRUE)
  )
  shown <- sub("^#> ?", "", grep("^#>", code, value = TRUE))
  expect_gt(length(shown), 0)
  expect_contains(printed, shown)
})
