#' Genotypes in a PLINK file
#'
#' Opens a `.bed` file, with the `.bim` and `.fam` beside it. Every fitting function and
#' `predict()` take the result as `x`. The calls stay on disk, at two bits each. A column counts
#' copies of the first allele in the `.bim`, and a missing call counts as the variant's mean.
#'
#' @section People:
#' Rows are named by the individual id, or by `family_individual` if those repeat. A response,
#' `covariates` or any other argument with a value for each row is matched by id if it has names,
#' row names or a column `IID` (and perhaps `FID`). People with no value are left out, and counted.
#' A fit to only some of the people holds their calls in memory while it runs.
#'
#' @section Variants:
#' Columns are named by id. A repeated id, or `"."`, becomes `chromosome:position:alleles`. Tables
#' of results show the chromosome, the position and the counted allele.
#'
#' `predict()` finds the variants that its model uses by name, or else by position, and turns
#' a count round if the alleles are swapped. Other alleles are an error. A change of strand
#' cannot be seen in an A/T or C/G variant. A matrix has no alleles, so it is matched by name alone.
#'
#' @section Saved fits:
#' A fit prints and predicts without the file. It needs the file, unchanged, to test or solve
#' anything new, as `confint()` does. Do not rewrite a file while a call is reading it.
#'
#' @param path The `.bed` file, or its name without that ending.
#' @param x Genotypes from `read_plink()`.
#' @param i,j People and variants, as for a matrix. Nothing is read or copied.
#' @param drop Not used: the result always has two dimensions.
#' @param ... Must be empty.
#'
#' @return An object of class `signlasso_plink`, with `dim()` and `dimnames()`. Its part `people`
#'   is the `.fam` file, and `variants` the `.bim`. `as.matrix()` reads the calls, with `NA`
#'   for gaps.
#' @examples
#' genotypes <- read_plink(system.file("extdata", "example.bed", package = "signlasso"))
#' genotypes
#' as.matrix(genotypes[1:3, 1:4])
#' recover_signs(genotypes, genotypes$people$phenotype)
#' @export
read_plink <- function(path, ...) {
  check_dots_empty(...)
  if (missing(path) || !is.character(path) || length(path) != 1 || is.na(path)) {
    abort("`path` must be the name of one .bed file.")
  }
  files <- paste0(sub("[.]bed$", "", path, ignore.case = TRUE), c(".bed", ".bim", ".fam"))
  if (grepl("[.]BED$", path)) files <- paste0(sub("BED$", "", path), c("BED", "BIM", "FAM"))
  absent <- !utils::file_test("-f", files)
  if (any(absent)) {
    abort("`path` needs the file ", quoted(files[absent][[1]]), ", which is missing.")
  }
  variants <- read_fields(files[[2]], c("chromosome", "id", "cm", "position", "allele", "other"))
  people <- read_fields(files[[3]], c("family", "id", "father", "mother", "sex", "phenotype"))
  variants[c("cm", "position")] <- lapply(variants[c("cm", "position")], function(text) {
    numbers <- suppressWarnings(as.double(text))
    if (anyNA(numbers)) {
      abort("`path` has a .bim with the position ", quoted(text[is.na(numbers)][[1]]), ".")
    }
    numbers
  })
  people$phenotype <- utils::type.convert(people$phenotype, c("NA", "-9"), as.is = TRUE)
  variants$name <- variant_names(variants)
  repeats <- anyDuplicated(people$id) > 0
  people$name <- if (repeats) paste(people$family, people$id, sep = "_") else people$id
  file <- check_bed(normalizePath(files[[1]]), nrow(people), nrow(variants))
  structure(list(file = file, people = people, variants = variants), class = "signlasso_plink")
}

read_fields <- function(file, names) {
  fields <- withCallingHandlers(
    scan(file, rep(list(""), 6), quote = "", na.strings = NULL, multi.line = FALSE, quiet = TRUE),
    error = function(error) {
      abort("`path` has a damaged ", quoted(file), ": ", conditionMessage(error), ".")
    }
  )
  if (length(fields[[1]]) == 0) abort("`path` has an empty ", quoted(file), ".")
  quick_frame(stats::setNames(lapply(fields, readable), names))
}

