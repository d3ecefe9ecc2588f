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

# The columns that model.matrix() makes of the table's frame, under the user's own names.
model_columns <- function(table, encoding) {
  terms <- encoding$terms
  names <- names(table$frame)
  frame <- Map(apply_coding, table$frame, encoding$codings, column_label(names, table$name))
  # model.matrix() matches and names variables by their text, so it gets simple ones.
  aliases <- sprintf(".variable_%d_", seq_along(frame))
  factors <- attr(terms, "factors")
  rownames(factors) <- aliases
  simple <- set_terms(terms, lapply(aliases, as.name), factors)
  frame <- structure(
    quick_frame(stats::setNames(frame, aliases), rows = table$rows), terms = simple
  )
  matrix <- rethrow_as(table$name, stats::model.matrix(simple, frame))
  own <- which(attr(matrix, "assign") > 0)
  term <- attr(matrix, "assign")[own]
  shown <- colnames(matrix)[own]
  for (k in seq_along(aliases)) {
    holds <- factors[k, term] > 0
    shown[holds] <- sub(
      aliases[[k]], gsub("\\", "\\\\", names[[k]], fixed = TRUE), shown[holds], fixed = TRUE
    )
  }
  dimnames(matrix) <- NULL
  columns <- stats::setNames(lapply(own, \(j) matrix[, j]), shown)
  list(
    columns = columns, term = term, labels = term_labels(terms, names),
    references = vapply(seq_len(ncol(factors)), function(k) {
      variable <- which(factors[, k] > 0)
      if (length(variable) > 1) {
        NA_character_
      } else {
        reference_level(frame[[variable]], columns[term == k])
      }
    }, "")
  )
}

# The level of a factor that its `columns` are contrasts with, if they mark the other levels.
reference_level <- function(variable, columns) {
  if (!is.factor(variable) || identical(levels(variable), c("FALSE", "TRUE"))) {
    return(NA_character_)
  }
  first <- match(seq_len(nlevels(variable)), as.integer(variable))
  coding <- matrix(vapply(columns, `[`, numeric(length(first)), first), length(first))
  marks <- all(coding %in% 0:1) && all(colSums(coding) == 1) && sum(rowSums(coding) == 0) == 1
  if (marks) paste(levels(variable)[rowSums(coding) == 0]) else NA_character_
}
