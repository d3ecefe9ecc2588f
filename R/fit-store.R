# What every fit shares. A fit is a plain list. Its models are stored as the
# sparse `knots` of a path, even when there is only one.

# Raise this, and add one of the `migrations`, when stored fields change meaning.
fit_format <- 4L

# Of the predictors only those `used` are kept, unless that would save little. Of a PLINK
# file, a fit keeps the reference, and a copy of the `genotypes` in use.
new_fit <- function(class, data, call, fields, used = NULL) {
  width <- data$layout$width
  if (is_plink(data$x[[1]]) && !is.null(fields[["knots"]])) {
    data$genotypes <- read_used(data$x[[1]], used_columns(fields$knots, data))
  } else if (width > 1e5 / data$rows && !is.null(used) && length(used) < width / 2) {
    used <- sort.int(c(used[used <= width], if (!any(used <= width)) 1L))
    data$stored <- c(used, covariate_columns(data))
    data$x <- if (is.null(dim(data$x[[1]]))) {
      c(data$x[used], data$x[-seq_len(width)])
    } else {
      c(list(data$x[[1]][, used, drop = FALSE]), data$x[-1])
    }
  }
  # A data.table can change its columns in place, under a fit that only refers to them.
  if (isTRUE(data$mutable)) {
    is_borrowed <- \(block) is.atomic(block) && is.null(dim(block))
    data$x <- lapply(data$x, \(block) if (is_borrowed(block)) c(block) else block)
  }
  data[c("mutable", "ids", "fold_count", "row_names")] <- NULL
  seal_fit(
    c(fields, list(training = data, call = call, format = fit_format)), c(class, "signlasso_fit")
  )
}

# The predictors that are in any of the models, or else the first.
used_columns <- function(knots, training) {
  used <- sort.int(unique(knots$index[knots$index < training$layout$width])) + 1L
  if (length(used) > 0) used else 1L
}

covariate_columns <- function(training) {
  training$layout$width + seq_len(training$covariates$width %||% 0)
}

seal_fit <- function(fit, class) {
  attr(fit, "parts") <- lengths(fit)
  class(fit) <- class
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
  if (format == fit_format) object else migrate(object)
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
  list(knots = object$knots, knot = 1L, fraction = 0)
}

check_one_model <- function(count) {
  if (count != 1) abort("Pick one model of the path, with `lambda`, `size` or `criterion`.")
}

# The model that stands for a fit when `...` picks none.
pick_model <- function(object, ...) {
  UseMethod("pick_model")
}

#' @export
pick_model.signlasso_fit <- function(object, ...) {
  pick_models(object, ...)
}

# The training data with its stored columns.
stored_training <- function(object) {
  UseMethod("stored_training")
}

#' @export
stored_training.signlasso_fit <- function(object) {
  object$training
}

models_request <- function(models) {
  models[c("knots", "knot", "fraction")]
}

# The same models, numbered by the columns that the fit has kept.
on_stored_columns <- function(models, training) {
  if (!is.null(training$stored)) {
    models$knots$index <- match(models$knots$index + 1L, training$stored) - 1L
  }
  models
}

coefficient_matrix <- function(object, models) {
  width <- column_count(object$training)
  cells <- (width + 1) * length(models$knot)
  if (cells > limits$cells) {
    too_large("lambda", cells, limits$cells, "coefficient")
  }
  result <- call_rust("coefficients", list(models = models_request(models), width = width))
  dimnames(result$values) <- list(
    c("(Intercept)", column_names(object$training)), models$labels
  )
  result$values
}

# A data frame without the cost of data.frame().
quick_frame <- function(columns, class = NULL, rows = length(columns[[1]])) {
  attr(columns, "row.names") <- c(NA, -as.integer(rows)) # nolint: object_name_linter.
  class(columns) <- c(class, "data.frame")
  columns
}
