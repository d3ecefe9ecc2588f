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
#' `covariates` are regressed out of `x`, `y` and the knockoffs. A `covariance` is then
#' that of `x` given them.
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
#' @param ... `formula`, `data`, `subset` and `na.action`; for `plot()`, graphical arguments.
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
                            knockoffs = NULL, draws = 1, covariates = NULL) {
  data <- training_data(x, y, data_arguments(...), covariates = covariates)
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
  }
  compared <- if (is.null(knockoffs) && is.character(statistic)) {
    request <- list(plan = plan, statistic = statistic, draws = draws, seed = draw_seed())
    call_on_data("compare_knockoffs", data, request)
  } else {
    compare_own(data, plan, knockoffs, statistic, draws)
  }
  fit <- call_on_data("select_by_knockoffs", data, list(draws = compared$draws, fdr = fdr))
  fit$least_fdr <- as.double(fit$least_fdr)
  type <- if (is.null(plan)) "given" else if (is.null(plan$gaussian)) "fixed" else "gaussian"
  new_fit("signlasso_knockoff", data, sys.call(), c(fit, list(
    pinned = setdiff(seq_len(data$layout$width), compared$free), fdr = fdr, draws = draws,
    type = type, estimated = type == "gaussian" && is.null(covariance)
  )), fit$selected)
}

#' @export
reported_signs.signlasso_knockoff <- function(object, coefficients) {
  object$direction * seq_along(coefficients) %in% object$selected
}

# The comparisons when the knockoffs or the statistic are the user's.
compare_own <- function(data, plan, knockoffs, statistic, draws) {
  own <- seq_len(data$layout$width)
  columns <- do.call(cbind, lapply(data$x, as.matrix)) + 0
  x <- structure(columns[, own, drop = FALSE], dimnames = list(NULL, data$layout$names))
  both <- data
  both$layout <- list(
    width = 2 * length(own), names = rep(colnames(x), 2), table = data$layout$table
  )
  compare <- function(draw) {
    copies <- if (is.null(knockoffs)) draw_knockoffs(data, plan) else own_knockoffs(
      knockoffs, x, data
    )
    both$x <- list(x, copies, columns[, -own])
    found <- if (is.function(statistic)) {
      adjusted <- call_on_data("adjust", both)
      colnames(adjusted$x) <- both$layout$names
      found <- rethrow_as("statistic", {
        statistic(adjusted$x[, own, drop = FALSE], adjusted$x[, -own, drop = FALSE], adjusted$y)
      })
      check_numbers(found, size = ncol(x), name = "statistic()")
    }
    call_on_data("compare_given", both, list(
      statistic = if (is.null(found)) statistic else "coefficient", own_statistics = found
    ))
  }
  list(draws = lapply(seq_len(draws), compare), free = own)
}

own_knockoffs <- function(knockoffs, x, data) {
  if (is.function(knockoffs)) knockoffs <- rethrow_as("knockoffs", knockoffs(x))
  if (is.data.frame(knockoffs)) knockoffs <- as.matrix(knockoffs)
  knockoffs <- as.matrix(as_numeric_matrix(knockoffs, "knockoffs"))
  if (nrow(knockoffs) == data$given_rows) {
    knockoffs <- knockoffs[data$kept %||% TRUE, , drop = FALSE]
  }
  if (!identical(dim(knockoffs), dim(x))) {
    abort("`knockoffs` must have ", nrow(x), " rows and ", ncol(x), " columns, like `x`.")
  }
  if (!all(is.finite(knockoffs))) abort("`knockoffs` has a missing or infinite value.")
  if (!is.null(colnames(x)) && setequal(colnames(knockoffs), colnames(x))) {
    order <- match_names(colnames(x), colnames(knockoffs), "knockoffs")
    knockoffs <- knockoffs[, order, drop = FALSE]
  }
  knockoffs
}
