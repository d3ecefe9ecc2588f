# The columns that model.matrix() makes of a table's frame, under the user's own names.

model_columns <- function(table, encoding) {
  names <- names(table$frame)
  frame <- Map(apply_coding, table$frame, encoding$codings, column_label(names, table$name))
  # model.matrix() matches and names variables by their text, so it gets simple ones.
  aliases <- sprintf(".variable_%d_", seq_along(frame))
  factors <- attr(encoding$terms, "factors")
  rownames(factors) <- aliases
  terms <- set_terms(encoding$terms, lapply(aliases, as.name), factors)
  code <- function(frame) {
    frame <- quick_frame(stats::setNames(frame, aliases), rows = NROW(frame[[1]]))
    matrix <- rethrow_as(table$name, stats::model.matrix(terms, structure(frame, terms = terms)))
    own <- which(attr(matrix, "assign") > 0)
    shown <- colnames(matrix)[own]
    dimnames(matrix) <- NULL
    list(columns = lapply(own, \(j) matrix[, j]), term = attr(matrix, "assign")[own], names = shown)
  }
  # The variable of each term that is one factor, or NA.
  lone <- apply(factors > 0, 2, \(used) if (sum(used) == 1) which(used) else NA)
  lone[!vapply(frame, is.factor, NA)[lone] %in% TRUE] <- NA
  is_wide <- vapply(frame, nlevels, 0) >= many_levels & rowSums(factors > 0) == 1 &
    seq_along(frame) %in% lone
  coded <- code(replace(frame, is_wide, list(factor(rep(1, table$rows), 1:2))))
  sampled <- if (any(is_wide)) each_level(frame) else frame
  by_level <- if (any(is_wide)) code(sampled) else coded
  shown <- by_level$names
  for (k in seq_along(aliases)) {
    holds <- factors[k, by_level$term] > 0
    name <- gsub("\\", "\\\\", names[[k]], fixed = TRUE)
    shown[holds] <- sub(aliases[[k]], name, shown[holds], fixed = TRUE)
  }
  by_term <- \(found) split(found$columns, factor(found$term, seq_along(lone)))
  columns <- by_term(coded)
  codings <- by_term(by_level)
  references <- unlist(Map(reference_level, sampled[lone], codings), use.names = FALSE)
  for (k in which(is_wide[lone])) columns[[k]] <- expand_levels(codings[[k]], frame[[lone[[k]]]])
  list(
    columns = stats::setNames(unlist(columns, FALSE), shown), term = by_level$term,
    labels = term_labels(encoding$terms, names), references = references
  )
}

# A factor with this many levels is coded once for each level, and its columns are sparse.
many_levels <- 32

# A short frame in which every factor runs through its levels.
each_level <- function(frame) {
  count <- max(vapply(frame, nlevels, 0))
  lapply(frame, function(variable) {
    if (!is.factor(variable)) {
      return(take_rows(variable, rep(1, count)))
    }
    `attributes<-`(rep_len(seq_len(nlevels(variable)), count), attributes(variable))
  })
}

# The columns that have each of the `codings` for the levels of a factor.
expand_levels <- function(codings, variable) {
  level <- as.integer(variable)
  rows <- split(seq_along(level), factor(level, seq_len(nlevels(variable))))
  lapply(codings, function(coding) {
    used <- which(coding[seq_along(rows)] != 0)
    if (length(used) > 2) {
      return(coding[level])
    }
    marked <- sort.int(as.integer(unlist(rows[used], use.names = FALSE)))
    sparse_column(marked, coding[level[marked]], length(level))
  })
}

# Rust reads it as it does a dgCMatrix, but it needs no Matrix package.
sparse_column <- function(rows, values, height) {
  structure(
    list(), i = rows - 1L, p = c(0L, length(rows)), x = values, height = height,
    class = "signlasso_sparse"
  )
}

is_sparse_column <- function(block) {
  inherits(block, "signlasso_sparse")
}

dense_block <- function(block) {
  if (!is_sparse_column(block)) {
    return(block)
  }
  replace(numeric(attr(block, "height")), attr(block, "i") + 1, attr(block, "x"))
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
