#' Basis pursuit
#'
#' Minimises \eqn{\|b\|_1}{sum(|b|)} subject to
#' \eqn{\|y - X b\|_2 \le r}{||y - X b|| <= r}, where \eqn{r} is `radius`. A
#' radius of 0 is basis pursuit, and a positive one is basis pursuit denoising.
#' The solution is the point of the lasso path whose residual has that norm.
#'
#' Unlike the other estimators, it takes `x` as given by default. If no `b` comes
#' within `radius` of `y`, the error names the least radius possible, and holds it
#' as `least_radius`.
#'
#' @inheritParams lasso_path
#' @param radius The largest norm that the residual may have.
#'
#' @return A fit for [coef()][signlasso_fit], `predict()` and [signs()]. `coef()`
#'   gives one value for each predictor, after the intercept if there is one. Its
#'   part `lambda` is the matching point of the lasso path.
#' @inherit signs references
#' @examples
#' set.seed(1)
#' x <- simulate_design(30, 100)
#' basis_pursuit(x, x[, 1] - 2 * x[, 2])
#'
#' noisy <- basis_pursuit(x, x[, 1] - 2 * x[, 2] + rnorm(30, sd = 0.1))
#' which(signs(noisy, threshold = 0.5) != 0)
#' @export
basis_pursuit <- function(x, y, radius = 0, ..., intercept = FALSE,
                          standardize = FALSE) {
  data <- training_data(x, y, data_arguments(...), intercept)
  args <- list(radius = check_numbers(radius, 0), standardize = check_flag(standardize))
  result <- call_on_data("pursue", data, args)
  least <- result$least_radius
  if (!is.null(least)) {
    # Rounded up, so that the number shown is itself a radius that works.
    unit <- 10^(floor(log10(least)) - 6)
    abort(
      "`y` cannot be reached within a `radius` of ", short(radius),
      ". The least radius possible is ", short(ceiling(least / unit) * unit, 7), ".",
      data = list(least_radius = least)
    )
  }
  used <- nonzero_at(result$knots, 1L)
  new_fit("signlasso_pursuit", data, sys.call(), c(result, args), used)
}

#' @export
coef.signlasso_pursuit <- function(object, ...) {
  coefficients <- NextMethod()
  if (object$training$intercept) coefficients else coefficients[-1]
}

#' @export
print.signlasso_pursuit <- function(x, ...) {
  print_heading("Basis pursuit", open_fit(x, "x"))
  size <- counted(length(x$knots$value), "non-zero coefficient")
  cat("Radius ", short(x$radius), ", ", size, "\n\n", sep = "")
  print_nonzero(stats::coef(x))
  invisible(x)
}
