#' Plot a path
#'
#' Draws each coefficient against the L1 norm or \eqn{\lambda}. A vertical line
#' marks each change in the number of predictors, which the top axis counts.
#' Coefficients are drawn as they are penalised: for unit-norm columns if the
#' path was standardised.
#'
#' @param x A fit from [lasso_path()].
#' @param xvar `"l1"` or `"lambda"`.
#' @param labels How many of the largest coefficients to name, if there is room.
#' @param ... Graphical arguments, such as `main`.
#'
#' @return `x`, invisibly.
#' @examples
#' plot(lasso_path(y ~ ., diabetes))
#' plot(lasso_path(y ~ ., diabetes), xvar = "lambda")
#' @export
plot.signlasso_path <- function(x, xvar = "l1", labels = 12, ...) {
  xvar <- check_choice(xvar, c("l1", "lambda"))
  labels <- check_count(labels, 0)
  x <- open_fit(x, "x")
  curves <- path_curves(x)
  along <- x[[xvar]]
  last <- length(along)
  final <- curves$values[last, ]
  room <- max(1, floor(graphics::par("fin")[[2]] / graphics::par("csi") - 8))
  named <- utils::head(order(-abs(final)), min(labels, room))
  names <- fit_labels(column_names(x$training, curves$columns[named]), 0.25)

  old <- graphics::par(
    mar = c(4.1, 4.6, if ("main" %in% ...names()) 5.8 else 2.6, margin_for(names) + 1)
  )
  on.exit(graphics::par(old))
  scaled <- if (x$options$standardize) "Standardised coefficient" else "Coefficient"
  open_plot(list(
    x = range(along), y = range(0, curves$values), ylab = scaled,
    xlim = if (xvar == "lambda") rev(range(along)),
    xlab = if (xvar == "lambda") expression(lambda) else "L1 norm"
  ), ...)
  mark_sizes(along, c(step_sizes(x), x$size[[last]]))
  graphics::abline(h = 0, col = "grey50")

  colours <- rep("grey65", length(final))
  colours[named] <- palette_of(length(named))
  dashes <- rep(1, length(final))
  dashes[named] <- 1 + (seq_along(named) - 1) %/% 7 %% 6
  for (k in c(setdiff(seq_along(final), named), rev(named))) {
    # A column is only drawn from where it leaves zero.
    shown <- max(1, match(TRUE, curves$values[, k] != 0) - 1):last
    graphics::lines(
      along[shown], curves$values[shown, k],
      col = colours[[k]], lty = dashes[[k]], lwd = 1 + 0.8 * (k %in% named)
    )
  }
  label_ends(along[[last]], final[named], names, colours[named])
  invisible(x)
}

# A row for each knot and a column for each predictor that is ever used.
path_curves <- function(path) {
  knots <- path$knots
  column <- knots$index + 1L
  columns <- unique(column[column <= path$training$layout$width])
  scale <- if (path$options$standardize) path$column_norms[column] else 1
  values <- matrix(0, length(path$lambda), length(columns))
  knot <- rep(seq_along(path$lambda), diff(knots$start))
  shown <- column %in% columns
  values[cbind(knot, match(column, columns))[shown, , drop = FALSE]] <- (knots$value * scale)[shown]
  list(columns = columns, values = values)
}

mark_sizes <- function(along, sizes) {
  changed <- c(TRUE, diff(sizes) != 0)
  faintness <- if (sum(changed) > 40) "grey93" else "grey80"
  graphics::abline(v = along[changed], col = faintness, lwd = 0.7)
  graphics::axis(
    3, along[changed], sizes[changed],
    tick = FALSE, line = -0.9, cex.axis = 0.75
  )
  graphics::mtext("Predictors in the model", line = 1.1, cex = 0.8 * graphics::par("cex"))
}

label_ends <- function(x, y, names, colours) {
  if (length(names) == 0) {
    return()
  }
  heights <- spread_out(y, 1.25 * graphics::strheight("X", cex = 0.85))
  edge <- graphics::grconvertX(1.02, "npc")
  graphics::segments(x, y, edge, heights, col = colours, lwd = 0.5, xpd = NA)
  graphics::text(
    edge, heights, names,
    pos = 4, offset = 0.2, col = colours, cex = 0.85, xpd = NA
  )
}
