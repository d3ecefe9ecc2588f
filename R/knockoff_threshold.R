#' @export
knockoff_threshold <- function(x, y, lambda, fwer = 0.05, ..., covariance = NULL,
                               intercept = TRUE, standardize = TRUE) {
  data <- training_data(x, y, ..., intercept = intercept)
  args <- list(
    lambda = check_numbers(lambda, 0), standardize = check_flag(standardize),
    seed = draw_seed()
  )
  result <- calibrate_threshold(data, fwer, covariance, args)
  scale <- if (standardize) stats::setNames(result$column_scale, data$layout$names)
  structure(result$threshold, column_scale = scale, class = "signlasso_threshold")
}

calibrate_threshold <- function(data, fwer, covariance, args) {
  advice <- " The default method of recover_signs() has no such limit."
  check_width(data, limits$threshold_columns, advice)
  if (data$rows < 10) abort("`x` needs at least 10 rows for a knockoff threshold.")
  call_rust("knockoff_threshold", data, c(args, list(
    fwer = check_numbers(fwer, 0.001, 0.5),
    covariance = check_covariance(covariance, data$layout)
  )))
}

threshold_signs <- function(data, fwer, method, covariance) {
  if (!is.null(data$weights) || !is.null(data$covariates)) {
    abort("`weights` and `covariates` need `method = \"refit\"`.")
  }
  # A stream of its own, so that the same call gives the same answer.
  args <- list(method = method, standardize = TRUE, seed = c(0, 1))
  calibrate_threshold(data, fwer, covariance, args)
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
