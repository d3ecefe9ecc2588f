#' Yes/no, count and survival outcomes
#'
#' [recover_signs()], [lasso_path()], [cv_lasso()], [adaptive_lasso()] and [knockoff_filter()]
#' take a `family`.
#'
#' | Family | Response | Chosen by default for |
#' |---|---|---|
#' | `"gaussian"` | Numbers | Anything not below |
#' | `"binomial"` | Two levels; 0 to 1; `cbind(successes, failures)` | A factor or text |
#' | `"poisson"` | Counts | |
#' | `"cox"` | `survival::Surv()`, right-censored or start-stop | A `Surv` |
#'
#' The second level is the event, and printouts name it. In [recover_signs()] a logical or
#' 0/1 response is binomial too. `offset()`, `strata()` and `cluster()` work in a formula.
#' Cox's model uses Efron's rule for ties, and reports an intercept of 0.
#'
#' @section Paths:
#' The objective is the summed negative log-likelihood plus the penalty of [lasso_path()]. So
#' glmnet's \eqn{\lambda} is ours over \eqn{\sqrt n}, where \eqn{n} counts every trial.
#' `weights` are rescaled to a mean of 1, so give numbers of trials through `cbind()`.
#'
#' @section Signs:
#' The search ranks moves on the likelihood's weighted least-squares problem, and accepts them
#' by deviance. Every column is controlled for if there are also five events for each.
#'
#' Each p-value is from the likelihood ratio, which survives separation and follows the skew of
#' rare events. It is referred to an F distribution on the effective number of rows,
#' \eqn{\sum \min(1, 4 w_i)} for working weights \eqn{w}, because many controls inflate it.
#' It is divided by whatever multiplies the variance: the larger of Pearson's dispersion and
#' the sandwich for counts and trials, the sandwich for `weights` and clusters, and the design
#' effect of relatives. Correlated neighbouring rows count as clusters of \eqn{\sqrt n} rows.
#'
#' Overdispersed counts are first weighted as negative binomial ones, which changes the estimates.
#'
#' Intervals are Wald's, and tables show odds, rate or hazard ratios. Under separation the
#' estimate is Firth's, and its interval is rough. Probabilities and groups come from the
#' weighted problem, and each group must also pass the likelihood's test.
#'
#' @references Firth, D. (1993). Bias reduction of maximum likelihood estimates.
#'   *Biometrika* 80(1), 27-38.
#' @examples
#' recover_signs(case ~ spontaneous + induced + age + parity, infert)
#' recover_signs(breaks ~ wool + tension, warpbreaks, family = poisson)
#' @name signlasso-outcomes
NULL
