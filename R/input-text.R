# Refuses text that would turn into meaningless dummies.

text_patterns <- local({
  month <- "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?"
  dates <- c(
    "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}", "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}",
    paste0("[0-9]{1,2}[-/. ]*", month, "[-/, ]*[0-9]{2,4}"),
    paste0(month, " [0-9]{1,2},? [0-9]{4}"), "[0-9]{1,2}:[0-9]{2}"
  )
  list(
    gap = "^([[:punct:] ]*|#?n[./]?a[.]?|nan|null|missing|#[a-z/0]+[!?])$",
    number = "^[-+\u2212]?([0-9][0-9.,' ]*|[.,][0-9]+)(e[-+]?[0-9]+)?$|^[-+]?inf$",
    # With a unit, a currency or a limit of detection.
    measurement = "^[^[:alnum:]]{0,3}[0-9][0-9.,' ]*[^0-9]{0,8}$",
    date = paste0("^([a-z]{3,9},? )?(", paste(dates, collapse = "|"), ")([t :].*)?$")
  )
})

looks_like <- function(values, kind) {
  grepl(text_patterns[[kind]], tolower(trimws(values, whitespace = "[\\h\\v]")))
}

check_text <- function(column, label) {
  values <- unique(as.vector(column))
  remedy <- " If these are categories, make it a factor."
  filled <- values[!looks_like(values, "gap")]
  is_date <- looks_like(filled, "date")
  if (mostly(is_date, values)) {
    abort(
      label, " holds dates or times as text, such as ", quoted(filled[is_date][[1]]),
      ". Convert it with as.Date() or as.POSIXct().", remedy
    )
  }
  check_numbers_as_text(values, label, remedy)
  folded <- tolower(trimws(values, whitespace = "[\\h\\v]"))
  if (anyDuplicated(folded)) {
    twins <- values[folded == folded[[anyDuplicated(folded)]]]
    abort(
      label, " has labels that differ only by case or spaces: ", enumerate(quoted(twins)),
      ". Tidy them with tolower() and trimws(), or make it a factor if they really differ."
    )
  }
  if (length(values) > max(10, length(column) / 2)) refuse_id(values, length(column), label)
}

# Two values give one dummy, which means what the numbers or dates would.
mostly <- function(matches, values) {
  sum(matches) > length(matches) / 2 && (length(values) > 2 || length(matches) < length(values))
}

check_numbers_as_text <- function(values, label, remedy = NULL) {
  values <- values[!is.na(values)]
  filled <- !looks_like(values, "gap")
  is_number <- looks_like(values, "number")
  # A few measurements, such as "5 mg" and "10 mg", are labels.
  measured <- sum(filled) > 10 && mostly(looks_like(values, "measurement")[filled], values)
  if (mostly(is_number[filled], values) || measured) refuse_numbers(values, label, remedy)
}

# A factor is taken at its word, but for numbers with a mark for gaps.
check_levels <- function(levels, rows, label) {
  is_gap <- looks_like(levels, "gap")
  others <- levels[!is_gap & !is.na(levels)]
  if (any(is_gap) && length(others) > 1 && all(looks_like(others, "number"))) {
    refuse_numbers(levels, label, " If these are categories, give the gap a name.")
  }
  if (length(levels) == rows && rows > 4) refuse_id(levels, rows, label)
  if (length(levels) > limits$levels) {
    abort(
      label, " has ", counted(length(levels), "level"), ", but the limit is ",
      counted(limits$levels, "level"), ". Leave it out, or give Matrix::sparse.model.matrix() ",
      "of the data as `x`.",
      class = "signlasso_size_error"
    )
  }
}

refuse_numbers <- function(values, label, remedy) {
  unreadable_first <- order(!is.na(suppressWarnings(as.numeric(values))))
  abort(
    label, " holds numbers as text, such as ",
    toString(quoted(utils::head(values[unreadable_first], 3))),
    ". Convert it to numbers, with NA for gaps: see `na.strings` and `dec` in ?read.csv.", remedy
  )
}

refuse_id <- function(values, rows, label) {
  abort(
    label, " has ", length(values), " different values in ", rows, " rows, such as ",
    quoted(values[[1]]), ", so it looks like an id and not a predictor. Leave it out."
  )
}
