# Data on which a claim of the form "these signs are right" is put to the test.
# Each scenario draws list(x, y, beta), with `cluster`, `weights` or `family` where it
# has them. A sign is wrong if it is
# not sign(beta). For a factor, beta holds each level's contrast with the first.

normal <- function(n, p) matrix(rnorm(n * p), n)
equicorrelated <- function(n, p, r) sqrt(1 - r) * normal(n, p) + sqrt(r) * rnorm(n)
in_blocks <- function(n, p, r) {
  sqrt(1 - r) * normal(n, p) + sqrt(r) * normal(n, p)[, (seq_len(p) - 1) %/% 5 + 1]
}
chained <- function(n, p, r) {
  x <- normal(n, p)
  for (j in 2:p) x[, j] <- r * x[, j - 1] + sqrt(1 - r^2) * x[, j]
  x
}
over_time <- function(n, p, r) t(chained(p, n, r))
smoothed <- function(x, width) stats::filter(x, rep(1, width), circular = TRUE) / sqrt(width)
fields <- function(width, lines, p, range = 4) {
  distances <- as.matrix(dist(expand.grid(seq_len(width), seq_len(lines))))
  crossprod(chol(exp(-distances / range)), normal(width * lines, p))
}
rare_variants <- function(n, p) {
  matrix(as.double(rbinom(n * p, 2, rep(runif(p, 0.005, 0.08), each = n))), n)
}

scattered <- function(p, k, t, signs = c(-1, 1)) {
  replace(numeric(p), sample(p, k), t * signs[sample(length(signs), k, TRUE)])
}
leading <- function(p, ...) c(..., numeric(p - length(c(...))))
linear <- function(x, beta, noise = rnorm(nrow(x)), ...) {
  list(x = x, y = drop(x %*% beta) + noise, beta = beta, ...)
}

# Column k + 1 is a noisy total of the first k, which alone matter.
total_score <- function(n, p, k, t) {
  x <- normal(n, p)
  x[, k + 1] <- rowSums(x[, 1:k]) / sqrt(k) + 0.4 * x[, k + 1]
  linear(x, leading(p, rep(t, k)))
}

# Genotypes of families of four, who share half of their noise. Rows are in no order.
siblings <- function(n, p, k, t) {
  family <- sample(rep(seq_len(n / 4), 4))
  inherited <- function() {
    parent <- matrix(rbinom(n / 2 * p, 1, 0.3), n / 2)
    matrix(parent[cbind(rep(2 * family, p) - rbinom(n * p, 1, 0.5), rep(seq_len(p), each = n))], n)
  }
  linear(
    inherited() + inherited(), scattered(p, k, t), sqrt(0.5) * (rnorm(n / 4)[family] + rnorm(n))
  )
}

# A factor with these means, beside 150 columns of noise.
levels_apart <- function(means, rows) {
  level <- factor(rep(seq_along(means), each = rows), labels = paste0("l", seq_along(means)))
  x <- data.frame(level, normal(length(level), 150))
  list(x = x, y = means[level] + rnorm(length(level)), beta = c(means[-1] - means[1], numeric(150)))
}

outcome <- function(family, x, beta, base = 0) {
  eta <- base + drop(x %*% beta)
  y <- switch(family,
    binomial = rbinom(nrow(x), 1, plogis(eta)),
    poisson = rnbinom(nrow(x), size = 2, mu = exp(eta)),
    cox = survival::Surv(ceiling(20 * rexp(nrow(x), exp(eta))), rbinom(nrow(x), 1, 0.7))
  )
  list(x = x, y = y, beta = beta, family = family)
}

