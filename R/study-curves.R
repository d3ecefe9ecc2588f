#' How many signs can a design support?
#'
#' For random sets of true predictors, the chance that their signs are
#' irrepresentable, which the plain lasso needs, and identifiable, which the
#' thresholded lasso and basis pursuit need. A condition holds when its
#' [index][irrepresentability] is below 1. Linearly dependent sets fail both.
#'
#' @inheritParams recovery_bound
#' @param x A matrix, sparse matrix or data frame; for `plot()`, the result.
#' @param sizes Numbers of true predictors.
#' @param reps The number of random sets of each size.
#' @param ... Graphical arguments for `plot()`; otherwise must be empty.
#'
#' @inheritSection sign_recovery_study Threads and workers
#' @return A data frame of `size`, `condition`, `probability` and `se`, with a
#'   `plot()` method.
#' @inherit irrepresentability references
#' @examples
#' set.seed(1)
#' curves <- recovery_curves(simulate_design(50, 150), c(2, 5, 10, 15, 20), reps = 50)
#' plot(curves)
#' @export
recovery_curves <- function(x, sizes, ..., positive = FALSE, reps = 500,
                            intercept = TRUE, standardize = TRUE) {
  check_dots_empty(...)
  data <- design_data(x, intercept)
  sizes <- check_count(sizes, 1, data$layout$width, size = NA)
  reps <- check_reps(reps, length(sizes))
  shared <- list(positive_effects = check_flag(positive), standardize = check_flag(standardize))
  cells <- lapply(sizes, function(size) c(shared, size = size))
  counts <- run_replicates("condition_counts", data, cells, reps)
  probability <- unlist(lapply(counts, add_up, "held")) / reps
  table <- data.frame(
    size = rep(sizes, each = 2), condition = c("irrepresentable", "identifiable"),
    probability = probability, se = share_error(probability, reps)
  )
  structure(table, class = c("signlasso_curves", "data.frame"))
}

#' @rdname recovery_curves
#' @export
plot.signlasso_curves <- function(x, ...) {
  check_table(x, c("size", "condition", "probability", "se"))
  open_plot(list(
    x = range(x$size), y = 0:1, xlab = "True predictors",
    ylab = "Chance that the condition holds"
  ), ...)
  conditions <- c("irrepresentable", "identifiable")
  for (k in 1:2) {
    rows <- x[x$condition == conditions[[k]], ]
    draw_estimates(rows$size, rows$probability, rows$se, k)
  }
  do.call(legend_above, c(list(c("Irrepresentable", "Identifiable")), series_style(1:2)))
  invisible(x)
}

#' A random Gaussian design
#'
#' Independent rows of standard normal entries, in which every pair of columns has
#' the same correlation: \eqn{x_{ij} = \sqrt{\rho} z_i + \sqrt{1 - \rho} e_{ij}}{
#' x[i, j] = sqrt(rho) z[i] + sqrt(1 - rho) e[i, j]}.
#'
#' @param n,p The numbers of rows and columns.
#' @param correlation \eqn{\rho}, from 0 to 1.
#' @param ... Must be empty.
#'
#' @return A matrix.
#' @inherit signs references
#' @examples
#' set.seed(1)
#' round(cor(simulate_design(1000, 3, correlation = 0.9)), 2)
#' @export
simulate_design <- function(n, p, correlation = 0, ...) {
  check_dots_empty(...)
  args <- list(
    n = check_count(n), p = check_count(p),
    correlation = check_numbers(correlation, 0, 1)
  )
  if (args$n * args$p > limits$cells) {
    too_large("n` times `p", args$n * args$p, limits$cells, "value")
  }
  call_rust("simulate_design", c(args, list(seed = draw_seed())))$values
}
