#' The arguments that give glmnet's fit
#'
#' Converts one glmnet penalty to the arguments of [lasso_path()] that minimise the same objective.
#' glmnet rescales its penalty factors, applies them to the ridge too, divides that ridge by the
#' standard deviation of a numeric response, and scales columns about their means even with no
#' intercept.
#'
#' @param x A numeric or sparse matrix.
#' @param y The response.
#' @param s,alpha,family,weights,penalty.factor,standardize,intercept As glmnet takes them.
#' @param ... Must be empty.
#'
#' @return A list of all the arguments for [lasso_path()], for `do.call()`.
#' @section tidymodels:
#' parsnip's `linear_reg()` and `logistic_reg()` have an engine `"signlasso"`, in which `penalty`
#' is `s` and `mixture` is `alpha`. It fits through `fit_like_glmnet()`, and `set_engine()` takes
#' the other arguments above.
#' @examples
#' x <- as.matrix(diabetes[1:10])
#' coef(do.call(lasso_path, from_glmnet(x, diabetes$y, s = 2, alpha = 0.5)))
#' @export
from_glmnet <- function(x, y, s, alpha = 1, ..., family = "gaussian", weights = NULL,
                        penalty.factor = NULL, # nolint: object_name_linter.
                        standardize = TRUE, intercept = TRUE) {
  check_dots_empty(...)
  data <- training_data(x, y, NULL, intercept, by_row = "weights", family = family)
  norms <- column_norms(data)
  s <- check_numbers(s, 0)
  alpha <- check_numbers(alpha, 0, 1)
  width <- data$layout$width
  factors <- check_per_predictor(
    penalty.factor %||% rep(1, width), data$layout, 0, infinite = TRUE, name = "penalty.factor"
  )
  excluded <- is.infinite(factors)
  factors[excluded] <- 1
  if (all(factors == 0)) abort("`penalty.factor` must not be all zero.")
  factors <- factors / mean(factors)
  weight <- rep_len(data$weights %||% 1, data$rows)
  weight <- weight / mean(weight[weight > 0]) * (data$extras$trials %||% 1)
  n <- sum(weight)
  centred <- data$y - data$intercept * stats::weighted.mean(data$y, weight)
  response_sd <- if (is.null(data$family)) sqrt(sum(weight * centred^2) / n) else 1
  # What a penalised coefficient of ours is multiplied by to give glmnet's.
  is_same_scaling <- check_flag(standardize) && data$intercept
  stretch <- if (is_same_scaling) 1 / sqrt(n) else if (standardize) norms / sqrt(n) else 1
  list(
    x = x, y = y, family = family, weights = weights, intercept = intercept,
    standardize = is_same_scaling, lambda = n * s * alpha * max(stretch),
    penalty_factor = replace(factors * stretch / max(stretch), excluded, Inf),
    ridge = n * s * (1 - alpha) * factors * stretch^2 / max(response_sd, 1e-150)
  )
}

# About their means.
column_norms <- function(data) {
  data$intercept <- TRUE
  penalty <- check_penalty(data, "lasso", TRUE, NULL, FALSE, 0)
  stops <- list(max_steps = 0, max_size = 0, min_lambda = 0)
  call_on_data("fit_path", data, c(list(penalty = penalty), stops))$column_norms
}

#' @rdname from_glmnet
#' @export
fit_like_glmnet <- function(x, y, s, alpha = 1, ...) {
  arguments <- from_glmnet(x, y, s, alpha, ...)
  fit <- do.call(lasso_path, c(arguments, tolerance = 1e-6))
  fit$call <- sys.call()
  seal_fit(unclass(fit), class(fit))
}

on_parsnip_load <- function(action) {
  setHook(packageEvent("parsnip", "onLoad"), action)
  if (isNamespaceLoaded("parsnip")) action()
}

register_engine <- function(...) {
  if (!"signlasso" %in% parsnip::show_engines("linear_reg")$engine) {
    register_model("linear_reg", "regression", "gaussian", list(numeric = \(means, fit) means))
    register_model("logistic_reg", "classification", "binomial", list(
      class = \(chances, fit) factor(fit$lvl[1 + (chances > 0.5)], fit$lvl),
      prob = \(chances, fit) stats::setNames(data.frame(1 - chances, chances), fit$lvl)
    ))
  }
}

# `predictions` turn each row's mean into each type of prediction.
register_model <- function(model, mode, family, predictions) {
  engine <- "signlasso"
  parsnip::set_model_engine(model, mode, engine)
  parsnip::set_dependency(model, engine, "signlasso", mode)
  for (name in c("penalty", "mixture")) {
    original <- c(penalty = "s", mixture = "alpha")[[name]]
    parsnip::set_model_arg(model, engine, name, original, list(pkg = "dials", fun = name), FALSE)
  }
  parsnip::set_fit(model, mode, engine, list(
    interface = "matrix", protect = c("x", "y", "weights"),
    func = c(pkg = "signlasso", fun = "fit_like_glmnet"), defaults = list(family = family)
  ))
  parsnip::set_encoding(model, mode, engine, list(
    predictor_indicators = "traditional", compute_intercept = TRUE, remove_intercept = TRUE,
    allow_sparse_x = TRUE
  ))
  arguments <- list(object = quote(object$fit), newdata = quote(new_data), type = "response")
  Map(function(type, convert) {
    parsnip::set_pred(model, mode, engine, type, list(
      pre = NULL, post = \(means, fit) convert(as.vector(means), fit), func = c(fun = "predict"),
      args = arguments
    ))
  }, names(predictions), predictions)
}
