#' Switching from lars or glmnet
#'
#' signlasso minimises half the residual sum of squares plus \eqn{\lambda} times the
#' L1 norm, with centred unit-norm columns. That is the \eqn{\lambda} of lars. Below,
#' `n` is the number of rows and `fit` is the result of [lasso_path()].
#'
#' @section From lars:
#' | lars | signlasso |
#' |---|---|
#' | `lars(x, y, type = "forward.stagewise")` | `lasso_path(x, y, type = "stagewise")` |
#' | `normalize = FALSE`, `max.steps` | `standardize = FALSE`, `max_steps` |
#' | `coef(fit)` | `t(coef(fit)[-1, ])` |
#' | `s, mode = "lambda"` | `lambda = s` |
#' | `s, mode = "norm"` | `l1 = s` |
#' | `s, mode = "fraction"` | `l1 = s * max(fit$l1)` |
#' | `s, mode = "step"` | `step = s - 1` |
#' | `fit$lambda` | the same, followed by 0 |
#' | `fit$actions`, `fit$RSS` | `fit$events`, `fit$residual_norm^2` |
#' | `fit$Cp` | `path_criteria(fit)$cp`; 2 less at a drop, where lars counts the zero |
#' | `cv.lars()` | [cv_lasso()] |
#'
#' @section From glmnet:
#' [from_glmnet()] converts `s`, `alpha`, `standardize`, `penalty.factor` and `weights`, whose
#' effects depend on each other. With its defaults for the rest, `lambda = s * sqrt(n)`.
#'
#' | glmnet | signlasso |
#' |---|---|
#' | `lambda`, `nlambda` | `lambda`, `n_lambda` |
#' | `family`, `offset` | the same |
#' | `type.measure = "auc"` or `"C"` | `measure = "auc"` or `"concordance"` |
#' | `exclude` | a `penalty_factor` of `Inf` |
#' | `lower.limits = 0` | `positive = TRUE` |
#' | `dfmax` | `max_size` |
#' | `relax = TRUE`, `gamma = 0` | `refit = TRUE` in `coef()` or `predict()` |
#' | `newx` | `newdata` |
#' | `cv.glmnet()` with `foldid` or `nfolds` | `cv_lasso(folds = )` |
#' | `s = "lambda.min"`, `"lambda.1se"` | `lambda = "min"`, `"1se"` |
#'
#' @examples
#' # coef(glmnet(x, y), s = 2), exactly:
#' coef(lasso_path(y ~ ., diabetes), lambda = 2 * sqrt(nrow(diabetes)))
#' @name signlasso-switching
NULL
