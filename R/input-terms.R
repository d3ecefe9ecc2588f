# terms() decides what a formula means. It is quadratic in the number of columns, and parses
# their names. So each column that only a dot refers to goes by an alias, and a run of columns
# that are plain numbers, and only summed, shares one alias and is never copied.

# The terms of `formula` without its response, and the alias of each of the `dotted` columns.
# `always` lists terms that are in the model anyway: they bear on codings, and are left out.
read_terms <- function(formula, columns, dotted, always, intercept) {
  names <- names(columns)[dotted]
  anonymous <- !names %in% all.vars(formula) | names == "."
  shape <- probe_dot(formula)
  intercept <- intercept && shape$intercept
  plain <- anonymous & shape$degree == 0
  if (any(plain)) plain <- plain & inspect_columns(columns[dotted])$bare
  # Without an intercept a logical may need a column for each of its values.
  if (!intercept) plain <- plain & !vapply(columns[dotted], is.logical, NA)
  run <- cumsum(!plain | !c(FALSE, plain[-length(plain)]))
  check_term_count(max(0, run), shape$degree)
  symbols <- sprintf(".column_%d_", seq_len(max(0, run)))
  symbols[run[!anonymous]] <- names[!anonymous]

  rhs <- length(formula)
  for (term in always) formula[[rhs]] <- call("+", formula[[rhs]], term)
  terms <- terms_with_dot(formula, symbols)
  for (term in always) formula[[rhs]] <- call("-", formula[[rhs]], term)
  own <- if (length(always) > 0) terms_with_dot(formula, symbols) else terms
  if (rhs == 2 && !is.null(attr(terms, "offset"))) {
    abort("`covariates` has an offset. Put it in the formula, or give `offset`.")
  }
  if (rhs == 3 && any(labels(own) %in% rownames(attr(own, "factors"))[1])) {
    abort("`formula` has its response among the predictors.")
  }
  attr(terms, "intercept") <- as.integer(intercept)
  list(
    terms = keep_terms(terms, labels(terms) %in% labels(own)), symbols = symbols[run], plain = plain
  )
}

terms_with_dot <- function(formula, symbols) {
  dot <- quick_frame(stats::setNames(rep(list(0), length(symbols)), symbols), rows = 1)
  # It warns of variables beside a dot that are not in the data, which are checked elsewhere.
  rethrow_as("formula", suppressWarnings(stats::terms(formula, data = dot)))
}

# Whether the formula has an intercept, and the most dotted columns in any interaction.
probe_dot <- function(formula) {
  symbols <- sprintf(".column_%d_", 1:4)
  terms <- terms_with_dot(formula, symbols)
  crossed <- attr(terms, "order") > 1
  factors <- attr(terms, "factors")
  degrees <- if (any(crossed)) colSums(
    factors[rownames(factors) %in% symbols, crossed, drop = FALSE] > 0
  )
  list(intercept = attr(terms, "intercept") == 1, degree = max(0, degrees))
}

check_term_count <- function(columns, degree) {
  count <- max(choose(columns, 0:degree))
  if (columns > limits$variables) {
    advice <- " Columns of plain numbers under a dot do not count, unless they interact."
    too_large("formula", columns, limits$variables, "variable", advice)
  } else if (count > limits$terms) {
    too_large("formula", count, limits$terms, "term")
  }
}

# As drop.terms(), but the terms that stay keep their codings. Unused variables go too.
keep_terms <- function(terms, keep) {
  factors <- attr(terms, "factors")
  if (!any(keep)) {
    return(NULL)
  }
  used <- rowSums(factors[, keep, drop = FALSE]) > 0
  set_terms(terms, as.list(attr(terms, "variables"))[-1][used], factors[used, keep, drop = FALSE])
}

# `terms` with these variables and this table of which are in each term.
set_terms <- function(terms, variables, factors) {
  structure(
    quote(~.),
    variables = as.call(c(quote(list), variables)), factors = factors,
    term.labels = colnames(factors), order = as.integer(colSums(factors > 0)),
    intercept = attr(terms, "intercept"), response = 0L,
    # Bare columns need no environment, which a saved fit would carry along.
    .Environment = if (all(vapply(variables, is.name, NA))) baseenv() else environment(terms),
    class = c("terms", "formula")
  )
}

# As update.formula(), which needs the old formula's dot spelt out.
update_formula <- function(old, new, inputs) {
  fill <- function(code, with) do.call(substitute, list(code, list(. = with)))
  if (length(new) == 3) {
    response <- fill(new[[2]], old[[2]])
    # The old dot must not gain the old response, nor lose what the new one is made of.
    dot <- quote(.)
    before <- all.vars(old[[2]])
    after <- all.vars(response)
    for (name in setdiff(before, after)) dot <- call("-", dot, as.name(name))
    moved <- if (!is.name(response)) intersect(setdiff(after, before), inputs)
    for (name in moved) dot <- call("+", dot, as.name(name))
    old[2:3] <- list(response, fill(old[[3]], dot))
  }
  old[[3]] <- fill(new[[length(new)]], old[[3]])
  old
}
