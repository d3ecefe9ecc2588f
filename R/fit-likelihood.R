#' A fit's formula, likelihood and covariance
#'
#' `formula()` works on any fit that was made with one, and `logLik()` on any single model. Its
#' degrees of freedom count the non-zero coefficients, and the noise level if there is one.
#'
#' `vcov()` is for the intercept, the chosen predictors and the covariates of a [recover_signs()]
#' fit. It is the sandwich (HC1 or CR1) if the fit has weights or clusters or found unequal noise.
#' It takes the chosen model as given, and so do the intervals of `predict()`: use
#' [confint()][confint.signlasso_signs] for claims about one predictor. A prediction interval is for
#' a row with typical noise. Rows that share noise beyond any `cluster` have neither, except that
#' there are prediction intervals if neighbouring rows share only a little. Those are no
#' forecast of a series that drifts.
#'
#' @param object,x A fit.
#' @param ... For `logLik()`, which model of a path.
#' @return What these give for [lm()].
#' @examples
#' fit <- recover_signs(y ~ ., diabetes)
#' logLik(fit)
#' vcov(fit)
#' predict(fit, diabetes[1:3, ], interval = "prediction")
#' @name signlasso-likelihood
#' @importFrom stats logLik
#' @export
logLik.signlasso_fit <- function(object, ...) {
  check_has_rows(object <- open_fit(object))
  training <- object$training
  links <- fitted_links(object, ...)
  check_one_model(NCOL(links))
  weights <- rep_len(training$weights %||% 1, training$rows)
  rows <- stats::nobs(object)
  deviance <- stats::deviance(object, ...)
  value <- if (is.null(training$family)) {
    (sum(log(weights[weights > 0])) - rows * (log(2 * pi * deviance / rows) + 1)) / 2
  } else {
    saturated(training, weights) - deviance / 2
  }
  used <- rows - stats::df.residual(object, ...) + is.null(training$family)
  structure(unname(value), df = unname(used), nobs = rows, class = "logLik")
}

# The log-likelihood of a model that fits every row.
saturated <- function(training, weights) {
  y <- training$y
  extras <- training$extras
  x_log_y <- \(x, y) ifelse(x > 0, x * log(y), 0)
  if (training$family$name == "cox") {
    events <- y > 0 & weights > 0
    tied <- split(weights[events], paste(extras$strata[events], sprintf("%a", extras$stop[events])))
    return(
      -sum(
        vapply(
          tied, \(w) mean(w) * sum(log(seq_along(w) * mean(w) / mean(weights[weights > 0]))), 0
        )
      )
    )
  }
  trials <- extras$trials %||% 1
  sum(weights * if (training$family$name == "poisson") {
    x_log_y(y, y) - y - lgamma(y + 1)
  } else {
    lgamma(trials + 1) - lgamma(trials * y + 1) - lgamma(trials * (1 - y) + 1) +
      trials * (x_log_y(y, y) + x_log_y(1 - y, 1 - y))
  })
}

#' @rdname signlasso-likelihood
#' @importFrom stats formula
#' @export
formula.signlasso_fit <- function(x, ...) {
  check_dots_empty(...)
  code <- open_fit(x, "x")$training$formula %||% abort("`x` holds no formula.")
  stats::as.formula(code, parent.frame())
}

#' @rdname signlasso-likelihood
#' @importFrom stats vcov
#' @export
vcov.signlasso_fit <- function(object, ...) {
  check_dots_empty(...)
  covariance(open_fit(object))
}

# For a prediction, faint serial noise will do: it leaves the fit's variance small beside the noise.
covariance <- function(object, is_for_prediction = FALSE) {
  if (!inherits(object, "signlasso_signs")) {
    abort("`object` must be from recover_signs(): a penalised or filtered fit has no covariance.")
  }
  allowed <- object[["allowed"]]
  is_serial <- isTRUE(allowed$serial)
  is_shared <- length(c(allowed$background, allowed$cluster_column)) > 0
  if (is_shared || (is_serial && !(is_for_prediction && shares_little(object)))) {
    abort("`object` has rows that share noise beyond any `cluster`. Use confint().")
  }
  tested <- observations(object$training, object$settings)
  data <- tested$data
  is_uneven <- isTRUE(allowed$unequal_variance) || (
    object$settings$robust && !is.null(data$weights)
  )
  units <- tested$settings$clusters %||%
    if (is_serial) stretches(data$rows) else if (is_uneven) seq_len(data$rows)
  columns <- c(sort(object$column), covariate_columns(data))
  values <- call_on_data("covariance", data, list(
    columns = columns, dispersion = object$sigma^2,
    units = if (!is.null(units)) match(units, unique(units))
  ))$values
  dimnames(values) <- rep(list(c("(Intercept)", column_names(data, columns))), 2)
  kept <- c(data$intercept && family_name(data) != "cox", rep(TRUE, length(columns)))
  values[kept, kept, drop = FALSE]
}

stretches <- function(rows) ceiling(seq_len(rows) / sqrt(rows))

# Whether stretches of neighbouring rows have little of the residual in common.
shares_little <- function(object) {
  residuals <- as.vector(stats::na.omit(stats::residuals(object)))
  sum(stats::ave(residuals, stretches(length(residuals)))^2) <= 0.15 * sum(residuals^2)
}

# The fit's model, and then models whose squared predictions add up to its variance.
with_error_models <- function(object, models, interval) {
  spectrum <- eigen(covariance(object, interval == "prediction"), symmetric = TRUE)
  root <- spectrum$vectors * rep(sqrt(pmax(spectrum$values, 0)), each = length(spectrum$values))
  columns <- c(sort(object$column), covariate_columns(object$training))
  knots <- models$knots
  slopes <- utils::tail(root, length(columns))
  knots <- list(
    start = c(knots$start, length(knots$value) + seq_len(ncol(root)) * length(columns)),
    index = c(knots$index, rep(columns - 1L, ncol(root))), value = c(knots$value, slopes),
    intercept = c(knots$intercept, if (nrow(root) > length(columns)) root[1, ] else 0 * root[1, ])
  )
  list(knots = knots, knot = seq_along(knots$intercept), fraction = 0 * knots$intercept)
}

# From the predictions of those models.
prediction_bounds <- function(object, values, interval, level) {
  is_linear <- is.null(object$training$family)
  if (interval == "prediction" && !is_linear) {
    abort("`interval = \"prediction\"` needs a numeric response.")
  }
  variance <- rowSums(values[, -1, drop = FALSE]^2) + (interval == "prediction") * object$sigma^2
  freedom <- if (is_linear) max(1, stats::df.residual(object)) else Inf
  margin <- stats::qt((1 + check_probability(level)) / 2, freedom) * sqrt(variance)
  values[, 1] + cbind(fit = 0, lwr = -margin, upr = margin)
}
