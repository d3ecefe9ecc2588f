# How a knockoff_filter() fit is shown.

#' @rdname knockoff_filter
#' @param row.names,optional Not used.
#' @export
as.data.frame.signlasso_knockoff <- function(x, row.names = NULL, # nolint: object_name_linter.
                                             optional = FALSE, ...) {
  signs <- signs(open_fit(x, "x"))
  table <- data.frame(
    predictor = names(signs), statistic = x$statistic, frequency = x[["frequency"]] %||% NA_real_,
    selected = seq_along(signs) %in% x$selected, sign = unname(signs),
    estimate = unname(stats::coef(x)[1 + seq_along(signs)])
  )
  with_places(table, x$training, seq_along(signs))
}

#' @export
print.signlasso_knockoff <- function(x, ...) {
  table <- as.data.frame(x)
  print_heading("Knockoff filter", x)
  print_paragraph(
    c(fixed = "Fixed-X", gaussian = "Gaussian", given = "Your own")[[x$type]],
    " knockoffs", if (x$estimated) " from an estimated covariance",
    if (x$draws > 1) paste0(", ", if (identical(x[["combination"]], "majority")) "by vote of "),
    if (x$draws > 1) paste(x$draws, "draws"), ". ", describe_allowed(x)
  )
  cat("\n")
  level <- paste0("at a false discovery rate of ", format(100 * x$fdr), "%")
  if (length(x$selected) == 0) {
    print_paragraph("Nothing is selected ", level, ": ", explain_no_selection(x))
  } else {
    print_paragraph(counted(length(x$selected), "predictor"), " selected ", level, ":")
    table <- table[x$selected[order(-table$frequency[x$selected], -x$statistic[x$selected])], ]
    shown <- data.frame(
      predictor = table$predictor, sign = sign_symbols(table$sign),
      estimate = short(table$estimate), statistic = short(table$statistic, 3),
      draws = sprintf("%.0f of %d", table$frequency * x$draws, x$draws)
    )
    print_rows(shown[c(1:4, if (x$draws > 1 && !anyNA(table$frequency)) 5)])
    references <- describe_references(x, x$selected)
    if (!is.null(references)) print_paragraph(references)
  }
  if (length(x$pinned) > 0) {
    cat("\n")
    print_paragraph(
      "Constant or determined by other columns, and so never selected: ",
      enumerate(column_names(x$training, x$pinned)), "."
    )
  }
  invisible(x)
}

explain_no_selection <- function(fit) {
  wins <- sum(fit$statistic > 0)
  needed <- ceiling(1 / fit$fdr - 1e-9)
  why <- if (wins < needed) {
    paste0(
      "that level needs at least ", needed, " discoveries, and only ",
      counted(wins, "predictor"), " did better than a knockoff. "
    )
  } else {
    "too many knockoffs did as well as the strongest predictors. "
  }
  least <- if (is.na(fit$least_fdr)) {
    "No level below 1 would select anything."
  } else {
    paste0(
      "The least `fdr` that would select something is ",
      ceiling(1000 * fit$least_fdr - 1e-9) / 1000, "."
    )
  }
  paste0(why, least, " recover_signs() can confirm a few effects.")
}

#' @rdname knockoff_filter
#' @export
plot.signlasso_knockoff <- function(x, ...) {
  table <- as.data.frame(x)
  room <- max(3, floor((graphics::par("fin")[[2]] / graphics::par("csi") - 6.5) / 0.8))
  hidden <- nrow(table) - room
  table <- utils::head(table[order(-abs(table$statistic)), ], room)
  threshold <- if (x$draws == 1 && is.finite(x$threshold)) x$threshold
  names <- fit_labels(table$predictor)
  old <- graphics::par(mar = c(3.6, margin_for(names), 3.1, 1.1), mgp = c(2.2, 0.6, 0))
  on.exit(graphics::par(old))
  height <- rev(seq_along(names))
  open_plot(list(
    x = range(0, table$statistic, threshold, -c(0, threshold)), y = c(0.5, max(height) + 0.5),
    xlab = if (x$draws == 1) "Statistic W" else "Mean statistic W", yaxt = "n", ylab = ""
  ), ...)
  graphics::abline(v = 0, col = "grey50")
  graphics::abline(v = c(-1, 1) * threshold, lty = 2)
  graphics::mtext(names, 2, 0.4, at = height, las = 1, cex = 0.85 * graphics::par("cex"))
  colours <- c(palette_of(2), "grey55")
  kind <- ifelse(table$selected, 1, ifelse(table$statistic < 0, 2, 3))
  graphics::segments(0, height, table$statistic, col = colours[kind])
  graphics::points(table$statistic, height, pch = c(19, 17, 20)[kind], col = colours[kind])
  shown <- c(1, 2, if (!is.null(threshold)) 3)
  legend_above(
    c("Selected", "Knockoff won", "Threshold")[shown],
    col = c(colours[1:2], "black")[shown], pch = c(19, 17, NA)[shown], lty = c(0, 0, 2)[shown]
  )
  note_left_out(hidden)
  invisible(x)
}
