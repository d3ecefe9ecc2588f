# A source is what a call holds before its rows are chosen: tables of `predictors` and `covariates`,
# the response, and the values `by_row`.

is_absent <- function(covariates) {
  is.null(covariates) || (
    length(covariates) == 0 && (is.vector(covariates) || !is.null(dim(covariates)))
  )
}

table_source <- function(x, y, covariates, intercept, family) {
  mutable <- inherits(x, "data.table") || inherits(covariates, "data.table")
  if (is.character(covariates) && !is.matrix(covariates) && length(covariates) > 0) {
    if (is.data.frame(x)) x <- quick_frame(as.list(x), rows = nrow(x))
    own <- match_names(covariates, colnames(x), "x")
    covariates <- x[, own, drop = FALSE]
    if (is_plink(x)) covariates <- read_used(x, own)$values |> `colnames<-`(colnames(x)[own])
    x <- x[, -own, drop = FALSE]
  }
  y <- by_person(y, x, "y")
  if (!is_absent(covariates)) covariates <- by_person(covariates, x, "covariates")
  # Cox's baseline hazard takes the place of an intercept.
  intercept <- intercept || inherits(y, "Surv")
  predictors <- as_table(x, "x", intercept)
  outcome <- read_outcome(y, predictors$rows, "y", family)
  c(outcome, list(
    predictors = predictors, y_name = "y",
    covariates = if (!is_absent(covariates)) as_table(covariates, "covariates", intercept),
    intercept = intercept, mutable = mutable
  ))
}

formula_source <- function(formula, data, covariates, intercept, family) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort("`formula` must be a formula with a response, such as `y ~ .`.")
  }
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && (!is.list(data) || is_plink(data))) {
    abort("`data` must be a data frame, not ", describe_value(data), ".")
  }
  columns <- as_columns(data)
  response <- all.vars(formula[[2]])
  y <- rethrow_as(
    "formula", eval(formula[[2]], read_named(columns, response), environment(formula))
  )
  y_name <- deparse1(formula[[2]])
  outcome <- read_outcome(y, NROW(y), y_name, family)
  y <- outcome$y
  specials <- formula_specials(formula)
  formula <- specials$formula
  if (identical(outcome$family, "cox")) {
    intercept <- TRUE
    formula[[3]] <- call("+", formula[[3]], 1)
  }
  grouping <- unlist(lapply(c(specials$strata, specials$cluster), all.vars))
  if (length(y) == 0) abort("`data` is empty: it has no rows.")
  fixed <- if (!is_absent(covariates)) {
    formula_covariates(
      covariates, formula, columns, length(y), intercept && probe_dot(formula)$intercept
    )
  }
  if (is.name(formula[[2]]) && response %in% fixed$names) {
    abort("`covariates` includes the response.")
  }
  predictors <- formula_table(
    formula, columns, length(y), "data", intercept, c(fixed$names, grouping), fixed$terms
  )
  if (is.null(predictors)) abort("`formula` has no predictors.")
  list(
    predictors = predictors, covariates = fixed$table, y = y, y_name = y_name,
    intercept = predictors$intercept, columns = columns, specials = specials,
    by_row = outcome$by_row, family = outcome$family,
    mutable = inherits(data, "data.table") || inherits(covariates, "data.table")
  )
}

# The covariates' table, the columns that they use, and those of their terms that `formula` shares.
formula_covariates <- function(covariates, formula, columns, rows, intercept) {
  mentioned <- all.vars(formula)
  if (inherits(covariates, "formula")) {
    if (length(covariates) != 2) abort("`covariates` must be a one-sided formula, such as `~ age`.")
    # Whether there is an intercept is for `formula` to say.
    covariates[[2]] <- call("+", covariates[[2]], 1)
    table <- formula_table(covariates, columns, rows, "data", intercept, mentioned)
    names <- table$encoding$inputs
    terms <- lapply(attr(table$encoding$terms, "term.labels"), str2lang)
  } else {
    if (is.character(covariates) && !is.matrix(covariates)) {
      covariates <- quick_frame(
        columns[match_names(covariates, names(columns), "data")], rows = rows
      )
    }
    table <- as_table(covariates, "covariates", intercept)
    names <- colnames(covariates)
    terms <- lapply(intersect(names, mentioned), as.name)
  }
  list(
    table = table, names = names, terms = Filter(\(term) all(all.vars(term) %in% mentioned), terms)
  )
}
