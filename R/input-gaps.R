# `na.action = "mean"`: a gap in a numeric column takes that column's mean, in new data too.

column_means <- function(matrix) {
  means <- if (isS4(matrix)) {
    Matrix::colSums(matrix, na.rm = TRUE) / (nrow(matrix) - Matrix::colSums(is.na(matrix)))
  } else {
    colMeans(matrix, na.rm = TRUE)
  }
  unname(replace(means, is.nan(means), 0))
}

fill_columns <- function(matrix, means) {
  if (isS4(matrix)) {
    gaps <- which(is.na(matrix@x))
    matrix@x[gaps] <- means[findInterval(gaps - 1, matrix@p)]
  } else if (anyNA(matrix)) {
    gaps <- which(is.na(matrix))
    matrix[gaps] <- means[(gaps - 1) %/% nrow(matrix) + 1]
  }
  matrix
}

# Of the matrix or the plain columns, and then of the frame. What is not a number has NA.
table_means <- function(table) {
  if (is_plink(table$matrix)) {
    return(NULL)
  }
  one <- \(column) if (is_number_column(column)) column_means(as.matrix(column)) else NA_real_
  c(
    if (!is.null(table$matrix)) column_means(table$matrix),
    vapply(c(table$plain, table$frame), one, 0)
  )
}

is_number_column <- function(column) {
  is.numeric(column) && is.null(dim(column))
}

fill_table <- function(table, means) {
  if (length(means) > 0 && identical(length(means), ncol(table$matrix))) {
    table$matrix <- fill_columns(table$matrix, means)
  } else if (length(means) == length(table$plain) + length(table$frame) && length(means) > 0) {
    fill <- function(column, mean) {
      is_empty <- is.logical(column) && all(is.na(column))
      if (is.na(mean) || !anyNA(column) || !(is_number_column(column) || is_empty)) {
        return(column)
      }
      replace(column, is.na(column), mean)
    }
    filled <- Map(fill, c(table$plain, table$frame), means)
    table$frame <- filled[length(table$plain) + seq_along(table$frame)]
    table$plain <- filled[seq_along(table$plain)]
  }
  table
}

fill_source <- function(source) {
  for (part in c("predictors", "covariates")) {
    means <- if (!is.null(source[[part]])) unname(table_means(source[[part]]))
    if (length(means) > 0) {
      source[[part]] <- c(fill_table(source[[part]], means), list(means = means))
    }
  }
  source
}

gap_advice <- " To fill the gaps with each column's mean, give `na.action = \"mean\"`."
