#' The best chance that the plain lasso has
#'
#' With \eqn{a} and \eqn{P} as in [irrepresentability()] and normal noise
#' \eqn{\epsilon}, the lasso at \eqn{\lambda} gets every sign right with probability
#' at most
#' \deqn{P(\|a + X_J^\top P \epsilon / \lambda\|_\infty \le 1).}{
#'   P(max |a + X_J' P e / lambda| <= 1).}
#' The bound is reached as the effects grow, and the chance of a false sign then
#' tends to one minus it. It is estimated by simulation, with the same draws for
#' every \eqn{\lambda}.
#'
#' `lambda_for_bound()` averages the bound over random sets of `size` true
#' predictors, and finds the least \eqn{\lambda} at which it reaches `probability`.
#' If none does, the error says what is attainable, and holds it as `attainable`.
#'
#' @inheritParams irrepresentability
#' @param lambda Values of \eqn{\lambda}, on the scale of [lasso_path()].
#' @param sigma The standard deviation of the noise.
#' @param reps The number of draws.
#' @param ... Must be empty.
#'
#' @return `recovery_bound()` gives a data frame of `lambda`, `probability` and its
#'   standard error `se`. `lambda_for_bound()` gives one number.
#' @inherit signs references
#' @examples
#' set.seed(1)
#' x <- simulate_design(100, 300)
#' recovery_bound(x, rep(c(1, 0), c(3, 297)), lambda = c(3, 5, 8))
#' lambda_for_bound(x, size = 3, reps = 1000)
#' @export
recovery_bound <- function(x, signs, lambda, sigma = 1, ..., reps = 10000,
                           intercept = TRUE, standardize = TRUE) {
  check_dots_empty(...)
  problem <- sign_problem(x, signs, intercept, standardize)
  lambda <- check_numbers(lambda, 0, size = NA)
  args <- list(
    lambda = lambda / check_numbers(sigma, 0, open = TRUE),
    reps = check_reps(reps), seed = draw_seed()
  )
  result <- call_on_data("recovery_bound", problem$data, c(problem["support"], args))
  data.frame(
    lambda = lambda, probability = result$probability,
    se = share_error(result$probability, args$reps)
  )
}

#' @rdname recovery_bound
#' @param size The number of true predictors.
#' @param probability The bound to reach.
#' @param positive Whether all true signs are positive, instead of random.
#' @export
lambda_for_bound <- function(x, size, probability = 0.95, ..., sigma = 1,
                             positive = FALSE, reps = 10000, intercept = TRUE,
                             standardize = TRUE) {
  check_dots_empty(...)
  data <- design_data(x, intercept)
  sigma <- check_numbers(sigma, 0, open = TRUE)
  args <- list(
    size = check_count(size, 0, min(data$layout$width, data$rows)),
    probability = check_probability(probability), positive_effects = check_flag(positive),
    standardize = check_flag(standardize), reps = check_reps(reps), seed = draw_seed()
  )
  result <- call_on_data("lambda_for_bound", data, args)
  if (result$probability < probability) {
    abort(
      "A `probability` of ", probability, " is out of reach with ",
      counted(size, "true predictor"), ". The most that is attainable is ",
      short(result$probability, 3),
      if (result$probability > 0) paste(", at lambda =", short(sigma * result$lambda)),
      ".",
      data = list(attainable = result$probability)
    )
  }
  sigma * result$lambda
}

#' The lambda with the least asymptotic squared error
#'
#' From the state evolution of approximate message passing. With
#' \eqn{\delta = n / p}, \eqn{\Theta = \sqrt{n} t}{Theta = sqrt(n) t} with
#' probability \eqn{k / p} and otherwise 0, and \eqn{\eta} soft thresholding, solve
#' \deqn{\tau^2 = \sigma^2 + E(\eta(\Theta + \tau Z; \alpha \tau) - \Theta)^2 / \delta}{
#'   tau^2 = sigma^2 + E(eta(Theta + tau Z; alpha tau) - Theta)^2 / delta}
#' for the \eqn{\alpha} that minimises \eqn{\tau}. Then
#' \eqn{\lambda = \alpha \tau (1 - P(|\Theta + \tau Z| > \alpha \tau) / \delta)}{
#' lambda = alpha tau (1 - P(|Theta + tau Z| > alpha tau) / delta)} for unit-norm
#' columns, and \eqn{\sqrt{n}}{sqrt(n)} times that for columns as given.
#'
#' It assumes independent standard normal entries, and is about three times too
#' large when all columns have a correlation of 0.9.
#'
#' @param n,p The numbers of rows and columns.
#' @param size The number of true predictors, \eqn{k}.
#' @param magnitude Their absolute coefficient, \eqn{t}.
#' @param sigma The standard deviation of the noise.
#' @param standardize Whether the lasso will be standardised.
#' @param ... Must be empty.
#'
#' @return One number, on the scale of [lasso_path()].
#' @inherit signs references
#' @examples
#' lambda_amp(100, 300, size = 5, magnitude = 2, standardize = FALSE)
#' @export
lambda_amp <- function(n, p, size, magnitude, sigma = 1, standardize = TRUE, ...) {
  check_dots_empty(...)
  sigma <- check_numbers(sigma, 1e-100, 1e100)
  args <- list(
    n = check_count(n), p = check_count(p), size = check_count(size, 1, p),
    magnitude = check_numbers(magnitude, 0, 1e20 * sigma, open = TRUE) / sigma
  )
  scale <- if (check_flag(standardize)) 1 else sqrt(args$n)
  sigma * scale * call_rust("lambda_amp", args)$lambda
}
