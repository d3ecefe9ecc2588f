# Finds a fit's columns in new data. Rows of a data frame that have gaps are left
# out of `x`, and are not among those `kept`.
prediction_data <- function(training, newdata, covariates, name = "newdata") {
  layouts <- list(training$layout)
  tables <- list(new_table(newdata, training$layout, name, TRUE))
  if (!is.null(training$covariates)) {
    layouts[[2]] <- training$covariates
    tables[[2]] <- if (is.null(covariates)) {
      new_table(newdata, training$covariates, "newdata", FALSE)
    } else {
      new_table(covariates, training$covariates, "covariates", TRUE)
    }
    if (tables[[2]]$rows != tables[[1]]$rows) {
      abort("`covariates` and `newdata` have different numbers of rows.")
    }
  } else if (!is.null(covariates)) {
    abort("`covariates` was given, but the fit has none.")
  }
  gaps <- logical(tables[[1]]$rows)
  for (table in tables) {
    if (is.null(table$matrix)) gaps <- gaps | missing_rows(table)
  }
  kept <- if (any(gaps)) which(!gaps)
  if (!is.null(kept)) tables <- lapply(tables, keep_rows, kept)
  blocks <- function(table, layout) {
    if (is.null(table$matrix)) encode_table(table, layout) else list(table$matrix)
  }
  list(
    x = if (!all(gaps)) unlist(Map(blocks, tables, layouts), recursive = FALSE),
    rows = sum(!gaps), all_rows = length(gaps), kept = kept,
    layout = training$layout, covariates = training$covariates
  )
}

new_table <- function(newdata, layout, name, by_position) {
  if (is.atomic(newdata) && is.vector(newdata) && layout$width > 1) {
    newdata <- t(newdata)
  }
  table <- as_table(newdata, name)
  plain <- is.null(layout$terms) && length(layout$codings) == 0
  if (!is.null(table$matrix) && (plain || is_encoded(table, layout))) {
    columns <- find_columns(table, layout$names, layout$width, by_position)
    if (is.unsorted(columns) || length(columns) < ncol(table$matrix)) {
      table$matrix <- table$matrix[, columns, drop = FALSE]
    }
    return(table)
  }
  if (!is.null(table$matrix)) {
    table <- as_table(as.data.frame(as.matrix(table$matrix)), name)
  }
  wanted <- if (plain) layout$names else layout$variables
  count <- if (plain) layout$width else length(wanted)
  table$frame <- new_frame(table, layout$terms)
  columns <- find_columns(table, wanted, count, by_position)
  for (part in c("variables", "plain", "clean")) table[[part]] <- table[[part]][columns]
  table
}

is_encoded <- function(table, layout) {
  given <- table_names(table)
  is.null(given) || all(layout$names %in% given)
}

# By name where both sides have names, and otherwise by position.
find_columns <- function(table, wanted, count, by_position) {
  given <- table_names(table)
  width <- ncol(table$matrix) %||% length(given)
  if (is.null(wanted) && !is.null(given)) {
    automatic <- fill_names(NULL, count)
    if (all(automatic %in% given)) wanted <- automatic
  }
  if (!is.null(wanted) && !is.null(given)) {
    return(match_names(wanted, fill_names(given, width), table$name))
  }
  if (!by_position) abort("`covariates` is needed to predict from this fit.")
  if (width != count) {
    abort(
      "`", table$name, "` has ", counted(width, "column"),
      ", but the fit has ", count, "."
    )
  }
  seq_len(count)
}

match_names <- function(wanted, given, name) {
  if (identical(wanted, given)) {
    return(seq_along(given))
  }
  found <- match(wanted, given)
  if (anyNA(found)) {
    absent <- quoted(unique(wanted[is.na(found)]))
    abort("`", name, "` has nothing named ", enumerate(absent), ".")
  }
  repeated <- duplicated(wanted) | wanted %in% given[duplicated(given)]
  if (any(repeated)) {
    abort(
      "`", name, "` cannot be matched by name, because ",
      quoted(wanted[repeated][[1]]), " names more than one column."
    )
  }
  found
}
