# Groups on BGLR's mice, whose noise is shared by pedigree or by cage. Takes the number of traits.

source("bench/common.R")
traits <- as.integer(c(commandArgs(TRUE), 100)[[1]])
data(mice, package = "BGLR")
set.seed(1)
rows <- sort(sample(nrow(mice.X), 900))
x <- mice.X[rows, seq(1, ncol(mice.X), 3)]
pedigree <- t(chol(mice.A[rows, rows] + diag(1e-8, 900)))
cage <- as.integer(factor(mice.pheno$cage[rows]))
backgrounds <- list(
  none = \() rnorm(900), pedigree = \() drop(pedigree %*% rnorm(900)), cages = \() rnorm(900)[cage]
)

one_trait <- function(trait, background, binary) {
  set.seed(trait)
  b <- draw_effects(ncol(x), 5, 0.22 + 0.08 * binary) / apply(x, 2, sd)
  y <- respond(x, b, \(n) sqrt(0.5) * (background() + rnorm(n)))
  if (binary) y <- y > stats::median(y)
  vapply(c(TRUE, FALSE), function(robust) {
    fit <- recover_signs(x, y, robust = robust)
    true <- vapply(fit$location$members, \(members) any(b[members] != 0), NA)
    c(sum(true), length(true), any(signs(fit) != 0 & signs(fit) != sign(b)))
  }, numeric(3))
}

cat("Share of groups that are true, true groups a trait, wrong sign: default | robust = FALSE\n")
for (binary in c(FALSE, TRUE)) {
  for (name in names(backgrounds)) {
    found <- parallel::mclapply(
      seq_len(traits), one_trait, backgrounds[[name]], binary, mc.cores = 2
    )
    means <- Reduce(`+`, found) / traits
    rates <- sprintf("%.3f %.2f %.2f", means[1, ] / means[2, ], means[1, ], means[3, ])
    cat(
      sprintf("%-8s %-9s", if (binary) "yes/no" else "numeric", name), rates[[1]], "|", rates[[2]],
      "\n"
    )
  }
}
