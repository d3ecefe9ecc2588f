# Timing, reporting and simulated data for the scripts in this folder.

library(signlasso)
options(signlasso.threads = 1, width = 130)

# Median seconds for each call. The calls take turns, so that they share any
# drift in the machine's speed.
race <- function(..., budget = 1) {
  calls <- list(...)
  once <- function(call, repeats) {
    start <- Sys.time()
    for (i in seq_len(repeats)) call()
    as.double(Sys.time() - start, units = "secs") / repeats
  }
  first <- vapply(calls, once, 0, repeats = 1)
  if (max(first) > 2 * budget) {
    quick <- first < budget
    first[quick] <- vapply(calls[quick], race, 0, budget = budget / 2)
    return(first)
  }
  rounds <- if (max(first) > budget / 3) 3 else 5
  # The first call pays for compiling and for cold caches.
  if (max(first) < budget / 10) first <- vapply(calls, once, 0, repeats = 2)
  repeats <- pmax(1, floor(budget / length(calls) / rounds / pmax(first, 1e-4)))
  times <- replicate(rounds, mapply(once, calls, repeats))
  apply(matrix(times, length(calls)), 1, stats::median)
}

# Prints one comparison as it is measured, and returns it.
report <- function(job, peer, seconds, target = NA) {
  ratio <- seconds[[2]] / seconds[[1]]
  verdict <- if (is.na(target)) {
    ""
  } else {
    sprintf("target %gx %s", target, if (ratio >= target) "met" else "MISSED")
  }
  cat(sprintf(
    "%-68s %9.3f ms  %-14s %10.2f ms %7.1fx  %s\n",
    job, 1000 * seconds[[1]], peer, 1000 * seconds[[2]], ratio, verdict
  ))
  invisible(data.frame(job, peer, ratio))
}

normal_matrix <- function(n, p) matrix(stats::rnorm(n * p), n)

# Every design has columns of about unit variance, except the genotypes.
designs <- list(
  independent = function(n, p, rho) normal_matrix(n, p),
  equicorrelated = function(n, p, rho = 0.9) {
    sqrt(rho) * stats::rnorm(n) + sqrt(1 - rho) * normal_matrix(n, p)
  },
  ar = function(n, p, rho = 0.9) {
    x <- normal_matrix(n, p)
    for (j in seq_len(p)[-1]) x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
    x
  },
  blocks = function(n, p, rho = 0.9) {
    shared <- normal_matrix(n, ceiling(p / 5))[, ceiling(seq_len(p) / 5)]
    sqrt(rho) * shared + sqrt(1 - rho) * normal_matrix(n, p)
  },
  rare = function(n, p, rho) {
    frequency <- rep(stats::runif(p, 0.005, 0.05), each = n)
    matrix(stats::rbinom(n * p, 2, frequency), n)
  },
  # Each haplotype copies its last variant with probability `rho`.
  linkage = function(n, p, rho = 0.95) {
    x <- matrix(0L, n, p)
    haplotypes <- integer(2 * n)
    for (j in seq_len(p)) {
      if (j %% 50 == 1) frequency <- stats::runif(1, 0.05, 0.5)
      count <- if (j %% 50 == 1) 2 * n else stats::rbinom(1, 2 * n, 1 - rho)
      haplotypes[sample.int(2 * n, count)] <- stats::rbinom(count, 1, frequency)
      x[, j] <- haplotypes[1:n] + haplotypes[n + 1:n]
    }
    x
  }
)

draw_effects <- function(p, size, magnitude = 1, positive = FALSE) {
  signs <- if (positive) 1 else sample(c(-1, 1), size, TRUE)
  replace(numeric(p), sample.int(p, size), magnitude * signs)
}

respond <- function(x, b, noise = stats::rnorm) {
  used <- b != 0
  as.vector(x[, used, drop = FALSE] %*% b[used]) + noise(nrow(x))
}

problem <- function(n, p, size = 20, design = "independent", ...) {
  x <- designs[[design]](n, p, ...)
  list(x = x, y = respond(x, draw_effects(p, size)))
}

lasso_objective <- function(coefficients, x, y, lambda) {
  b <- coefficients[-1]
  used <- as.matrix(x[, b != 0, drop = FALSE])
  norms <- sqrt(colSums(scale(used, scale = FALSE)^2))
  residual <- y - coefficients[[1]] - used %*% b[b != 0]
  sum(residual^2) / 2 + lambda * sum(norms * abs(b[b != 0]))
}

agree <- function(ours, theirs, tolerance = 1e-6) {
  stopifnot("the answers differ" = isTRUE(all.equal(
    ours, theirs,
    tolerance = tolerance, check.attributes = FALSE
  )))
}

# The most memory, in MiB, that `code` holds beyond what was in use. Linux only.
extra_memory <- function(code) {
  read <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    as.double(gsub("\\D", "", line)) / 1024
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- read("VmRSS")
  force(code)
  read("VmHWM") - before
}

# A slow peer's answer to a seeded problem, kept between runs. Delete build/peers to ask again.
remembered <- function(key, code) {
  file <- file.path("build", "peers", paste(key, collapse = "-"))
  if (!file.exists(file)) {
    dir.create(dirname(file), showWarnings = FALSE, recursive = TRUE)
    saveRDS(code, file)
  }
  readRDS(file)
}
