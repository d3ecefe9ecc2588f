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

# The output of `code` in an R of its own.
run_script <- function(code) {
  script <- tempfile()
  writeLines(
    con = script,
    c(
      deparse(bquote(.libPaths(.(.libPaths())))), "library(signlasso)", deparse(code[[2]]),
      unlist(lapply(code[-(1:2)], deparse))
    )
  )
  # A background job passes on its deafness to Ctrl-C, which a shell cannot undo.
  listening <- c("-e", shQuote("$SIG{INT} = 'DEFAULT'; exec @ARGV"))
  rscript <- file.path(R.home("bin"), "Rscript")
  suppressWarnings(
    system2("perl", c(listening, rscript, script), stdout = TRUE, stderr = FALSE, timeout = 60)
  )
}

test_that("Ctrl-C arrives as an interrupt, and ends a script as R's own would", {
  skip_on_os("windows")
  output <- run_script(quote({
    interrupted <- function() {
      x <- simulate_design(200, 2000)
      system(paste("(sleep 0.5; kill -INT", Sys.getpid(), ")"), wait = FALSE)
      recovery_bound(x, c(x1 = 1), 1, reps = 1e7)
    }
    tryCatch(interrupted(), interrupt = \(caught) cat("stopped "))
    cat(length(lasso_path(y ~ ., diabetes)$lambda), "\n")
    options(error = \() quit(status = 7))
    interrupted()
    cat("went on\n")
  }))
  expect_equal(output, structure("stopped 13 ", status = 7L))
})

test_that("R's heap limit stops a call without a leak, and a renamed matrix is not copied", {
  skip_if_not(file.exists("/proc/self/statm"))
  output <- run_script(quote({
    x <- simulate_design(2000, 2000)
    fit <- lasso_path(x[1:50, ], x[1:50, 1] + x[1:50, 2]^2)
    invisible(mem.maxVSize(gc()[2, 4] + 1))
    resident <- \() scan("/proc/self/statm", quiet = TRUE)[[2]] * 4096 / 2^20
    refused <- \() inherits(try(coef(fit, lambda = 1:2e5), TRUE), "try-error")
    before <- refused() * resident()
    cat(all(replicate(60, refused())), resident() - before < 100, "")
    invisible(mem.maxVSize(Inf))
    named <- x
    colnames(named) <- paste0("v", 1:2000)
    before <- gc(reset = TRUE)[2, 2]
    fit <- lasso_path(named, x[, 1], max_steps = 1)
    cat(gc()[2, 2] - before < 10, "\n")
  }))
  expect_equal(output, "TRUE TRUE TRUE ")
})

test_that("forked workers can use threads after the parent has", {
  skip_on_os("windows")
  data <- simulated(200, 6000)
  fit <- function(...) with_threads(2, lasso_path(data$x, data$y, max_steps = 20)$lambda)
  expected <- fit()
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(expected, expected))
})

test_that("fits saved in every format still open and predict", {
  files <- dir(test_path("saved"), "^format-[0-9]+[.]rds$", full.names = TRUE)
  expect_length(files, fit_format)
  for (saved in lapply(files, readRDS)) {
    for (name in names(saved$fits)) {
      fit <- saved$fits[[name]]
      expect_same(predict(fit, diabetes[201:210, ]), saved$predictions[[name]])
      expect_same(predict(fit, diabetes[1:120, ], type = "response"), fitted(fit))
      expect_output(print(fit), "120 rows")
    }
  }
  expect_equal(lapply(saved$fits, class), lapply(example_fits(), class))
  fit$format <- fit_format + 1L
  expect_refused(coef(fit), "later release")
})

test_that("saved fits to a PLINK file that is gone still print and predict", {
  saved <- readRDS(test_path("saved", "genotypes-4.rds"))
  x <- read_plink(system.file("extdata", "example.bed", package = "signlasso"))
  expect_output(print(saved$fits), "2 fits")
  expect_same(predict(saved$fits$trait, x[1:10, ]), saved$predictions)
  expect_equal(as.data.frame(saved$fits), saved$table)
})

test_that("format 1 fits of every layout keep their predictions and signs", {
  pdf(NULL)
  on.exit(dev.off())
  saved <- readRDS(test_path("saved", "format-1-layouts.rds"))
  for (name in names(saved$fits)) {
    fit <- saved$fits[[name]]
    newdata <- if (is.null(fit$training$layout$from_formula)) diabetes[1:12, ] else saved$newdata
    expect_same(predict(fit, newdata), saved$predictions[[name]])
    is_path <- inherits(fit, "signlasso_path")
    expect_identical(if (is_path) signs(fit, step = 3) else signs(fit), saved$signs[[name]])
    expect_output(print(fit), "150 rows")
    expect_gt(length(summary(fit)), 1)
    if (name != "pursuit") expect_no_error(plot(fit))
  }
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
