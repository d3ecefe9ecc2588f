#' Tidy a fit
#'
#' Methods for the verbs of the generics package, which broom also exports.
#'
#' @param x A fit.
#' @param ... Which models to use, as in [coef()][signlasso_fit]. `augment()`
#'   needs one model.
#' @param data The data that was fitted. By default, the response and the columns
#'   that the fit has kept.
#' @param newdata New rows to predict.
#'
#' @return Data frames. `tidy()` has a row for each non-zero coefficient of each
#'   model, with `term` and `estimate`; for a path, also `step` and `lambda`.
#'   `glance()` has one row. `augment()` adds `.fitted` and, for the fitted rows,
#'   `.resid`.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- recover_signs(y ~ ., diabetes)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, diabetes))
#' @name signlasso-tidiers
#' @exportS3Method generics::tidy
tidy.signlasso_fit <- function(x, ...) { # nolint: object_name_linter.
  models <- pick_models(open_fit(x, "x"), ...)
  values <- coefficient_matrix(x, models)
  at <- which(values != 0, arr.ind = TRUE, useNames = FALSE)
  table <- data.frame(term = rownames(values)[at[, 1]], estimate = values[at])
  path <- if (inherits(x, "signlasso_cv")) x$path else x
  if (inherits(path, "signlasso_path")) {
    where <- models$origin %||% models
    after <- pmin(where$knot + 1, length(path$lambda))
    lambda <- path$lambda[where$knot] * (1 - where$fraction) + path$lambda[after] * where$fraction
    table$step <- (where$knot - 1 + where$fraction)[at[, 2]]
    table$lambda <- lambda[at[, 2]]
  }
  if (inherits(x, "signlasso_signs")) {
    found <- match(at[, 1] - 1, x$column)
    table$std.error <- x$std_error[found]
    table$statistic <- x$statistic[found]
    table$confirmed <- x$verdict[found] == "confirmed"
  }
  table
}

#' @rdname signlasso-tidiers
#' @exportS3Method generics::glance
glance.signlasso_fit <- function(x, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  row <- list(nobs = stats::nobs(x), predictors = x$training$layout$width)
  own <- if (inherits(x, "signlasso_path")) {
    list(steps = length(x$lambda) - 1L, lambda_max = x$lambda[[1]], stop = x$stop)
  } else {
    parts <- c("lambda_min", "lambda_1se", "radius", "sigma", "fwer", "fdr", "least_fdr")
    c(list(size = sum(signs(x) != 0)), unclass(x)[intersect(parts, names(x))])
  }
  quick_frame(c(row, own))
}

#' @rdname signlasso-tidiers
#' @exportS3Method generics::augment
augment.signlasso_fit <- function(x, data = NULL, # nolint: object_name_linter.
                                  newdata = NULL, ...) {
  training <- open_fit(x, "x")$training
  fitted <- if (is.null(newdata)) fitted_values(x, ...) else stats::predict(x, newdata, ...)
  check_one_model(NCOL(fitted))
  table <- newdata %||% data %||% stored_frame(x)
  if (!is.data.frame(table)) {
    table <- as.data.frame(as.matrix(as_numeric_matrix(table, "data")))
  }
  added <- list(.fitted = as.vector(fitted))
  if (is.null(newdata)) {
    added$.resid <- training$y - added$.fitted
    omitted <- training$na.action
    if (length(omitted) > 0 && nrow(table) == training$rows + length(omitted)) {
      added <- lapply(added, stats::naresid, omit = structure(omitted, class = "exclude"))
    }
  }
  if (nrow(table) != length(added$.fitted)) {
    abort("`data` has ", counted(nrow(table), "row"), ", but the fit has ", training$rows, ".")
  }
  table[names(added)] <- lapply(added, unname)
  table
}

stored_frame <- function(fit) {
  training <- stored_training(fit)
  table <- data.frame(.response = training$y)
  if (any(vapply(training$x, isS4, NA))) {
    return(table)
  }
  columns <- do.call(cbind, lapply(training$x, unclass))
  quick_frame(c(table, split_columns(columns, column_names(training, training$stored))))
}
