#' Tidy a fit
#'
#' Methods for the verbs of the generics package, which broom also exports.
#'
#' @param x A fit.
#' @param ... Which models to use, as in [coef()][signlasso_fit]. `augment()`
#'   needs one model.
#' @param data The data that was fitted. By default, the response and the columns
#'   that the fit has kept.
#' @param conf.int,conf.level Whether to give the intervals that a fit has, and their level.
#' @param exponentiate Whether to give odds, rate or hazard ratios.
#' @param return_zeros Whether to list coefficients of zero too.
#' @param type.predict The `type` of [predict()][signlasso_fit] for `.fitted`.
#' @param newdata New rows to predict.
#'
#' @return Data frames. `tidy()` has a row for each non-zero coefficient of each
#'   model, with `term` and `estimate`; for a path, also `step` and `lambda`. For
#'   [recover_signs()], a chosen predictor's estimate is that of its test, with the
#'   `std.error`, `statistic`, adjusted `p.value`, `conf.low` and `conf.high`.
#'   `glance()` has one row. `augment()` adds `.fitted` and, for the fitted rows,
#'   `.resid`.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- recover_signs(y ~ ., diabetes)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, diabetes))
#' @name signlasso-tidiers
#' @exportS3Method generics::tidy
tidy.signlasso_fit <- function(x, ..., conf.int = TRUE, # nolint: object_name_linter.
                               conf.level = 0.95, # nolint: object_name_linter.
                               exponentiate = FALSE, return_zeros = FALSE) {
  x <- open_fit(x, "x")
  models <- c(
    pick_models(x, ...),
    list(level = check_probability(conf.level), zeros = check_flag(return_zeros))
  )
  table <- coefficient_table(x, models)
  if (!check_flag(conf.int)) table[c("conf.low", "conf.high")] <- NULL
  scaled <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
  if (check_flag(exponentiate)) table[scaled] <- exp(table[scaled])
  table
}

# A row for each non-zero coefficient of each model.
coefficient_table <- function(fit, models) {
  UseMethod("coefficient_table")
}

#' @export
coefficient_table.signlasso_fit <- function(fit, models) {
  values <- coefficient_matrix(fit, models)
  at <- which(values != 0 | isTRUE(models$zeros), arr.ind = TRUE, useNames = FALSE)
  table <- list(term = rownames(values)[at[, 1]], estimate = values[at])
  table <- quick_frame(c(table, describe_terms(fit, models, at[, 1] - 1, at[, 2])))
  with_places(table, fit$training, at[, 1] - 1)
}

# What else a fit knows about the coefficient of each `column` in each `model`.
describe_terms <- function(fit, models, column, model) {
  UseMethod("describe_terms")
}

#' @export
describe_terms.signlasso_fit <- function(fit, models, column, model) {
  NULL
}

#' @rdname signlasso-tidiers
#' @exportS3Method generics::glance
glance.signlasso_fit <- function(x, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  x <- open_fit(x, "x")
  quick_frame(c(list(nobs = stats::nobs(x), predictors = x$training$layout$width), headline(x)))
}

# The figures that sum a fit up.
headline <- function(fit) {
  UseMethod("headline")
}

#' @export
headline.signlasso_fit <- function(fit) {
  parts <- c("lambda_min", "lambda_1se", "radius", "sigma", "fwer", "fdr", "least_fdr")
  c(list(size = sum(signs(fit) != 0)), unclass(fit)[intersect(parts, names(fit))])
}

#' @rdname signlasso-tidiers
#' @exportS3Method generics::augment
augment.signlasso_fit <- function(x, data = NULL, newdata = NULL, ..., # nolint: object_name_linter.
                                  type.predict = "link") { # nolint: object_name_linter.
  x <- open_fit(x, "x")
  if (is.null(newdata)) check_has_rows(x)
  training <- x$training
  fitted <- if (is.null(newdata)) fitted_links(x, ...) else stats::predict(x, newdata, ...)
  check_one_model(NCOL(fitted))
  table <- if (is_plink(newdata)) newdata$people else newdata %||% data %||% stored_frame(x)
  if (!is.data.frame(table)) {
    table <- as.data.frame(as.matrix(as_numeric_matrix(table, "data")))
  }
  added <- list(.fitted = as.vector(fitted))
  if (is.null(newdata)) {
    added$.resid <- residuals_of(added$.fitted, x)
    if (!is.null(training$kept) && nrow(table) == training$given_rows) {
      added <- lapply(added, `[`, match(seq_len(nrow(table)), training$kept))
    }
  }
  type <- check_choice(type.predict, c("link", "response"))
  added$.fitted <- on_scale(added$.fitted, training, type)
  if (nrow(table) != length(added$.fitted)) {
    abort("`data` has ", counted(nrow(table), "row"), ", but the fit has ", training$rows, ".")
  }
  table[names(added)] <- lapply(added, unname)
  table
}

stored_frame <- function(fit) {
  training <- stored_training(fit)
  table <- data.frame(.response = training$y)
  if (is_plink(training$x[[1]]) || any(vapply(training$x, isS4, NA))) {
    return(table)
  }
  columns <- do.call(cbind, lapply(training$x, \(block) unclass(dense_block(block))))
  colnames(columns) <- column_names(training, training$stored)
  data.frame(table, columns, check.names = FALSE, row.names = NULL)
}
