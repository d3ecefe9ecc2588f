# How a response is read for each family. The training data get:
#   family   NULL for squared error; else its `name`, and for yes or no the two `levels`
#   extras   what else each row has: `offset`, `trials`, `start`, `stop` and `strata`
#   offset_code  a one-sided formula that gives the offset of new rows

check_family <- function(family) {
  if (is.function(family)) family <- rethrow_as("family", family())
  if (inherits(family, "family")) {
    links <- c(gaussian = "identity", binomial = "logit", poisson = "log")
    if (!identical(unname(links[family$family]), family$link)) {
      abort("`family` must be gaussian(), binomial() or poisson(), with its usual link.")
    }
    family <- family$family
  }
  if (!is.null(family)) check_choice(family, c("gaussian", "binomial", "poisson", "cox"))
}

# The response `y`, its other columns `by_row`, and the `family` that it implies.
read_outcome <- function(value, rows, name, family) {
  if (is.data.frame(value) && length(value) == 1) value <- value[[1]]
  if (inherits(value, "Surv")) {
    return(read_survival(value, rows, name, family))
  }
  if (identical(family, "cox")) abort("`", name, "` must be a survival::Surv() for Cox's model.")
  if (identical(family, "binomial") && NCOL(value) == 2) {
    counts <- lapply(1:2, \(k) read_numbers(value[, k, drop = TRUE], rows, name))
    if (any(unlist(counts) < 0, na.rm = TRUE)) abort("`", name, "` has a negative count.")
    trials <- counts[[1]] + counts[[2]]
    y <- ifelse(trials > 0, counts[[1]] / trials, 0)
    return(list(y = y, by_row = list(trials = trials), family = family))
  }
  if ((is.factor(value) || is.character(value)) && (family %||% "binomial") == "binomial") {
    return(list(y = read_row_values(value, rows, name), family = "binomial"))
  }
  list(y = read_numbers(value, rows, name), family = family)
}

read_survival <- function(value, rows, name, family) {
  if ((family %||% "cox") != "cox") {
    abort("`", name, "` holds survival times, which need a function with `family = \"cox\"`.")
  }
  if (!attr(value, "type") %in% c("right", "counting")) {
    abort("`", name, "` must be right-censored or start-stop times, with one kind of event.")
  }
  columns <- lapply(seq_len(ncol(value)), \(k) read_numbers(unclass(value)[, k], rows, name))
  times <- utils::head(columns, -1)
  names(times) <- utils::tail(c("start", "stop"), length(times))
  list(y = columns[[length(columns)]], by_row = times, family = "cox")
}

# Once the rows are known. If `guesses`, a response of zeros and ones is a yes or a no.
settle_outcome <- function(source, guesses) {
  y <- source$y
  name <- source$y_name
  family <- source$family
  levels <- NULL
  if (!is.numeric(y)) {
    levels <- two_levels(y, name)
    y <- match(y, levels) - 1
  }
  check_finite(y, name, source$kept)
  if (is.null(family) && guesses && all(y == 0 | y == 1) && any(y != y[[1]])) family <- "binomial"
  extras <- source$by_row[intersect(names(source$by_row), outcome_extras)]
  if (!is.null(extras$strata)) {
    if (!identical(family, "cox")) abort("`strata` needs a survival response.")
    extras$strata <- as.double(match(extras$strata, unique(extras$strata), incomparables = NA))
  }
  for (part in names(extras)) {
    check_finite(extras[[part]], if (part %in% c("offset", "strata")) part else name, source$kept)
  }
  if ((family %||% "gaussian") != "gaussian") {
    check_outcome(y, extras, family, name)
    family <- list(name = family, levels = levels)
  }
  list(y = y, family = if (is.list(family)) family, extras = if (length(extras) > 0) extras)
}

outcome_extras <- c("offset", "trials", "start", "stop", "strata")

two_levels <- function(y, name) {
  levels <- levels(factor(y))
  if (length(levels) > 2 && is.character(y)) check_numbers_as_text(levels, paste0("`", name, "`"))
  if (length(levels) != 2 || anyDuplicated(tolower(trimws(levels)))) {
    abort(
      "`", name, "` must be numeric or have two levels, but has ", enumerate(quoted(levels)), "."
    )
  }
  levels
}

check_outcome <- function(y, extras, family, name) {
  wrong <- y < 0 | (family == "binomial" & y > 1)
  if (any(wrong)) {
    abort(
      "`", name, "` has the value ", short(y[wrong][[1]]), ", but the ", family, " family needs ",
      if (family == "binomial") "values from 0 to 1, or a factor." else "counts."
    )
  }
  if (max(y) > 1e15) abort("`", name, "` has counts above 1e15, which cannot be held exactly.")
  if (all(y == 0) || (family == "binomial" && all(y == 1))) {
    abort("`", name, "` has nothing to explain: ", switch(family,
      cox = "every row is censored.", poisson = "every count is zero.", "it has only one result."
    ))
  }
  if (any(abs(extras$offset %||% 0) > 200)) {
    abort("`offset` has values beyond 200. It is added to the link, so take its logarithm.")
  }
}

likelihood_request <- function(data) {
  extras <- data$extras
  if (!is.null(data$family)) {
    times <- if (data$family$name == "cox") {
      list(
        start = extras$start %||% rep(-Inf, data$rows), stop = extras$stop,
        stratum = extras$strata %||% numeric(data$rows)
      )
    }
    list(family = data$family$name, offset = extras$offset, trials = extras$trials, times = times)
  }
}

family_name <- function(training) {
  training$family$name %||% "gaussian"
}

# What the exponential of a coefficient is, or NULL.
ratio_name <- function(training) {
  switch(family_name(training),
    binomial = "odds_ratio", poisson = "rate_ratio", cox = "hazard_ratio"
  )
}

describe_outcome <- function(training) {
  events <- sum(training$y * (training$extras$trials %||% 1))
  switch(family_name(training),
    binomial = paste0(
      "Logistic model of ", counted(round(events), "event"),
      if (!is.null(training$family$levels)) {
        paste0(
          ": ", quoted(training$family$levels[[2]]), " against ",
          quoted(training$family$levels[[1]])
        )
      }, "."
    ),
    poisson = "Poisson model of counts.",
    cox = paste0("Cox model of ", counted(events, "event"), ".")
  )
}
