# Turns the columns of a data frame into numeric predictors, as model.matrix()
# would, but without parsing their names or copying plain numbers.

variable_kind <- function(column) {
  if (is.factor(column) || (is.character(column) && is.null(dim(column)))) {
    "categories"
  } else if (inherits(column, "Date")) {
    "dates"
  } else if (inherits(column, "POSIXt")) {
    "times"
  } else if (inherits(column, "difftime")) {
    "durations"
  } else if (is.numeric(column) || is.logical(column)) {
    "numbers"
  } else {
    paste("values of class", class(column)[[1]])
  }
}

# A coding for each variable that is not simply one column of numbers.
learn_codings <- function(table, intercept) {
  variables <- table$variables
  name <- table$name
  codings <- list()
  # Without an intercept, the first factor keeps all its levels.
  keep_all <- !intercept
  for (at in which(!table$plain)) {
    column <- variables[[at]]
    label <- paste0("Column ", quoted(names(variables)[[at]]), " of `", name, "`")
    coding <- list(at = at, kind = variable_kind(column), width = NCOL(column))
    if (coding$kind == "categories") {
      check_categories(column, label)
      coding$contrasts <- contrasts_of(column, keep_all)
      keep_all <- FALSE
    } else if (coding$kind == "durations") {
      coding$units <- units(column)
    } else if (!coding$kind %in% c("numbers", "dates", "times")) {
      abort(label, " holds ", coding$kind, ", which cannot be a predictor.")
    }
    if (coding$kind != "numbers" || coding$width != 1) {
      codings[[length(codings) + 1]] <- coding
    }
  }
  codings
}

contrasts_of <- function(column, keep_all) {
  if (!is.factor(column) || !all(tabulate(column, nlevels(column)) > 0)) {
    column <- factor(column, exclude = NULL)
  }
  levels <- levels(column)
  if (length(levels) == 1) {
    return(matrix(1, dimnames = list(levels, levels)))
  }
  contrasts <- stats::contrasts(column, contrasts = !keep_all)
  rownames(contrasts) <- levels
  colnames(contrasts) <- colnames(contrasts) %||% seq_len(ncol(contrasts))
  contrasts
}

# Refuses text that is really numbers or row labels.
check_categories <- function(column, label) {
  values <- unique(as.character(column))
  rows <- tabulate(match(as.character(column), values), length(values))
  numeric <- !is.na(suppressWarnings(as.numeric(values)))
  nearly <- grepl("^\\W{0,3}[0-9][0-9.,' ]*[^0-9]{0,8}$", values, useBytes = TRUE)
  decimal <- grepl("^\\s*-?[0-9]+[.,][0-9]+\\s*$", values, useBytes = TRUE)
  mostly <- function(which) sum(rows[which]) > length(column) / 2
  suspect <- if (is.factor(column)) {
    length(values) > 20 && mostly(numeric | nearly) &&
      (any(decimal) || !all(numeric))
  } else {
    (length(values) > 2 && mostly(numeric | decimal)) ||
      (length(values) > 10 && mostly(numeric | nearly))
  }
  if (suspect) {
    examples <- quoted(values[order(numeric, nearly)])
    abort(
      label, " holds numbers as text, such as ",
      paste(utils::head(examples, 3), collapse = ", "), ". Convert it to ",
      "numbers, or to a factor with few levels if these are categories."
    )
  }
  if (length(values) > max(10, length(column) / 2) ||
        (length(values) == length(column) && length(values) > 4)) {
    abort(
      label, " has ", length(values), " different values in ", length(column),
      " rows, so it looks like an id and not a predictor. Leave it out."
    )
  }
}

encode_variables <- function(table, codings) {
  variables <- table$variables
  special <- which(!table$plain)
  coded <- vapply(codings, `[[`, 0L, "at")
  if (length(special) + length(coded) == 0) {
    return(variables)
  }
  parts <- lapply(seq_along(variables), function(at) variables[at])
  special <- union(special, coded)
  parts[special] <- Map(
    encode_variable, variables[special], names(variables)[special],
    codings[match(special, coded)], table$name
  )
  unlist(parts, recursive = FALSE)
}

encode_variable <- function(column, variable, coding, name) {
  coding <- coding %||% list(kind = "numbers", width = 1)
  label <- paste0("Column ", quoted(variable), " of `", name, "`")
  kind <- variable_kind(column)
  as_codes <- coding$kind == "categories" && kind == "numbers"
  if ((kind != coding$kind && !as_codes) || NCOL(column) != coding$width) {
    abort(
      label, " holds ", counted(NCOL(column), "column"), " of ", kind,
      ", but the fit had ", coding$width, " of ", coding$kind, "."
    )
  }
  if (coding$kind == "categories") {
    level <- match_levels(column, rownames(coding$contrasts), label)
    column <- coding$contrasts[level, , drop = FALSE]
    return(split_columns(column, paste0(variable, colnames(column))))
  }
  if (kind == "durations") units(column) <- coding$units
  if (coding$width > 1) {
    suffixes <- colnames(column) %||% seq_len(coding$width)
    return(split_columns(column, paste0(variable, suffixes)))
  }
  stats::setNames(list(as.double(column)), variable)
}

match_levels <- function(column, levels, label) {
  level <- match(as.character(column), levels)
  new <- is.na(level) & !is.na(column)
  if (any(new)) {
    abort(
      label, " has a level that the fit has not seen: ",
      enumerate(quoted(unique(column[new]))), "."
    )
  }
  level
}

split_columns <- function(matrix, names) {
  columns <- lapply(seq_along(names), function(j) as.double(matrix[, j]))
  stats::setNames(columns, names)
}
