# What every fit shares. A fit is a plain list. Its models are stored as the
# sparse `knots` of a path, even when there is only one.

# Raise this, and add a step to open_fit(), when stored fields change meaning.
fit_format <- 1L

# Only the `used` columns of x are kept, unless that would save little.
new_fit <- function(class, data, call, fields, used = NULL) {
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

check_one_model <- function(count) {
  if (count != 1) abort("Pick one model of the path, with `lambda`, `size` or `criterion`.")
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

# A data frame without the cost of data.frame().
quick_frame <- function(columns, class = NULL) {
  attr(columns, "row.names") <- c(NA, -length(columns[[1]])) # nolint: object_name_linter.
  class(columns) <- c(class, "data.frame")
  columns
}
