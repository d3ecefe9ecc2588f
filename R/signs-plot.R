#' Plot the signs that were recovered
#'
#' `"estimates"` shows each confirmed predictor with its 95% interval, then each group with its
#' members, and then the uncertain predictors. `"probability"` shows every predictor's chance of an
#' effect against its position, upwards if the effect is more likely positive.
#'
#' @param x A fit from [recover_signs()].
#' @param type `"estimates"` or `"probability"`.
#' @param standardize Whether estimates are for one standard deviation of each predictor, so that
#'   they can be compared, or for one of its own units.
#' @param position A number for each predictor, such as its wavelength or time. By default the
#'   place in the genome, the column's name if all are numbers, or else its order.
#' @param ... Graphical arguments, such as `main`.
#' @return `x`, invisibly.
#' @examples
#' plot(recover_signs(y ~ ., diabetes))
#' plot(recover_signs(outer(1871:1970, setNames(nm = 1872:1970), ">="), Nile), "probability")
#' @export
plot.signlasso_signs <- function(x, type = "estimates", ..., standardize = TRUE, position = NULL) {
  fit <- open_fit(x, "x")
  if (check_choice(type, c("estimates", "probability")) == "estimates") {
    plot_estimates(fit, check_flag(standardize) && !is.null(fit[["column_sd"]]), ...)
  } else {
    plot_probabilities(fit, position, ...)
  }
  invisible(x)
}

# A row for each chosen predictor. A group's row has its coefficient, and no interval.
estimate_rows <- function(fit, standardize) {
  order <- report_order(fit)
  table <- as.data.frame(fit)
  table$kind <- ifelse(table$status == "confirmed", 1, ifelse(table$group, 2, 3))
  members <- Map(c, fit$column, fit$rival_columns)[order][table$group]
  table$predictor[table$group] <- vapply(members, describe_members, "", fit$training)
  table$estimate[table$group] <- table$coefficient[table$group]
  table[table$group, c("conf_low", "conf_high")] <- list(NA_real_)
  ends <- c("estimate", "conf_low", "conf_high")
  if (standardize) table[ends] <- table[ends] * fit$column_sd[order]
  table[order(table$kind, -abs(table$estimate) * (table$kind < 3)), ]
}

plot_estimates <- function(fit, standardize, ...) {
  all <- if (length(fit$column) > 0) estimate_rows(fit, standardize)
  room <- max(3, floor((graphics::par("fin")[[2]] / graphics::par("csi") - 6.5) / 0.8))
  table <- utils::head(all, room)
  names <- fit_labels(c(character(), table$predictor))
  old <- graphics::par(mar = c(3.6, margin_for(names), 3.1, 1.1), mgp = c(2.2, 0.6, 0))
  on.exit(graphics::par(old))
  height <- rev(seq_along(names))
  sure <- table$kind %in% 1
  ends <- c(0, table$estimate, table$conf_low[sure], table$conf_high[sure])
  effect <- sub("(.*)_", "Log \\1 ", ratio_name(fit$training) %||% "Effect")
  open_plot(list(
    x = grDevices::extendrange(ends[is.finite(ends)], f = 0.1), y = c(0.5, max(1, height) + 0.5),
    yaxt = "n", ylab = "", xlab = paste(effect, "per", if (standardize) "SD" else "unit")
  ), ...)
  graphics::abline(v = 0, col = "grey50")
  if (is.null(table)) {
    return(graphics::legend("center", "Nothing stands out", bg = "white", box.col = NA))
  }
  colours <- c(palette_of(2), "grey50")
  symbols <- c(19, 23, 21)
  graphics::abline(h = height[which(diff(table$kind) != 0)] - 0.5, col = "grey80", lty = 3)
  graphics::mtext(names, 2, 0.4, at = height, las = 1, cex = 0.85 * graphics::par("cex"))
  within <- \(values) pmin(pmax(values, graphics::par("usr")[[1]]), graphics::par("usr")[[2]])
  graphics::segments(
    within(table$conf_low), height, within(table$conf_high), col = colours[table$kind], lwd = 2
  )
  graphics::points(
    table$estimate, height, pch = symbols[table$kind], col = colours[table$kind], bg = "white"
  )
  kinds <- unique(table$kind)
  legend_above(
    c("Confirmed", "Group", "Uncertain")[kinds], col = colours[kinds], pch = symbols[kinds]
  )
  note_left_out(nrow(all) - nrow(table))
}

plot_probabilities <- function(fit, position, ...) {
  chances <- sign_probabilities(fit)
  places <- predictor_places(fit$training$layout, position)
  height <- (chances$positive + chances$negative) * sign(chances$positive - chances$negative)
  old <- graphics::par(mar = c(3.6, 4.1, 3.1, 1.1), mgp = c(2.4, 0.6, 0))
  on.exit(graphics::par(old))
  open_plot(list(
    x = range(places$at), y = c(-1, 1), xlab = places$label, ylab = "Probability of an effect",
    yaxt = "n", xaxt = if (is.null(places$middles)) "s" else "n"
  ), ...)
  graphics::axis(2, -2:2 / 2, c("1 (-)", "0.5", "0", "0.5", "1 (+)"), las = 1)
  if (!is.null(places$middles)) {
    graphics::axis(1, places$middles, names(places$middles), tick = FALSE)
    graphics::abline(v = places$ends, col = "grey80", lty = 3)
  }
  graphics::abline(h = 0, col = "grey50")
  kind <- rep(3, length(height))
  kind[unlist(locate_effects(fit, 0.95)$members)] <- 2
  kind[fit$selected] <- 1
  shown <- which(abs(height) > 0.005 | kind < 3)
  colours <- c(palette_of(2), "grey60")
  symbols <- c(19, 18, 20)
  graphics::segments(places$at[shown], 0 * shown, y1 = height[shown], col = colours[kind[shown]])
  graphics::points(
    places$at[shown], height[shown], pch = symbols[kind[shown]], col = colours[kind[shown]]
  )
  legend_above(c("Confirmed", "In a group", "Other"), col = colours, pch = symbols)
}

# Where each predictor is `at`. Several chromosomes are laid end to end.
predictor_places <- function(layout, position) {
  variants <- layout$variants
  numbers <- suppressWarnings(as.double(layout$names))
  if (!is.null(position)) {
    list(at = check_per_predictor(position, layout), label = "Position")
  } else if (length(unique(variants$chromosome)) > 1) {
    chromosome <- factor(variants$chromosome, unique(variants$chromosome))
    within <- variants$position - stats::ave(variants$position, chromosome, FUN = min)
    lengths <- 1.02 * tapply(within, chromosome, max) + 1
    ends <- cumsum(lengths)
    list(
      at = (ends - lengths)[chromosome] + within, label = "Chromosome",
      middles = ends - lengths / 2, ends = utils::head(ends, -1)
    )
  } else if (!is.null(variants)) {
    list(at = variants$position / 1e6, label = "Position (Mb)")
  } else if (length(numbers) > 0 && all(is.finite(numbers))) {
    list(at = numbers, label = "Position")
  } else {
    list(at = seq_len(layout$width), label = "Predictor")
  }
}
