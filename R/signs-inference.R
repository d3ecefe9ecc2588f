#' Intervals and tests for any predictor
#'
#' Both use the test of [recover_signs()], with the same controls and the same allowance
#' for the noise, whether or not the predictor was chosen.
#'
#' An interval is for one coefficient, and is not widened for there being many. It is centred
#' on the test's `estimate`, which differs from `coef()` when the controls matter. It is
#' infinite for a predictor that other columns determine.
#'
#' `anova()` tests each term as a whole, given the others. Under unequal or clustered noise
#' both of its degrees of freedom are Satterthwaite's. With over 200 terms, it leaves out the
#' single columns that were not chosen.
#'
#' @param object A fit from [recover_signs()].
#' @param parm Names or numbers of predictors. By default all, up to 5,000.
#' @param level The confidence level.
#' @param ... Must be empty.
#'
#' @return `confint()` gives a matrix with a row for each predictor. `anova()` gives a table
#'   with a row for each term; its `Adjusted` p-value is Holm's over all the terms.
#' @examples
#' fit <- recover_signs(breaks ~ wool + tension, warpbreaks)
#' confint(fit)
#' anova(fit)
#' @importFrom stats confint
#' @export
confint.signlasso_signs <- function(object, parm, level = 0.95, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  level <- check_probability(level)
  names <- column_names(object$training)[seq_len(object$training$layout$width)]
  columns <- if (missing(parm)) {
    seq_along(names)
  } else if (is.character(parm) && length(parm) > 0) {
    match_names(unique(parm), names, "object")[match(parm, unique(parm))]
  } else {
    as.integer(check_count(parm, 1, length(names), size = NA))
  }
  if (length(columns) > limits$intervals) {
    too_large(
      "parm", length(columns), limits$intervals, "interval", " Name the predictors that you need."
    )
  }
  tails <- format(100 * c(1 - level, 1 + level) / 2, trim = TRUE, digits = 3)
  bounds <- intervals(test_sets(object, as.list(columns)), level)
  matrix(unlist(bounds), ncol = 2, dimnames = list(names[columns], paste(tails, "%")))
}

#' @rdname confint.signlasso_signs
#' @importFrom stats anova
#' @export
anova.signlasso_signs <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  layout <- object$training$layout
  sets <- unname(split(seq_len(layout$width), layout$term %||% seq_len(layout$width)))
  labels <- layout$terms$label %||% column_names(object$training, seq_len(layout$width))
  shown <- length(sets) <= 200 | lengths(sets) > 1 | vapply(sets, min, 0L) %in% object$column
  found <- test_sets(object, sets[shown])
  table <- data.frame(
    Df = found$rank, `Res.Df` = found$df, `F value` = found$statistic,
    Adjusted = stats::p.adjust(found$p_value, "holm", length(sets)), `Pr(>F)` = found$p_value,
    row.names = make.unique(labels[shown]), check.names = FALSE
  )
  structure(table, heading = "Each term, given the others", class = c("anova", "data.frame"))
}

test_sets <- function(fit, sets) {
  tested <- observations(fit$training, fit$settings)
  call_on_data("test_sets", tested$data, list(settings = tested$settings, sets = sets))
}

intervals <- function(tests, level) {
  margin <- stats::qt((1 + level) / 2, tests$df) * tests$std_error
  list(low = tests$estimate - margin, high = tests$estimate + margin)
}

#' @export
coefficient_table.signlasso_signs <- function(fit, models) {
  table <- NextMethod()
  found <- match(which(coefficient_matrix(fit, models) != 0 | isTRUE(models$zeros)) - 1, fit$column)
  bounds <- intervals(fit, models$level %||% 0.95)
  tested <- !is.na(found)
  table$estimate[tested] <- fit$estimate[found[tested]]
  cbind(table, data.frame(
    std.error = fit$std_error, statistic = fit$statistic, p.value = fit$p_value,
    conf.low = bounds$low, conf.high = bounds$high, confirmed = fit$verdict == "confirmed"
  )[found, ], row.names = NULL)
}
