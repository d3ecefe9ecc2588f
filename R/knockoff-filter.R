#' Select predictors with a controlled false discovery rate
#'
#' Each predictor competes with its [knockoff][knockoffs] on the lasso path, which
#' gives a statistic \eqn{W_j} that is positive if the predictor wins. The filter
#' selects those with \eqn{W_j \ge T}, where \eqn{T} is the least \eqn{w > 0} with
#' \deqn{\frac{1 + \#\{W \le -w\}}{\max(1, \#\{W \ge w\})} \le q.}{
#'   (1 + count(W <= -w)) / max(1, count(W >= w)) <= q.}
#' The expected share of false selections is then at most \eqn{q}, the `fdr`. So it
#' selects none or at least \eqn{1 / q} predictors: if you expect fewer than ten
#' effects, use [recover_signs()].
#'
#' One draw of knockoffs is noisy, so by default a predictor is selected if most of 11
#' draws select it, and the printout gives that share. The rate of this vote is measured,
#' not proven. The result is random, so call `set.seed()`; it does not depend on the order
#' of independent rows.
#'
#' Knockoffs mislead when rows with larger `x` have larger noise, or share their noise.
#' So unless you give `covariance`, `mean` or `knockoffs`, the rows are first filtered
#' for what [recover_signs()] finds, and scaled by a smooth model of their variance. If
#' that does not even the noise out, the call is refused.
#'
#' A yes/no, count or survival outcome is replaced by a numeric one: the working response of
#' the model that [recover_signs()] chooses, or its residual if the rows are not filtered.
#'
#' `covariates` are regressed out of `x`, `y` and the knockoffs. A `covariance` is then
#' that of `x` given them.
#'
#' @inheritParams knockoffs
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for the methods, a fit.
#' @param fdr The false discovery rate to control.
#' @param statistic `"coefficient"`, the difference of the two absolute
#'   coefficients in a lasso that is reweighted once, like the adaptive lasso, with
#'   \eqn{\lambda} from generalised cross-validation;
#'   `"entry"`, the larger of the two entry points, signed by the winner; or a
#'   function of `x`, the knockoffs and `y` that returns \eqn{W}. Yours must change
#'   sign when a column and its knockoff are swapped and, for fixed-X, depend on
#'   the data only through their inner products.
#' @param knockoffs Your own: a matrix, or a function of `x` that returns one.
#' @param draws By default the vote above, or one draw if the knockoffs or the statistic
#'   are your own. A number combines that many draws by averaging their e-values (Ren and
#'   Barber 2024). That keeps the proven guarantee, and beyond one draw finds less.
#' @inheritParams recover_signs
#' @param ... `formula`, `data`, `subset` and `na.action`; for `plot()`, graphical arguments.
#'
#' @inheritSection knockoffs An estimated covariance
#' @return A fit for [signs()], `as.data.frame()` and `plot()`; `coef()` and
#'   `predict()` use least squares on the selected predictors. Its parts include
#'   `selected`, their positions; `statistic`, averaged over draws; `frequency`, the
#'   share of draws that select each predictor; each draw's `threshold`; and
#'   `least_fdr`, the least level at which it would select anything, or `NA`.
#' @inherit knockoffs references
#' @examples
#' set.seed(1)
#' x <- simulate_design(300, 60, correlation = 0.3)
#' y <- drop(x[, 1:15] %*% rep(c(0.5, -0.5), length.out = 15)) + rnorm(300)
#' fit <- knockoff_filter(x, y)
#' fit
#' plot(fit)
#' @export
knockoff_filter <- function(x, y, fdr = 0.1, covariance = NULL, ..., type = NULL,
                            method = "mvr", mean = NULL, statistic = "coefficient",
                            knockoffs = NULL, draws = NULL, covariates = NULL, cluster = NULL,
                            robust = TRUE, family = NULL, offset = NULL, strata = NULL) {
  data <- training_data(
    x, y, data_arguments(...), covariates = covariates, by_row = c("cluster", "offset", "strata"),
    family = family
  )
  fdr <- check_probability(fdr)
  if (!is.function(statistic)) {
    statistic <- check_choice(statistic, c("coefficient", "entry"))
  }
  is_own <- !is.null(knockoffs) || is.function(statistic)
  combination <- if (is.null(draws) && !is_own) "majority" else "e_values"
  draws <- check_count(draws %||% if (is_own) 1 else 11, 1, 1000, name = "draws")
  if (!is.null(knockoffs) && !is.null(c(type, covariance, mean))) {
    abort("`type`, `covariance` and `mean` are not used with your own `knockoffs`.")
  } else if (draws > 1 && !is.null(knockoffs) && !is.function(knockoffs)) {
    abort("`draws` needs `knockoffs` to be a function, not one matrix.")
  }
  if (is.null(knockoffs)) check_width(data, limits$knockoff_columns, " Use recover_signs().")
  robust <- check_flag(robust) && is.null(c(knockoffs, covariance, mean))
  white <- white_data(linear_data(data, robust), robust)
  plan <- if (is.null(knockoffs)) knockoff_plan(white$data, type, method, covariance, mean)
  compared <- if (!is_own) {
    request <- list(plan = plan, statistic = statistic, draws = draws, seed = draw_seed())
    call_on_data("compare_knockoffs", white$data, request)
  } else {
    compare_own(white$data, plan, knockoffs, statistic, draws)
  }
  request <- list(draws = compared$draws, fdr = fdr, combination = combination)
  fit <- call_on_data("select_by_knockoffs", data, request)
  fit$least_fdr <- as.double(fit$least_fdr)
  type <- if (is.null(plan)) "given" else if (is.null(plan$gaussian)) "fixed" else "gaussian"
  new_fit("signlasso_knockoff", data, sys.call(), c(fit, list(
    pinned = setdiff(seq_len(data$layout$width), compared$free), fdr = fdr, draws = draws,
    combination = combination, allowed = white$allowed, type = type,
    estimated = type == "gaussian" && is.null(covariance)
  )), fit$selected)
}

