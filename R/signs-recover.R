#' Which predictors matter, and in which direction
#'
#' Finds the signs of the coefficients of a linear model, with no tuning and no
#' known noise level, also when there are more predictors than rows. A sign is
#' *confirmed* only if it survives every check below. The same call always gives
#' the same answer.
#'
#' @section The default method:
#' With \eqn{\alpha} = `fwer` and \eqn{q(d, u)} the upper \eqn{u} quantile of
#' Student's t on \eqn{d} degrees of freedom:
#'
#' 1. **Choose a model.** Among thresholded lasso fits along the path, improved by
#'    single adds, drops and swaps, minimise over models of \eqn{m} predictors
#'    \deqn{\log RSS + \sum_{i=1}^m
#'      \log\left(1 + \frac{q(n-1-i, \alpha / (2 (p-i+1)))^2}{n-1-i}\right).}{
#'      log RSS + sum(log(1 + q(n-1-i, alpha / (2 (p-i+1)))^2 / (n-1-i))).}
#' 2. **Test each predictor.** Its refitted t statistic must pass
#'    \eqn{q(n-2-m, \alpha / (2p))}.
#' 3. **Look for rivals.** It must stay significant beside any one other column,
#'    beside a blend of the columns it is correlated with, and beside a factor that
#'    all columns share. Those that explain it away are its *rivals*. A significant
#'    predictor with rivals is a finding about the group: one of these matters.
#' 4. **Set aside thin columns**, which vary on fewer than about five rows.
#' 5. **Permute residuals**, in case the noise is skewed or has outliers.
#'
#' @section Assumptions:
#' The model is linear, at most about \eqn{(n - 1) / 2} predictors matter, and the
#' noise is independent with constant variance, or variance inversely proportional
#' to `weights`. "Matters" means given all the other columns: a cause that was not
#' measured shows up through the columns correlated with it.
#'
#' The error rate is **measured, not proven**. In simulations on independent,
#' correlated and rare-variant designs it was within Monte Carlo error of `fwer` or
#' below.
#'
#' @section The thresholded estimators:
#' `"lasso"` and `"basis_pursuit"` apply a [knockoff_threshold()] to the
#' standardised fit, and share its assumptions and limits. The lasso's
#' \eqn{\lambda} is a fixed multiple of the noise left in its residual. With more
#' rows than columns, basis pursuit stands for least squares. Both are slower and
#' find less than the default, and report no rivals.
#'
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for the methods, a fit.
#' @param fwer The chance of reporting any wrong sign, at most 0.5.
#' @param method `"refit"`, `"lasso"` or `"basis_pursuit"`.
#' @param covariance For the thresholded estimators, the covariance of the rows of
#'   `x`. By default it is estimated.
#' @param ... `formula`, `data`, `subset` and `na.action`; for `plot()`, graphical arguments.
#'
#' @return A fit. [signs()] gives the confirmed signs only.
#'   [coef()][signlasso_fit] and `predict()` use least squares on the whole chosen
#'   model, uncertain predictors included; its standard errors take no account of
#'   selection. `sigma` estimates the noise level.
#'
#'   `as.data.frame()` has a row for each chosen predictor: `predictor`, `sign`,
#'   `estimate`, `std_error`, `statistic`, `status`, `reason`, `group` (whether it
#'   and its rivals are significant together) and `rivals`, as one string. The
#'   fit's part `rivals` lists their names for each chosen predictor, the
#'   strongest first. `summary()` adds the [irrepresentability()] and
#'   [identifiability()] of the confirmed signs.
#' @inherit signs references
#' @examples
#' fit <- recover_signs(y ~ ., diabetes)
#' summary(fit)
#' plot(fit)
#'
#' # A break in the flow of the Nile, and the years that it could be in.
#' steps <- outer(1871:1970, setNames(nm = 1872:1970), ">=")
#' recover_signs(steps, Nile)
#' @export
recover_signs <- function(x, y, fwer = 0.05, method = "refit", ...,
                          intercept = TRUE, weights = NULL, covariates = NULL,
                          covariance = NULL) {
  data <- training_data(x, y, data_arguments(...), intercept, covariates, "weights")
  fwer <- check_numbers(fwer, 1e-10, 0.5)
  method <- check_choice(method, c("refit", "lasso", "basis_pursuit"))
  result <- if (method == "refit") {
    if (!is.null(covariance)) {
      abort("`covariance` is not used by `method = \"refit\"`.")
    }
    call_on_data("refit_signs", data, list(fwer = fwer))
  } else {
    threshold_signs(data, fwer, method, covariance)
  }
  result$selected <- result$column[result$verdict == "confirmed"]
  result$rivals <- lapply(result$rival_columns, column_names, training = data)
  names(result$rivals) <- column_names(data, result$column)
  fields <- c(result, list(fwer = fwer, method = method))
  new_fit("signlasso_signs", data, sys.call(), fields)
}

#' @export
reported_signs.signlasso_signs <- function(object, coefficients) {
  sign(coefficients) * seq_along(coefficients) %in% object$selected
}

#' @export
describe_terms.signlasso_signs <- function(fit, models, column, model) {
  found <- match(column, fit$column)
  list(
    std.error = fit$std_error[found], statistic = fit$statistic[found],
    confirmed = fit$verdict[found] == "confirmed"
  )
}
