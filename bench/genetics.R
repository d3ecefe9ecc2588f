# recover_signs() on genotypes with linkage: how often a reported group holds a
# true variant, and the time and memory for a large study.

source("bench/common.R")
options(signlasso.threads = 2)

set.seed(1)
for (rho in c(0.9, 0.98, 0.995)) {
  for (magnitude in c(0.3, 0.6)) {
    groups <- NULL
    for (design in 1:5) {
      x <- designs$linkage(1000, 2000, rho)
      for (draw in 1:20) {
        b <- draw_effects(2000, 10, magnitude)
        fit <- recover_signs(x, respond(x, b))
        found <- fit$verdict %in% c("confirmed", "rivalled")
        members <- Map(c, fit$column[found], fit$rival_columns[found])
        holds <- vapply(members, \(group) any(b[group] != 0), NA)
        groups <- rbind(groups, data.frame(size = lengths(members), holds))
      }
    }
    several <- groups[groups$size > 1, ]
    cat(sprintf(
      "linkage %.3f, 1,000 effects of %.1f: %3d confirmed, %3d groups, %.3f true; sizes %s\n",
      rho, magnitude, sum(groups$size == 1), nrow(several), mean(several$holds),
      paste(stats::quantile(several$size, c(0.5, 0.9), type = 1), collapse = " (median), ")
    ))
  }
}

x <- designs$linkage(2000, 200000, 0.98)
b <- draw_effects(200000, 20, 0.5)
y <- respond(x, b)
memory <- extra_memory(seconds <- system.time(fit <- recover_signs(x, y))[["elapsed"]])
members <- Map(c, fit$column, fit$rival_columns)[fit$verdict %in% c("confirmed", "rivalled")]
cat(sprintf(
  "2,000 x 200,000: %.1f s, %.0f MiB beyond x's %.0f; %d findings, %d of them true\n",
  seconds, memory, object.size(x) / 2^20, length(members),
  sum(vapply(members, \(group) any(b[group] != 0), NA))
))
