#' Use a fitted model
#'
#' These methods work on every fit that signlasso makes.
#'
#' @param object A fit.
#' @param ... For a path, which models to use: see [coef.signlasso_path()]. For
#'   [cv_lasso()] and [adaptive_lasso()], `lambda` and `refit`. Anything else is
#'   an error.
#' @param newdata A matrix, sparse matrix or data frame. Columns are matched by
#'   name if both it and the fitted data have names, and otherwise by position.
#'   Rows of a data frame with missing values get `NA`. If left out, the fitted
#'   rows are used.
#' @param covariates The fit's covariates for the new rows,
#'   unless `newdata` holds them by name.
#' @param type `"link"`, the linear predictor; `"response"`, the mean, which for Cox's model
#'   is the hazard over that of a row of zeros; or for a yes/no outcome, `"class"`.
#' @param interval,level For [recover_signs()], `"confidence"` or `"prediction"` intervals at this
#'   level, as for [lm()]: see [signlasso-likelihood].
#' @param offset The offset of the new rows, unless `newdata` holds what it was made of.
#'
#' @return `coef()` gives the intercept and then one coefficient for each
#'   predictor, in the units of the data. `predict()`, `fitted()` and
#'   `residuals()` give one value for each row: the last two are the mean, and the response
#'   less that, or for Cox's model the martingale residual. For a path, each result is a
#'   matrix with a column for each model. `summary()` tabulates the non-zero
#'   coefficients, or a path's knots. `nobs()` counts the rows that were used
#'   and have any weight. `deviance()`, `df.residual()`, `sigma()` and `weights()` are
#'   as for [lm()], counting each non-zero coefficient as one degree of freedom.
#'   `update()` refits with changed arguments.
#'
#' @section Saved fits:
#' A fit is a plain list with a format version, and one saved with [saveRDS()]
#' opens in every later release. It holds the response and the columns that its
#' models use; a fit on a grid or from [recover_signs()] holds every column.
#'
#' @examples
#' fit <- recover_signs(y ~ ., diabetes)
#' coef(fit)
#' predict(fit, diabetes[1:3, ])
#' summary(residuals(fit))
#' @name signlasso_fit
#' @export
coef.signlasso_fit <- function(object, ...) {
  models <- pick_models(object <- open_fit(object), ...)
  simplify(coefficient_matrix(object, models), models)
}

simplify <- function(values, models, row_names = rownames(values)) {
  if (is.null(models$labels)) {
    return(stats::setNames(as.vector(values), row_names))
  }
  # Unlike an assignment, this does not copy the values.
  structure(values, dimnames = list(row_names, models$labels))
}

#' @rdname signlasso_fit
#' @export
predict.signlasso_fit <- function(object, newdata, ..., covariates = NULL, type = "link",
                                  offset = NULL, interval = "none", level = 0.95) {
  object <- open_fit(object)
  training <- object$training
  is_binary <- family_name(training) == "binomial"
  type <- check_choice(
    type, c("link", "response", if (is_binary && identical(interval, "none")) "class")
  )
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  if (missing(newdata) || is.null(newdata)) {
    check_has_rows(object)
    if (interval != "none") abort("`interval` needs `newdata`.")
    links <- stats::napredict(training$na.action, fitted_links(object, ...))
    return(on_scale(links, training, type))
  }
  models <- pick_models(object, ...)
  if (interval != "none") models <- with_error_models(object, models, interval)
  if (is_plink(newdata)) {
    # Only the variants in use are read, so the models are restated for those.
    found <- new_genotypes(stored_training(object), newdata, used_columns(models$knots, training))
    covariates <- by_person(covariates, newdata, "covariates")
    training$stored <- c(found$columns, covariate_columns(training))
    training$layout <- list(width = length(found$columns))
    models <- on_stored_columns(models, training)
    newdata <- `colnames<-`(found$values, NULL)
  }
  data <- prediction_data(training, newdata, covariates)
  offset <- new_offset(training, newdata, offset, data$given_rows)
  values <- if (data$rows > 0) {
    predictions(data, models, "newdata")
  } else {
    matrix(0, 0, length(models$knot))
  }
  if (data$rows < data$given_rows) {
    values <- values[match(seq_len(data$given_rows), data$kept), , drop = FALSE]
  }
  named <- !is.data.frame(newdata) || .row_names_info(newdata) > 0
  if (interval != "none") {
    values <- prediction_bounds(object, values, interval, level)
    models$labels <- colnames(values)
  }
  if (!is.null(offset)) values <- values + offset
  on_scale(simplify(values, models, if (named) rownames(newdata)), training, type)
}

on_scale <- function(links, training, type) {
  if (type == "link" || is.null(training$family)) {
    links
  } else if (type == "response") {
    if (training$family$name == "binomial") stats::plogis(links) else exp(links)
  } else if (is.null(training$family$levels)) {
    (links > 0) + 0
  } else if (is.matrix(links)) {
    replace(links, TRUE, training$family$levels[1 + (links > 0)])
  } else {
    stats::setNames(factor(links > 0, c(FALSE, TRUE), training$family$levels), names(links))
  }
}

