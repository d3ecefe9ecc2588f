# Turns a table into blocks of numeric columns. Its layout says what they are:
#   width, names  of the columns
#   term          for each column, its place in `terms`; NULL if each is a term of its own
#   terms         a list of each term's `label`, and its `reference` level or NA
#   means         that fill gaps, if asked for; and the `variants` of a PLINK file
#   encoding      how to make the same columns from new data; NULL for a matrix

learn_table <- function(table, has_constant) {
  if (!is.null(table$matrix)) {
    width <- dim(table$matrix)[[2]]
    names <- dimnames(table$matrix)[[2]]
    if (!is.null(names)) names <- fill_names(names, width)
    layout <- list(width = width, names = names)
    layout$means <- table$means
    if (is_plink(table$matrix)) layout$variants <- table$matrix$variants
    return(list(x = list(table$matrix), layout = layout))
  }
  encoding <- table$encoding
  layout <- list()
  layout$means <- table$means
  coded <- NULL
  if (!is.null(encoding$terms)) {
    if (has_constant) attr(encoding$terms, "intercept") <- 1L
    labels <- column_label(names(table$frame), table$name)
    encoding$codings <- unname(Map(learn_coding, table$frame, labels))
    check_encoded_size(table, encoding)
    coded <- model_columns(table, encoding)
  }
  places <- c(table$places$plain, table$places$terms[coded$term])
  encoding$order <- order(places)
  columns <- c(table$plain, coded$columns)[encoding$order]
  if (!is.null(coded)) {
    plain <- seq_along(table$plain)
    term <- c(plain, length(plain) + coded$term)[encoding$order]
    layout$term <- match(term, unique(term))
    layout$terms <- list(
      label = c(names(table$plain), coded$labels)[unique(term)],
      reference = c(rep(NA_character_, length(plain)), coded$references)[unique(term)]
    )
  }
  list(x = unname(columns), layout = c(layout, list(
    width = length(columns), names = names(columns), encoding = encoding, table = table$name
  )))
}

check_encoded_size <- function(table, encoding) {
  widths <- vapply(encoding$codings, \(coding) max(coding$width, length(coding$levels)), 0)
  by_term <- exp(colSums(log(widths) * (attr(encoding$terms, "factors") > 0)))
  cells <- round(sum(by_term)) * table$rows
  if (cells > limits$encoded_cells && max(by_term) > 1) {
    widest <- term_labels(encoding$terms, names(table$frame))[[which.max(by_term)]]
    advice <- paste0(
      " Its widest term is ", quoted(widest),
      ". Give Matrix::sparse.model.matrix() of the data as `x`."
    )
    too_large(table$name, cells, limits$encoded_cells, "value", advice)
  }
}

term_labels <- function(terms, names) {
  unname(apply(attr(terms, "factors") > 0, 2, \(used) paste(names[used], collapse = ":")))
}
