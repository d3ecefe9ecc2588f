# Okabe and Ito's colours, which colour-blind readers can tell apart.
palette_of <- function(count) {
  colours <- c(
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
  )
  rep_len(colours, count)
}

# Opens a plot, letting the user's graphical arguments override ours.
open_plot <- function(defaults, ...) {
  defaults <- c(defaults, list(type = "n", las = 1, bty = "l"))
  extra <- list(...)
  arguments <- c(defaults[setdiff(names(defaults), names(extra))], extra)
  blaming("...", do.call(graphics::plot.default, arguments))
}

# A legend in the margin above the plot, clear of the data.
legend_above <- function(labels, ...) {
  graphics::legend(
    graphics::grconvertX(0.5, "npc"), graphics::grconvertY(1, "npc"), labels,
    xjust = 0.5, yjust = 0, horiz = TRUE, bty = "n", xpd = NA, cex = 0.85,
    text.width = NA, ...
  )
}

# A legend across the top of a grid of panels.
legend_across <- function(labels, ...) {
  graphics::legend(
    graphics::grconvertX(0.5, "ndc"), graphics::grconvertY(1, "ndc"), labels,
    xjust = 0.5, yjust = 1, horiz = TRUE, bty = "n", xpd = NA,
    text.width = NA, ...
  )
}

# The lines of margin that these labels need.
margin_for <- function(labels) {
  inches <- max(0, graphics::strwidth(labels, "inches", cex = 0.85))
  1.2 + inches / graphics::par("csi")
}

clip_labels <- function(labels, most = 20) {
  long <- nchar(labels, allowNA = TRUE) > most
  ifelse(long %in% TRUE, paste0(strtrim(labels, most - 3), "..."), labels)
}

# Moves positions apart until each is `gap` from the next, as little as possible.
spread_out <- function(positions, gap) {
  rank <- order(positions)
  offsets <- gap * seq_along(rank)
  positions[rank] <- stats::isoreg(positions[rank] - offsets)$yf + offsets
  positions
}

# Points with bars of two standard errors, joined by lines.
draw_estimates <- function(x, y, se, colour, symbol = 16, line = 1) {
  graphics::segments(
    x, y - 2 * se, x, y + 2 * se,
    col = grDevices::adjustcolor(colour, 0.4)
  )
  graphics::lines(
    x, y,
    type = "o", col = colour, pch = symbol, lty = line, lwd = 1.5, cex = 0.8
  )
}
