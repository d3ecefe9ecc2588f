#' Can these signs be recovered?
#'
#' Two numbers that depend only on the design and the true signs. Each is good
#' below 1.
#'
#' Let \eqn{I} be the true predictors, \eqn{s} their signs, \eqn{J} the other
#' columns, \eqn{P} the projection off the span of \eqn{X_I}, and
#' \deqn{a = X_J^\top X_I (X_I^\top X_I)^{-1} s.}{a = X_J' X_I (X_I' X_I)^-1 s.}
#'
#' **Irrepresentability** is \eqn{\max_j |a_j|}{max |a|}. Above 1, the plain lasso
#' finds the signs at most half the time, however strong the effects, if the noise
#' is symmetric.
#'
#' **Identifiability** is \eqn{1 / \min \{\|v\|_1 : P X_J v = 0, a^\top v = 1\}}{
#' 1 / min{sum |v| : P X_J v = 0, a'v = 1}}, or 0 if there is no such \eqn{v}.
#' Below 1, \eqn{s} is the only vector of least L1 norm with its fit, and the
#' thresholded lasso and thresholded basis pursuit recover strong enough effects.
#' Otherwise no threshold does. It never exceeds irrepresentability.
#'
#' The columns \eqn{X_I} must be linearly independent.
#'
#' @inheritParams lasso_path
#' @param x A matrix, sparse matrix or data frame of predictors.
#' @param signs One number for each predictor, of which only the sign counts;
#'   named numbers for the true ones; or a fit, whose [signs()] are used.
#'
#' @return One number.
#' @references Zhao, P. and Yu, B. (2006). On model selection consistency of
#'   lasso. *Journal of Machine Learning Research* 7, 2541-2563.
#'
#'   Tardivel, P. and Bogdan, M. (2022). On the sign recovery by LASSO,
#'   thresholded LASSO and thresholded Basis Pursuit Denoising. *Scandinavian Journal of
#'   Statistics* 49(4), 1636-1668.
#' @examples
#' set.seed(1)
#' x <- simulate_design(100, 300)
#' truth <- rep(c(1, 0), c(20, 280))
#' irrepresentability(x, truth)
#' identifiability(x, truth)
#' @export
irrepresentability <- function(x, signs, intercept = TRUE, standardize = TRUE, ...) {
  check_dots_empty(...)
  problem <- sign_problem(x, signs, intercept, standardize)
  condition_index(problem, "irrepresentability")
}

#' @rdname irrepresentability
#' @export
identifiability <- function(x, signs, intercept = TRUE, standardize = TRUE, ...) {
  check_dots_empty(...)
  problem <- sign_problem(x, signs, intercept, standardize)
  condition_index(problem, "identifiability")
}

condition_index <- function(problem, condition) {
  request <- list(support = problem$support, condition = condition)
  call_on_data("condition_index", problem$data, request)$index
}

sign_problem <- function(x, truth, intercept, standardize) {
  if (missing(truth)) abort("`signs` is missing, with no default.")
  if (inherits(truth, "signlasso_fit") && !missing(x)) {
    # A fit knows which columns of x are its predictors.
    training <- open_fit(truth, "signs")$training
    training$covariates <- NULL
    data <- prediction_data(training, x, NULL, "x")
    if (data$rows == 0) abort("Every row of `x` has a missing value.")
    data$intercept <- check_flag(intercept)
    data$y <- numeric(data$rows)
    truth <- unname(signs(truth))
  } else {
    data <- design_data(x, intercept)
  }
  if (is.logical(truth)) truth <- truth + 0
  truth <- without_intercept(truth, data$layout$width)
  truth <- sign(check_per_predictor(truth, data$layout, default = 0, name = "signs"))
  list(data = data, support = list(
    columns = which(truth != 0), signs = truth[truth != 0],
    standardize = check_flag(standardize)
  ))
}
