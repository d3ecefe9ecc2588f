# Turns whatever a fitting function was given into one checked form:
#   x           blocks of columns for Rust: vectors, sparse_column()s, matrices or a dgCMatrix
#   layout      what the predictors are: see input-layout.R
#   covariates  the same for the always-included columns, which end `x`
#   y, weights, rows, intercept, and the `ids` of arguments such as `folds`
#   family, extras and offset_code: see input-outcome.R
#   kept        the numbers of the rows in use among the `given_rows`, if any were left out
#   na.action, and how many rows each column with `missing` values took out
#
# `shared` is from data_arguments(). `by_row` names those arguments, in the caller's `frame`,
# that have a value for each row and so may refer to the data.
training_data <- function(x, y, shared, intercept = TRUE, covariates = NULL, by_row = NULL,
                          takes_summary = FALSE, frame = parent.frame(), family = "gaussian",
                          guesses_binary = FALSE) {
  if (!is.null(family)) family <- check_family(family)
  if (!missing(x) && inherits(x, "signlasso_summary")) {
    if (!takes_summary) abort("`x` holds summary statistics, but this function needs the rows.")
    for_rows <- c(
      list(y = if (!missing(y)) y, covariates = covariates), mget(by_row, frame), shared,
      list(family = if (!identical(family, "gaussian")) family)
    )
    return(summary_data(x, Filter(Negate(is.null), for_rows)))
  }
  intercept <- check_flag(intercept)
  formula <- shared$formula
  data <- shared$data
  if (!missing(x) && is.call(x) && is.null(formula)) {
    formula <- x
    if (!missing(y)) data <- data %||% y
  } else if (!is.null(formula) && !missing(x)) {
    data <- data %||% x
  }
  source <- if (!is.null(formula)) {
    formula_source(formula, data, covariates, intercept, family)
  } else if (missing(x) || missing(y) || !is.null(data)) {
    abort("Give either `x` and `y`, or a formula and `data`.")
  } else {
    table_source(x, y, covariates, intercept, family)
  }
  rows <- source$given_rows <- source$predictors$rows
  if (!is.null(source$covariates) && source$covariates$rows != rows) {
    abort(
      "`covariates` has ", counted(source$covariates$rows, "row"), ", but the predictors have ",
      rows, "."
    )
  }
  for (name in by_row) {
    value <- row_argument(name, frame, source$columns, formula)
    if (name == "folds" && length(value) == 1) {
      source$fold_count <- value
    } else if (!is.null(value)) {
      value <- by_person(value, source$predictors$matrix, name)
      source$by_row[[name]] <- (
        if (name %in% c("weights", "offset")) read_numbers else read_row_values
      )(value, rows, name)
    }
  }
  offset_code <- if (!is.null(source$by_row$offset) || !is.null(source$specials$offset)) {
    offset_formula(source, if ("offset" %in% by_row) substitute(offset, frame), formula)
  }
  if (length(source$specials) > 1) source <- add_specials(source, by_row, formula)
  if (!is.null(shared)) {
    subset <- row_argument("subset", shared$frame, source$columns, formula)
    if (!is.null(subset)) source <- keep_source_rows(source, subset_rows(subset, rows, data %||% x))
  }
  source <- handle_gaps(source, shared$na.action)
  c(assemble(source, guesses_binary), list(
    row_names = own_row_names(data %||% if (is.null(formula)) x), offset_code = offset_code,
    formula = if (!is.null(formula)) as.call(as.list(formula))
  ))
}

own_row_names <- function(data) {
  if (!is.data.frame(data)) {
    dimnames(data)[[1]]
  } else if (.row_names_info(data) > 0) {
    attr(data, "row.names")
  }
}

# The arguments that every fitting function takes in its dots.
data_arguments <- function(..., formula = NULL, data = NULL, subset = NULL,
                           na.action = NULL) { # nolint: object_name_linter.
  if (nargs() > 0) {
    check_dots_empty(...)
    list(formula = formula, data = data, na.action = na.action, frame = environment())
  }
}

# An argument that is evaluated among the data's columns if it mentions one, or that names one.
row_argument <- function(name, frame, columns, formula) {
  code <- do.call(substitute, list(as.name(name), frame))
  if (is.null(code)) {
    return(NULL)
  }
  evaluate <- function(code, enclosure) {
    rethrow_as(name, eval(code, read_named(columns, all.vars(code)), enclosure))
  }
  value <- if (any(all.vars(code) %in% names(columns))) {
    evaluate(code, environment(formula))
  } else {
    rethrow_as(name, frame[[name]])
  }
  if (inherits(value, "formula") && length(value) == 2) {
    evaluate(value[[2]], environment(value))
  } else if (is.character(value) && length(value) == 1 && name != "subset") {
    read_named(columns, value)[[value]] %||% value
  } else {
    value
  }
}

read_named <- function(columns, names) {
  found <- columns[match_names(names[names %in% names(columns)], names(columns), "data")]
  for (k in seq_along(found)) {
    found[[k]] <- read_column(found[[k]], column_label(names(found)[[k]], "data"))
  }
  found
}

assemble <- function(source, guesses_binary) {
  outcome <- settle_outcome(source, guesses_binary)
  weights <- source$by_row$weights
  if (!is.null(weights)) {
    check_finite(weights, "weights", source$kept)
    if (any(weights < 0) || all(weights == 0)) abort("`weights` must not be negative or all zero.")
  }
  covariates <- if (!is.null(source$covariates)) learn_table(source$covariates, source$intercept)
  # Without an intercept the first factor keeps all its levels, and that one is a covariate's.
  has_factor <- !source$intercept && any(
    vapply(covariates$layout$encoding$codings, \(c) !is.null(c$levels), NA)
  )
  predictors <- learn_table(source$predictors, source$intercept || has_factor)
  ids <- source$by_row[!names(source$by_row) %in% c("weights", outcome_extras)]
  for (name in names(ids)) {
    check_finite(ifelse(is.na(ids[[name]]), NA, 0), name, source$kept)
    ids[[name]] <- match(ids[[name]], unique(ids[[name]]))
  }
  list(
    x = c(predictors$x, covariates$x), y = outcome$y, weights = weights,
    family = outcome$family, extras = outcome$extras,
    rows = length(source$y), intercept = source$intercept,
    layout = predictors$layout, covariates = covariates$layout,
    na.action = source$na.action, missing = source$missing, kept = source$kept,
    given_rows = source$given_rows, mutable = source$mutable, ids = ids,
    fold_count = source$fold_count
  )
}

check_finite <- function(values, name, kept) {
  # The sum is the quick test, but can overflow.
  if (!is.finite(sum(values)) && !all(is.finite(values))) {
    row <- which(!is.finite(values))[[1]]
    abort("`", name, "` has a missing or infinite value in row ", kept[row] %||% row, ".")
  }
}

# The predictors alone, for functions that take no response.
design_data <- function(x, intercept = TRUE) {
  if (missing(x)) abort("`x` is missing, with no default.")
  if (!is.data.frame(x)) x <- as_numeric_matrix(x, "x")
  training_data(x, numeric(nrow(x)), NULL, intercept)
}
