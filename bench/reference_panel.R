# Groups from summary statistics beside susie_rss(), when the correlations are the study's own, are
# from 500 other people, or have a flipped allele. Takes the number of traits.

source("bench/common.R")
traits <- as.integer(c(commandArgs(TRUE), 100)[[1]])
set.seed(1)
people <- designs$linkage(5500, 300, 0.98)
x <- people[1:5000, ]
correlations <- list(own = cor(x), panel = cor(people[-(1:5000), ]), flipped = cor(x))

one_trait <- function(trait, name) {
  set.seed(trait)
  b <- draw_effects(300, 3, 0.12) / apply(x, 2, sd)
  r <- cor(x, respond(x, b))[, 1]
  z <- r * sqrt(4998 / (1 - r^2))
  wrong <- if (name == "flipped") sample(which(abs(z) > 3), 1)
  z[wrong] <- -z[wrong]
  summary <- suppressWarnings(summary_statistics(z, correlations[[name]], 5000))
  count <- \(groups) c(sum(vapply(groups, \(m) any(b[m] != 0), NA)), length(groups))
  theirs <- remembered(c("susie_rss", name, trait), {
    suppressWarnings(suppressMessages(susieR::susie_rss(z, correlations[[name]], 5000)$sets$cs))
  })
  warned <- summary$mismatch > 0 || length(summary$flipped) > 0
  c(count(recover_signs(summary)$location$members), count(theirs), warned)
}

cat("Share of groups that are true, true groups a trait: ours | susie_rss() | share warned of\n")
for (name in names(correlations)) {
  means <- rowMeans(do.call(cbind, parallel::mclapply(seq_len(traits), one_trait, name)))
  rates <- sprintf("%.3f %.2f", means[c(1, 3)] / means[c(2, 4)], means[c(1, 3)])
  cat(sprintf("%-8s", name), rates[[1]], "|", rates[[2]], "|", means[[5]], "\n")
}
