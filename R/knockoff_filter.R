#' Select predictors with a controlled false discovery rate
#'
#' Each predictor competes with its [knockoff][knockoffs] on the lasso path, which
#' gives a statistic \eqn{W_j} that is positive if the predictor wins. The filter
#' selects those with \eqn{W_j \ge T}, where \eqn{T} is the least \eqn{w > 0} with
#' \deqn{\frac{1 + \#\{W \le -w\}}{\max(1, \#\{W \ge w\})} \le q.}{
#'   (1 + count(W <= -w)) / max(1, count(W >= w)) <= q.}
#' The expected share of false selections is then at most \eqn{q}, the `fdr`. So it
#' selects none or at least \eqn{1 / q} predictors: if you expect fewer than ten
#' effects, use [recover_signs()].
#'
#' Fixed-X knockoffs assume a linear model with independent normal noise. Gaussian
#' ones assume nothing about the response, but need normal rows of `x`. The result
#' is random, so call `set.seed()`; it does not depend on the order of the rows.
#'
#' @inheritParams knockoffs
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for the methods, a fit.
#' @param fdr The false discovery rate to control.
#' @param statistic `"coefficient"`, the difference of the two absolute
#'   coefficients in a lasso that is reweighted once, like the adaptive lasso, with
#'   \eqn{\lambda} from generalised cross-validation;
#'   `"entry"`, the larger of the two entry points, signed by the winner; or a
#'   function of `x`, the knockoffs and `y` that returns \eqn{W}. Yours must change
#'   sign when a column and its knockoff are swapped and, for fixed-X, depend on
#'   the data only through their inner products.
#' @param knockoffs Your own: a matrix, or a function of `x` that returns one.
#' @param draws How many sets of knockoffs to combine, by averaging their e-values.
#'   More draws give a steadier selection.
#' @param ... `formula`, `data` and `na.action`; for `plot()`, graphical arguments.
#'
#' @inheritSection knockoffs An estimated covariance
#' @return A fit for [signs()], `as.data.frame()` and `plot()`; `coef()` and
#'   `predict()` use least squares on the selected predictors. Its parts include
#'   `selected`, their positions; `statistic`, averaged over draws; `threshold`; and
#'   `least_fdr`, the least level at which it would select anything, or `NA`.
#' @inherit knockoffs references
#' @examples
#' set.seed(1)
#' x <- simulate_design(300, 60, correlation = 0.3)
#' y <- drop(x[, 1:15] %*% rep(c(0.5, -0.5), length.out = 15)) + rnorm(300)
#' fit <- knockoff_filter(x, y)
#' fit
#' plot(fit)
#' @export
knockoff_filter <- function(x, y, fdr = 0.1, covariance = NULL, ..., type = NULL,
                            method = "mvr", mean = NULL, statistic = "coefficient",
                            knockoffs = NULL, draws = 1) {
  data <- training_data(x, y, ...)
  fdr <- check_probability(fdr)
  draws <- check_count(draws, 1, 1000)
  if (!is.function(statistic)) {
    statistic <- check_choice(statistic, c("coefficient", "entry"))
  }
  plan <- if (is.null(knockoffs)) {
    knockoff_plan(data, type, method, covariance, mean)
  } else if (!is.null(c(type, covariance, mean))) {
    abort("`type`, `covariance` and `mean` are not used with your own `knockoffs`.")
  } else if (draws > 1 && !is.function(knockoffs)) {
    abort("`draws` needs `knockoffs` to be a function, not one matrix.")
  } else {
    list(knockoffs = "given")
  }
  contests <- if (is.null(knockoffs) && is.character(statistic)) {
    args <- list(statistic = statistic, draws = draws, seed = draw_seed())
    call_rust("knockoff_contests", data, c(plan, args))
  } else {
    own_contests(data, plan, knockoffs, statistic, draws)
  }
  width <- data$layout$width
  fit <- call_rust("knockoff_select", args = list(
    statistics = contests$statistics, width = width, fdr = fdr
  ))
  fit$least_fdr <- as.double(fit$least_fdr)
  support <- list(
    start = c(0L, length(fit$selected)), index = fit$selected - 1L,
    value = rep(1, length(fit$selected)), offset = 0, knot = 1L, fraction = 0
  )
  new_fit("signlasso_knockoff", data, sys.call(), c(fit, list(
    knots = call_rust("refit", data, support),
    statistic = rowMeans(contests$statistics),
    direction = as.integer(sign(rowSums(contests$signs))),
    pinned = setdiff(seq_len(width), contests$free), fdr = fdr, draws = draws,
    type = plan$knockoffs,
    estimated = plan$knockoffs == "gaussian" && is.null(covariance)
  )), fit$selected)
}

# The contests when the knockoffs or the statistic are the user's.
own_contests <- function(data, plan, knockoffs, statistic, draws) {
  x <- do.call(cbind, lapply(data$x, as.matrix)) + 0
  colnames(x) <- data$layout$names
  contests <- lapply(seq_len(draws), function(draw) {
    copies <- if (is.null(knockoffs)) {
      draw_knockoffs(data, plan)$values
    } else {
      own_knockoffs(knockoffs, x, data)
    }
    both <- data
    both$x <- list(x, copies)
    both$covariates <- data$layout
    both$extra_name <- "knockoffs"
    contest <- call_rust("knockoff_contests", both, list(
      knockoffs = "given", statistic = if (is.character(statistic)) statistic,
      draws = 1, seed = 0
    ))
    if (is.function(statistic)) {
      found <- blaming("statistic", statistic(x, copies, data$y))
      contest$statistics <- check_numbers(found, size = ncol(x), name = "statistic()")
      unsigned <- contest$signs == 0 & contest$statistics > 0
      contest$signs[unsigned] <- sign(stats::cov(x - copies, data$y))[unsigned]
    }
    contest
  })
  gather <- function(part) matrix(unlist(lapply(contests, `[[`, part)), ncol(x))
  list(statistics = gather("statistics"), signs = gather("signs"), free = contests[[1]]$free)
}

own_knockoffs <- function(knockoffs, x, data) {
  if (is.function(knockoffs)) knockoffs <- blaming("knockoffs", knockoffs(x))
  if (is.data.frame(knockoffs)) knockoffs <- as.matrix(knockoffs)
  knockoffs <- as.matrix(as_numeric_matrix(knockoffs, "knockoffs"))
  if (nrow(knockoffs) == data$rows + length(data$na.action)) {
    knockoffs <- knockoffs[data$kept %||% TRUE, , drop = FALSE]
  }
  if (!identical(dim(knockoffs), dim(x))) {
    abort("`knockoffs` must have ", nrow(x), " rows and ", ncol(x), " columns, like `x`.")
  }
  if (!is.null(colnames(x)) && setequal(colnames(knockoffs), colnames(x))) {
    order <- match_names(colnames(x), colnames(knockoffs), "knockoffs")
    knockoffs <- knockoffs[, order, drop = FALSE]
  }
  knockoffs
}
