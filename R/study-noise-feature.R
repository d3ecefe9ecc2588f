#' Does the lasso keep out a feature that is pure noise?
#'
#' Libal's experiment, which asks whether selection can be trusted on a data set.
#' Take the first `n` rows, replace one column by \eqn{N(0, \sigma^2)} noise, and
#' fit the standardised lasso. The *rejection* rate of a model size is the share
#' of experiments, over all columns, whose model of that size leaves the noise out.
#' Sizes at which it stays well below 1 admit features that mean nothing.
#'
#' Because columns are standardised, `sigma` has no effect beyond the random draws.
#' Rows are taken in their order, so shuffle them if they are sorted. A size that a
#' path never has, because of ties or too few rows, is not counted for that
#' experiment.
#'
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for `plot()`, the result.
#' @param n Numbers of rows. By default up to 25 evenly spaced ones, which for
#'   [diabetes] are the paper's 20, 40, ..., 440.
#' @param sigma Standard deviations of the noise.
#' @param reps The number of experiments for each column.
#' @param rule Which step stands for a size that the path has more than once, after
#'   a drop: `"first"` or `"last"`.
#' @param max_size The largest size to report. By default one less than the number
#'   of columns, and at most 25.
#' @param min_lambda Stops each path once no unit-norm column has a larger product
#'   with the residual. A size that is not reached by then is given the last model.
#' @param ... `formula`, `data`, `subset` and `na.action`; for `plot()`, graphical arguments.
#'
#' @inheritSection sign_recovery_study Threads and workers
#' @return A data frame of `n`, `sigma`, `size`, `rejection` and its standard error
#'   `se`, with a `plot()` method. It has two attributes:
#'
#' * `"inclusion"`: a data frame of `n`, `sigma`, `size`, `feature` and
#'   `inclusion`, the share of models that hold each feature when it was not the one
#'   replaced.
#' * `"correlation"`: the correlations among the features, if there are at most 200.
#' @references Libal, U. Experimental study on statistical consistency of feature
#'   selector based on LARS/LASSO. In Polish.
#' @examples
#' set.seed(1)
#' study <- noise_feature_study(y ~ ., diabetes)
#' plot(study)
#' subset(attr(study, "inclusion"), n == 440 & sigma == 0.1 & size == 3)
#' @export
noise_feature_study <- function(x, y, n = NULL, sigma = c(0.1, 0.01, 0.001),
                                reps = 10, rule = "first", ..., max_size = NULL,
                                min_lambda = 0) {
  data <- training_data(x, y, data_arguments(...))
  width <- data$layout$width
  if (width < 2 || data$rows < 3) abort("`x` needs at least 2 columns and 3 rows.")
  grid <- expand.grid(
    sigma = check_numbers(sigma, 1e-100, 1e100, size = NA),
    n = check_count(n %||% default_row_counts(data$rows), 3, data$rows, size = NA)
  )
  reps <- check_reps(reps, nrow(grid) * width)
  shared <- list(
    rule = check_choice(rule, c("first", "last")),
    sizes = check_count(max_size %||% min(width - 1, 25), 1, width, name = "max_size"),
    min_lambda = check_numbers(min_lambda, 0)
  )
  cells <- Map(\(n, sigma) c(shared, head = n, sigma = sigma), grid$n, grid$sigma)
  counts <- run_replicates("noise_feature_counts", data, cells, reps * width)
  # Each has a row for each column of x, and a column for each size in each cell.
  tally <- function(part) matrix(unlist(lapply(counts, add_up, part)), width)
  tabulate_noise_study(
    grid, shared$sizes, data, tally("reached"), tally("rejected"), tally("included")
  )
}

default_row_counts <- function(rows) {
  steps <- outer(c(1, 2, 5), 10^(0:9))
  step <- min(steps[rows / steps <= 25])
  counts <- seq(step, rows, by = step)
  counts[counts >= min(10, rows)]
}

tabulate_noise_study <- function(grid, sizes, data, reached, rejected, included) {
  experiments <- colSums(reached)
  seen <- experiments > 0
  keys <- list(
    n = rep(grid$n, each = sizes), sigma = rep(grid$sigma, each = sizes),
    size = rep(seq_len(sizes), nrow(grid))
  )
  keys <- lapply(keys, `[`, seen)
  rejection <- colSums(rejected)[seen] / experiments[seen]
  study <- quick_frame(
    c(keys, list(rejection = rejection, se = share_error(rejection, experiments[seen]))),
    "signlasso_noise_study"
  )
  names <- column_names(data)
  while_real <- rep(experiments, each = length(names)) - reached
  attr(study, "inclusion") <- quick_frame(c(
    lapply(keys, rep, each = length(names)),
    list(
      feature = rep(names, sum(seen)),
      inclusion = as.vector((included / pmax(while_real, 1))[, seen])
    )
  ))
  if (length(names) <= 200) {
    correlation <- call_on_data("correlations", data)$values
    attr(study, "correlation") <- structure(correlation, dimnames = list(names, names))
  }
  study
}

#' @rdname noise_feature_study
#' @export
plot.signlasso_noise_study <- function(x, ...) {
  check_table(x, c("n", "sigma", "size", "rejection", "se"))
  sizes <- unique(x$size)
  sizes <- sizes[unique(round(seq(1, length(sizes), length.out = 9)))]
  sigmas <- unique(x$sigma)
  old <- graphics::par(
    mfrow = grDevices::n2mfrow(length(sizes)), mar = c(2.3, 2.8, 1.8, 0.6),
    oma = c(1.8, 1.8, 2, 0), mgp = c(2, 0.7, 0)
  )
  on.exit(graphics::par(old))
  for (size in sizes) {
    open_plot(list(
      x = range(x$n), y = 0:1, xlab = "", ylab = "",
      main = paste("Model size", size), font.main = 1
    ), ...)
    for (k in seq_along(sigmas)) {
      rows <- x[x$size == size & x$sigma == sigmas[[k]], ]
      draw_estimates(rows$n, rows$rejection, rows$se, k)
    }
  }
  graphics::mtext("Rows used", 1, 0.5, outer = TRUE, cex = 0.9)
  graphics::mtext("Share that leave the noise feature out", 2, 0.4, outer = TRUE, cex = 0.9)
  labels <- as.expression(lapply(sigmas, function(value) bquote(sigma == .(value))))
  do.call(legend_above, c(list(labels, panels = TRUE), series_style(seq_along(sigmas))))
  invisible(x)
}
