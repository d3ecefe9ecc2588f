# How a path is printed and summarised.

describe_stop <- function(path) {
  at <- paste0(" at lambda = ", short(path$lambda[[length(path$lambda)]]))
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
  print_heading(titles[[open_fit(x, "x")$options$type]], x)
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
  events <- open_fit(object)$events
  steps <- seq_along(object$lambda) - 1L
  labels <- paste(events$action, events$predictor)
  changes <- split(labels, factor(events$step, steps))
  table <- data.frame(
    step = steps, lambda = object$lambda, size = knot_sizes(object),
    l1 = object$l1, rss = object$residual_norm^2
  )
  if (object$options$ridge == 0 && !is.na(noise_level(object))) {
    table <- cbind(table, path_criteria(object)[c("cp", "aic", "bic")])
  }
  table$change <- vapply(changes, enumerate, "", USE.NAMES = FALSE)
  table
}
