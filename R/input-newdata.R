# Finds a fit's columns in new data. Rows of a data frame that have missing values are left
# out of `x`, and are not among those `kept`.
prediction_data <- function(training, newdata, covariates, name = "newdata") {
  tables <- list(fill_table(new_table(newdata, training$layout, name, TRUE), training$layout$means))
  rows <- tables[[1]]$rows
  if (!is.null(training$covariates)) {
    tables[[2]] <- if (is.null(covariates)) {
      new_table(newdata, training$covariates, "newdata", FALSE)
    } else {
      new_table(covariates, training$covariates, "covariates", TRUE)
    }
    tables[[2]] <- fill_table(tables[[2]], training$covariates$means)
    if (tables[[2]]$rows != rows) {
      abort("`covariates` and `newdata` have different numbers of rows.")
    }
  } else if (!is.null(covariates)) {
    abort("`covariates` was given, but the fit has none.")
  }
  frames <- Filter(\(table) is.null(table$matrix), tables)
  incomplete <- Reduce(`|`, unlist(lapply(frames, missing_by_column), FALSE), FALSE)
  kept <- if (any(incomplete)) which(!incomplete)
  if (!is.null(kept)) tables <- lapply(tables, keep_rows, kept)
  list(
    x = if (!all(incomplete)) unlist(lapply(tables, encode_table), FALSE),
    rows = tables[[1]]$rows, given_rows = rows, kept = kept,
    layout = training$layout, covariates = training$covariates
  )
}

encode_table <- function(table) {
  if (!is.null(table$matrix)) {
    return(list(table$matrix))
  }
  encoding <- table$encoding
  odd <- table$plain[!table$bare]
  numbers <- list(list(kind = "numbers", width = 1))
  table$plain[!table$bare] <- Map(
    apply_coding, odd, numbers[length(odd) > 0], column_label(names(odd), table$name)
  )
  coded <- if (!is.null(encoding$terms)) model_columns(table, encoding)
  unname(c(table$plain, coded$columns)[encoding$order])
}

new_table <- function(newdata, layout, name, by_position) {
  if (is.atomic(newdata) && is.vector(newdata) && layout$width > 1) newdata <- t(newdata)
  encoding <- layout$encoding
  if (!(is.list(newdata) && is.data.frame(newdata))) {
    table <- matrix_table(newdata, name)
    given <- colnames(table$matrix)
    if (is.null(encoding$terms) || is.null(given) || all(layout$names %in% given)) {
      width <- ncol(table$matrix)
      columns <- find_columns(given, width, layout$names, layout$width, name, by_position)
      if (is.unsorted(columns) || length(columns) < width) {
        table$matrix <- table$matrix[, columns, drop = FALSE]
      }
      return(table)
    }
    newdata <- as.data.frame(as.matrix(table$matrix))
  }
  if (nrow(newdata) == 0) abort("`", name, "` is empty: it has no rows.")
  encoding <- encoding %||%
    list(inputs = layout$names, symbols = rep(NA, layout$width), order = seq_len(layout$width))
  columns <- as_columns(newdata)
  found <- find_columns(
    names(columns), length(columns), encoding$inputs, length(encoding$symbols), name, by_position
  )
  frame_table(columns[found], nrow(newdata), name, encoding)
}

# By name where both sides have names, and otherwise by position.
find_columns <- function(given, width, wanted, count, name, by_position) {
  if (is.null(wanted) && !is.null(given)) {
    automatic <- fill_names(NULL, count)
    if (all(automatic %in% given)) wanted <- automatic
  }
  if (!is.null(wanted) && !is.null(given)) {
    return(match_names(wanted, fill_names(given, width), name))
  }
  if (!by_position) abort("`covariates` is needed to predict from this fit.")
  if (width != count) {
    abort("`", name, "` has ", counted(width, "column"), ", but the fit has ", count, ".")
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
