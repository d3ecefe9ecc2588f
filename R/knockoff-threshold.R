#' A threshold for lasso coefficients, from the data alone
#'
#' Finds \eqn{\tau} such that zeroing every coefficient with
#' \eqn{|b_j| \le \tau} leaves a false one with probability about `fwer` or less.
#'
#' A few control columns are added to `x` at a time. Each is a column's regression
#' on the others plus its residuals in random order, so it has no effect on `y`.
#' A *round* gives every column a control and notes the largest control coefficient. With
#' \eqn{\alpha} = `fwer`, \eqn{\tau} is the largest of \eqn{2 / \alpha - 1} rounds
#' times \eqn{1 + 2 \log(2 p / \alpha) / n}. That factor is needed because a lucky
#' null column absorbs noise that the controls would otherwise fit.
#'
#' The noise is assumed even and independent, and the error rate is measured, not proven.
#' Duplicated columns are refused, as are more than 2,000 columns. [recover_signs()] with
#' `method = "lasso"` also allows for other noise.
#'
#' @inheritParams lasso_path
#' @param lambda The point of the path to be thresholded. For [basis_pursuit()] use
#'   its `lambda`, with `intercept = FALSE` and `standardize = FALSE`.
#' @param fwer The chance of keeping any false coefficient, from 0.001 to 0.5.
#' @param covariance The covariance of the rows of `x`.
#'
#' @inheritSection knockoffs An estimated covariance
#' @return One number, for the `threshold` of [signs()]. If `standardize` is true it
#'   applies to each coefficient times its column's standard deviation, which it
#'   carries along for `signs()` to use.
#' @inherit signs references
#' @examples
#' set.seed(1)
#' x <- simulate_design(60, 100)
#' y <- 2 * x[, 1] - 2 * x[, 2] + rnorm(60)
#' threshold <- knockoff_threshold(x, y, lambda = 1.5)
#' which(signs(lasso_path(x, y), lambda = 1.5, threshold = threshold) != 0)
#' @export
knockoff_threshold <- function(x, y, lambda, fwer = 0.05, ..., covariance = NULL,
                               intercept = TRUE, standardize = TRUE) {
  data <- training_data(x, y, data_arguments(...), intercept)
  args <- list(
    lambda = check_numbers(lambda, 0), standardize = check_flag(standardize),
    fwer = fwer, seed = draw_seed()
  )
  result <- calibrate_threshold("knockoff_threshold", data, fwer, covariance, args)
  scale <- if (standardize) stats::setNames(result$column_scale, data$layout$names)
  structure(result$threshold, column_scale = scale, class = "signlasso_threshold")
}

calibrate_threshold <- function(entry, data, fwer, covariance, args) {
  advice <- " The default method of recover_signs() has no such limit."
  check_width(data, limits$threshold_columns, advice)
  if (data$rows < 10) abort("`x` needs at least 10 rows for a knockoff threshold.")
  check_numbers(fwer, 0.001, 0.5)
  call_on_data(entry, data, c(args, list(known = known_moments(data$layout, covariance))))
}

threshold_signs <- function(data, settings, method, covariance) {
  if (!is.null(data$weights) || !is.null(data$covariates)) {
    abort("`weights` and `covariates` need `method = \"refit\"`.")
  }
  # A stream of its own, so that the same call gives the same answer.
  args <- list(settings = settings, base = method, seed = c(0, 1))
  calibrate_threshold("threshold_signs", data, settings$fwer, covariance, args)
}

#' @export
print.signlasso_threshold <- function(x, ...) {
  scaled <- !is.null(attr(x, "column_scale"))
  cat(
    "Threshold ", short(as.double(x)),
    if (scaled) ", for the effect of one standard deviation of a predictor", "\n",
    sep = ""
  )
  invisible(x)
}
