# Runs the R tests and the README's code, and adds the counts from Rust's log.

arguments <- commandArgs(TRUE)
rust <- grep("^test result", readLines(arguments[[1]]), value = TRUE)
count <- function(word) sum(as.integer(sub(paste0(".* (\\d+) ", word, ".*"), "\\1", rust)))

Sys.setenv(NOT_CRAN = "true", SIGNLASSO_README = normalizePath("README.md"))
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "signlasso", load_package = "installed", reporter = "check",
  stop_on_failure = FALSE
))
# Set-up installs every peer, so a skipped test is a failure.
bad <- results$failed > 0 | results$error | results$skipped | results$warning > 0
failed <- sum(bad) + max(count("failed"), as.integer(arguments[[2]]))
cat(sum(!bad) + count("passed"), " passed, ", failed, " failed\n", sep = "")
quit(status = failed > 0)
