# Each check returns the value, stripped of attributes, or names the argument
# and the cause.

check_flag <- function(value, name = deparse(substitute(value))) {
  if (!is.logical(value) || length(value) != 1 || is.na(value)) {
    abort("`", name, "` must be TRUE or FALSE, not ", describe_value(value), ".")
  }
  value[[1]]
}

check_choice <- function(value, choices, name = deparse(substitute(value)),
                         several = FALSE) {
  sized <- length(value) == 1 || (several && length(value) > 1)
  if (!is.character(value) || !sized || anyNA(match(value, choices))) {
    found <- if (is.character(value) && sized) setdiff(value, choices)[[1]] else value
    abort(
      "`", name, "` must be one of ", enumerate(quoted(choices), Inf),
      ", not ", describe_value(found), "."
    )
  }
  as.character(value)
}

# `size` is the length required, or NA for any but zero. Bounds are inclusive
# unless `open`. Infinity passes only if `infinite`.
check_numbers <- function(value, lower = -Inf, upper = Inf, size = 1,
                          whole = FALSE, open = FALSE, infinite = FALSE,
                          name = deparse(substitute(value))) {
  if (missing(value)) abort("`", name, "` is missing, with no default.")
  sized <- if (is.na(size)) length(value) > 0 else length(value) == size
  if (is.numeric(value) && sized) {
    if (length(value) > limits$values && is.na(size)) {
      too_large(name, length(value), limits$values, "value")
    }
    numbers <- as.double(value)
    inside <- if (open) {
      numbers > lower & numbers < upper
    } else {
      numbers >= lower & numbers <= upper
    }
    valid <- inside & (infinite | is.finite(numbers)) & !is.na(numbers)
    if (whole) valid <- valid & numbers == trunc(numbers)
    if (all(valid)) {
      return(numbers)
    }
    found <- numbers[!valid][[1]]
  } else {
    found <- value
  }
  abort(
    "`", name, "` must be ", describe_numbers(lower, upper, size, whole, open),
    ", not ", describe_value(found), "."
  )
}

describe_numbers <- function(lower, upper, size, whole, open) {
  noun <- if (whole) "whole number" else "number"
  amount <- if (is.na(size)) {
    paste0(noun, "s")
  } else if (size == 1) {
    paste("a", noun)
  } else {
    counted(size, noun)
  }
  plain <- function(bound) format(bound, big.mark = ",", scientific = 8)
  bounds <- c(
    if (lower > -Inf) paste(if (open) "above" else "at least", plain(lower)),
    if (upper < Inf) paste(if (open) "below" else "at most", plain(upper))
  )
  if (length(bounds) == 0) {
    return(paste(amount, "(finite)"))
  }
  paste0(amount, " (", paste(bounds, collapse = " and "), ")")
}

check_count <- function(value, lower = 1, upper = .Machine$integer.max,
                        size = 1, name = deparse(substitute(value))) {
  check_numbers(value, lower, upper, size, whole = TRUE, name = name)
}

check_probability <- function(value, name = deparse(substitute(value))) {
  check_numbers(value, 0, 1, open = TRUE, name = name)
}

# One value for each predictor. Names, if there are any, decide the order, and
# predictors that they leave out get the `default`.
check_per_predictor <- function(value, layout, ..., default = NULL,
                                name = deparse(substitute(value))) {
  given <- if (is.matrix(value)) rownames(value) else names(value)
  partial <- !is.null(default) && !is.null(given) && length(value) < layout$width
  size <- if (partial) NA else layout$width
  numbers <- check_numbers(value, size = size, ..., name = name)
  if (partial) {
    known <- fill_names(layout$names, layout$width)
    if (!all(given %in% known)) {
      abort("`", name, "` names ", quoted(setdiff(given, known)[[1]]), ", which is no predictor.")
    }
    return(replace(rep(default, layout$width), match_names(given, known, name), numbers))
  }
  if (is.null(given) || is.null(layout$names)) {
    return(numbers)
  }
  numbers[match_names(layout$names, given, name)]
}

is_square <- function(value) {
  is.numeric(value) && is.matrix(value) && nrow(value) == ncol(value)
}

check_dots_empty <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- c(...names(), "")[[1]]
  if (is.na(given) || !nzchar(given)) {
    abort("There are too many unnamed arguments.")
  }
  frames <- lapply(seq_len(sys.nframe()), sys.function)
  ours <- Filter(\(f) identical(environment(f), topenv()), frames)
  taking_dots <- Filter(\(names) "..." %in% names, lapply(ours, \(f) names(formals(f))))
  known <- setdiff(unlist(taking_dots), c("...", given))
  distance <- utils::adist(given, known)
  close <- known[distance == min(distance, Inf) & distance <= nchar(given) / 3]
  hint <- if (given %in% c("s", "mode", "alpha", "newx", "normalize", "foldid", "nfolds")) {
    " For lars' and glmnet's arguments, see ?`signlasso-switching`."
  } else if (length(close) > 0) {
    paste0(" Did you mean `", close[[1]], "`?")
  }
  abort("`", given, "` is not an argument here.", hint)
}

# The limits that ?signlasso states.
limits <- list(
  values = 1e6,
  grid = 10000,
  replicates = 1e7,
  cells = 2^31 - 1,
  levels = 1999,
  variables = 5000,
  terms = 50000,
  encoded_cells = 2.5e8,
  intervals = 5000,
  summary_columns = 10000,
  knockoff_columns = 5000,
  threshold_columns = 2000
)

too_large <- function(name, found, limit, noun, advice = NULL) {
  abort(
    "`", name, "` asks for ", counted(found, noun), ", but the limit is ",
    counted(limit, noun), ".", advice,
    class = "signlasso_size_error"
  )
}
