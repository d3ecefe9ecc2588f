#' @export
recover_signs <- function(x, y, fwer = 0.05, method = "refit", ...,
                          intercept = TRUE, weights = NULL, covariates = NULL,
                          covariance = NULL) {
  data <- training_data(
    x, y, ...,
    intercept = intercept, weights = weights,
    weights_code = substitute(weights), covariates = covariates
  )
  fwer <- check_numbers(fwer, 1e-10, 0.5)
  method <- check_choice(method, c("refit", "lasso", "basis_pursuit"))
  result <- if (method == "refit") {
    if (!is.null(covariance)) {
      abort("`covariance` is not used by `method = \"refit\"`.")
    }
    args <- list(fwer = fwer, predictors = data$layout$width)
    call_rust("refit_signs", data, args)
  } else {
    threshold_signs(data, fwer, method, covariance)
  }
  result$selected <- result$column[result$verdict == "confirmed"]
  fields <- c(result, list(fwer = fwer, method = method))
  new_fit("signlasso_signs", data, sys.call(), fields)
}
