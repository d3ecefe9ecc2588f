# Kinds of data that the method was not tuned on. When one exposes a fault, it moves to
# scenarios.R and a new one takes its place here.

smoothed <- function(x, width) stats::filter(x, rep(1, width), circular = TRUE) / sqrt(width)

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
  spatial_grid = function() {
    field <- function() as.vector(t(chained(16, 16, 0.6)) %*% chol(stats::toeplitz(0.6^(0:15))))
    linear(replicate(12, field()), leading(12, 0.5, -0.5), field())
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