# Data with a numeric response that stands for any outcome and its offset. If `robust`, that is the
# working response of the chosen model, and otherwise the residual of a model with no predictors.
linear_data <- function(data, robust) {
  if (is.null(data$family)) {
    data$y <- data$y - (data$extras$offset %||% 0)
  } else if (robust) {
    if (any(data$extras$trials == 0)) data <- training_rows(data, which(data$extras$trials > 0))
    request <- list(settings = inference_settings(data, 0.05, TRUE))
    data$y <- call_on_data("working_response", data, request)$y
  } else {
    link <- call_on_data("refit", data, list(models = empty_model))$intercept
    data$y <- drop(call_on_data("assess", data, list(links = rep(link, data$rows)))$residuals)
  }
  data[c("family", "extras")] <- NULL
  data
}

empty_model <- list(
  knots = list(start = c(0L, 0L), index = integer(), value = numeric(), intercept = 0),
  knot = 1L, fraction = 0
)

# The data with even and independent noise, and what was `allowed` for.
white_data <- function(data, robust) {
  if (!robust) {
    if (!is.null(data$ids$cluster)) {
      abort("`cluster` cannot go with `robust = FALSE`, `covariance`, `mean` or `knockoffs`.")
    }
    return(list(data = data))
  }
  observed <- observations(data, inference_settings(data, 0.05, TRUE))
  data <- observed$data
  white <- call_on_data("whiten", data, observed["settings"])
  if (length(white) > 0) {
    covariates <- list(width = ncol(white$x) - data$layout$width)
    data[c("x", "y", "intercept", "covariates")] <- list(list(white$x), white$y, FALSE, covariates)
  }
  list(data = data, allowed = c(white$allowed, list(copies = observed$copies)))
}

#' @export
reported_signs.signlasso_knockoff <- function(object, coefficients) {
  object$direction * seq_along(coefficients) %in% object$selected
}

# The comparisons when the knockoffs or the statistic are the user's.
compare_own <- function(data, plan, knockoffs, statistic, draws) {
  own <- seq_len(data$layout$width)
  columns <- do.call(cbind, lapply(data$x, \(block) as.matrix(dense_block(block)))) + 0
  columns <- fill_columns(columns, column_means(columns))
  x <- structure(columns[, own, drop = FALSE], dimnames = list(NULL, data$layout$names))
  both <- data
  both$layout <- list(
    width = 2 * length(own), names = rep(colnames(x), 2), table = data$layout$table
  )
  compare <- function(draw) {
    copies <- if (is.null(knockoffs)) draw_knockoffs(data, plan) else own_knockoffs(
      knockoffs, x, data
    )
    both$x <- list(x, copies, columns[, -own])
    found <- if (is.function(statistic)) {
      adjusted <- call_on_data("adjust", both)
      colnames(adjusted$x) <- both$layout$names
      found <- rethrow_as("statistic", {
        statistic(adjusted$x[, own, drop = FALSE], adjusted$x[, -own, drop = FALSE], adjusted$y)
      })
      check_numbers(found, size = ncol(x), name = "statistic()")
    }
    call_on_data("compare_given", both, list(
      statistic = if (is.null(found)) statistic else "coefficient", own_statistics = found
    ))
  }
  list(draws = lapply(seq_len(draws), compare), free = own)
}

own_knockoffs <- function(knockoffs, x, data) {
  if (is.function(knockoffs)) knockoffs <- rethrow_as("knockoffs", knockoffs(x))
  if (is.data.frame(knockoffs)) knockoffs <- as.matrix(knockoffs)
  knockoffs <- as.matrix(as_numeric_matrix(knockoffs, "knockoffs"))
  if (nrow(knockoffs) == data$given_rows) {
    knockoffs <- knockoffs[data$kept %||% TRUE, , drop = FALSE]
  }
  if (!identical(dim(knockoffs), dim(x))) {
    abort("`knockoffs` must have ", nrow(x), " rows and ", ncol(x), " columns, like `x`.")
  }
  if (!all(is.finite(knockoffs))) abort("`knockoffs` has a missing or infinite value.")
  if (!is.null(colnames(x)) && setequal(colnames(knockoffs), colnames(x))) {
    order <- match_names(colnames(x), colnames(knockoffs), "knockoffs")
    knockoffs <- knockoffs[, order, drop = FALSE]
  }
  knockoffs
}
