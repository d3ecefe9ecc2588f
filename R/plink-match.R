# Matches other data to the people of a PLINK file, and new genotypes to a fit's variants.

# The value for each person, or NA. A value that has no ids is taken to be in order.
by_person <- function(value, genotypes, name) {
  if (!is_plink(genotypes) || is.null(value)) {
    return(value)
  }
  people <- genotypes$people
  ids <- own_row_names(value) %||% if (is.null(dim(value))) names(value)
  wanted <- people$name
  keys <- if (is.data.frame(value)) {
    match(c("IID", "FID"), sub("^(#|X[.])", "", toupper(names(value))), 0)
  }
  if (isTRUE(keys[1] > 0)) {
    parts <- if (keys[[2]] > 0 && anyDuplicated(people$id)) 1:2 else 1
    given <- as.list(value)[keys[parts]]
    # Ids that were read as numbers have lost their leading zeros.
    own <- Map(
      \(text, like) if (is.numeric(like)) suppressWarnings(as.double(text)) else text,
      people[c("id", "family")[parts]], given
    )
    joined <- \(columns) do.call(paste, lapply(unname(columns), plain_id))
    ids <- joined(given)
    wanted <- joined(own)
    value <- quick_frame(as.list(value)[-keys[keys > 0]], rows = nrow(value))
  }
  if (is.null(ids) || identical(ids, wanted)) {
    return(value)
  }
  found <- match(wanted, ids)
  repeated <- !is.na(found) & (wanted %in% ids[duplicated(ids)] | duplicated(wanted))
  if (any(repeated)) {
    abort(
      "`", name, "` cannot be matched, because the id ", quoted(wanted[repeated][[1]]), " repeats."
    )
  }
  if (all(is.na(found))) {
    abort(
      "`", name, "` has ids such as ", quoted(ids[[1]]), ", but none of the people's, such as ",
      quoted(people$name[[1]]), ". Without names it is taken to be in order."
    )
  }
  take_rows(value, found)
}

plain_id <- function(id) {
  if (is.numeric(id)) sprintf("%.0f", id) else as.character(id)
}

# The columns that a fit uses, which it keeps so that it works without the file.
read_used <- function(genotypes, used) {
  c(list(columns = used), read_calls(genotypes[, used], fills_gaps = TRUE))
}

# The `values` of the predictors among the `used` columns, as the fit counts them.
new_genotypes <- function(training, genotypes, used) {
  layout <- training$layout
  used <- used[used <= layout$width]
  own <- layout$variants[used, ]
  if (is.null(own)) {
    message("The fit knows no alleles, so it must have counted the first allele of `newdata`.")
    found <- find_columns(
      colnames(genotypes), ncol(genotypes), layout$names, layout$width, "newdata", TRUE
    )
    values <- as.matrix(genotypes[, found[used]])
  } else {
    found <- match(own$name, colnames(genotypes))
    if (anyNA(found)) {
      found[is.na(found)] <- match(
        variant_places(own[is.na(found), ]), variant_places(genotypes$variants)
      )
    }
    if (anyNA(found)) {
      abort("`newdata` lacks the variant ", enumerate(quoted(own$name[is.na(found)])), ".")
    }
    values <- as.matrix(genotypes[, found])
    swapped <- are_swapped(own, genotypes$variants[found, ])
    values[, swapped] <- 2 - values[, swapped]
  }
  list(columns = used, values = fill_columns(values, training_means(training, used)))
}

training_means <- function(training, used) {
  if (!is_plink(training$x[[1]])) {
    stored <- training$stored %||% seq_len(training$layout$width)
    block <- training$x[[1]]
    columns <- match(used, stored)
    if (is.null(dim(block))) {
      return(vapply(training$x[columns], \(column) mean(dense_block(column)), 0))
    }
    return(column_means(block[, columns, drop = FALSE]))
  }
  at <- match(used, training$genotypes$columns)
  if (anyNA(at)) read_used(training$x[[1]], used)$means else training$genotypes$means[at]
}

# PLINK writes "0" for an allele that nobody has.
are_swapped <- function(own, new) {
  agree <- \(a, b) toupper(a) == toupper(b) | a %in% c("0", ".") | b %in% c("0", ".")
  same <- agree(own$allele, new$allele) & agree(own$other, new$other)
  swapped <- agree(own$allele, new$other) & agree(own$other, new$allele)
  if (!all(same | swapped)) {
    k <- which(!same & !swapped)[[1]]
    abort(
      "`newdata` has the alleles ", new$allele[[k]], "/", new$other[[k]], " at ",
      quoted(own$name[[k]]), ", but the fit had ", own$allele[[k]], "/", own$other[[k]], "."
    )
  }
  !same
}

# A table with where each of these columns is, if the fit is to genotypes.
with_places <- function(table, training, columns) {
  variants <- training$layout$variants
  for (part in c("chromosome", "position", "allele")) {
    table[[part]] <- variants[[part]][replace(columns, columns < 1, NA)]
  }
  table
}
