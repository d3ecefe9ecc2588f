# Kinds of data that the method was not tuned on. When one exposes a fault, it moves to
# scenarios.R and a new one takes its place here.

fresh <- list(
  moving_averages = function() {
    linear(
      unclass(smoothed(normal(250, 200), 6)), leading(200, 0.7, -0.7), drop(smoothed(rnorm(250), 4))
    )
  },
  uneven_clusters = function() {
    id <- sample(60, 300, TRUE, prob = rexp(60))
    linear(
      normal(60, 200)[id, ] + normal(300, 200), scattered(200, 4, 0.5), rnorm(60)[id] + rnorm(300),
      cluster = id
    )
  },
  three_factors = function() {
    x <- normal(120, 3) %*% normal(3, 500) + normal(120, 500)
    linear(x, scattered(500, 12, c(1.2, 0.2), 1), rt(120, 4))
  },
  compositions = function() {
    x <- exp(normal(150, 81))
    linear((x / rowSums(x))[, -1], scattered(80, 5, 40))
  },
  growth_curves = function() {
    visits <- sample(6:20, 30, TRUE)
    curves <- function(p) {
      do.call(rbind, lapply(visits, \(m) apply(normal(m, p), 2, \(e) cumsum(e) / 3 + 2 * rnorm(1))))
    }
    linear(curves(8), leading(8, 0.6, -0.6), drop(curves(1)) + rnorm(sum(visits)) / 4)
  },
  field_trial = function() {
    variety <- factor(as.vector(replicate(20, sample(8))))
    x <- cbind(stats::model.matrix(~variety)[, -1], fields(8, 20, 3, 2))
    linear(x, leading(10, 1.5, 0, -1.5), drop(fields(8, 20, 1, 3)) + rnorm(160) / 2)
  },
  volatile_returns = function() {
    volatility <- exp(over_time(400, 1, 0.95)[, 1] / 2)
    x <- over_time(400, 12, 0.5) * volatility
    linear(x, leading(12, 0.5, -0.5), drop(over_time(400, 1, 0.4)) * volatility)
  },
  factorial = function() {
    x <- stats::model.matrix(~ .^2, expand.grid(rep(list(c(-1, 1)), 6)))[, -1]
    linear(x, leading(21, 0.6, -0.6, 0.6, 0, 0, 0.6))
  },
  related_species = function() {
    distances <- as.matrix(stats::cophenetic(stats::hclust(dist(normal(150, 4)), "average")))
    distances <- distances / max(distances)
    traits <- \(p) crossprod(chol(exp(-3 * distances) + diag(0.05, 150)), normal(150, p))
    linear(traits(8), leading(8, 0.7, -0.7), drop(traits(1)), kinship = 1 - distances)
  },
  sparse_words = function() {
    x <- matrix(rpois(600 * 1500, rep(runif(1500, 0.01, 0.06), each = 600)), 600)
    linear(x, scattered(1500, 40, rep(c(2, 0.7), c(8, 32)), 1))
  },
  rare_in_linkage = function() {
    founders <- rare_variants(500, 120)
    x <- founders[, rep(1:120, each = 5)] * rbinom(500 * 600, 1, 0.85)
    linear(x, scattered(600, 6, 2))
  },
  twins = function() {
    pair <- sample(rep(1:150, 2))
    x <- cbind(normal(150, 8)[pair, ], normal(300, 8))
    linear(x, replace(numeric(16), c(1, 9), 0.4), rnorm(150)[pair] * 0.8 + rnorm(300) * 0.6)
  },
  bootstrapped = function() {
    once <- linear(chained(200, 250, 0.5), scattered(250, 4, 0.8))
    rows <- sample(200, replace = TRUE)
    list(x = once$x[rows, ], y = once$y[rows], beta = once$beta)
  },
  sorted_by_response = function() {
    data <- linear(chained(200, 30, 0.5), scattered(30, 5, 0.4))
    list(x = data$x[order(data$y), ], y = sort(data$y), beta = data$beta)
  },
  dummies_by_hand = function() {
    level <- factor(sample(8, 300, TRUE, prob = 8:1), 1:8)
    x <- cbind(stats::model.matrix(~level)[, -1], normal(300, 120))
    linear(x, leading(127, 0, rep(1.5, 6)), rnorm(300) * (0.5 + as.integer(level) / 5))
  },
  hitters = own_residuals(Salary ~ ., ISLR2::Hitters, c("Hits", "CRBI", "PutOuts")),
  meat_spectra = own_residuals(
    fat ~ . - water - protein, modeldata::meats, c("x_020", "x_041", "x_060")
  )
)

# `shared` is added to each row's link.
with_shared <- function(family, x, beta, shared, ...) {
  data <- outcome(family, cbind(x, shared), c(beta, 1))
  list(x = x, y = data$y, beta = beta, family = family, ...)
}

fresh_outcomes <- list(
  many_controls = function() outcome("binomial", chained(500, 40, 0.5), scattered(40, 8, 0.7)),
  small_trial = function() outcome("binomial", normal(60, 12), leading(12, 2)),
  rare_null_cases = function() outcome("binomial", rare_variants(600, 400), numeric(400), -3),
  logistic_total = function() {
    data <- total_score(400, 300, 5, 0.8)
    outcome("binomial", data$x, data$beta)
  },
  logistic_factor = function() {
    outcome("binomial", equicorrelated(500, 300, 0.6), scattered(300, 5, 1, 1))
  },
  clinics = function() {
    clinic <- sample(40, 800, TRUE)
    x <- cbind(normal(40, 5)[clinic, ], normal(800, 15))
    with_shared("binomial", x, replace(numeric(20), 6:7, 0.6), rnorm(40)[clinic], cluster = clinic)
  },
  clinics_untold = function() replace(fresh_outcomes$clinics(), "cluster", NULL),
  sparse_counts = function() {
    outcome("poisson", rare_variants(1000, 200), scattered(200, 3, 1.5, 1), -2)
  },
  large_counts = function() outcome("poisson", normal(100, 20), leading(20, 0.7, -0.5), 5),
  daily_counts = function() {
    x <- over_time(500, 15, 0.8)
    with_shared("poisson", x, leading(15, 0.6), 0.5 * drop(over_time(500, 2, 0.8)[, 1]))
  },
  few_deaths = function() {
    data <- outcome("cox", rare_variants(800, 200), scattered(200, 2, 2, 1))
    replace(data, "y", list(survival::Surv(pmin(data$y[, 1], 2), data$y[, 1] <= 2 & data$y[, 2])))
  },
  cox_controls = function() outcome("cox", equicorrelated(250, 30, 0.5), scattered(30, 6, 0.6)),
  affected_siblings = function() {
    data <- siblings(600, 900, 3, 1.2)
    noise <- data$y - drop(data$x %*% data$beta)
    with_shared("binomial", data$x, data$beta, 2 * noise - 0.6 * sum(data$beta))
  }
)
