# Formulas. R's own code for them is quadratic in the number of terms, so it only
# sees formulas that need it, and then without thousands of plain columns.

formula_source <- function(formula, data, covariates) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort("`formula` must be a formula with a response, such as `y ~ .`.")
  }
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && !is.list(data)) {
    abort("`data` must be a data frame, not ", describe_value(data), ".")
  }
  data <- as.list(data)
  names(data) <- fill_names(names(data), length(data))
  response <- all.vars(formula[[2]])
  inputs <- data[match_names(intersect(response, names(data)), names(data), "data")]
  y <- blaming("formula", eval(formula[[2]], inputs, environment(formula)))
  y_name <- deparse1(formula[[2]])
  y <- check_row_values(y, NROW(y), y_name)
  if (length(y) == 0) abort("`data` is empty: it has no rows.")

  if (inherits(covariates, "formula")) {
    reserved <- all.vars(covariates)
    covariates <- formula_table(covariates, data, length(y), response, "")
  } else if (is.character(covariates) && !is.matrix(covariates)) {
    reserved <- covariates
    own <- match_names(covariates, names(data), "data")
    covariates <- frame_table(data[own], length(y), "data")
  } else {
    reserved <- names(covariates) %||% colnames(covariates)
    if (!is.null(covariates)) covariates <- as_table(covariates, "covariates")
  }
  predictors <- formula_table(formula, data, length(y), response, reserved)
  list(
    predictors = predictors, covariates = covariates, y = y, y_name = y_name,
    intercept = predictors$intercept
  )
}

formula_table <- function(formula, data, rows, response, reserved) {
  parts <- split_formula(formula[[length(formula)]])
  symbols <- vapply(parts$terms, \(t) if (is.name(t)) as.character(t) else "", "")
  constant <- vapply(parts$terms, is.numeric, NA)
  simple <- symbols == "." | symbols %in% names(data)
  if (any(symbols[parts$added] %in% response)) {
    abort("`formula` has its response among the predictors.")
  }
  listed <- as.list(symbols)
  listed[symbols == "."] <- list(setdiff(names(data), response))
  plain <- setdiff(
    unlist(listed[simple & parts$added]),
    c(symbols[simple & !parts$added], reserved)
  )
  constants <- (unlist(parts$terms[constant]) != 0) == parts$added[constant]
  intercept <- utils::tail(c(TRUE, constants), 1)

  frame <- NULL
  if (!all(simple | constant)) {
    others <- lapply(parts, `[`, !simple & !constant)
    mentioned <- unlist(lapply(others$terms, all.vars))
    # Few columns keep lm()'s order; of many, only those that codings depend on.
    few <- length(plain) <= 200 || "." %in% mentioned
    shared <- if (few) plain else intersect(plain, mentioned)
    plain <- setdiff(plain, shared)
    listed[!simple] <- list(NULL)
    formula <- join_formula(
      parts, lapply(listed, intersect, shared), constant, intercept,
      environment(formula)
    )
    if ("." %in% mentioned) mentioned <- setdiff(names(data), c(response, reserved))
    used <- intersect(names(data), c(mentioned, shared))
    frame <- model_frame(formula, data[match_names(used, names(data), "data")], rows)
  }
  variables <- data[match_names(as.character(plain), names(data), "data")]
  c(frame_table(variables, rows, "data"), list(frame = frame, intercept = intercept))
}

# The operands of the top-level sum, in order, and whether each is added.
split_formula <- function(code) {
  terms <- list()
  added <- logical()
  while (is.call(code) && is.name(code[[1]]) &&
           as.character(code[[1]]) %in% c("+", "-")) {
    terms[[length(terms) + 1]] <- code[[length(code)]]
    added[[length(terms)]] <- identical(code[[1]], quote(`+`))
    code <- if (length(code) == 3) code[[2]] else 1
  }
  list(terms = rev(c(terms, code)), added = rev(c(added, TRUE)))
}

# Rebuilds the formula with the columns `listed` for each simple term.
join_formula <- function(parts, listed, constant, intercept, environment) {
  code <- as.double(intercept)
  for (k in which(!constant)) {
    terms <- if (is.null(listed[[k]])) parts$terms[k] else lapply(listed[[k]], as.name)
    for (term in terms) code <- call(if (parts$added[[k]]) "+" else "-", code, term)
  }
  structure(call("~", code), class = "formula", .Environment = environment)
}

model_frame <- function(formula, variables, rows) {
  frame <- blaming("formula", {
    data <- list2DF(variables[vapply(variables, NCOL, 0) == 1], rows)
    for (name in setdiff(names(variables), names(data))) data[[name]] <- variables[[name]]
    stats::model.frame(formula, data, na.action = stats::na.pass)
  })
  if (nrow(frame) != rows) {
    abort("The terms of `formula` do not have one value for each row.")
  }
  if (!is.null(attr(attr(frame, "terms"), "offset"))) {
    abort("`formula` has an offset. Subtract it from the response instead.")
  }
  attr(attr(frame, "terms"), "inputs") <- names(variables)
  frame
}

learn_terms <- function(frame, name) {
  if (is.null(frame)) {
    return(NULL)
  }
  list(
    terms = attr(frame, "terms"),
    codings = learn_codings(frame_table(as.list(frame), nrow(frame), name), TRUE)
  )
}

new_frame <- function(table, learnt) {
  if (is.null(learnt)) {
    return(NULL)
  }
  inputs <- attr(learnt$terms, "inputs")
  found <- match_names(inputs, names(table$variables), table$name)
  model_frame(learnt$terms, table$variables[found], table$rows)
}

encode_terms <- function(frame, learnt, name) {
  if (is.null(learnt)) {
    return(NULL)
  }
  codings <- learnt$codings[match(seq_along(frame), vapply(learnt$codings, `[[`, 0L, "at"))]
  for (at in seq_along(frame)) {
    frame[[at]] <- encode_term(frame[[at]], names(frame)[[at]], codings[[at]], name)
  }
  attr(frame, "terms") <- learnt$terms
  matrix <- blaming("formula", stats::model.matrix(learnt$terms, frame))
  matrix <- matrix[, attr(matrix, "assign") > 0, drop = FALSE]
  names <- colnames(matrix)
  for (variable in names(frame)) {
    names <- gsub(deparse(as.name(variable), backtick = TRUE), variable, names, fixed = TRUE)
  }
  split_columns(matrix, names)
}

# One column of a model frame, checked against its coding, for model.matrix().
encode_term <- function(column, variable, coding, name) {
  encoded <- encode_variable(column, variable, coding, name)
  contrasts <- coding$contrasts
  if (length(contrasts) > 1) {
    column <- factor(as.character(column), rownames(contrasts))
    structure(column, contrasts = contrasts)
  } else if (length(encoded) == 1) {
    encoded[[1]]
  } else {
    column
  }
}

# As update.formula(), which cannot cope with a dot in the old formula.
substitute_dots <- function(new, old) {
  fill <- function(code, with) do.call(substitute, list(code, list(. = with)))
  if (length(new) == 3) old[[2]] <- fill(new[[2]], old[[2]])
  old[[3]] <- fill(new[[length(new)]], old[[3]])
  old
}
