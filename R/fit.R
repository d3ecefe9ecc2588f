# What every fit shares. A fit is a plain list. Its models are stored as the
# sparse `knots` of a path, even when there is only one.

# Raise this, and add a step to open_fit(), when stored fields change meaning.
fit_format <- 1L

# Only the `used` columns of x are kept, unless that would save little.
new_fit <- function(class, data, call, fields, used = NULL) {
  data$kept <- NULL
  width <- data$layout$width
  if (width > 1e5 / data$rows && !is.null(used) && length(used) < width / 2) {
    data$stored <- sort.int(c(used, if (length(used) == 0) 1L))
    data$x <- if (length(data$x) == 1) {
      list(data$x[[1]][, data$stored, drop = FALSE])
    } else {
      data$x[data$stored]
    }
  }
  fit <- c(fields, list(training = data, call = call, format = fit_format))
  attr(fit, "parts") <- lengths(fit)
  class(fit) <- c(class, "signlasso_fit")
  fit
}

# Every method starts here, so a fit from any release is brought up to date and a
# damaged one is refused.
open_fit <- function(object, name = "object") {
  format <- if (is.list(object)) object[["format"]]
  if (is.numeric(format) && isTRUE(format > fit_format)) {
    abort("`", name, "` was saved by a later release. Update signlasso.")
  }
  parts <- attr(object, "parts")
  found <- lengths(unclass(object))[names(parts)]
  damaged <- names(parts)[is.na(found) | found != parts]
  if (is.null(format) || is.null(parts) || length(damaged) > 0) {
    abort(
      "`", name, "` is not a whole fit: its part `", c(damaged, "format")[[1]],
      "` is missing or altered."
    )
  }
  object
}

# The names of predictors, and then of covariates.
column_names <- function(training, columns = NULL) {
  layout <- training$layout
  if (is.null(training$covariates) && !is.null(columns)) {
    return(if (is.null(layout$names)) sprintf("x%d", columns) else layout$names[columns])
  }
  covariates <- training$covariates
  names <- c(
    layout$names %||% fill_names(NULL, layout$width),
    covariates$names %||% sprintf("covariate%d", seq_len(covariates$width %||% 0))
  )
  if (is.null(columns)) names else names[columns]
}

column_count <- function(training) {
  training$layout$width + (training$covariates$width %||% 0L)
}

# The models that `...` picks from a fit: its knots, and positions among them.
# `labels` is NULL where the fit has just one model.
pick_models <- function(object, ...) {
  UseMethod("pick_models")
}

#' @export
pick_models.signlasso_fit <- function(object, ...) {
  check_dots_empty(...)
  c(object$knots, list(knot = 1L, fraction = 0))
}

stored_training <- function(fit) {
  if (inherits(fit, "signlasso_cv")) fit$path$training else fit$training
}

# The same models, numbered by the columns that the fit has kept.
on_stored_columns <- function(models, training) {
  if (!is.null(training$stored)) {
    models$index <- match(models$index + 1L, training$stored) - 1L
  }
  models
}

coefficient_matrix <- function(object, models) {
  width <- column_count(object$training)
  cells <- (width + 1) * length(models$knot)
  if (cells > limits$cells) {
    too_large("lambda", cells, limits$cells, "coefficient")
  }
  result <- call_rust("coefficients", args = c(models, width = width))
  dimnames(result$values) <- list(
    c("(Intercept)", column_names(object$training)), models$labels
  )
  result$values
}

#' Use a fitted model
#'
#' These methods work on every fit that signlasso makes.
#'
#' @param object,x A fit.
#' @param ... For a path, which models to use: see [coef.signlasso_path()]. For
#'   [cv_lasso()] and [adaptive_lasso()], `lambda` and `refit`. Anything else is
#'   an error.
#' @param newdata A matrix, sparse matrix or data frame. Columns are matched by
#'   name if both it and the fitted data have names, and otherwise by position.
#'   Rows of a data frame with missing values get `NA`. If left out, the fitted
#'   rows are used.
#' @param covariates The covariates of a [recover_signs()] fit for the new rows,
#'   unless `newdata` holds them by name.
#'
#' @return `coef()` gives the intercept and then one coefficient for each
#'   predictor, in the units of the data. `predict()`, `fitted()` and
#'   `residuals()` give one value for each row. For a path, each result is a
#'   matrix with a column for each model. `summary()` tabulates the non-zero
#'   coefficients, or a path's knots. `nobs()` counts the rows that were used
#'   and have any weight. `update()` refits with changed arguments.
#'
#' @section Saved fits:
#' A fit is a plain list with a format version, and one saved with [saveRDS()]
#' opens in every later release. It holds the response and the columns that its
#' models use; a [recover_signs()] fit holds every column, for its `summary()`.
#'
#' @examples
#' fit <- recover_signs(y ~ ., diabetes)
#' coef(fit)
#' predict(fit, diabetes[1:3, ])
#' summary(residuals(fit))
#' @name signlasso_fit
#' @export
coef.signlasso_fit <- function(object, ...) {
  models <- pick_models(object <- open_fit(object), ...)
  simplify(coefficient_matrix(object, models), models)
}

