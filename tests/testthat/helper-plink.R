# Writes counts of the first allele as a PLINK file, and returns its prefix.
write_plink <- function(x, prefix = tempfile(), bim = NULL, fam = NULL, ...) {
  codes <- matrix(0L, 4 * ceiling(nrow(x) / 4), ncol(x))
  codes[seq_len(nrow(x)), ] <- replace(c(3L, 2L, 0L)[x + 1], is.na(x), 1L)
  bytes <- colSums(matrix(codes, 4) * 4L^(0:3))
  writeBin(as.raw(c(108, 27, 1, bytes)), paste0(prefix, ".bed"))
  variants <- seq_len(ncol(x))
  tables <- list(
    .bim = bim %||% data.frame(1, paste0("rs", variants), 0, 1000L * variants, "T", "C"),
    .fam = fam %||% data.frame("f", sprintf("%04d", seq_len(nrow(x))), 0, 0, 1, -9)
  )
  for (ending in names(tables)) {
    write.table(
      tables[[ending]], paste0(prefix, ending),
      quote = FALSE, row.names = FALSE, col.names = FALSE, ...
    )
  }
  prefix
}

# Each haplotype keeps its last allele with probability `linkage`.
linked_genotypes <- function(n, p, linkage = 0.9, missing = 0.03) {
  x <- matrix(0L, n, p)
  alleles <- rbinom(2 * n, 1, 0.3)
  for (j in seq_len(p)) {
    fresh <- runif(2 * n) > linkage
    alleles[fresh] <- rbinom(sum(fresh), 1, 0.3)
    x[, j] <- alleles[1:n] + alleles[n + 1:n]
  }
  list(whole = x, called = replace(x, runif(n * p) < missing, NA))
}
