# How a recover_signs() fit is shown.

verdict_reasons <- c(
  confirmed = "",
  rivalled = "it or a rival matters",
  weak = "chance or other predictors could explain it",
  uneven_noise = "unequal or shared noise could explain it",
  thin = "rests on too few rows",
  non_normal = "outliers or skew could explain it"
)

#' @rdname recover_signs
#' @param row.names,optional Not used.
#' @export
as.data.frame.signlasso_signs <- function(x, row.names = NULL, # nolint: object_name_linter.
                                          optional = FALSE, ...) {
  x <- open_fit(x, "x")
  coefficient <- unname(stats::coef(x)[x$column + 1])
  confirmed <- x$verdict == "confirmed"
  bounds <- intervals(x, 0.95)
  joined <- function(items) vapply(items, paste, "", collapse = ", ", USE.NAMES = FALSE)
  table <- data.frame(
    predictor = column_names(x$training, x$column),
    sign = as.integer(sign(ifelse(confirmed, x$estimate, coefficient))),
    estimate = x$estimate, std_error = x$std_error, statistic = x$statistic,
    conf_low = bounds$low, conf_high = bounds$high, p_value = x$p_value, coefficient = coefficient,
    status = c("uncertain", "confirmed")[1 + confirmed],
    reason = unname(verdict_reasons[x$verdict]), group = x$verdict == "rivalled",
    rivals = joined(x$rivals), rows = joined(x$decisive_rows)
  )
  ratio <- ratio_name(x$training)
  if (!is.null(ratio)) {
    table[c(ratio, "ratio_low", "ratio_high")] <- exp(table[c("estimate", "conf_low", "conf_high")])
  }
  table <- with_places(table, x$training, x$column)[report_order(x), ]
  rownames(table) <- NULL
  table
}

report_order <- function(fit) {
  order(fit$verdict != "confirmed", fit$verdict != "rivalled")
}

#' @export
print.signlasso_signs <- function(x, ...) {
  x <- open_fit(x, "x")
  table <- as.data.frame(x)
  print_heading("Sign recovery", x)
  table$sign <- sign_symbols(table$sign)
  effect <- ratio_name(x$training) %||% "estimate"
  ends <- table[paste0(if (effect == "estimate") "conf" else "ratio", c("_low", "_high"))]
  # A ratio near one needs more digits.
  digits <- 3 + (effect != "estimate") * pmin(8, pmax(0, -ceiling(log10(abs(table$estimate)))))
  table[[effect]] <- short(table[[effect]], digits + 1)
  table$interval <- sprintf("%s to %s", short(ends[[1]], digits), short(ends[[2]], digits))
  table$p_value <- format.pval(table$p_value, digits = 1, eps = 1e-15)
  confirmed <- table$status == "confirmed"
  groups <- open_groups(x)
  cat("\n")
  if (any(confirmed)) {
    print_paragraph(
      "Confirmed, with the chance of any wrong sign held to ", format(100 * x$fwer), "%:"
    )
    table$at <- describe_places(table)
    shown <- c("predictor", "at", "sign", effect, if (!anyNA(x$p_value)) c("interval", "p_value"))
    print_rows(table[confirmed, intersect(shown, names(table))])
    cat("\n")
  } else if (nrow(groups) == 0) {
    print_paragraph("Nothing is confirmed: ", explain_nothing(x), ".")
    cat("\n")
  }
  if (nrow(groups) > 0) {
    print_paragraph("Likely, if few predictors matter, to be at least one in each group:")
    print_rows(groups)
    cat("\n")
  }
  rest <- table[!confirmed & !table$group, ]
  reasons <- split(rest$predictor, rest$reason)
  fragile <- utils::head(table[nzchar(table$rows), ], 3)
  notes <- c(
    sprintf("Uncertain, as %s: %s.", names(reasons), vapply(reasons, enumerate, "")),
    if (isTRUE(x[["location"]]$error > 0.1)) {
      "The sampler's chains disagree, so probabilities are rough."
    },
    sprintf(
      "The evidence for %s rests on %s %s.", fragile$predictor,
      ifelse(grepl(",", fragile$rows), "rows", "row"), fragile$rows
    ),
    describe_references(x), describe_basis(x)
  )
  for (note in notes) print_paragraph(note)
  invisible(x)
}

