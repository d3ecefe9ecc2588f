# A large PLINK file, on two threads: time, memory and growth, and bigstatsr's cross-validation.
# The files are simulated once, into build/.

source("bench/common.R")
options(signlasso.threads = 2)

# Each block of 50 variants is a mosaic of few haplotypes, drawn afresh for each person. With
# `family` above one, that many people share one haplotype throughout.
simulate_file <- function(n, p, family = 1) {
  prefix <- sprintf("build/genotypes-%d-%d-%d", n, p, family)
  if (!file.exists(paste0(prefix, ".fam"))) {
    set.seed(n + p)
    founders <- designs$linkage(16, 5000, 0.9) %% 2L
    bed <- file(paste0(prefix, ".bed"), "wb")
    writeBin(as.raw(c(108, 27, 1)), bed)
    for (block in seq_len(p / 50)) {
      own <- founders[, (block %% 100) * 50 + 1:50]
      codes <- matrix(c(3L, 2L, 0L)[own[rep(1:16, 16), ] + own[rep(1:16, each = 16), ] + 1L], 256)
      pair <- sample(16, n, TRUE) + 16 * rep(sample(0:15, n / family, TRUE), each = family)
      part <- \(k) (codes * as.integer(4^(k - 1)))[pair[seq(k, n, 4)], ]
      writeBin(as.raw(part(1) + part(2) + part(3) + part(4)), bed)
    }
    close(bed)
    writeLines(sprintf("1 v%d 0 %d A G", 1:p, 1:p), paste0(prefix, ".bim"))
    writeLines(sprintf("p%d p%d 0 0 1 -9", 1:n, 1:n), paste0(prefix, ".fam"))
  }
  read_plink(prefix)
}

draw_trait <- function(x, family) {
  set.seed(1)
  true <- sample(ncol(x), 20)
  shared <- if (family > 1) rep(rnorm(nrow(x) / family), each = family) else 0
  signal <- as.matrix(x[, true]) %*% rep(c(20, -20) / sqrt(nrow(x)), 10)
  list(y = as.vector(signal) + shared + rnorm(nrow(x)), true = true)
}

for (shape in list(c(2e3, 2e4, 1), c(2e4, 2e4, 1), c(2e3, 2e5, 1), c(2e4, 2e5, 4))) {
  x <- simulate_file(shape[[1]], shape[[2]], shape[[3]])
  pass <- race(\() lasso_path(x, seq_len(nrow(x)), max_steps = 0), budget = 0.1)
  for (family in unique(c(1, shape[[3]]))) {
    trait <- draw_trait(x, family)
    memory <- extra_memory(seconds <- system.time(fit <- recover_signs(x, trait$y))[["elapsed"]])
    true <- vapply(fit$location$members, \(members) any(members %in% trait$true), NA)
    cat(sprintf(
      "%d x %d: %.1f s, %.0f passes, %.0f MiB beyond the file; %d of %d true; background %.2f\n",
      nrow(x), ncol(x), seconds, seconds / pass, memory - x$file$size / 2^20, sum(true),
      length(true),
      c(fit$allowed$background, 0)[[1]]
    ))
  }
}

x <- simulate_file(4000, 30000)
y <- draw_trait(x, 1)$y
train <- 1:3000
integers <- matrix(as.integer(as.matrix(x)), 4000)
own <- integers[train, ]
big <- bigstatsr::add_code256(bigstatsr::as_FBM(integers, "raw"), as.double(0:255))
fits <- list()
seconds <- race(
  \() fits$file <<- cv_lasso(x[train, ], y[train]), \() cv_lasso(own, y[train]),
  \() fits$big <<- bigstatsr::big_spLinReg(big, y[train], train, ncores = 2, warn = FALSE)
)
report("cv_lasso() from a file, 3000 x 30,000", "integer matrix", seconds[1:2], 1)
report("cv_lasso() from a file, 3000 x 30,000", "big_spLinReg", seconds[-2], 2)
cat(
  "Squared error on new people:",
  mean((y[-train] - predict(fits$file, x[-train, ], lambda = "min"))^2),
  "against", mean((y[-train] - predict(fits$big, big, 3001:4000))^2), "\n"
)
