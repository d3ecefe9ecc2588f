#' Probabilities of signs, and groups that hold an effect
#'
#' Where predictors are strongly correlated, few can be confirmed alone. These functions say
#' what is likely **if few predictors matter**, by a posterior over models.
#'
#' A model of \eqn{m} predictors has prior weight \eqn{0.8^m}, shared equally among the models
#' of that size. Effects of unit-norm columns are independent normals. Their variance over the
#' noise's is equally likely to be any of three values a decade from \eqn{n / 1000} to
#' \eqn{10 n}, or further if the effects are larger. Four Gibbs chains run from different
#' starts until they agree; the printout says if they do not. The same call always gives the
#' same answer.
#'
#' A group starts from a likely predictor, and takes in those that are correlated with it by
#' 0.5 or more until it reaches `coverage`. No predictor is in two groups. The posterior is for
#' the rows as [recover_signs()] filtered them, and a group is dropped if unequal noise or
#' outliers could explain it. So is a lone predictor whose estimate falls clearly under its
#' controls, as that of a total does beside its faint parts.
#'
#' @param fit A fit from [recover_signs()].
#' @param coverage The least probability that a group holds an effect.
#' @param ... Must be empty.
#'
#' @return Data frames. `sign_probabilities()` has a row for each `predictor`, with the chance of
#'   a `positive` and of a `negative` effect. `effect_groups()` has a row for each group:
#'
#' * `members`: a list of their names, the likeliest first. There may be only one.
#' * `probability`: that at least one of them has an effect.
#' * `sign`: that of the first member.
#' * `least_correlation`: the least absolute correlation of two members, given the covariates.
#'
#' For [read_plink()] genotypes, both give the `chromosome`, `position` and counted `allele`:
#' for a group, those of its first member.
#' @examples
#' steps <- outer(1871:1970, setNames(nm = 1872:1970), ">=")
#' fit <- recover_signs(steps, Nile)
#' effect_groups(fit)
#' subset(sign_probabilities(fit), negative > 0.05)
#' @export
effect_groups <- function(fit, coverage = 0.95, ...) {
  check_dots_empty(...)
  fit <- open_signs(fit)
  location <- locate_effects(fit, check_probability(coverage))
  groups <- quick_frame(list(
    members = lapply(location$members, column_names, training = fit$training),
    probability = location$probability, sign = location$sign, least_correlation = location$purity
  ))
  with_places(groups, fit$training, vapply(location$members, `[[`, 0L, 1))
}

#' @rdname effect_groups
#' @export
sign_probabilities <- function(fit, ...) {
  check_dots_empty(...)
  fit <- open_signs(fit)
  predictor <- column_names(fit$training, seq_len(fit$training$layout$width))
  chances <- locate_effects(fit, 0.95)[c("positive", "negative")]
  table <- quick_frame(c(list(predictor = predictor), chances))
  with_places(table, fit$training, seq_along(predictor))
}

open_signs <- function(fit) {
  if (missing(fit) || !inherits(fit, "signlasso_signs")) {
    abort("`fit` must be a fit from recover_signs().")
  }
  open_fit(fit, "fit")
}

locate_effects <- function(fit, coverage) {
  if (coverage == 0.95 && !is.null(fit[["location"]])) {
    return(fit$location)
  }
  tested <- observations(fit$training, fit$settings)
  call_on_data("locate_effects", tested$data, list(settings = tested$settings, coverage = coverage))
}
