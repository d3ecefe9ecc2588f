#' Cp, AIC and BIC along a path
#'
#' With \eqn{d} the number of non-zero coefficients, intercept included,
#' \deqn{C_p = RSS / \sigma^2 - n + 2 d,}{Cp = RSS / sigma^2 - n + 2 d,}
#' and AIC and BIC are \eqn{n \log(2 \pi \sigma^2) + RSS / \sigma^2}{
#' n log(2 pi sigma^2) + RSS / sigma^2} plus \eqn{2 d} or \eqn{d \log n}{d log n}.
#' AIC therefore chooses the same model as Cp.
#'
#' One \eqn{\sigma} serves the whole path, because estimating it at each knot
#' rewards fitting the noise when there are many predictors. By default it comes
#' from least squares on all predictors, which needs a complete path and at least
#' five residual degrees of freedom. Otherwise, as when \eqn{p > n}, give `sigma`:
#' `recover_signs(x, y)$sigma` is an estimate. For a stepwise path \eqn{d}
#' understates the degrees of freedom. With a `ridge`, use [cv_lasso()].
#'
#' @param object A fit from [lasso_path()].
#' @param sigma The standard deviation of the noise.
#' @param ... Must be empty.
#'
#' @return A data frame with a row for each knot: `step`, `lambda`, `df`, `cp`,
#'   `aic` and `bic`.
#' @references Efron, B., Hastie, T., Johnstone, I. and Tibshirani, R. (2004).
#'   Least angle regression. *Annals of Statistics* 32(2), 407-499.
#' @examples
#' fit <- lasso_path(y ~ ., diabetes)
#' path_criteria(fit)
#' signs(fit, criterion = "bic")
#' @export
path_criteria <- function(object, sigma = NULL, ...) {
  check_dots_empty(...)
  if (missing(object) || !inherits(object, "signlasso_path")) {
    abort("`object` must be a fit from lasso_path().")
  }
  if (open_fit(object)$options$ridge > 0) {
    abort("Cp, AIC and BIC do not count a `ridge`. Use cv_lasso().")
  }
  if (!is.null(sigma)) sigma <- check_numbers(sigma, 1e-290, 1e290)
  sigma <- sigma %||% noise_level(object)
  if (is.na(sigma)) {
    abort(
      "`sigma` is needed: the noise can only be estimated from a complete path ",
      "that leaves a residual on five degrees of freedom or more. ",
      "Try `sigma = recover_signs(x, y)$sigma`, or use cv_lasso()."
    )
  }
  n <- stats::nobs(object)
  df <- knot_sizes(object) + object$training$intercept
  misfit <- (object$residual_norm / sigma)^2
  deviance <- n * (log(2 * pi) + 2 * log(sigma)) + misfit
  data.frame(
    step = seq_along(df) - 1L, lambda = object$lambda, df = df,
    cp = misfit - n + 2 * df, aic = deviance + 2 * df, bic = deviance + log(n) * df
  )
}

# From least squares at the end of the path, or NA if that cannot tell.
noise_level <- function(path) {
  last <- length(path$lambda)
  used <- knot_sizes(path)[[last]] + path$training$intercept
  freedom <- stats::nobs(path) - used
  residual <- path$residual_norm[[last]]
  # A sign constraint keeps out columns that would have used up the residual.
  spare <- !path$options$positive || stats::nobs(path) > path$training$layout$width + 5
  sound <- path$stop == "complete" && freedom >= 5 && spare &&
    residual > 1e-10 * path$residual_norm[[1]]
  if (sound) residual / sqrt(freedom) else NA
}