# The groups with no confirmed member. A fit from 0.1 has rivals, but no probabilities.
open_groups <- function(fit) {
  location <- fit[["location"]]
  if (is.null(location)) {
    at <- fit$verdict == "rivalled"
    location <- list(
      members = Map(c, fit$column, fit$rival_columns)[at], sign = sign(fit$estimate[at])
    )
  }
  groups <- data.frame(
    sign = sign_symbols(location$sign), size = lengths(location$members),
    members = vapply(location$members, describe_members, "", fit$training)
  )
  groups$probability <- if (!is.null(location$probability)) sprintf("%.2f", location$probability)
  groups$at <- describe_places(
    with_places(list(), fit$training, vapply(location$members, `[[`, 0L, 1))
  )
  is_open <- !vapply(location$members, \(members) any(members %in% fit$selected), NA)
  groups[is_open, intersect(c("probability", "at", "sign", "size", "members"), names(groups))]
}

describe_places <- function(table) {
  if (!is.null(table$allele)) sprintf("%s:%.0f %s", table$chromosome, table$position, table$allele)
}

describe_references <- function(fit, columns = fit$column) {
  layout <- fit$training$layout
  terms <- unique(layout$term[sort(columns)])
  terms <- terms[!is.na(layout$terms$reference[terms])]
  if (length(terms) > 0) {
    references <- paste(layout$terms$label[terms], "=", layout$terms$reference[terms])
    paste0("Levels are compared with ", enumerate(references, 40), ".")
  }
}

# What was allowed for, and what the claim rests on.
describe_basis <- function(fit) {
  if (is.null(fit[["allowed"]])) {
    return("This is from an earlier release, whose test assumed plain noise. Fit it again.")
  }
  models <- c(
    gaussian = "linear", binomial = "logistic", poisson = "log-linear", cox = "proportional hazards"
  )
  model <- models[[family_name(fit$training)]]
  paste(
    describe_allowed(fit) %||% if (!is.null(fit$training$family)) {
      if (fit$settings$robust) "The rows look independent." else "Rows were taken as independent."
    } else if (fit$settings$robust) {
      "The noise looks even and independent."
    } else if (!is.null(fit$training$summary)) {
      "Unequal variance, outliers, related rows and copies need the rows, and were not checked."
    } else {
      "The noise was taken to be normal, even and independent."
    },
    if (fit$controls_all) {
      paste0("Every column was controlled for, so this assumes only a ", model, " model.")
    } else {
      paste("This assumes a", model, "model in which few predictors matter.")
    }
  )
}

# The lead, and then runs of numbered columns as ranges, the likeliest member's first.
describe_members <- function(members, training) {
  ordered <- sort(members)
  runs <- split(ordered, cumsum(diff(c(-1, ordered)) != 1))
  runs <- lapply(runs, function(run) {
    numbered <- length(run) > 2 && all(grepl("[0-9]$", column_names(training, run)))
    if (numbered) list(run) else as.list(run)
  })
  runs <- unlist(runs, recursive = FALSE)
  run_of_member <- rep(seq_along(runs), lengths(runs))[match(members, unlist(runs))]
  shown <- runs[utils::head(unique(run_of_member), 4)]
  labels <- vapply(
    shown, \(run) paste(column_names(training, unique(range(run))), collapse = " to "), ""
  )
  if (length(shown[[1]]) > 1) {
    labels[[1]] <- paste0(labels[[1]], " (", column_names(training, members[[1]]), " first)")
  }
  hidden <- length(members) - sum(lengths(shown))
  paste0(toString(labels), if (hidden > 0) paste(" and", hidden, "more"))
}

explain_nothing <- function(fit) {
  if (length(fit$column) > 0) {
    "the predictors that fit best are uncertain, for the reasons below"
  } else if (fit$sigma == 0) {
    "the response does not vary"
  } else if (length(fit$runner_up) == 0) {
    "no predictor varies"
  } else {
    scale <- if (fit$method == "refit") "|t|" else "a standardised effect"
    paste0(
      "no predictor stands out from noise. The strongest, ",
      column_names(fit$training, fit$runner_up), ", has ", scale, " of ",
      short(abs(fit$runner_up_statistic), 3), ", and ",
      short(fit$threshold, 3), " is needed among this many"
    )
  }
}
