# The opening line of a printout.
print_heading <- function(title, fit) {
  training <- fit$training
  omitted <- length(training$na.action)
  cat(
    title, ": ", if (!is.null(training$summary)) "summary statistics of ",
    counted(training$summary$n %||% training$rows, "row"),
    if (omitted > 0) paste0(" (", omitted, " left out)"),
    ", ", counted(training$layout$width, "predictor"),
    if (!is.null(training$covariates)) {
      paste0(", ", counted(training$covariates$width, "covariate"))
    },
    "\n",
    sep = ""
  )
  if (!is.null(training$family)) print_paragraph(describe_outcome(training))
  if (!is.null(training$summary)) lapply(describe_disagreement(training$summary), print_paragraph)
  if (omitted > 0) {
    print_paragraph("Rows were left out for ", describe_missing(training$missing), ".")
  }
}

print_paragraph <- function(...) {
  writeLines(strwrap(paste0(...), width = min(getOption("width"), 80)))
}

print_nonzero <- function(coefficients, most = 30) {
  nonzero <- coefficients[coefficients != 0]
  if (length(nonzero) == 0) {
    return(cat("Every coefficient is zero.\n"))
  }
  print(noquote(short(utils::head(nonzero, most))))
  if (length(nonzero) > most) {
    cat("and", length(nonzero) - most, "more: see coef().\n")
  }
}

short <- function(numbers, digits = 4) {
  digits <- rep_len(replace(digits, is.na(digits), 4), length(numbers))
  shown <- vapply(seq_along(numbers), \(k) format(numbers[[k]], digits = digits[[k]]), "")
  stats::setNames(shown, names(numbers))
}

# Text to the left and numbers to the right, with no wrapping.
print_rows <- function(table, most = 40) {
  shown <- utils::head(table, most)
  columns <- Map(function(name, values) {
    numeric <- name %in% c(
      "estimate", "odds_ratio", "rate_ratio", "hazard_ratio", "interval", "p_value", "statistic",
      "probability", "size"
    )
    format(c(name, values), justify = if (numeric) "right" else "left")
  }, names(shown), shown)
  writeLines(trimws(do.call(paste, c("", unname(columns), sep = "  ")), "right"))
  if (nrow(table) > most) {
    cat("  and", nrow(table) - most, "more: see as.data.frame().\n")
  }
}

sign_symbols <- function(signs) {
  c("-", "", "+")[sign(signs) + 2]
}

# The noise that a fit allowed for, or NULL.
describe_allowed <- function(fit) {
  allowed <- fit[["allowed"]]
  shown_by <- sprintf(
    " (rows with the same %s)", column_names(fit$training, c(integer(), allowed$cluster_column))
  )
  found <- c(
    if (isTRUE(allowed$unequal_variance)) {
      if (is.null(fit$training$family)) "unequal variance" else "extra variance"
    },
    if (length(allowed$background) > 0) {
      sprintf("relatives or many tiny effects (%.0f%% of the noise)", 100 * allowed$background)
    },
    if (isTRUE(allowed$separation)) "separation, by Firth's estimates",
    if (isTRUE(allowed$heavy_tails)) "outliers or skew",
    if (isTRUE(allowed$serial)) "correlated neighbouring rows",
    if (isTRUE(allowed$clusters > 0)) paste0(counted(allowed$clusters, "cluster"), shown_by),
    if (isTRUE(allowed$copies > 0)) counted(allowed$copies, "copied row")
  )
  if (length(found) > 0) paste0("Allowed for ", toString(found), ".")
}
