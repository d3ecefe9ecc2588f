#' Models along a path
#'
#' Picks models from a [lasso_path()], exactly, by one of `lambda`, `size`, `l1`,
#' `step` and `criterion`. With none of them, every knot is used. The same
#' arguments work in `predict()`, `fitted()`, `residuals()`, `signs()` and
#' `tidy()`. Asking for a model beyond the end of a stopped exact path is an error. A fit
#' on a grid solves at any `lambda`; its steps are its own values, and it takes no `l1`.
#'
#' @param object A fit from [lasso_path()].
#' @param lambda Values of \eqn{\lambda}.
#' @param size Numbers of predictors. Each gives the end of the first step with
#'   that many, or its middle if the step ends with a drop.
#' @param l1 Values of the L1 norm as it is penalised: \eqn{\sum f_j |b_j|}, for
#'   unit-norm columns if the path was standardised.
#' @param step Numbers of steps from the start, which is step 0.
#' @param criterion `"cp"`, `"aic"` or `"bic"`: the knot with the least value of
#'   it. See [path_criteria()].
#' @param sigma The noise level for `criterion`.
#' @param refit Whether to replace each model by least squares or maximum likelihood on
#'   its predictors, with no penalty or constraint.
#' @param ... Must be empty.
#'
#' @return A matrix with the intercept and then the coefficients down each
#'   column, and one column for each model.
#' @examples
#' fit <- lasso_path(y ~ ., diabetes)
#' coef(fit, lambda = c(500, 100))
#' coef(fit, criterion = "bic", refit = TRUE)
#' predict(fit, diabetes[1:2, ], size = 1:3)
#' @export
coef.signlasso_path <- function(object, lambda = NULL, ..., size = NULL,
                                l1 = NULL, step = NULL, criterion = NULL,
                                sigma = NULL, refit = FALSE) {
  coef.signlasso_fit(
    object, lambda, ...,
    size = size, l1 = l1, step = step, criterion = criterion, sigma = sigma,
    refit = refit
  )
}

#' @export
pick_models.signlasso_path <- function(object, lambda = NULL, ..., size = NULL,
                                       l1 = NULL, step = NULL, criterion = NULL,
                                       sigma = NULL, refit = FALSE) {
  check_dots_empty(...)
  given <- list(
    lambda = lambda, size = size, l1 = l1, step = step, criterion = criterion
  )
  by <- names(given)[!vapply(given, is.null, NA)]
  if (length(by) > 1) {
    abort("Give only one of `", by[[1]], "` and `", by[[2]], "`.")
  }
  if (!is.null(sigma) && is.null(criterion)) {
    abort("`sigma` is only used with `criterion`.")
  }
  positions <- switch(c(by, "all")[[1]],
    lambda = at_lambda(object, check_numbers(lambda, 0, Inf, NA, infinite = TRUE)),
    size = at_size(object, check_count(size, 0, size = NA)),
    l1 = at_l1(object, check_numbers(l1, 0, Inf, NA, infinite = TRUE)),
    step = at_step(object, check_count(step, 0, size = NA)),
    criterion = at_criterion(object, criterion, sigma),
    all = at_step(object, seq_along(object$lambda) - 1)
  )
  models <- c(list(knots = object$knots), positions)
  if (check_flag(refit)) refit_models(models, object$training) else models
}

#' @export
pick_model.signlasso_path <- function(object, ...) {
  stopped <- object$stop != "complete" && ...length() == 0
  if (stopped) pick_models(object, step = length(object$lambda) - 1) else NextMethod()
}

labelled <- function(positions, name, values) {
  c(positions, list(labels = sprintf("%s=%.6g", name, values)))
}

beyond_end <- function(path, name, value) {
  abort(
    "`", name, "` = ", short(value, 7), " is beyond the end of the path, which ",
    describe_stop(path), "."
  )
}

at_lambda <- function(path, lambda) {
  if (path$options$kind == "stepwise") {
    abort("A stepwise path has no `lambda`. Use `size` or `step`.")
  }
  if (min(lambda) < min(path$lambda) * (1 - 1e-12)) {
    beyond_end(path, "lambda", min(lambda))
  }
  found <- call_rust("locate_lambda", list(lambdas = path$lambda, at = lambda))
  c(labelled(found, "lambda", lambda), list(lambda = lambda))
}

at_l1 <- function(path, l1) {
  # Past the end of a complete path the constraint no longer binds.
  if (path$stop != "complete" && max(l1) > max(path$l1) * (1 + 1e-12)) {
    beyond_end(path, "l1", max(l1))
  }
  found <- call_rust("locate_norm", list(
    knots = path$knots, penalty = path$options, predictors = path$training$layout$width,
    column_norms = path$column_norms, norms = path$l1, at = l1
  ))
  labelled(found, "l1", l1)
}

at_step <- function(path, step) {
  if (max(step) >= length(path$lambda)) beyond_end(path, "step", max(step))
  found <- list(knot = as.integer(step) + 1L, fraction = numeric(length(step)))
  labelled(found, "step", step)
}

at_size <- function(path, size) {
  at_knots <- path$size
  reached <- c(at_knots[[1]], step_sizes(path))
  knot <- match(size, reached)
  if (anyNA(knot)) {
    absent <- size[is.na(knot)][[1]]
    if (absent > max(reached)) beyond_end(path, "size", absent)
    abort(
      "No model on the path has `size` ", absent, ", because several ",
      "predictors enter in one step. The sizes are ",
      enumerate(sort(unique(reached)), 12), "."
    )
  }
  drops <- at_knots[knot] != size
  labelled(list(knot = knot - drops, fraction = drops / 2), "size", size)
}

at_criterion <- function(path, criterion, sigma) {
  criterion <- check_choice(criterion, c("cp", "aic", "bic"))
  values <- path_criteria(path, sigma)[[criterion]] %||% abort("Cp needs a numeric response.")
  step <- which.min(values) - 1
  if (!is_complete(path) && step == length(path$lambda) - 1) {
    abort(
      "`criterion` is still falling at the end of the path, which ",
      describe_stop(path), ". Fit a longer path."
    )
  }
  utils::modifyList(at_step(path, step), list(labels = criterion))
}

refit_models <- function(models, training) {
  request <- list(models = models_request(on_stored_columns(models, training)))
  knots <- call_on_data("refit", training, request)
  if (!is.null(training$stored)) {
    knots$index <- training$stored[knots$index + 1L] - 1L
  }
  count <- length(models$knot)
  list(
    knots = knots, knot = seq_len(count), fraction = numeric(count), labels = models$labels,
    origin = models[c("knot", "fraction")], lambda = models$lambda
  )
}
