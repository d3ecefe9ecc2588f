#' Choose lambda by cross-validation
#'
#' Fits the path without each fold in turn, and measures the mean squared error or the
#' deviance on the rows left out. Use it to predict. The signs of a lasso chosen this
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
#' error is still falling there. A long path ends early, once the error is
#' clearly past its minimum. Paths are exact while that is quicker, and then on the grid.
#'
#' Drawn folds share out the events of a yes/no or survival outcome evenly. A fold's Cox
#' deviance is what its rows add to that of the others.
#'
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()]; for `plot()`, a fit.
#' @param folds A number of folds, which are drawn at random, or one id for each
#'   row, which may name a column as `weights` can. With fewer than ten rows the default
#'   leaves out one row at a time.
#' @param measure `"deviance"`; or `"auc"` for a yes/no outcome and `"concordance"` for
#'   survival, of which the largest is best.
#' @param type `"lasso"`, `"lar"` or `"stagewise"`.
#' @param lambda For fitting, the values to try. For `coef()`, `predict()` and
#'   `signs()`: `"1se"`, the largest value whose error is within one standard
#'   error of the least; `"min"`; or numbers.
#'
#' @return A fit for [coef()][signlasso_fit], `predict()`, [signs()] and `plot()`.
#'   Its parts include `curve`, a data frame of `lambda`, `error`, `se` and
#'   `size`; `lambda_min` and `lambda_1se`; `folds`; and `path`, the
#'   [lasso_path()] on all rows, which is on the grid unless it is short and of squared error.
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
                     penalty_factor = NULL, weights = NULL, covariates = NULL,
                     positive = FALSE, ridge = 0, family = NULL, offset = NULL, strata = NULL,
                     measure = "deviance", tolerance = 1e-3) {
  by_row <- c("weights", "offset", "strata", if (!missing(folds)) "folds")
  data <- training_data(x, y, data_arguments(...), intercept, covariates, by_row, family = family)
  type <- check_choice(type, c("lasso", "lar", "stagewise"))
  penalty <- check_penalty(data, type, standardize, penalty_factor, positive, ridge)
  request <- validation_request(data, penalty, lambda, measure, tolerance)
  new_cv(
    call_on_data("cross_validate", data, list(validation = request)), data, request, sys.call()
  )
}

validation_request <- function(data, penalty, lambda, measure, tolerance) {
  if (!is.null(lambda)) {
    lambda <- check_grid(lambda)
    cells <- as.double(length(lambda)) * data$rows
    if (cells > limits$cells) too_large("lambda", cells, limits$cells, "prediction")
  }
  ranking <- list(binomial = c("auc", "concordance"), cox = "concordance")[[family_name(data)]]
  is_deviance <- check_choice(measure, c("deviance", ranking)) == "deviance"
  list(
    penalty = penalty, folds = assign_folds(data), lambda = lambda,
    measure = if (is_deviance) "deviance" else "concordance", tolerance = check_tolerance(tolerance)
  )
}

# Rows of weight zero play no part, and go in the first fold.
assign_folds <- function(data) {
  used <- which(rep_len(data$weights %||% 1, data$rows) > 0)
  if (length(used) < 3) abort("`x` needs at least 3 rows for cross-validation.")
  folds <- data$ids$folds
  if (is.null(folds)) {
    count <- check_count(
      data$fold_count %||% min(10, length(used)), 2, length(used), name = "folds"
    )
    dealt <- rep_len(seq_len(count), length(used))
    folds <- if (is.null(data$family)) {
      replace(rep(1L, data$rows), used, sample(dealt))
    } else {
      shuffled <- sample(used)
      replace(rep(1L, data$rows), shuffled[order(data$y[shuffled])], dealt)
    }
  }
  if (max(folds) < 2) abort("`folds` must have at least two different ids.")
  folds
}

new_cv <- function(result, data, request, call, class = NULL) {
  path <- if (is.null(result$path$breach)) {
    new_path(result$path, data, request$penalty, call)
  } else {
    new_grid(result$path, data, request$penalty, request$tolerance, call)
  }
  if (request$measure != "deviance") result$error <- -result$error
  at <- call_rust("locate_lambda", list(lambdas = path$lambda, at = result$lambda))
  size <- ifelse(at$fraction > 0, step_sizes(path)[at$knot], path$size[at$knot])
  fields <- list(
    curve = quick_frame(c(result[c("lambda", "error", "se")], list(size = size))),
    lambda_min = result$lambda[[result$chosen[[1]]]],
    lambda_1se = result$lambda[[result$chosen[[2]]]],
    folds = request$folds, path = path, measure = request$measure
  )
  # The columns are kept once, in the path.
  training <- path$training
  training[c("x", "genotypes")] <- NULL
  new_fit(c(class, "signlasso_cv"), training, call, fields)
}

#' @export
stored_training.signlasso_cv <- function(object) {
  object$path$training
}

#' @export
describe_terms.signlasso_cv <- function(fit, models, column, model) {
  describe_terms(fit$path, models, column, model)
}

#' @export
pick_models.signlasso_cv <- function(object, lambda = "1se", ..., refit = FALSE) {
  check_dots_empty(...)
  if (is.character(lambda)) {
    lambda <- object[[paste0("lambda_", check_choice(lambda, c("1se", "min")))]]
  }
  lambda <- check_numbers(lambda, 0, size = NA, infinite = TRUE)
  # A path that could not reach least squares was scored by its last model.
  if (object$path$stop == "collinear" && !inherits(object$path, "signlasso_grid")) {
    lambda <- pmax(lambda, min(object$path$lambda))
  }
  models <- pick_models(open_fit(object$path), lambda, refit = refit)
  if (length(lambda) == 1) models$labels <- NULL
  models
}

#' @export
print.signlasso_cv <- function(x, ...) {
  print_validation(open_fit(x, "x"), "Cross-validated lasso")
  invisible(x)
}

measure_name <- function(fit) {
  family <- family_name(fit$training)
  if (identical(fit[["measure"]], "concordance")) {
    if (family == "cox") "Concordance" else "Area under the ROC curve"
  } else {
    if (family == "gaussian") "Mean squared error" else "Mean deviance"
  }
}

print_validation <- function(x, title) {
  print_heading(title, x)
  chosen <- x$curve[match(c(x$lambda_min, x$lambda_1se), x$curve$lambda), ]
  rownames(chosen) <- c("min", "1se")
  cat(measure_name(x), " over ", max(x$folds), " folds:\n\n", sep = "")
  print(chosen, digits = 4)
  cat("\nNon-zero coefficients at \"1se\":\n")
  print_nonzero(stats::coef(x))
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
    xlab = expression(lambda), ylab = measure_name(x)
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
