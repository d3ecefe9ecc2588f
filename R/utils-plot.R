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
  rethrow_as("...", do.call(graphics::plot.default, arguments))
}

# A legend in one row, clear of the data: above the plot, or across the top of a
# grid of `panels`.
legend_above <- function(labels, ..., panels = FALSE) {
  space <- if (panels) "ndc" else "npc"
  edges <- graphics::grconvertX(0:1, if (panels) "ndc" else "nfc", "inches")
  room <- 2 * min(abs(edges - graphics::grconvertX(0.5, space, "inches")))
  size <- min(
    if (panels) 1.05 else 0.85, room / sum(graphics::strwidth(paste(labels, "MMM"), "inches"))
  )
  gap <- graphics::strwidth("M", cex = size)
  graphics::legend(
    graphics::grconvertX(0.5, space), graphics::grconvertY(1, space), labels,
    xjust = 0.5, yjust = as.double(panels), horiz = TRUE, bty = "n", xpd = NA, cex = size,
    text.width = abs(graphics::strwidth(labels, cex = size) + gap),
    x.intersp = 0.5, seg.len = 1.5, ...
  )
}

# The lines of margin that these labels need.
margin_for <- function(labels) {
  inches <- max(0, graphics::strwidth(labels, "inches", cex = 0.85))
  1.2 + inches / graphics::par("csi")
}

# Labels that take at most this `share` of the figure's width. A long one loses its middle, and
# those that would then be the same show where they differ.
fit_labels <- function(labels, share = 0.4) {
  most <- max(8, floor(share * graphics::par("fin")[[1]] / graphics::strwidth("n", "inches", 0.85)))
  length <- nchar(labels)
  cut <- paste0(
    substr(labels, 1, most %/% 2), "..", substring(labels, length - (most - 1) %/% 2 + 2)
  )
  short <- ifelse(length > most, cut, labels)
  for (alike in split(seq_along(labels), short)) {
    if (length(unique(labels[alike])) > 1) {
      differs <- \(k) length(unique(substr(labels[alike], 1, k))) > 1
      first <- Position(differs, seq_len(max(length)))
      short[alike] <- paste0(
        substr(labels[alike], 1, 3), "..", substr(labels[alike], first, first + most - 6)
      )
    }
  }
  make.unique(as.character(short), " #")
}

note_left_out <- function(count) {
  if (count > 0) {
    graphics::mtext(
      paste(count, "more not shown"), 1, graphics::par("mgp")[[1]], adj = 0,
      at = graphics::grconvertX(0.01, "nfc"), cex = 0.7 * graphics::par("cex"), font = 3
    )
  }
}

# Moves positions apart until each is `gap` from the next, as little as possible.
spread_out <- function(positions, gap) {
  rank <- order(positions)
  offsets <- gap * seq_along(rank)
  positions[rank] <- stats::isoreg(positions[rank] - offsets)$yf + offsets
  positions
}

# Series differ in symbol as well as colour, for print in grey.
series_style <- function(series) {
  at <- (series - 1) %% 7 + 1
  list(
    col = palette_of(7)[at], pch = c(16, 17, 15, 0, 2, 1, 18)[at],
    lwd = ifelse(at == 7, 2.2, 1.3)
  )
}

# Points with bars of two standard errors, joined by lines.
draw_estimates <- function(x, y, se, series) {
  style <- series_style(series)
  graphics::segments(
    x, pmax(y - 2 * se, 0), x, pmin(y + 2 * se, 1),
    col = grDevices::adjustcolor(style$col, 0.35)
  )
  sorted <- order(x)
  do.call(graphics::lines, c(list(x[sorted], y[sorted], type = "o", cex = 0.8), style))
}

check_table <- function(x, columns) {
  absent <- setdiff(columns, names(x))
  if (length(absent) > 0) abort("`x` has lost its column `", absent[[1]], "`.")
  if (nrow(x) == 0) abort("`x` has no rows to plot.")
}
