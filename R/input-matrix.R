# Dense and sparse matrices, which are borrowed as they are.

matrix_table <- function(x, name) {
  matrix <- as_numeric_matrix(x, name)
  shape <- dim(matrix)
  if (any(shape == 0)) abort("`", name, "` is empty: it has no rows or no columns.")
  list(matrix = matrix, rows = shape[[1]], name = name)
}

as_numeric_matrix <- function(x, name) {
  if (is_plink(x)) {
    return(x)
  }
  if (isS4(x) && methods::is(x, "Matrix")) {
    return(as_sparse(x, name))
  }
  if (is.object(x) && is.null(dim(x))) x <- read_column(x, paste0("`", name, "`"))
  numeric <- (is.numeric(x) || is.logical(x)) && !(is.object(x) && inherits(x, "integer64"))
  if (!numeric || length(dim(x)) > 2) {
    abort("`", name, "` must be a numeric matrix or a data frame, not ", describe_value(x), ".")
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