# Does not depend on which allele is counted.
variant_places <- function(variants) {
  first <- toupper(variants$allele)
  second <- toupper(variants$other)
  sprintf(
    "%s:%.0f:%s:%s", toupper(sub("^chr", "", variants$chromosome, ignore.case = TRUE)),
    variants$position, pmin(first, second), pmax(first, second)
  )
}

variant_names <- function(variants) {
  names <- variants$id
  vague <- names == "." | names %in% names[duplicated(names)]
  make.unique(replace(names, vague, variant_places(variants[vague, ])))
}

check_bed <- function(path, people, variants) {
  header <- as.integer(rethrow_as("path", readBin(path, "raw", 3)))
  if (!identical(header[1:2], c(108L, 27L))) abort("`path` is not a PLINK .bed file.")
  if (!identical(header[3], 1L)) {
    abort("`path` is in the old order, by person. Convert it with `plink --make-bed`.")
  }
  size <- 3 + ceiling(people / 4) * variants
  if (file.size(path) != size) {
    abort(
      "`path` has ", counted(file.size(path), "byte"), ", but the ", counted(people, "row"),
      " of its .fam and the ", counted(variants, "row"), " of its .bim need ",
      counted(size, "byte"), ". It is cut short, or those belong to another file."
    )
  }
  list(
    path = enc2utf8(path), size = size, modified = as.double(file.mtime(path)), people = people,
    rows = NULL, columns = seq_len(variants)
  )
}

is_plink <- function(x) {
  inherits(x, "signlasso_plink")
}

#' @export
dim.signlasso_plink <- function(x) {
  c(nrow(x$people), nrow(x$variants))
}

#' @export
dimnames.signlasso_plink <- function(x) {
  list(x$people$name, x$variants$name)
}

#' @rdname read_plink
#' @export
`[.signlasso_plink` <- function(x, i, j, drop = FALSE) {
  if (nargs() < 3 + !missing(drop)) abort("Genotypes need two indices, as in `x[people, ]`.")
  pick <- function(index, names, argument) {
    if (is.factor(index)) index <- as.character(index)
    found <- rethrow_as(argument, unname(stats::setNames(seq_along(names), names)[index]))
    if (anyNA(found)) abort("`", argument, "` picks something that the genotypes do not have.")
    found
  }
  if (!missing(i)) {
    rows <- pick(i, x$people$name, "i")
    x$file$rows <- x$file$rows[rows] %||% rows
    x$people <- quick_frame(lapply(x$people, `[`, rows))
  }
  if (!missing(j)) {
    columns <- pick(j, x$variants$name, "j")
    x$file$columns <- x$file$columns[columns]
    x$variants <- quick_frame(lapply(x$variants, `[`, columns))
  }
  x
}

#' @rdname read_plink
#' @export
as.matrix.signlasso_plink <- function(x, ...) {
  check_dots_empty(...)
  structure(read_calls(x, fills_gaps = FALSE)$values, dimnames = dimnames(x))
}

read_calls <- function(x, fills_gaps) {
  if (prod(dim(x)) > limits$cells) too_large("x", prod(dim(x)), limits$cells, "value")
  call_rust("read_genotypes", list(file = x$file, fills_gaps = fills_gaps))
}

#' @export
print.signlasso_plink <- function(x, ...) {
  print_paragraph(
    "Genotypes of ", format(nrow(x), big.mark = ","), " people at ", counted(ncol(x), "variant"),
    " on ", counted(length(unique(x$variants$chromosome)), "chromosome"), ", in ",
    basename(x$file$path), "."
  )
  cat("People: ", enumerate(rownames(x)), "\nVariants: ", enumerate(colnames(x)), "\n", sep = "")
  invisible(x)
}
