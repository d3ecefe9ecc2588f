# Judges a path by the optimality conditions, in plain R.

# Columns and response as the penalty sees them, and the size of each column.
penalised_problem <- function(x, y, intercept = TRUE, standardize = TRUE,
                              weights = NULL, ...) {
  weights <- if (is.null(weights)) rep(1, length(y)) else weights / mean(weights[weights > 0])
  prepare <- function(values) {
    if (intercept) {
      values <- values - values[weights > 0][[1]]
      values <- values - sum(weights * values) / sum(weights)
    }
    sqrt(weights) * values
  }
  z <- matrix(apply(as.matrix(x), 2, prepare), length(y))
  norms <- apply(z, 2, function(column) norm(as.matrix(column), "F"))
  scale <- if (standardize) ifelse(norms > 0, norms, 1) else rep(1, ncol(z))
  list(z = sweep(z, 2, scale, "/"), y = prepare(y), scale = scale)
}

# The worst breach, at the knots and between them, as a share of the largest
# correlation.
optimality_gap <- function(fit, x, y, penalty_factor = rep(1, ncol(x)),
                           positive = FALSE, ridge = 0, type = "lasso", ...) {
  problem <- penalised_problem(x, y, ...)
  knots <- fit$lambda
  lambda <- c(knots, knots[-1] - diff(knots) * 0.37, knots[[1]] * 1.5)
  b <- coef(fit, lambda = lambda)[-1, , drop = FALSE] * problem$scale
  correlation <- crossprod(problem$z, problem$y - problem$z %*% b) - ridge * b
  allowed <- is.finite(penalty_factor)
  bound <- outer(ifelse(allowed, penalty_factor, 0), lambda)
  breach <- (if (positive) correlation else abs(correlation)) - bound
  active <- b != 0
  if (type == "lasso") {
    breach[active] <- abs(correlation - bound * sign(b))[active]
  } else if (type == "lar") {
    breach[active] <- abs(breach[active])
  }
  if (any(active[!allowed, ]) || (positive && any(b < 0))) {
    return(Inf)
  }
  sizes <- apply(problem$z, 2, function(column) norm(as.matrix(column), "F"))
  least <- 1e-5 * max(sizes) * norm(as.matrix(problem$y), "F")
  top <- max(abs(crossprod(problem$z, problem$y)), least)
  if (top == 0) max(abs(b)) else max(0, breach[allowed, ]) / top
}

path_gap <- function(x, y, ...) {
  optimality_gap(lasso_path(x, y, ...), x, y, ...)
}

# A design full of ties and dependent columns, with random options. A `large` one
# has paths long enough for columns to be projected ahead of their turn.
degenerate_problem <- function(seed, large = FALSE) {
  set.seed(seed)
  n <- sample(if (large) c(230, 300) else c(2:12, 20, 40), 1)
  p <- sample(if (large) c(220, 290, 400) else c(1:15, 30, 140, 200), 1)
  integers <- function(values, ...) matrix(sample(values, n * p, TRUE, ...), n)
  x <- switch(sample(7, 1),
    integers(0:1),
    integers(-1:1),
    integers(0:2, prob = c(0.85, 0.12, 0.03)),
    integers(-2:2)[, sample(p, p, TRUE), drop = FALSE],
    matrix(sample(-1:1, n * 3, TRUE), n) %*% matrix(sample(-1:2, 3 * p, TRUE), 3),
    outer(seq_len(n), sample(n, p, TRUE), ">=") + 0,
    integers(0:3) + 10^-sample(3:13, 1) * rnorm(n * p)
  )
  y <- switch(sample(3, 1),
    sample(0:2, n, TRUE),
    drop(x %*% sample(c(-1, 0, 0, 0, 1), p, TRUE)),
    rnorm(n)
  )
  sometimes <- function(value) if (runif(1) < 0.3) value
  options <- list(
    intercept = sometimes(FALSE),
    standardize = sometimes(FALSE),
    weights = sometimes(c(1, sample(0:3, n - 1, TRUE))),
    penalty_factor = sometimes(sample(c(0, 0.5, 1, 1, 1, 1, 2, Inf), p, TRUE)),
    positive = sometimes(TRUE),
    ridge = sometimes(sample(c(1e-9, 0.01, 1, 100), 1))
  )
  if (is.null(options$positive)) {
    options$type <- sometimes(sample(c("lar", "stagewise"), 1))
  }
  if (runif(1) < 0.3) x <- Matrix::Matrix(x, sparse = TRUE, doDiag = FALSE)
  c(list(x = x, y = y), Filter(Negate(is.null), options))
}

# The worst breach of a fit on a grid, as a share of each column's own lambda.
grid_breach <- function(fit, x, y, penalty_factor = rep(1, ncol(x)), positive = FALSE, ridge = 0,
                        family = "gaussian", weights = rep(1, length(y)), ...) {
  problem <- penalised_problem(x, y, weights = weights, ...)
  b <- coef(fit)[-1, , drop = FALSE] * problem$scale
  residuals <- if (family == "gaussian") {
    problem$y - problem$z %*% b
  } else {
    means <- get(family)()$linkinv(as.matrix(cbind(1, x) %*% coef(fit)))
    # Columns that vary only in their last digits leave none for these links.
    if (max(abs(coef(fit))) > 1e7) return(0)
    sqrt(weights / mean(weights[weights > 0])) * (y - means)
  }
  gradient <- crossprod(problem$z, residuals) - ridge * b
  allowed <- is.finite(penalty_factor)
  bound <- outer(ifelse(allowed, penalty_factor, 0), fit$lambda)
  pull <- if (positive) gradient else abs(gradient)
  excess <- ifelse(b != 0, abs(gradient - bound * sign(b)), pull - bound)
  if (any(b[!allowed, ] != 0) || (positive && any(b < 0))) {
    return(Inf)
  }
  sizes <- sqrt(colSums(problem$z^2))
  rounding <- 1e-12 * outer(sizes, sqrt(sum(y^2)) + colSums(abs(b) * sizes) + sqrt(length(y)))
  # A free column is held to the least of the others' lambdas.
  penalised <- allowed & penalty_factor > 0 & sizes > 0
  least <- sizes * if (any(penalised)) min((penalty_factor / sizes)[penalised]) else 1
  own <- outer(ifelse(penalised, penalty_factor, least), fit$lambda)
  max(0, ((excess - rounding) / pmax(own, 1e-300))[allowed, ])
}

# The same for a degenerate problem, under a family that the seed picks.
degenerate_grid_breach <- function(seed, large = FALSE) {
  problem <- degenerate_problem(seed, large)
  problem$type <- NULL
  problem$family <- c("gaussian", "binomial", "poisson")[[seed %% 3 + 1]]
  used <- (problem$weights %||% 1) > 0
  problem$y <- switch(problem$family,
    gaussian = problem$y, binomial = as.double(problem$y > 0), poisson = round(abs(problem$y))
  )
  if (length(unique(problem$y[used])) < 2) {
    return(0)
  }
  fit <- tryCatch(
    do.call(lasso_path, c(problem, n_lambda = 20)), signlasso_error = conditionMessage
  )
  if (is.character(fit)) {
    # Only free columns can separate the outcome before any lambda is solved.
    return(if (grepl("separated", fit) && any(problem$penalty_factor == 0)) 0 else Inf)
  }
  do.call(grid_breach, c(list(fit), problem))
}

hard_grid_breach <- function(x, y, ...) {
  grid_breach(lasso_path(x, y, ..., n_lambda = 30), x, y, ...)
}
