# Turns whatever a fitting function was given into one checked form:
#   x           blocks of columns for Rust: vectors, matrices or a dgCMatrix
#   layout      how to find the same predictors in new data
#   covariates  the same for the always-included columns, which end `x`
#   y, weights, rows, intercept, na.action, and the row numbers `kept`
#
# `weights_code` is the unevaluated `weights`, which may name a column of data.
training_data <- function(x, y, ..., intercept = TRUE, weights = NULL,
                          weights_code = NULL, covariates = NULL,
                          formula = NULL, data = NULL,
                          na.action = NULL) { # nolint: object_name_linter.
  if (...length() > 0) check_dots_empty(...)
  intercept <- check_flag(intercept)
  if (!missing(x) && is.call(x) && is.null(formula)) {
    formula <- x
    if (!missing(y)) data <- data %||% y
  } else if (!is.null(formula) && !missing(x)) {
    data <- data %||% x
  }
  source <- if (!is.null(formula)) {
    formula_source(formula, data, covariates)
  } else if (missing(x) || missing(y) || !is.null(data)) {
    abort("Give either `x` and `y`, or a formula and `data`.")
  } else {
    table_source(x, y, covariates)
  }
  if (!is.null(source$covariates) && source$covariates$rows != length(source$y)) {
    abort(
      "`covariates` has ", counted(source$covariates$rows, "row"),
      ", but the predictors have ", length(source$y), "."
    )
  }
  if (!is.null(data) && any(all.vars(weights_code) %in% names(data))) {
    weights <- blaming("weights", eval(weights_code, data, environment(formula)))
  }
  if (!is.null(weights)) {
    weights <- check_row_values(weights, source$predictors$rows, "weights")
  }
  source$weights <- weights
  if (is.null(source$intercept) || source$intercept) source$intercept <- intercept
  if (!is.null(na.action) || is.null(source$predictors$matrix)) {
    source <- omit_missing(source, na.action)
  }
  assemble(source)
}

table_source <- function(x, y, covariates) {
  table <- as_table(x, "x")
  if (is.character(covariates) && !is.matrix(covariates)) {
    own <- match_names(covariates, table_names(table), "x")
    covariates <- x[, own, drop = FALSE]
    table <- as_table(x[, -own, drop = FALSE], "x")
  }
  list(
    predictors = table,
    covariates = if (!is.null(covariates)) as_table(covariates, "covariates"),
    y = check_row_values(y, table$rows, "y"), y_name = "y"
  )
}

check_row_values <- function(value, rows, name) {
  if (is.list(value) && length(value) == 1) value <- value[[1]]
  if (!is.numeric(value) && !is.logical(value) && !inherits(value, "difftime")) {
    abort("`", name, "` must be numeric, not ", describe_value(value), ".")
  }
  if (!is.null(dim(value)) && length(value) != NROW(value)) {
    abort("`", name, "` must be one column, not ", NCOL(value), ".")
  }
  if (length(value) != rows) {
    abort(
      "`", name, "` has ", counted(length(value), "value"),
      ", but the predictors have ", counted(rows, "row"), "."
    )
  }
  as.double(value)
}

# Rows of data frames follow `na.action`. In a matrix a gap is an error, unless
# `na.action` is given.
omit_missing <- function(source, action) {
  gaps <- is.na(source$y) | missing_rows(source$predictors) |
    missing_rows(source$covariates) | is.na(source$weights %||% 0)
  action <- blaming("na.action", {
    match.fun(action %||% getOption("na.action", "na.omit"))
  })
  if (!any(gaps)) {
    return(source)
  }
  marks <- data.frame(value = ifelse(gaps, NA, 0))
  source$na.action <- attr(blaming("na.action", action(marks)), "na.action")
  if (length(source$na.action) != sum(gaps)) {
    abort("Row ", which(gaps)[[1]], " has missing values, which `na.action` kept.")
  }
  if (all(gaps)) abort("Every row of the data has a missing value.")
  source$kept <- which(!gaps)
  source$y <- source$y[source$kept]
  source$weights <- source$weights[source$kept]
  source$predictors <- keep_rows(source$predictors, source$kept)
  source$covariates <- keep_rows(source$covariates, source$kept)
  source
}

assemble <- function(source) {
  check_finite(source$y, source$y_name, source$kept)
  weights <- source$weights
  if (!is.null(weights)) {
    check_finite(weights, "weights", source$kept)
    if (any(weights < 0) || all(weights == 0)) {
      abort("`weights` must not be negative or all zero.")
    }
  }
  predictors <- learn_table(source$predictors, source$intercept)
  covariates <- if (!is.null(source$covariates)) {
    learn_table(source$covariates, source$intercept)
  }
  list(
    x = c(predictors$x, covariates$x), y = source$y, weights = weights,
    rows = length(source$y), intercept = source$intercept,
    layout = predictors$layout, covariates = covariates$layout,
    na.action = source$na.action, kept = source$kept
  )
}

check_finite <- function(values, name, kept) {
  # The sum is the quick test, but can overflow.
  if (!is.finite(sum(values)) && !all(is.finite(values))) {
    row <- which(!is.finite(values))[[1]]
    abort(
      "`", name, "` has a missing or infinite value in row ",
      if (is.null(kept)) row else kept[[row]], "."
    )
  }
}

# The predictors alone, for functions that take no response.
design_data <- function(x, intercept = TRUE) {
  if (missing(x)) abort("`x` is missing, with no default.")
  table <- as_table(x, "x")
  training_data(x, numeric(table$rows), intercept = intercept)
}
