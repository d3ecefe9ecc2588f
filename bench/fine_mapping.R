# Groups and probabilities beside susieR's, on real and simulated genotypes with normal effects.
# Takes the number of traits in a cell, and a pattern for the genotypes' names.

source("bench/common.R")
arguments <- commandArgs(TRUE)
traits <- as.integer(c(arguments, 300)[[1]])
seed <- as.integer(Sys.getenv("SEED", "1"))

set.seed(1)
data(N3finemapping, package = "susieR")
data(mice, package = "BGLR")
genotypes <- list(
  N3 = N3finemapping$X, mice = mice.X[, 1:1000], linkage = designs$linkage(1000, 1000, 0.98) + 0
)
genotypes <- lapply(
  genotypes[grep(c(arguments[-1], ".")[[1]], names(genotypes))],
  \(x) unname(x[, apply(x, 2, sd) > 0])
)
cells <- data.frame(effects = c(1, 3, 8, 15), explained = c(0.08, 0.2, 0.5, 0.6))

draw_trait <- function(x, effects, explained) {
  b <- replace(numeric(ncol(x)), sample(ncol(x), effects), rnorm(effects))
  signal <- respond(x, b, numeric)
  list(b = b, y = signal + rnorm(nrow(x), sd = sd(signal) * sqrt(1 / explained - 1)))
}

# In processor time, because two traits run at once.
timed <- function(code) {
  seconds <- system.time(code, gcFirst = FALSE)
  list(value = code, seconds = seconds[["user.self"]] + seconds[["sys.self"]])
}

score <- function(groups, b, seconds) {
  true <- vapply(groups, \(members) any(b[members] != 0), NA)
  c(
    groups = length(groups), true = sum(true), resolution = sum(1 / lengths(groups)[true]),
    seconds = seconds
  )
}

one_trait <- function(trait, name, cell) {
  x <- genotypes[[name]]
  set.seed(1e5 * seed + trait)
  data <- draw_trait(x, cell$effects, cell$explained)
  ours <- timed(recover_signs(x, data$y))
  theirs <- remembered(c("susie", name, cell$effects, seed, trait), {
    timed(suppressMessages(susieR::susie(x, data$y, L = max(10, cell$effects))$sets$cs))
  })
  chances <- unlist(sign_probabilities(ours$value)[-1])
  right <- c(data$b > 0, data$b < 0)
  list(
    scores = rbind(
      score(ours$value$location$members, data$b, ours$seconds),
      score(theirs$value, data$b, theirs$seconds)
    ),
    signs = cbind(chances, right)[chances > 0.02, , drop = FALSE]
  )
}

signs <- NULL
cat("Share of groups that are true, true groups a trait, resolution, ms: ours | susie()\n")
for (name in names(genotypes)) {
  for (cell in split(cells, cells$effects)) {
    results <- parallel::mclapply(seq_len(traits), one_trait, name, cell, mc.cores = 2)
    means <- Reduce(`+`, lapply(results, `[[`, "scores")) / traits
    rows <- sprintf(
      "%.3f %5.2f %5.2f %5.0f", means[, 2] / means[, 1], means[, 2], means[, 3], 1000 * means[, 4]
    )
    cat(sprintf("%-8s %2d effects", name, cell$effects), rows[[1]], "|", rows[[2]], "\n")
    signs <- rbind(signs, do.call(rbind, lapply(results, `[[`, "signs")))
  }
}

bins <- cut(signs[, 1], c(0.02, 0.05, 1:9 / 10, 0.95, 1))
calibration <- cbind(
  given = tapply(signs[, 1], bins, mean), right = tapply(signs[, 2], bins, mean),
  count = table(bins)
)
print(round(calibration, 3))
dir.create("build", showWarnings = FALSE)
png("build/calibration.png", 560, 520, res = 110)
par(mar = c(4.1, 4.1, 1, 1))
plot(
  calibration[, 1:2], xlim = 0:1, ylim = 0:1, pch = 19, col = "#0072B2", las = 1, bty = "l",
  xlab = "Probability given to a sign", ylab = "Share that are right"
)
abline(0, 1, lty = 2)
error <- 2 * sqrt(calibration[, 2] * (1 - calibration[, 2]) / calibration[, 3])
segments(calibration[, 1], calibration[, 2] - error, y1 = calibration[, 2] + error, col = "#0072B2")
invisible(dev.off())
