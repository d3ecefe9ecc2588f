#' Cp, AIC and BIC along a path
#'
#' With \eqn{d} the number of non-zero coefficients, intercept included,
#' \deqn{C_p = RSS / \sigma^2 - n + 2 d,}{Cp = RSS / sigma^2 - n + 2 d,}
#' and AIC and BIC are \eqn{n \log(2 \pi \sigma^2) + RSS / \sigma^2}{
#' n log(2 pi sigma^2) + RSS / sigma^2} plus \eqn{2 d} or \eqn{d \log n}{d log n}.
#' AIC therefore chooses the same model as Cp. For a likelihood there is no Cp, and the other
#' two start from the deviance.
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
  object <- open_fit(object)
  if (any(object$options$ridge > 0)) {
    abort("Cp, AIC and BIC do not count a `ridge`. Use cv_lasso().")
  }
  if (!is.null(sigma)) sigma <- check_numbers(sigma, 1e-290, 1e290)
  criteria_table(object, sigma) %||% abort(
    "`sigma` is needed: the noise can only be estimated from a complete path ",
    "that leaves a residual on five degrees of freedom or more. ",
    "Try `sigma = recover_signs(x, y)$sigma`, or use cv_lasso()."
  )
}

# NULL if there is no `sigma`, and the end of the path cannot tell it.
criteria_table <- function(path, sigma = NULL) {
  df <- diff(path$knots$start) + intercept_count(path$training)
  criteria <- if (!is.null(path$training$family)) {
    if (!is.null(sigma)) abort("`sigma` needs a numeric response.")
    list(aic = path$deviance + 2 * df, bic = path$deviance + log(stats::nobs(path)) * df)
  } else if (!is.null(sigma) || is_complete(path)) {
    call_rust("criteria", list(
      rows = stats::nobs(path), parameters = df,
      residual_norms = path[["residual_norm"]] %||% sqrt(path$deviance),
      candidates = if (path$options$positive) column_count(path$training) + 1, sigma = sigma
    ))
  }
  if (length(criteria) > 0) {
    data.frame(step = seq_along(df) - 1L, lambda = path$lambda, df = df, criteria)
  }
}
