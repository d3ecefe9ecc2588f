# The chance of a wrong sign, and the share of true signs found.
rates <- function(draws, draw, ...) {
  rowMeans(vapply(seq_len(draws), function(seed) {
    set.seed(seed)
    data <- draw()
    truth <- sign(c(data$b, numeric(ncol(data$x) - length(data$b))))
    y <- drop(data$x[, seq_along(data$b), drop = FALSE] %*% data$b) + data$noise
    rows <- data$rows %||% seq_along(y)
    found <- signs(
      recover_signs(
        data$x[rows, ], y[rows], weights = data$weights, cluster = data$cluster,
        kinship = data$kinship, ...
      )
    )
    c(any(found != 0 & found != truth), mean((found == truth)[truth != 0]))
  }, numeric(2)))
}

normal <- function(n, p) matrix(rnorm(n * p), n)
series <- function(n, p, lags) apply(normal(n, p), 2, stats::filter, lags, "recursive")
field <- function(width, lines, p) {
  distances <- as.matrix(dist(expand.grid(1:width, 1:lines)))
  crossprod(chol(exp(-distances / 3)), normal(width * lines, p))
}
in_clusters <- function() {
  id <- sample(rep(1:40, 8))
  list(
    x = cbind(normal(320, 5), normal(40, 8)[id, ]), b = 0.5, noise = rnorm(40)[id] + rnorm(320),
    id = id
  )
}

misleading <- list(
  unequal = function() {
    x <- exp(normal(300, 12))
    list(x = x, b = 2, noise = rnorm(300) * x[, 2])
  },
  sampled = function() {
    list(x = normal(200, 100), b = c(1, -1), noise = rnorm(200), weights = 0.98^(200:1))
  },
  rare = function() {
    x <- cbind(rnorm(100), matrix(rbinom(100 * 200, 2, 0.02), 100))
    list(x = x, b = 3, noise = exp(rnorm(100)))
  },
  serial = \() list(x = series(150, 200, 0.8), b = c(1, -1), noise = drop(series(150, 1, 0.8))),
  walks = \() list(x = series(120, 15, 1), b = 1, noise = cumsum(rnorm(120))),
  seasons = function() {
    list(x = series(160, 8, c(0, 0, 0, 0.8)), b = 1, noise = drop(series(160, 1, c(0, 0, 0, 0.8))))
  },
  grid = function() {
    list(x = field(20, 12, 8), b = 1, noise = drop(field(20, 12, 1)) + rnorm(240) / 2)
  },
  panel_by_time = function() {
    years <- \(p) series(240, p, c(numeric(29), 0.9))
    list(x = years(8), b = 1, noise = drop(years(1)))
  },
  stacked = function() {
    subjects <- \(p) series(900, p, 0.95)[outer(41:60, 60 * 0:14, `+`), , drop = FALSE]
    list(x = subjects(8), b = 1, noise = drop(subjects(1)))
  },
  clusters = in_clusters,
  copies = function() {
    list(x = normal(80, 30), b = c(1, -1), noise = rnorm(80), rows = sample(rep(1:80, 2)))
  }
)

test_that("noise that misleads the plain test does not mislead the default", {
  for (name in names(misleading)) {
    robust <- rates(150, misleading[[name]])
    expect_lte(robust[[1]], 0.05 + 2 * sqrt(0.05 * 0.95 / 150), label = name)
    expect_gt(robust[[2]], 0.9, label = name)
    expect_gt(rates(40, misleading[[name]], robust = FALSE)[[1]], 0.2, label = name)
  }
})

test_that("a kinship need only be roughly right", {
  sites <- function() {
    distances <- as.matrix(dist(matrix(runif(300), 150)))
    smooth <- \(p) crossprod(chol(exp(-(distances / 0.15)^1.7)), normal(150, p))
    list(x = smooth(8), b = 1, noise = drop(smooth(1)), kinship = exp(-distances / 0.2))
  }
  found <- rates(200, sites)
  expect_lte(found[[1]], 0.05 + 2 * sqrt(0.05 * 0.95 / 200))
  expect_gt(found[[2]], 0.9)
})

test_that("a stand-in for many true columns is not confirmed", {
  draws <- list(
    \() list(x = simulate_design(100, 300, 0.9), b = c(20, rep(1, 30)), noise = rnorm(100)),
    function() {
      list(
        x = autoregressive(200, 20, 0.9), b = c(3, sample(rep(c(0.5, 0), c(8, 11)))),
        noise = rnorm(200)
      )
    },
    function() {
      x <- normal(200, 300)
      x[, 22] <- rowSums(x[, 2:21]) / sqrt(20) + 0.4 * x[, 22]
      list(x = x, b = c(1, rep(0.15, 20)), noise = rnorm(200))
    }
  )
  for (draw in draws) {
    found <- rates(150, draw)
    expect_lte(found[[1]], 0.05 + 2 * sqrt(0.05 * 0.95 / 150))
    expect_gt(found[[2]], 0.03)
  }
})

