# A table is the user's predictors before they are turned into numbers. It holds a `matrix`; or
# `plain` columns, which are numbers already, and a model `frame` for all the others.

as_table <- function(x, name, intercept = TRUE) {
  if (!(is.list(x) && is.data.frame(x))) {
    return(matrix_table(x, name))
  }
  if (nrow(x) == 0 || length(x) == 0) abort("`", name, "` is empty: it has no rows or no columns.")
  formula_table(~., as_columns(x), nrow(x), name, intercept)
}

as_columns <- function(data) {
  columns <- as.list(data)
  names(columns) <- fill_names(names(columns), length(columns))
  columns
}

fill_names <- function(names, width) {
  if (is.null(names)) {
    return(sprintf("x%d", seq_len(width)))
  }
  if (anyNA(names) || !all(nzchar(names))) {
    blank <- which(is.na(names) | !nzchar(names))
    names[blank] <- sprintf("x%d", blank)
  }
  if (all(validEnc(names))) names else readable(names)
}

inspect_columns <- function(columns) {
  call_rust("inspect_columns", list(columns = columns))
}

# `reserved` columns are not under the dot. For `always`, see read_terms().
formula_table <- function(formula, columns, rows, name, intercept, reserved = NULL, always = NULL) {
  dotted <- if ("." %in% all.vars(formula)) which(!names(columns) %in% reserved) else integer()
  read <- read_terms(formula, columns, dotted, always, intercept)
  if (is.null(read$terms)) {
    return(NULL)
  }
  used <- all.vars(attr(read$terms, "variables"))
  columns <- c(columns, outside_columns(formula, names(columns), used, rows, name))
  symbols <- replace(names(columns), dotted, read$symbols)
  inputs <- which(symbols %in% used)
  if (name == "data") match_names(names(columns)[inputs], c(names(columns), ""), name)

  plain <- inputs %in% dotted[read$plain]
  place <- match(symbols[inputs][plain], labels(read$terms))
  is_run <- seq_along(labels(read$terms)) %in% place
  encoding <- list(
    inputs = names(columns)[inputs], symbols = replace(symbols[inputs], plain, NA),
    terms = keep_terms(read$terms, !is_run)
  )
  c(frame_table(columns[inputs], rows, name, encoding), list(
    places = list(plain = place, terms = which(!is_run)),
    intercept = attr(read$terms, "intercept") == 1
  ))
}

# What has a value for each row must come with new data too, wherever it was found.
outside_columns <- function(formula, inside, used, rows, name) {
  wanted <- all.vars(formula[[length(formula)]])
  wanted <- wanted[!wanted %in% c(".", inside)]
  if (length(wanted) > 0) {
    found <- mget(
      wanted, environment(formula) %||% baseenv(), inherits = TRUE, ifnotfound = list(NULL)
    )
    # model.frame() will look for those in use, but not for those that are only removed.
    match_names(setdiff(names(Filter(is.null, found)), used), character(), name)
    Filter(\(value) NROW(value) == rows && !is.function(value), found)
  }
}

# `columns` are the inputs of the `encoding`.
frame_table <- function(columns, rows, name, encoding) {
  uneven <- lengths(columns, use.names = FALSE) != rows
  uneven[uneven] <- vapply(columns[uneven], NROW, 0) != rows
  if (any(uneven)) {
    abort(column_label(names(columns)[uneven][[1]], name), " does not have one value for each row.")
  }
  seen <- inspect_columns(columns)
  for (k in which(!seen$bare)) {
    label <- column_label(names(columns)[[k]], name)
    columns[[k]] <- read_column(columns[[k]], label)
    if (is.list(columns[[k]]) && encoding$symbols[[k]] %in% labels(encoding$terms)) {
      learn_coding(columns[[k]], label)
    }
  }
  plain <- is.na(encoding$symbols)
  table <- list(
    plain = columns[plain], bare = seen$bare[plain], finite = seen$finite[plain],
    rows = rows, name = name
  )
  if (!is.null(encoding$terms)) {
    variables <- stats::setNames(columns[!plain], encoding$symbols[!plain])
    frame <- rethrow_as(if (name == "data") "formula" else name, {
      stats::model.frame(encoding$terms, variables, na.action = NULL)
    })
    if (nrow(frame) != rows) abort("The terms of `formula` do not have one value for each row.")
    encoding$terms <- attr(frame, "terms")
    shown <- encoding$inputs[match(names(frame), encoding$symbols)]
    names(frame)[!is.na(shown)] <- shown[!is.na(shown)]
    table$frame <- Map(read_column, frame, column_label(names(frame), name))
  }
  c(table, list(encoding = encoding))
}

# For each column that has missing values, which rows they are in.
missing_by_column <- function(table) {
  matrix <- table$matrix
  columns <- if (isS4(matrix)) {
    stats::setNames(
      list(replace(logical(table$rows), matrix@i[is.na(matrix@x)] + 1, NA)), table$name
    )
  } else if (!is.null(matrix)) {
    stats::setNames(list(if (!is_plink(matrix)) matrix), table$name)
  } else {
    c(table$plain[!as.logical(table$finite)], table$frame)
  }
  lapply(columns[vapply(columns, anyNA, NA)], \(column) rowSums(as.matrix(is.na(column))) > 0)
}

take_rows <- function(block, rows) {
  # A fresh worker has not loaded the methods.
  if (isS4(block)) loadNamespace("Matrix")
  if (is_sparse_column(block)) {
    values <- dense_block(block)[rows]
    return(sparse_column(which(values != 0), values[values != 0], length(values)))
  }
  if (length(dim(block)) < 2) block[rows] else block[rows, , drop = FALSE]
}

keep_rows <- function(table, rows) {
  if (is.null(table)) {
    return(NULL)
  }
  table$matrix <- take_rows(table$matrix, rows)
  table[c("plain", "frame")] <- lapply(table[c("plain", "frame")], lapply, take_rows, rows)
  table$rows <- length(rows)
  table
}
