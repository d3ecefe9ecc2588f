# Offsets, and the other parts of a formula that are not predictors.

# Takes offset(), strata() and cluster() out of a formula, as a list of each one's arguments.
formula_specials <- function(formula) {
  found <- list()
  if (any(c("offset", "strata", "cluster") %in% all.names(formula))) {
    terms <- terms_with_dot(formula, ".column_1_")
    variables <- Filter(is.call, as.list(attr(terms, "variables"))[-(1:2)])
    for (variable in variables) {
      kind <- sub("^(stats|survival)::", "", deparse1(variable[[1]]))
      if (kind %in% c("offset", "strata", "cluster") && !deparse1(variable) %in% crossed(terms)) {
        found[[kind]] <- c(found[[kind]], as.list(variable)[-1])
        formula[[3]] <- call("-", formula[[3]], variable)
      }
    }
  }
  c(list(formula = formula), found)
}

crossed <- function(terms) {
  factors <- attr(terms, "factors")
  if (length(factors) > 0) {
    rownames(factors)[rowSums(factors[, attr(terms, "order") > 1, drop = FALSE]) > 0]
  }
}

# Adds to a source the values of its formula's specials. `allowed` are its arguments by row.
add_specials <- function(source, allowed, formula) {
  for (name in setdiff(names(source$specials), "formula")) {
    if (!name %in% allowed) abort("`formula` has ", name, "(), which this function does not take.")
    codes <- source$specials[[name]]
    values <- lapply(codes, function(code) {
      columns <- read_named(source$columns, all.vars(code))
      value <- rethrow_as("formula", eval(code, columns, environment(formula)))
      (if (name == "offset") read_numbers else read_row_values)(value, source$given_rows, name)
    })
    values <- c(values, source$by_row[names(source$by_row) == name])
    source$by_row[[name]] <- if (name == "offset") Reduce(`+`, values) else interaction(values)
  }
  source
}

# The sum of the formula's offsets and the `argument`, if the data's columns decide it.
offset_formula <- function(source, argument, formula) {
  if (is.character(argument)) argument <- as.name(argument[[1]])
  if (is.call(argument) && identical(argument[[1]], quote(`~`))) argument <- argument[[2]]
  code <- Reduce(\(a, b) call("+", a, b), c(source$specials$offset, argument))
  if (length(all.vars(code)) > 0 && all(all.vars(code) %in% names(source$columns))) {
    stats::as.formula(call("~", code), environment(formula))
  }
}

# The offset of new rows: as `given`, or else as the fit's own was computed from its data.
new_offset <- function(training, newdata, given, rows) {
  if (is.null(training$extras$offset)) {
    return(if (!is.null(given)) abort("`offset` was given, but the fit has none."))
  }
  code <- training$offset_code
  if (is.null(given) && !is.null(code) && all(all.vars(code) %in% colnames(newdata))) {
    columns <- read_named(as.list(as.data.frame(newdata)), all.vars(code))
    given <- rethrow_as("newdata", eval(code[[2]], columns, environment(code)))
  }
  if (is.null(given)) abort("`offset` is needed to predict from this fit.")
  if (length(given) == 1) given <- rep(check_numbers(given, name = "offset"), rows)
  read_numbers(given, rows, "offset")
}
