#' The signs that a fit reports
#'
#' One integer for each predictor: 1 or -1 for the direction of its effect, and 0
#' if it is not selected. A coefficient \eqn{b_j} counts as zero when
#' \eqn{|b_j| \le \tau}, the `threshold`.
#'
#' Only [recover_signs()] and [knockoff_filter()] control an error rate: for them
#' `signs()` reports just the confirmed or selected predictors. The signs of a
#' lasso chosen for prediction usually include false ones.
#'
#' @param object A fit.
#' @param ... Which model of a path to use: see [coef.signlasso_path()]. A path
#'   that was stopped early uses its last model by default.
#' @param threshold One number, or one for each predictor, in the units of
#'   `coef()`; or the result of [knockoff_threshold()].
#'
#' @return A named integer vector.
#' @references Tardivel, P. and Bogdan, M. (2022). On the sign recovery by LASSO,
#'   thresholded LASSO and thresholded Basis Pursuit Denoising. *Scandinavian Journal of
#'   Statistics* 49(4), 1636-1668.
#' @examples
#' signs(recover_signs(y ~ ., diabetes))
#' signs(lasso_path(y ~ ., diabetes), size = 4)
#' signs(lasso_path(y ~ ., diabetes), lambda = 10, threshold = 1)
#' @export
signs <- function(object, ...) {
  if (missing(object)) abort("`object` is missing, with no default.")
  UseMethod("signs")
}

#' @export
signs.default <- function(object, ...) {
  abort("`object` must be a signlasso fit, not ", describe_value(object), ".")
}

#' @rdname signs
#' @export
signs.signlasso_fit <- function(object, ..., threshold = 0) {
  object <- open_fit(object)
  layout <- object$training$layout
  coefficients <- one_model(object, ...)[1 + seq_len(layout$width)]
  scale <- attr(threshold, "column_scale")
  threshold <- if (length(threshold) == 1) {
    check_numbers(threshold, 0, infinite = TRUE)
  } else {
    check_per_predictor(threshold, layout, 0, infinite = TRUE)
  }
  size <- abs(coefficients)
  if (!is.null(scale)) {
    size <- size * check_per_predictor(scale, layout, name = "threshold")
  }
  reported <- reported_signs(object, coefficients)
  stats::setNames(as.integer(reported * (size > threshold | threshold == 0)), names(coefficients))
}

# The signs that a fit stands by, before any threshold.
reported_signs <- function(object, coefficients) {
  UseMethod("reported_signs")
}

#' @export
reported_signs.signlasso_fit <- function(object, coefficients) {
  sign(coefficients)
}

# The intercept and coefficients of the single model that `...` picks.
one_model <- function(object, ...) {
  models <- pick_model(object, ...)
  check_one_model(length(models$knot))
  coefficient_matrix(object, models)[, 1]
}
