# Which rows a fit uses: `subset`, and then `na.action`.

subset_rows <- function(subset, rows, data) {
  positions <- seq_len(rows)
  if (is.character(subset)) names(positions) <- rownames(data)
  usable <- is.character(subset) || is.numeric(subset) || (
    is.logical(subset) && length(subset) <= rows
  )
  if (!usable) abort("`subset` must pick rows of the data, not be ", describe_value(subset), ".")
  picked <- rethrow_as("subset", positions[subset])
  if (!is.logical(subset) && anyNA(picked)) abort("`subset` picks a row that the data do not have.")
  if (all(is.na(picked))) abort("`subset` picks no rows.")
  unname(picked[!is.na(picked)])
}

keep_source_rows <- function(source, rows) {
  source$kept <- source$kept[rows] %||% rows
  source$y <- source$y[rows]
  source$by_row <- lapply(source$by_row, `[`, rows)
  source$predictors <- keep_rows(source$predictors, rows)
  source$covariates <- keep_rows(source$covariates, rows)
  source
}

# In a matrix a missing value is an error, unless an `action` is given.
handle_gaps <- function(source, action) {
  matrix <- source$predictors$matrix
  if (identical(action, "mean") || identical(action, mean)) {
    omit_missing(fill_source(source), NULL)
  } else if (!is.null(action) || is.null(matrix) || is_plink(matrix)) {
    omit_missing(source, action)
  } else {
    source
  }
}

omit_missing <- function(source, action) {
  action <- rethrow_as("na.action", match.fun(action %||% getOption("na.action", "na.omit")))
  own <- list(frame = c(stats::setNames(list(source$y), source$y_name), source$by_row))
  by_column <- unlist(
    lapply(list(own, source$predictors, source$covariates), missing_by_column), FALSE
  )
  if (length(by_column) == 0) {
    return(source)
  }
  incomplete <- Reduce(`|`, by_column)
  source$missing <- sort(vapply(by_column, sum, 0L), decreasing = TRUE)
  causes <- describe_missing(source$missing)
  marks <- data.frame(value = ifelse(incomplete, NA, 0))
  source$na.action <- attr(rethrow_as("na.action", action(marks)), "na.action")
  if (length(source$na.action) != sum(incomplete)) {
    abort("`na.action` kept rows that have ", causes, ".")
  }
  if (all(incomplete)) {
    abort("No row is complete: there are ", causes, ".", gap_advice)
  }
  if (mean(incomplete) > 0.5) {
    advice <- if (!names(source$missing)[[1]] %in% source$y_name) gap_advice
    message(
      sum(incomplete), " of ", length(incomplete), " rows are left out for ", causes, ".", advice
    )
  }
  keep_source_rows(source, which(!incomplete))
}

describe_missing <- function(counts) {
  paste0(
    "missing values", if (length(counts) > 0) " in ",
    enumerate(sprintf("%s (%d)", names(counts), counts), 3)
  )
}

# The same for data that have been assembled.
training_rows <- function(data, rows) {
  data$x <- lapply(data$x, take_rows, rows)
  if (!is.null(data$extras)) data$extras <- lapply(data$extras, `[`, rows)
  data[c("y", "weights", "kept", "rows")] <- list(
    data$y[rows], data$weights[rows], data$kept[rows] %||% rows, length(rows)
  )
  data
}
