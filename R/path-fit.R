#' The lasso path, exactly or on a grid
#'
#' Finds, for every \eqn{\lambda} at once, the minimiser of
#' \deqn{\frac12 \sum_i w_i (y_i - a - x_i^\top b)^2 +
#'   \lambda \sum_j f_j |b_j| + \frac{\rho}{2} \sum_j b_j^2,}{
#'   sum(w (y - a - X b)^2) / 2 + lambda sum(f |b|) + ridge sum(b^2) / 2,}
#' where \eqn{f} is `penalty_factor` and \eqn{\rho} is `ridge`. The solution is
#' linear in \eqn{\lambda} between knots, so the knots describe it exactly.
#'
#' Ties, duplicated or dependent columns and extreme scales need no preparation.
#' Where columns are dependent the coefficients are not unique and you get one of
#' the solutions; the fitted values are unique. A column whose values agree to
#' the last bit or two is constant and never enters.
#'
#' @section On a grid:
#' An exact path costs the cube of its size. With `lambda` or `n_lambda` only those values
#' are solved, which is far quicker once hundreds of predictors enter. Every solution is
#' certified: for every column, the optimality conditions hold within `tolerance` times its
#' own \eqn{\lambda f_j}, beyond rounding; an unpenalised column gets the least of those.
#' Asking such a fit about another \eqn{\lambda}
#' solves there, so it keeps all of `x`. At \eqn{\lambda = 0} it is the unpenalised fit.
#'
#' @section Other outcomes:
#' For the other families the sum of squares becomes the summed negative log-likelihood,
#' and the path is on a grid. See [signlasso-outcomes].
#'
#' @param x A numeric, integer or logical matrix, a sparse matrix or a data
#'   frame; a formula; or [summary_statistics()]. See [signlasso-data].
#' @param y The response; or, after a formula, the data frame.
#' @param type `"lasso"`; `"lar"`, least angle regression, in which no predictor
#'   leaves; `"stagewise"`, in which coefficients move only in the direction of
#'   their correlation with the residual; or `"stepwise"`, which adds the
#'   predictor most correlated with the residual and refits by least squares.
#' @param intercept Whether to fit an unpenalised intercept.
#' @param standardize Whether the penalties apply to columns scaled to unit norm
#'   (after centring, if there is an intercept). Coefficients always come back in
#'   the units of the data.
#' @param penalty_factor One factor for each predictor, used as given; or named
#'   factors for some, with 1 for the rest. 0 leaves a predictor out of the L1
#'   penalty and `Inf` excludes it.
#' @param max_steps,max_size,min_lambda Stop after this many steps, before the
#'   model has more predictors than this, or at this \eqn{\lambda}.
#' @param weights One weight for each row, rescaled to a mean of 1 over the rows
#'   that have any. With a formula it may name a column of the data.
#' @param positive Whether to keep every coefficient at or above zero.
#' @param ridge A fixed quadratic penalty, which gives the elastic net; or one for each predictor.
#' @param covariates Columns that are always in the model, and are never penalised,
#'   constrained, counted or tested, such as age or principal components: a matrix
#'   or data frame, the names of columns of the data, or with a formula a one-sided
#'   formula. Naming columns of a matrix copies it.
#' @param lambda The values to solve at, in any order.
#' @param n_lambda The number of values, which fall geometrically from the first knot to
#'   `min_lambda`, or else to 1e-4 of it (1e-2 if there are more columns than rows).
#'   A likelihood gets 100 by default.
#' @param tolerance The largest breach allowed on a grid, from 1e-10 to 0.1.
#' @param family `"gaussian"`, `"binomial"`, `"poisson"` or `"cox"`, or one of base R's first
#'   three. By default the response decides: see [signlasso-outcomes].
#' @param offset A known term of the linear predictor. It may be in the formula instead.
#' @param strata For Cox's model, an id for each row's baseline hazard. It too may be in the
#'   formula.
#' @param ... `formula`, `data`, `subset` and `na.action`, as in [lm()]. Anything
#'   else is an error.
#'
#' @return A fit of class `signlasso_path`, for [coef()][coef.signlasso_path],
#'   [predict()][signlasso_fit], [signs()], `summary()` and
#'   [plot()][plot.signlasso_path]. Its parts include:
#'
#' * `lambda`: the knots, decreasing, and ending at 0 if the path is complete.
#'   For `"stepwise"`, the largest correlation at each step.
#' * `size`: the number of predictors at each knot.
#' * `events`: a data frame of each entry and drop.
#' * `l1`, `residual_norm`: the penalty \eqn{\sum f_j |b_j|} and the norm of the
#'   weighted residual at each knot.
#' * `stop`: `"complete"`, `"max_steps"`, `"max_size"`, `"min_lambda"`, or
#'   `"collinear"` if least squares would need columns that differ from a
#'   combination of others by less than 1e-8 of their norm.
#'
#' A fit on a grid has `lambda`, `size`, `l1` and `stop`, and each model's `deviance` and
#' `breach`. Its `stop` may also be `"saturated"`, once a likelihood's model explains 99.9% of
#' the `null_deviance`; or `"separated"`, if the unpenalised fit is infinite.
#'
#' @references Efron, B., Hastie, T., Johnstone, I. and Tibshirani, R. (2004).
#'   Least angle regression. *Annals of Statistics* 32(2), 407-499.
#' @seealso [signlasso-switching] for the equivalent lars and glmnet calls.
#' @examples
#' fit <- lasso_path(y ~ ., diabetes)
#' fit
#' coef(fit, size = 3)
#' plot(fit)
#' coef(lasso_path(y ~ ., diabetes, lambda = c(500, 100)))
#' @export
lasso_path <- function(x, y, type = "lasso", intercept = TRUE,
                       standardize = TRUE, penalty_factor = NULL,
                       max_steps = Inf, max_size = Inf, min_lambda = 0, ...,
                       weights = NULL, covariates = NULL, positive = FALSE, ridge = 0,
                       lambda = NULL, n_lambda = NULL, tolerance = 1e-3, family = NULL,
                       offset = NULL, strata = NULL) {
  data <- training_data(
    x, y, data_arguments(...), intercept, covariates, c("weights", "offset", "strata"), TRUE,
    family = family
  )
  penalty <- check_penalty(data, type, standardize, penalty_factor, positive, ridge)
  stops <- list(
    max_steps = check_limit(max_steps, "max_steps"), max_size = check_limit(max_size, "max_size"),
    min_lambda = check_numbers(min_lambda, 0)
  )
  if (!is.null(lambda) || !is.null(n_lambda) || !is.null(data$family)) {
    return(fit_grid(data, penalty, stops, lambda, n_lambda, tolerance, sys.call()))
  }
  if (!missing(tolerance)) abort("`tolerance` needs `lambda` or `n_lambda`: this path is exact.")
  result <- call_on_data("fit_path", data, c(list(penalty = penalty), stops))
  new_path(result, data, penalty, sys.call())
}

