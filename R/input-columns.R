# How one column of the user's is read, and coded the same way in new data.

# Labelled values become plain ones, with their declared missing codes as NA.
read_column <- function(column, label) {
  if (inherits(column, c("haven_labelled", "labelled"))) {
    codes <- attributes(column)
    if (!is.factor(column)) column <- as.vector(unclass(column))
    range <- codes[["na_range"]]
    column[column %in% codes[["na_values"]]] <- NA
    if (!is.null(range)) column[which(column >= range[[1]] & column <= range[[2]])] <- NA
  } else if (inherits(column, "POSIXlt")) {
    column <- as.POSIXct(column)
  } else if (inherits(column, "integer64")) {
    if (!isNamespaceLoaded("bit64")) abort(label, " holds 64-bit integers. Load bit64 first.")
    column <- as.double(column)
  }
  if (is.character(column)) column <- readable(column)
  if (is.factor(column)) attr(column, "levels") <- readable(levels(column))
  column
}

# Bytes that are not text in the declared encoding are shown as <f6>.
readable <- function(text) {
  iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")
}

column_label <- function(column, table) {
  sprintf("Column %s of `%s`", quoted(column), table)
}

column_kind <- function(column) {
  if (is.factor(column) || (is.character(column) && NCOL(column) == 1)) {
    "categories"
  } else if (inherits(column, "Date")) {
    "dates"
  } else if (inherits(column, "POSIXt")) {
    "times"
  } else if (inherits(column, "difftime")) {
    "durations"
  } else if (is.logical(column) && NCOL(column) == 1) {
    "logicals"
  } else if (is.numeric(column) || is.logical(column)) {
    "numbers"
  } else {
    paste("values of class", class(column)[[1]])
  }
}

learn_coding <- function(column, label) {
  coding <- list(kind = column_kind(column), width = NCOL(column))
  c(coding, switch(coding$kind,
    categories = learn_levels(column, label),
    # The empty name keeps "TRUE" off the end of the column's own.
    logicals = list(
      levels = c("FALSE", "TRUE"), contrasts = matrix(0:1, dimnames = list(NULL, ""))
    ),
    durations = list(units = units(column)),
    numbers = ,
    dates = ,
    times = NULL,
    abort(label, " holds ", coding$kind, ", which cannot be a predictor.")
  ))
}

learn_levels <- function(column, label) {
  if (!is.factor(column)) {
    check_text(column, label)
    column <- factor(column)
  } else if (any(tabulate(column, nlevels(column)) == 0)) {
    column <- column[, drop = TRUE]
  }
  levels <- levels(column)
  check_levels(levels, length(column), label)
  contrasts <- if (length(levels) == 1) {
    matrix(1, dimnames = list(levels, levels))
  } else {
    attr(column, "contrasts") %||% getOption("contrasts")[[1 + is.ordered(column)]]
  }
  list(levels = levels, contrasts = contrasts)
}

# A column as model.matrix() should see it.
apply_coding <- function(column, coding, label) {
  kind <- column_kind(column)
  if (coding$kind == "logicals" && kind == "numbers" && all(column %in% 0:1)) column <- column == 1
  numbers <- c("numbers", "logicals")
  fits <- kind == coding$kind || (kind %in% numbers && coding$kind %in% c(numbers, "categories"))
  if (!fits || NCOL(column) != coding$width) {
    abort(
      label, " holds ", counted(NCOL(column), "column"), " of ", kind,
      ", but the fit had ", coding$width, " of ", coding$kind, "."
    )
  }
  if (kind == "durations") units(column) <- coding$units
  if (is.null(coding$levels)) {
    return(unclass(column) + 0)
  }
  level <- match(as.character(column), coding$levels)
  if (anyNA(level)) {
    new <- enumerate(quoted(unique(column[is.na(level)])))
    abort(label, " has a level that the fit has not seen: ", new, ".")
  }
  structure(level, levels = coding$levels, contrasts = coding$contrasts, class = "factor")
}

# The response or the weights.
read_numbers <- function(value, rows, name) {
  value <- read_row_values(value, rows, name)
  if (!is.numeric(value) && !is.logical(value) && !inherits(value, "difftime")) {
    if (is.character(value)) check_numbers_as_text(unique(value), paste0("`", name, "`"))
    abort("`", name, "` must be numeric, not ", describe_value(value), ".")
  }
  # A copy, which a table that is changed in place cannot reach.
  c(as.double(value))
}

# Any argument that has one value for each row.
read_row_values <- function(value, rows, name) {
  if (is.list(value) && !inherits(value, "POSIXlt") && length(value) == 1) value <- value[[1]]
  if (is.object(value) || is.character(value)) value <- read_column(value, paste0("`", name, "`"))
  if (!is.atomic(value) || is.null(value)) {
    abort("`", name, "` must be a vector, not ", describe_value(value), ".")
  }
  width <- prod(dim(value)[-1])
  if (width != 1) abort("`", name, "` must be one column, not ", width, ".")
  if (length(value) != rows) {
    abort(
      "`", name, "` has ", counted(length(value), "value"),
      ", but the predictors have ", counted(rows, "row"), "."
    )
  }
  value
}
