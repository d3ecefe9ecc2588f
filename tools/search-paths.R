# A long search for wrong paths: degenerate designs under every option, and the
# hard inputs. Takes the first and last seed.

library(signlasso)
for (file in Sys.glob("tests/testthat/helper-*.R")) source(file)
range <- as.integer(commandArgs(TRUE))

gaps_of <- function(seed) {
  cases <- if (seed %% 200 == 0) hard_inputs(seed)
  if (seed %% 100 == 0) cases$large <- degenerate_problem(seed, large = TRUE)
  cases$degenerate <- degenerate_problem(seed)
  gaps <- vapply(cases, function(case) do.call("path_gap", case), 0)
  stats::setNames(gaps, paste(names(cases), seed))
}

gaps <- unlist(parallel::mclapply(range[[1]]:range[[2]], gaps_of))
cat(length(gaps), "paths. The worst breaches:\n")
print(utils::head(sort(gaps, decreasing = TRUE)))

breaches_of <- function(seed) {
  cases <- if (seed %% 200 == 0) lapply(
    hard_inputs(seed), \(case) do.call("hard_grid_breach", case)
  )
  if (seed %% 50 == 0) cases$large <- degenerate_grid_breach(seed, large = TRUE)
  cases$degenerate <- degenerate_grid_breach(seed)
  stats::setNames(unlist(cases), paste(names(cases), seed))
}

breaches <- unlist(parallel::mclapply(range[[1]]:range[[2]], breaches_of))
cat(length(breaches), "grids. The worst breaches, as a share of lambda:\n")
print(utils::head(sort(breaches, decreasing = TRUE, na.last = FALSE)))
quit(status = !isTRUE(all(gaps < 1e-7, breaches <= 1.001e-3)))
