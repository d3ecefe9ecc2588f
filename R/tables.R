# A table is the user's predictors before they are turned into numbers: either
# a `matrix`, or `variables` (a list of data frame columns) together with a model
# `frame` for the terms of a formula that need R's own machinery. Variables are
# marked `plain` if they are bare numbers, and `clean` if those are all finite.

as_table <- function(x, name) {
  table <- if (is.list(x) && is.data.frame(x)) {
    frame_table(as.list(x), nrow(x), name)
  } else {
    matrix <- as_numeric_matrix(x, name)
    list(matrix = matrix, rows = dim(matrix)[[1]], name = name)
  }
  if (table$rows == 0 || length(x) == 0) {
    abort("`", name, "` is empty: it has no rows or no columns.")
  }
  table
}

frame_table <- function(variables, rows, name) {
  names(variables) <- fill_names(names(variables), length(variables))
  uneven <- lengths(variables, use.names = FALSE) != rows
  uneven[uneven] <- vapply(variables[uneven], NROW, 0) != rows
  if (any(uneven)) {
    abort(
      "Column ", quoted(names(variables)[uneven][[1]]), " of `", name,
      "` does not have one value for each row."
    )
  }
  looks <- call_rust("inspect_variables", args = list(variables = variables))
  c(list(variables = variables, rows = rows, name = name), looks)
}

as_numeric_matrix <- function(x, name) {
  if (isS4(x) && methods::is(x, "Matrix")) {
    return(as_sparse(x, name))
  }
  numeric <- (is.numeric(x) || is.logical(x)) &&
    !(is.object(x) && inherits(x, "integer64"))
  if (!numeric || length(dim(x)) > 2) {
    abort(
      "`", name, "` must be a numeric matrix or a data frame, not ",
      describe_value(x), "."
    )
  }
  if (is.matrix(x)) x else matrix(x)
}

as_sparse <- function(x, name) {
  tryCatch(methods::validObject(x), error = function(error) {
    abort("`", name, "` is not a valid sparse matrix: ", conditionMessage(error))
  })
  if (!methods::is(x, "sparseMatrix")) {
    return(as.matrix(x))
  }
  if (!inherits(x, "dgCMatrix")) {
    for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) {
      x <- methods::as(x, class)
    }
  }
  x
}

table_names <- function(table) {
  if (is.null(table$matrix)) names(table$variables) else colnames(table$matrix)
}

fill_names <- function(names, width) {
  if (is.null(names)) {
    return(sprintf("x%d", seq_len(width)))
  }
  if (anyNA(names) || !all(nzchar(names))) {
    blank <- which(is.na(names) | !nzchar(names))
    names[blank] <- sprintf("x%d", blank)
  }
  names
}

missing_rows <- function(table) {
  if (is.null(table)) {
    return(FALSE)
  }
  gaps <- logical(table$rows)
  if (isS4(table$matrix)) {
    gaps[table$matrix@i[is.na(table$matrix@x)] + 1] <- TRUE
    return(gaps)
  }
  columns <- c(table$variables[!as.logical(table$clean)], table$frame, list(table$matrix))
  for (column in columns[vapply(columns, anyNA, NA)]) {
    gaps <- gaps | rowSums(as.matrix(is.na(column))) > 0
  }
  gaps
}

take_rows <- function(block, rows) {
  if (is.null(dim(block))) block[rows] else block[rows, , drop = FALSE]
}

keep_rows <- function(table, kept) {
  if (is.null(table)) {
    return(NULL)
  }
  table$matrix <- take_rows(table$matrix, kept)
  table$frame <- take_rows(table$frame, kept)
  if (!is.null(table$variables)) {
    table$variables <- lapply(table$variables, take_rows, kept)
  }
  table$rows <- length(kept)
  table
}

# The table's blocks of columns, and the layout that rebuilds them from new data.
learn_table <- function(table, intercept) {
  if (!is.null(table$matrix)) {
    width <- dim(table$matrix)[[2]]
    names <- dimnames(table$matrix)[[2]]
    if (!is.null(names)) names <- fill_names(names, width)
    return(list(
      x = list(table$matrix), layout = list(width = width, names = names)
    ))
  }
  layout <- list(
    variables = names(table$variables),
    codings = learn_codings(table, intercept),
    terms = learn_terms(table$frame, table$name),
    from_formula = table$name == "data"
  )
  columns <- encode_table(table, layout)
  if (length(columns) == 0) abort("`formula` has no predictors.")
  list(
    x = unname(columns),
    layout = c(list(width = length(columns), names = names(columns)), layout)
  )
}

encode_table <- function(table, layout) {
  c(
    encode_variables(table, layout$codings),
    encode_terms(table$frame, layout$terms, table$name)
  )
}