test_that("the printout says what was allowed for", {
  said <- c(
    unequal = "unequal variance", serial = "correlated neighbouring rows",
    copies = "80 copied rows",
    clusters = "40 clusters \\(rows with the same x"
  )
  for (name in names(said)) {
    set.seed(1)
    data <- misleading[[name]]()
    rows <- data$rows %||% seq_along(data$noise)
    fit <- recover_signs(data$x[rows, ], (rowSums(data$x[, c(1, 6)]) + data$noise)[rows])
    expect_match(paste(capture.output(fit), collapse = " "), paste0("Allowed for.*", said[[name]]))
  }
})

test_that("equal rows of a discrete table are not copies", {
  set.seed(1)
  x <- matrix(rbinom(3000, 1, 0.5), 600)
  for (y in list(rpois(600, 2 + x[, 1]), round(x[, 1] + rnorm(600), 1))) {
    expect_equal(recover_signs(x, y)$allowed$copies, 0)
  }
})

# Bell and McCaffrey's degrees of freedom, from their definition.
exact_freedom <- function(model, id, column) {
  x <- model.matrix(model)
  dual <- (x %*% solve(crossprod(x)))[, column]
  rest <- diag(nrow(x)) - x %*% solve(crossprod(x), t(x))
  spread <- vapply(split(seq_along(id), id), function(rows) {
    block <- eigen(rest[rows, rows], TRUE)
    drop(
      rest[, rows, drop = FALSE] %*% block$vectors %*% (
        crossprod(block$vectors, dual[rows]) / sqrt(block$values)
      )
    )
  }, dual)
  sum(spread^2)^2 / sum(crossprod(spread)^2)
}

test_that("sandwiches agree with the sandwich package", {
  skip_if_not_installed("sandwich")
  set.seed(1)
  data <- in_clusters()
  frame <- data.frame(data$x, id = data$id, w = rexp(320), y = data$noise + rowSums(data$x))
  model <- lm(y ~ . - id - w, frame)
  tests <- test_sets(recover_signs(y ~ . - id - w, frame, cluster = id), as.list(1:13))
  expect_same(tests$std_error, sqrt(diag(sandwich::vcovCL(model, frame$id, type = "HC2")))[-1])
  # Ours may err only on the safe side.
  expect_within(
    tests$df / vapply(2:14, exact_freedom, 0, model = model, id = frame$id), 0.875, 0.125
  )

  frame$y <- rowSums(data$x) + rnorm(320)
  frame[6:13] <- frame[6:13] + normal(320, 8)
  model <- lm(y ~ . - id - w, frame, weights = w)
  tests <- test_sets(recover_signs(y ~ . - id - w, frame, weights = w), as.list(1:13))
  expect_same(tests$std_error, sqrt(diag(sandwich::vcovHC(model, "HC3"))[-1] * 306 / 320))
})

test_that("intervals cover, for chosen predictors and others", {
  for (name in c("unequal", "serial", "clusters")) {
    covered <- vapply(1:100, function(seed) {
      set.seed(seed)
      data <- misleading[[name]]()
      truth <- c(data$b, numeric(8))[1:8]
      interval <- confint(recover_signs(data$x, drop(data$x[, 1:8] %*% truth) + data$noise), 1:8)
      mean(interval[, 1] <= truth & truth <= interval[, 2])
    }, 0)
    expect_within(mean(covered), 0.96, 0.03)
  }
})

test_that("sparse columns are not given needless controls, however they are stored", {
  set.seed(1)
  x <- Matrix::rsparsematrix(800, 3000, 0.02)
  y <- as.vector(x[, 1:10] %*% rep(3, 10)) + rnorm(800)
  found <- recover_signs(x, y)$selected
  expect_gte(length(found), 5)
  expect_true(all(found <= 10))
  sparse <- recover_signs(x, y, weights = rep(1:2, 400))
  dense <- recover_signs(1 - as.matrix(x), y, weights = rep(1:2, 400))
  expect_equal(dense$column, sparse$column)
  expect_equal(dense$std_error, sparse$std_error, tolerance = 1e-6)
})

test_that("a background is the same in sparse and dense columns", {
  set.seed(1)
  x <- Matrix::rsparsematrix(400, 600, 0.1, rand.x = rexp)
  y <- as.vector(x %*% c(4, -4, rnorm(598, sd = 0.2))) + rnorm(400)
  weights <- runif(400, 0.9, 1.1)
  sparse <- recover_signs(x, y, weights = weights)
  dense <- recover_signs(as.matrix(x), y, weights = weights)
  expect_gt(sparse$allowed$background, 0.5)
  expect_setequal(sparse$selected, 1:2)
  expect_equal(as.data.frame(sparse), as.data.frame(dense), tolerance = 1e-6)
})

test_that("rows that are sorted by a factor keep their power, also in serial noise", {
  for (persistence in c(0, 0.4)) {
    found <- vapply(1:40, function(seed) {
      set.seed(seed)
      level <- gl(10, 20)
      y <- 4 * (level != 1) + drop(series(200, 1, persistence))
      mean(signs(recover_signs(y ~ level)) == 1)
    }, 0)
    expect_gt(mean(found), 0.95)
  }
})