scenarios <- list(
  textbook = list(
    weak = function() linear(normal(100, 300), scattered(300, 5, 0.5)),
    twenty = function() linear(normal(100, 300), scattered(300, 20, 1)),
    equicorrelated = function() linear(equicorrelated(100, 300, 0.9), scattered(300, 5, 2)),
    chained = function() linear(chained(100, 300, 0.9), scattered(300, 10, 2)),
    blocks = function() linear(in_blocks(100, 300, 0.9), scattered(300, 5, 2)),
    tall = function() linear(normal(200, 20), scattered(20, 5, 0.3))
  ),
  stand_ins = list(
    diabetes = function() {
      fit <- lm(y ~ sex + bmi + bp + tc + ldl + ltg, signlasso::diabetes)
      x <- as.matrix(signlasso::diabetes[1:10])
      beta <- replace(numeric(10), match(names(coef(fit))[-1], colnames(x)), coef(fit)[-1])
      linear(x, beta, rnorm(442, sd = sigma(fit)))
    },
    total_tall = function() total_score(200, 30, 20, 0.15),
    total_wide = function() total_score(200, 400, 20, 0.15),
    positive_factor = function() linear(equicorrelated(100, 300, 0.9), scattered(300, 20, 1, 1)),
    positive_faint = function() linear(equicorrelated(100, 300, 0.1), scattered(300, 40, 0.3, 1)),
    positive_chain = function() linear(chained(100, 300, 0.9), scattered(300, 20, 1, 1)),
    positive_short_chain = function() linear(chained(100, 300, 0.5), scattered(300, 20, 0.7, 1))
  ),
  factors = list(
    majority_differs = function() levels_apart(c(0, 0.2, 0.2, rep(1.2, 9)), 25),
    control_differs = function() levels_apart(c(2, numeric(19)), 15)
  ),
  many_effects = list(
    small_table = function() linear(normal(20, 10), scattered(10, 10, 5)),
    most_matter = function() linear(normal(100, 40), scattered(40, 35, 1)),
    near_square = function() linear(normal(300, 240), scattered(240, 100, 1)),
    cancelling_pair = function() {
      x <- normal(200, 1000)
      x[, 2] <- 0.99 * x[, 1] + sqrt(1 - 0.99^2) * x[, 2]
      linear(x, leading(1000, 5, -5))
    }
  ),
  unequal_noise = list(
    noisy_minority = function() {
      x <- cbind(rbinom(500, 1, 0.1), normal(500, 19))
      linear(x, leading(20, 0, 0.4, -0.4), rnorm(500) * (1 + 2 * x[, 1]))
    },
    grows_with_a_column = function() {
      x <- exp(normal(500, 20))
      linear(x, leading(20, 0, 1, 1), rnorm(500) * x[, 1])
    },
    grows_with_the_mean = function() {
      x <- exp(equicorrelated(500, 20, 0.5))
      linear(x, leading(20, 0, 1, 1), rnorm(500) * (x[, 2] + x[, 3]) / 2)
    },
    wide_and_skewed = function() {
      x <- exp(equicorrelated(150, 400, 0.3) / 2)
      linear(x, leading(400, 2, -2, 2), rnorm(150) * rowSums(x[, 1:3])^2 / 12)
    },
    read_depths = function() {
      depth <- exp(rnorm(200) * 0.6)
      x <- matrix(rpois(200 * 300, 3 * depth), 200)
      linear(x, scattered(300, 4, 0.6), rnorm(200) * depth)
    },
    sampling_weights = function() {
      linear(normal(200, 100), leading(100, 1, -1, 0.7), weights = 0.98^(200:1))
    },
    heavy_tails = function() linear(normal(100, 300), scattered(300, 5, 1.5), rt(100, 2)),
    rare_and_skewed = function() {
      linear(rare_variants(300, 300), scattered(300, 5, 3), exp(rnorm(300)))
    },
    rare_and_null = function() linear(rare_variants(100, 300), numeric(300), exp(rnorm(100)))
  ),
  dependent_rows = list(
    time_series = function() {
      linear(over_time(300, 20, 0.7), leading(20, 0.7, -0.7), drop(over_time(300, 1, 0.7)))
    },
    wide_time_series = function() {
      linear(over_time(200, 300, 0.8), leading(300, 1, -1), drop(over_time(200, 1, 0.8)))
    },
    random_walks = function() {
      linear(apply(normal(150, 30), 2, cumsum), leading(30, 1), cumsum(rnorm(150)))
    },
    copied_rows = function() {
      once <- linear(normal(100, 100), leading(100, 1, -1, 0.7))
      rows <- sample(rep(1:100, 2))
      list(x = once$x[rows, ], y = once$y[rows], beta = once$beta)
    },
    seasons = function() {
      series <- function(p) {
        apply(normal(240, p), 2, stats::filter, c(0.3, numeric(10), 0.6), "recursive")
      }
      linear(series(15), leading(15, 0.5, -0.5), drop(series(1)))
    },
    panel = function() {
      unit <- rep(1:40, each = 8)
      within <- function(p) do.call(rbind, replicate(40, over_time(8, p, 0.7), FALSE))
      x <- cbind(normal(40, 6)[unit, ], within(10) + normal(40, 10)[unit, ])
      linear(x, replace(numeric(16), c(1, 7), 0.6), rnorm(40)[unit] * 0.7 + drop(within(1)) * 0.7)
    },
    clusters = function() {
      id <- rep(1:50, each = 10)
      x <- cbind(normal(50, 10)[id, ], normal(500, 10))
      linear(
        x, replace(numeric(20), c(1, 11), 0.5), sqrt(0.3) * rnorm(50)[id] + sqrt(0.7) * rnorm(500),
        cluster = id
      )
    },
    smooth_series = function() {
      series <- \(p) unclass(smoothed(over_time(360, p, 0.3), 7))
      linear(series(10), leading(10, 0.7, -0.7), drop(series(1)) * exp(rnorm(360) / 3))
    },
    smooth_batches = function() {
      batches <- \(p) replicate(p, as.vector(smoothed(t(chained(12, 30, 0.3)), 7)))
      linear(batches(10), leading(10, 0.7, -0.7), drop(batches(1)) * exp(rnorm(360) / 3))
    },
    spatial_grid = function() {
      field <- function() as.vector(t(chained(16, 16, 0.6)) %*% chol(stats::toeplitz(0.6^(0:15))))
      linear(replicate(12, field()), leading(12, 0.5, -0.5), field())
    },
    rough_field = function() {
      linear(fields(20, 15, 12), leading(12, 0.6), drop(fields(20, 15, 1)) + rnorm(300))
    },
    panel_by_time = function() {
      years <- function(p) replicate(p, as.vector(chained(40, 8, 0.8)))
      linear(years(12), leading(12, 0.5, -0.5), drop(years(1)) + rnorm(320) / 2)
    },
    survey_sites = function() {
      distances <- as.matrix(dist(matrix(runif(400), 200)))
      field <- \(p) crossprod(chol(exp(-(distances / 0.15)^1.5)), normal(200, p))
      linear(field(8), leading(8, 0.8), drop(field(1)), kinship = exp(-distances / 0.2))
    },
    river_stations = function() {
      distances <- as.matrix(dist(runif(200)))
      along <- \(p) crossprod(chol(exp(-distances / 0.05)), normal(200, p))
      linear(along(8), leading(8, 0.8), drop(along(1)), kinship = exp(-(distances / 0.1)^2))
    },
    siblings = function() siblings(200, 600, 3, 1.2)
  ),
  other_outcomes = list(
    yes_or_no = function() outcome("binomial", normal(400, 600), scattered(600, 5, 0.9)),
    skewed_predictors = function() {
      outcome("binomial", exp(equicorrelated(2000, 20, 0.6)), leading(20, 1.5), -3)
    },
    few_cases = function() {
      outcome("binomial", rare_variants(2000, 300), scattered(300, 3, 2, 1), -4)
    },
    separated = function() outcome("binomial", normal(80, 10), leading(10, 8, -3)),
    overdispersed_counts = function() {
      outcome("poisson", chained(300, 400, 0.5), scattered(400, 4, 0.4), 1)
    },
    tied_times = function() outcome("cox", chained(300, 400, 0.5), scattered(400, 4, 0.6))
  )
)