check_limit <- function(value, name) {
  if (identical(value, Inf)) value else check_count(value, 0, Inf, name = name)
}

check_penalty <- function(data, type, standardize, penalty_factor, positive, ridge) {
  penalty <- list(
    kind = check_choice(type, c("lasso", "lar", "stagewise", "stepwise")),
    standardize = check_flag(standardize),
    penalty_factor = if (!is.null(penalty_factor)) {
      check_per_predictor(penalty_factor, data$layout, 0, infinite = TRUE, default = 1)
    },
    positive = check_flag(positive),
    ridge = if (length(ridge) == 1) {
      check_numbers(ridge, 0)
    } else {
      check_per_predictor(ridge, data$layout, 0)
    }
  )
  if (penalty$positive && penalty$kind != "lasso") abort("`positive` needs `type = \"lasso\"`.")
  if (!is.null(data$family) && penalty$kind != "lasso") {
    abort("The ", family_name(data), " family needs `type = \"lasso\"`.")
  }
  penalty
}

new_path <- function(result, data, options, call) {
  events <- result$events
  events$predictor <- column_names(data, events$column)
  result$events <- quick_frame(events)
  result$options <- options
  new_fit(
    "signlasso_path", data, call, result,
    used = unique(c(nonzero_at(result$knots, 1L), events$column))
  )
}

nonzero_at <- function(knots, knot) {
  first <- knots$start[[knot]]
  knots$index[first + seq_len(knots$start[[knot + 1L]] - first)] + 1L
}

# The number of predictors in the model just after each knot.
step_sizes <- function(path) {
  if (is.null(path[["events"]])) {
    return(path$size[-1])
  }
  entries <- path$events$step[path$events$sign != 0] + 1L
  sizes <- path$size + tabulate(entries, length(path$lambda))
  sizes[-length(sizes)]
}

# Whether a path ends at the unpenalised fit.
is_complete <- function(path) {
  path$stop == "complete" && (!inherits(path, "signlasso_grid") || min(path$lambda) == 0)
}