#' @rdname signlasso_fit
#' @importFrom stats fitted
#' @export
fitted.signlasso_fit <- function(object, ...) {
  stats::predict(object, NULL, ..., type = "response")
}

#' @rdname signlasso_fit
#' @importFrom stats residuals
#' @export
residuals.signlasso_fit <- function(object, ...) {
  check_has_rows(object <- open_fit(object))
  stats::naresid(object$training$na.action, residuals_of(fitted_links(object, ...), object))
}

fitted_links <- function(object, ...) {
  training <- stored_training(object)
  models <- pick_models(object, ...)
  kept <- training$genotypes
  if (!is.null(kept) && all(used_columns(models$knots, training) %in% kept$columns)) {
    training$x[[1]] <- kept$values
    training$stored <- c(kept$columns, covariate_columns(training))
  }
  models <- on_stored_columns(models, training)
  links <- simplify(predictions(training, models), models)
  if (is.null(training$extras$offset)) links else links + training$extras$offset
}

residuals_of <- function(links, object) {
  training <- object$training
  if (family_name(training) != "cox") {
    return(training$y - on_scale(links, training, "response"))
  }
  replace(links, TRUE, assess(links, object)$residuals)
}

assess <- function(links, object) {
  training <- object$training
  training$x <- list()
  call_on_data("assess", training, list(links = links - (training$extras$offset %||% 0)))
}

predictions <- function(data, models, argument = "x") {
  request <- list(x = data$x, rows = data$rows, models = models_request(models))
  call_rust("predictions", request, data, argument)$values
}

#' @rdname signlasso_fit
#' @importFrom stats deviance
#' @export
deviance.signlasso_fit <- function(object, ...) {
  links <- fitted_links(object <- open_fit(object), ...)
  training <- object$training
  if (is.null(training$family)) {
    return(colSums((training$weights %||% 1) * as.matrix(training$y - links)^2))
  }
  unit <- mean(training$weights[training$weights > 0] %||% 1)
  stats::setNames(unit * assess(links, object)$deviance, colnames(links))
}

#' @rdname signlasso_fit
#' @importFrom stats df.residual
#' @export
df.residual.signlasso_fit <- function(object, ...) {
  models <- pick_models(object <- open_fit(object), ...)
  slopes <- coefficient_matrix(object, models)[-1, , drop = FALSE]
  stats::nobs(object) - intercept_count(object$training) - colSums(slopes != 0)
}

#' @rdname signlasso_fit
#' @importFrom stats sigma
#' @export
sigma.signlasso_fit <- function(object, ...) {
  freedom <- stats::df.residual(object, ...)
  sqrt(stats::deviance(object, ...) / replace(freedom, freedom <= 0, NA))
}

#' @rdname signlasso_fit
#' @importFrom stats weights
#' @export
weights.signlasso_fit <- function(object, ...) {
  training <- open_fit(object)$training
  if (!is.null(training$weights)) stats::napredict(training$na.action, training$weights)
}

#' @rdname signlasso_fit
#' @export
summary.signlasso_fit <- function(object, ...) {
  object <- open_fit(object)
  coefficient_table(object, pick_models(object, ...))
}

#' @rdname signlasso_fit
#' @importFrom stats nobs
#' @export
nobs.signlasso_fit <- function(object, ...) {
  training <- open_fit(object)$training
  if (is.null(training$weights)) {
    training$summary$n %||% training$rows
  } else {
    sum(training$weights > 0)
  }
}

#' @rdname signlasso_fit
#' @param formula. Changes to the formula, as in [update.formula()].
#' @param evaluate Whether to fit, or only return the call.
#' @importFrom stats update
#' @export
update.signlasso_fit <- function(object, formula., # nolint: object_name_linter.
                                 ..., evaluate = TRUE) {
  caller <- parent.frame()
  object <- open_fit(object)
  call <- object$call
  call <- rethrow_as("object", match.call(eval(call[[1]], caller), call))
  if (!missing(formula.)) {
    slot <- if ("formula" %in% names(call)) "formula" else "x"
    old <- rethrow_as("object", eval(call[[slot]], caller))
    if (!inherits(old, "formula") || !inherits(formula., "formula")) {
      abort("`formula.` must be a formula, for a fit that was made with one.")
    }
    call[[slot]] <- update_formula(old, formula., object$training$layout$encoding$inputs)
  }
  changes <- as.list(substitute(list(...)))[-1]
  if ("data" %in% names(changes) && !"data" %in% names(call)) {
    call[[if ("formula" %in% names(call)) "x" else "y"]] <- NULL
  }
  call[names(changes)] <- changes
  if (check_flag(evaluate)) eval(call, caller) else call
}
