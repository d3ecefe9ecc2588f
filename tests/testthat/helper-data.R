diabetes_x <- as.matrix(diabetes[1:10])
diabetes_y <- diabetes$y

# Gaussian columns, of which the first `size` have effects of alternating sign.
simulated <- function(n, p, size = 5, magnitude = 1, rho = 0, seed = 1) {
  set.seed(seed)
  x <- sqrt(rho) * rnorm(n) + sqrt(1 - rho) * matrix(rnorm(n * p), n)
  b <- c(rep_len(c(1, -1), size) * magnitude, numeric(p - size))
  list(x = x, y = drop(x %*% b) + rnorm(n), b = b)
}

autoregressive <- function(n, p, rho) {
  matrix(rnorm(n * p), n) %*% chol(toeplitz(rho^(seq_len(p) - 1)))
}

reference <- function(name) {
  read.csv(test_path("reference", paste0(name, ".csv")))
}

expect_refused <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "signlasso_error")
}

expect_same <- function(actual, expected, tolerance = 1e-9) {
  testthat::expect_equal(
    as.vector(actual), as.vector(expected),
    tolerance = tolerance, ignore_attr = TRUE
  )
}

expect_within <- function(actual, expected, margin) {
  testthat::expect_lte(max(abs(actual - expected) - margin), 0)
}

with_threads <- function(threads, code) {
  old <- options(signlasso.threads = threads)
  on.exit(options(old))
  code
}

# The text that a plot draws.
plotted_text <- function(code) {
  file <- tempfile(fileext = ".pdf")
  pdf(file, compress = FALSE, useKerning = FALSE)
  tryCatch(code, finally = dev.off())
  lines <- grep("Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  sub(".*\\((.*)\\) Tj$", "\\1", lines)
}

# The least L1 norm of a solution of `a b = target`, by linear programming.
least_l1 <- function(a, target) {
  solved <- Rglpk::Rglpk_solve_LP(
    rep(1, 2 * ncol(a)), cbind(a, -a), rep("==", nrow(a)), target
  )
  if (solved$status == 0) solved$optimum else Inf
}

# One fit of each class, by name.
example_fits <- function() {
  set.seed(1)
  data <- transform(diabetes[1:120, ], sex = factor(sex))
  list(
    path = lasso_path(y ~ ., data),
    terms = lasso_path(y ~ poly(bmi, 2) + sex * ltg, data, max_size = 4),
    signs = recover_signs(y ~ ., data, covariates = "age"),
    thresholded = recover_signs(y ~ ., data, method = "lasso"),
    cv = cv_lasso(y ~ ., data),
    adaptive = adaptive_lasso(y ~ ., data),
    pursuit = basis_pursuit(y ~ ., data, radius = 800),
    knockoff = knockoff_filter(y ~ ., data, fdr = 0.5),
    grid = lasso_path(y ~ ., data, n_lambda = 5),
    counts = cv_lasso(y ~ . - bp + offset(log(bp)), data, family = "poisson"),
    binary = recover_signs(y > 140 ~ ., data),
    survival = recover_signs(survival::Surv(y) ~ ., data)
  )
}
