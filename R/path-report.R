# How a path is printed and summarised.

describe_stop <- function(path) {
  at <- paste0(" at lambda = ", short(path$lambda[[length(path$lambda)]]))
  if (inherits(path, "signlasso_grid")) {
    return(paste0("ends", at))
  }
  switch(path$stop,
    complete = "is complete",
    collinear = paste0(
      "stopped short of least squares", at, ", because the remaining columns ",
      "are almost exact combinations of others"
    ),
    paste0("was stopped by `", path$stop, "`", at)
  )
}

#' @export
print.signlasso_path <- function(x, ...) {
  titles <- c(
    lasso = "Lasso path", lar = "Least angle regression path",
    stagewise = "Forward stagewise path", stepwise = "Forward stepwise path"
  )
  print_heading(titles[[open_fit(x, "x")$options$kind]], x)
  steps <- counted(length(x$lambda) - 1, "step")
  print_paragraph("After ", steps, " the path ", describe_stop(x), ".")
  if (nrow(x$events) > 0) {
    shown <- utils::head(x$events, 20)
    shown$lambda <- short(shown$lambda)
    shown$sign <- sign_symbols(shown$sign)
    cat("\n")
    print(shown[c("step", "lambda", "action", "predictor", "sign")], row.names = FALSE)
    if (nrow(x$events) > 20) {
      cat("and", nrow(x$events) - 20, "more: see summary().\n")
    }
  }
  invisible(x)
}

#' @export
summary.signlasso_path <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  events <- object$events
  steps <- seq_along(object$lambda) - 1L
  labels <- paste(events$action, events$predictor)
  changes <- split(labels, factor(events$step, steps))
  table <- data.frame(
    step = steps, lambda = object$lambda, size = object$size,
    l1 = object$l1, rss = object$residual_norm^2
  )
  criteria <- if (all(object$options$ridge == 0)) criteria_table(object)
  if (!is.null(criteria)) table <- cbind(table, criteria[c("cp", "aic", "bic")])
  table$change <- vapply(changes, enumerate, "", USE.NAMES = FALSE)
  table
}

#' @export
describe_terms.signlasso_path <- function(fit, models, column, model) {
  where <- models$origin %||% models
  after <- pmin(where$knot + 1, length(fit$lambda))
  lambda <- fit$lambda[where$knot] * (1 - where$fraction) + fit$lambda[after] * where$fraction
  list(step = (where$knot - 1 + where$fraction)[model], lambda = lambda[model])
}

#' @export
headline.signlasso_path <- function(fit) {
  list(steps = length(fit$lambda) - 1L, lambda_max = fit$lambda[[1]], stop = fit$stop)
}