simplify <- function(values, models) {
  if (is.null(models$labels)) {
    return(stats::setNames(as.vector(values), rownames(values)))
  }
  colnames(values) <- models$labels
  values
}

#' @rdname signlasso_fit
#' @export
predict.signlasso_fit <- function(object, newdata, ..., covariates = NULL) {
  if (missing(newdata) || is.null(newdata)) {
    return(stats::fitted(object, ...))
  }
  models <- pick_models(object <- open_fit(object), ...)
  data <- prediction_data(object$training, newdata, covariates)
  values <- matrix(NA_real_, data$all_rows, length(models$knot))
  if (data$rows > 0) {
    known <- call_rust("predictions", data, models, "newdata")$values
    if (is.null(data$kept)) values <- known else values[data$kept, ] <- known
  }
  if (!is.data.frame(newdata) || .row_names_info(newdata) > 0) {
    rownames(values) <- rownames(newdata)
  }
  simplify(values, models)
}

#' @rdname signlasso_fit
#' @importFrom stats fitted
#' @export
fitted.signlasso_fit <- function(object, ...) {
  values <- fitted_values(object <- open_fit(object), ...)
  stats::napredict(object$training$na.action, values)
}

#' @rdname signlasso_fit
#' @importFrom stats residuals
#' @export
residuals.signlasso_fit <- function(object, ...) {
  values <- fitted_values(object <- open_fit(object), ...)
  stats::naresid(object$training$na.action, object$training$y - values)
}

fitted_values <- function(object, ...) {
  training <- stored_training(object)
  models <- on_stored_columns(pick_models(object, ...), training)
  simplify(call_rust("predictions", training, models)$values, models)
}

#' @rdname signlasso_fit
#' @export
summary.signlasso_fit <- function(object, ...) {
  tidy.signlasso_fit(object, ...)
}

#' @rdname signlasso_fit
#' @importFrom stats nobs
#' @export
nobs.signlasso_fit <- function(object, ...) {
  training <- open_fit(object)$training
  if (is.null(training$weights)) training$rows else sum(training$weights > 0)
}

#' @rdname signlasso_fit
#' @param formula. Changes to the formula, as in [update.formula()].
#' @param evaluate Whether to fit, or only return the call.
#' @importFrom stats update
#' @export
update.signlasso_fit <- function(object, formula., # nolint: object_name_linter.
                                 ..., evaluate = TRUE) {
  caller <- parent.frame()
  call <- open_fit(object)$call
  call <- blaming("object", match.call(eval(call[[1]], caller), call))
  if (!missing(formula.)) {
    slot <- if ("formula" %in% names(call)) "formula" else "x"
    old <- blaming("object", eval(call[[slot]], caller))
    if (!inherits(old, "formula") || !inherits(formula., "formula")) {
      abort("`formula.` must be a formula, for a fit that was made with one.")
    }
    call[[slot]] <- substitute_dots(formula., old)
  }
  changes <- as.list(substitute(list(...)))[-1]
  if ("data" %in% names(changes) && !"data" %in% names(call)) {
    call[[if ("formula" %in% names(call)) "x" else "y"]] <- NULL
  }
  call[names(changes)] <- changes
  if (check_flag(evaluate)) eval(call, caller) else call
}

# The opening line of a printout.
print_heading <- function(title, fit) {
  training <- fit$training
  omitted <- length(training$na.action)
  cat(
    title, ": ", counted(training$rows, "row"),
    if (omitted > 0) paste0(" (", omitted, " left out for missing values)"),
    ", ", counted(training$layout$width, "predictor"),
    if (!is.null(training$covariates)) {
      paste0(", ", counted(training$covariates$width, "covariate"))
    },
    "\n",
    sep = ""
  )
}

print_paragraph <- function(...) {
  writeLines(strwrap(paste0(...), width = min(getOption("width"), 80)))
}

print_nonzero <- function(coefficients, most = 30) {
  nonzero <- coefficients[coefficients != 0]
  if (length(nonzero) == 0) {
    return(cat("Every coefficient is zero.\n"))
  }
  print(noquote(short(utils::head(nonzero, most))))
  if (length(nonzero) > most) {
    cat("and", length(nonzero) - most, "more: see coef().\n")
  }
}

short <- function(numbers, digits = 4) {
  vapply(numbers, format, "", digits = digits)
}

# A data frame without the cost of data.frame().
quick_frame <- function(columns, class = NULL) {
  attr(columns, "row.names") <- c(NA, -length(columns[[1]])) # nolint: object_name_linter.
  class(columns) <- c(class, "data.frame")
  columns
}
