# Simulates the PLINK file in inst/extdata, on which six variants, age and sex affect a trait.

source("tests/testthat/helper-plink.R")
set.seed(1)
n <- 600
x <- linked_genotypes(n, 1500, 0.985, 0.01)
age <- round(runif(n, 20, 70))
sex <- sample(2, n, TRUE)
causal <- c(120, 360, 640, 870, 1110, 1380)
trait <- drop(x$whole[, causal] %*% c(0.45, -0.5, 0.6, -0.8, 1, 1.8)) + 0.02 * age + 0.5 * sex
ids <- sprintf("p%03d", seq_len(n))
dir.create("inst/extdata", showWarnings = FALSE)
write_plink(
  x$called, "inst/extdata/example",
  data.frame(rep(1:3, each = 500), paste0("v", 1:1500), 0, 2000L * rep(1:500, 3), "A", "G"),
  data.frame(ids, ids, 0, 0, sex, round(trait + rnorm(n), 2))
)
write.table(
  data.frame(IID = ids, age, sex)[sample(n), ], "inst/extdata/example.cov",
  quote = FALSE, row.names = FALSE
)
