#' The adaptive lasso
#'
#' The lasso with penalty factors \eqn{f_j = 1 / |\hat b_j|^\gamma}{
#' f = 1 / |initial|^power}, from a first estimate \eqn{\hat b}{initial} on the
#' scale that the penalty applies to. Large effects are then hardly shrunk, and a
#' predictor whose first estimate is zero is excluded. It can recover signs where
#' the plain lasso cannot, provided that the first estimate holds every true
#' predictor. It controls no error rate.
#'
#' By default the first estimate is that of [cv_lasso()] at its minimum. The second
#' \eqn{\lambda} is cross-validated too, and each fold takes its factors from its
#' own first stage, so that the rows left out have no say in them.
#'
#' @inheritParams cv_lasso
#' @param x Predictors or a formula, as in [lasso_path()].
#' @param initial Your own first estimate: one coefficient for each predictor, in
#'   the units of the data, with or without a leading intercept; or a fit.
#' @param power The exponent \eqn{\gamma}.
#'
#' @return A fit like that of [cv_lasso()], with the same methods.
#' @references Zou, H. (2006). The adaptive lasso and its oracle properties.
#'   *Journal of the American Statistical Association* 101, 1418-1429.
#' @examples
#' set.seed(1)
#' adaptive_lasso(y ~ ., diabetes)
#' signs(adaptive_lasso(y ~ ., diabetes, initial = coef(lm(y ~ ., diabetes))))
#' @export
adaptive_lasso <- function(x, y, initial = NULL, ..., power = 1, folds = 10,
                           lambda = NULL, intercept = TRUE, standardize = TRUE,
                           penalty_factor = NULL, weights = NULL,
                           covariates = NULL, positive = FALSE, ridge = 0, family = NULL,
                           offset = NULL, strata = NULL, measure = "deviance", tolerance = 1e-3) {
  by_row <- c("weights", "offset", "strata", if (!missing(folds)) "folds")
  data <- training_data(x, y, data_arguments(...), intercept, covariates, by_row, family = family)
  penalty <- check_penalty(data, "lasso", standardize, penalty_factor, positive, ridge)
  power <- check_numbers(power, 0.01, 10)
  if (inherits(initial, "signlasso_fit")) initial <- one_model(open_fit(initial, "initial"))
  if (!is.null(initial)) {
    of_covariates <- names(initial) %in% column_names(data)[-seq_len(data$layout$width)]
    if (any(of_covariates)) initial <- initial[!of_covariates]
    initial <- without_intercept(initial, data$layout$width)
    initial <- check_per_predictor(initial, data$layout, name = "initial")
  }
  request <- validation_request(data, penalty, lambda, measure, tolerance)
  result <- call_on_data(
    "adaptive_lasso", data, list(validation = request, initial = initial, power = power)
  )
  request$penalty$penalty_factor <- result$penalty_factor
  new_cv(result$curve, data, request, sys.call(), "signlasso_adaptive")
}

#' @export
print.signlasso_adaptive <- function(x, ...) {
  print_validation(open_fit(x, "x"), "Adaptive lasso")
  invisible(x)
}

without_intercept <- function(coefficients, width) {
  if (isS4(coefficients) && methods::is(coefficients, "Matrix")) {
    coefficients <- as.matrix(coefficients)
  }
  if (is.matrix(coefficients) && ncol(coefficients) == 1) coefficients <- coefficients[, 1]
  leads <- (names(coefficients)[1] %||% "(Intercept)") %in% "(Intercept)"
  if (is.numeric(coefficients) && length(coefficients) == width + 1 && leads) {
    return(coefficients[-1])
  }
  coefficients
}
