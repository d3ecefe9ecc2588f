#' Choose lambda by cross-validation
#'
#' Fits the exact path without each fold in turn, and measures the mean squared
#' error on the rows left out. Use it to predict. The signs of a lasso chosen this
#' way usually include false ones: for those use [recover_signs()].
#'
#' Each fold centres and scales its own training rows. A fold that trains on a
#' share \eqn{s} of the rows uses \eqn{\lambda \sqrt{s}}{lambda sqrt(s)}, or
#' \eqn{\lambda s} if not standardised, which is the same penalty for each row.
#' Rows are assumed independent; if they come in clusters, give each cluster one
#' fold.
#'
#' The default grid has 100 values, falling geometrically from the first knot to
#' 1e-4 of it, or 1e-2 if there are more columns than rows. It goes further if the
#' error is still falling there. With over 600 rows and columns it ends early, once
#' the error is clearly past its minimum.
#'
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for `plot()`, a fit.
#' @param folds A number of folds, which are drawn at random, or one id for each
#'   row. With fewer than ten rows the default leaves out one row at a time.
#' @param type `"lasso"`, `"lar"` or `"stagewise"`.
#' @param lambda For fitting, the values to try. For `coef()`, `predict()` and
#'   `signs()`: `"1se"`, the largest value whose error is within one standard
#'   error of the least; `"min"`; or numbers.
#'
#' @return A fit for [coef()][signlasso_fit], `predict()`, [signs()] and `plot()`.
#'   Its parts include `curve`, a data frame of `lambda`, `error`, `se` and
#'   `size`; `lambda_min` and `lambda_1se`; `folds`; and `path`, the
#'   [lasso_path()] on all rows.
#' @references Tibshirani, R. (1996). Regression shrinkage and selection via the
#'   lasso. *Journal of the Royal Statistical Society B* 58(1), 267-288.
#' @examples
#' set.seed(1)
#' fit <- cv_lasso(y ~ ., diabetes)
#' fit
#' coef(fit, lambda = "min")
#' plot(fit)
#' @export
cv_lasso <- function(x, y, folds = 10, ..., lambda = NULL, type = "lasso",
                     intercept = TRUE, standardize = TRUE,
                     penalty_factor = NULL, weights = NULL, positive = FALSE,
                     ridge = 0) {
  data <- training_data(
    x, y, ...,
    intercept = intercept, weights = weights, weights_code = substitute(weights)
  )
  type <- check_choice(type, c("lasso", "lar", "stagewise"))
  options <- path_options(data, type, standardize, penalty_factor, positive, ridge)
  folds <- assign_folds(if (missing(folds)) NULL else folds, data)
  cross_validate(data, options, folds, lambda, sys.call())
}

assign_folds <- function(folds, data) {
  if (data$rows < 3) abort("`x` needs at least 3 rows for cross-validation.")
  folds <- folds %||% min(10, data$rows)
  if (length(folds) == 1) {
    return(sample(rep_len(seq_len(check_count(folds, 2, data$rows)), data$rows)))
  }
  given <- data$rows + length(data$na.action)
  if (!is.atomic(folds) || length(folds) != given) {
    abort(
      "`folds` must be a count or one id for each of the ", given, " rows, not ",
      describe_value(folds), "."
    )
  }
  ids <- folds[data$kept %||% TRUE]
  if (anyNA(ids) || length(unique(ids)) < 2) {
    abort("`folds` must have at least two different ids, and none missing.")
  }
  match(ids, unique(ids))
}

cross_validate <- function(data, options, folds, lambda, call, adaptive = NULL) {
  if (!is.null(lambda)) {
    lambda <- sort(unique(check_numbers(lambda, 0, size = NA)), TRUE)
    cells <- as.double(length(lambda)) * data$rows
    if (cells > limits$cells) too_large("lambda", cells, limits$cells, "prediction")
  }
  args <- c(options, adaptive, list(folds = folds, lambda = lambda))
  result <- call_rust("cross_validate", data, args)
  if (!is.null(adaptive)) options$penalty_factor <- result$penalty_factor
  path <- new_path(result$path, data, options, call)
  at <- call_rust("locate", args = list(scale = path$lambda, at = result$lambda))
  size <- ifelse(at$fraction > 0, step_sizes(path)[at$knot], knot_sizes(path)[at$knot])
  fields <- list(
    curve = quick_frame(c(result[c("lambda", "error", "se")], list(size = size))),
    lambda_min = result$lambda[[result$chosen[[1]]]],
    lambda_1se = result$lambda[[result$chosen[[2]]]],
    folds = folds, path = path
  )
  # The columns are kept once, in the path.
  training <- path$training
  training$x <- NULL
  class <- c(if (!is.null(adaptive)) "signlasso_adaptive", "signlasso_cv")
  new_fit(class, training, call, fields)
}

#' @export
pick_models.signlasso_cv <- function(object, lambda = "1se", ..., refit = FALSE) {
  check_dots_empty(...)
  if (is.character(lambda)) {
    lambda <- object[[paste0("lambda_", check_choice(lambda, c("1se", "min")))]]
  }
  lambda <- check_numbers(lambda, 0, size = NA, infinite = TRUE)
  # A path that could not reach least squares was scored by its last model.
  if (object$path$stop == "collinear") lambda <- pmax(lambda, min(object$path$lambda))
  models <- pick_models(open_fit(object$path), lambda, refit = refit)
  if (length(lambda) == 1) models$labels <- NULL
  models
}

#' @export
print.signlasso_cv <- function(x, ...) {
  adaptive <- inherits(open_fit(x, "x"), "signlasso_adaptive")
  print_heading(if (adaptive) "Adaptive lasso" else "Cross-validated lasso", x)
  chosen <- x$curve[match(c(x$lambda_min, x$lambda_1se), x$curve$lambda), ]
  rownames(chosen) <- c("min", "1se")
  cat("Mean squared error over ", max(x$folds), " folds:\n\n", sep = "")
  print(chosen, digits = 4)
  cat("\nNon-zero coefficients at \"1se\":\n")
  print_nonzero(stats::coef(x))
  invisible(x)
}

#' @rdname cv_lasso
#' @export
plot.signlasso_cv <- function(x, ...) {
  curve <- open_fit(x, "x")$curve
  logarithmic <- all(curve$lambda > 0)
  old <- graphics::par(mar = c(4.1, 5.1, 4.1, 1.1), mgp = c(3, 0.7, 0))
  on.exit(graphics::par(old))
  lower <- curve$error - curve$se
  upper <- curve$error + curve$se
  open_plot(list(
    x = range(curve$lambda), y = range(lower, upper),
    xlim = rev(range(curve$lambda)), log = if (logarithmic) "x" else "",
    xlab = expression(lambda), ylab = "Mean squared error"
  ), ...)
  colours <- palette_of(3)
  band <- grDevices::adjustcolor(colours[[1]], 0.2)
  graphics::polygon(
    c(curve$lambda, rev(curve$lambda)), c(lower, rev(upper)),
    col = band, border = NA
  )
  graphics::lines(curve$lambda, curve$error, col = colours[[1]], lwd = 2)
  graphics::abline(v = c(x$lambda_1se, x$lambda_min), col = colours[2:3], lty = 2:3, lwd = 2)
  legend_above(
    c("Standard error", "\"1se\" choice", "\"min\" choice"),
    col = c(band, colours[2:3]), lty = 1:3, lwd = c(8, 2, 2)
  )
  invisible(x)
}
