#' @rdname recover_signs
#' @param object A fit.
#' @export
summary.signlasso_signs <- function(object, ...) {
  check_dots_empty(...)
  training <- open_fit(object)$training
  covariates <- covariate_columns(training)
  problem <- list(data = training, support = list(
    columns = as.integer(c(covariates, object$selected)),
    signs = as.double(c(0 * covariates, signs(object)[object$selected])),
    standardize = TRUE
  ))
  index <- function(condition) {
    if (length(object$selected) == 0) NA_real_ else condition_index(problem, condition)
  }
  structure(
    list(
      fit = object, sigma = object$sigma,
      irrepresentability = index("irrepresentability"),
      # It needs a whole path, which on a large design would cost many times the fit.
      identifiability = if (min(training$rows, training$layout$width) <= 300) {
        index("identifiability")
      } else {
        NA_real_
      }
    ),
    class = "signlasso_signs_summary"
  )
}

#' @export
print.signlasso_signs_summary <- function(x, ...) {
  print(x$fit)
  if (is.null(x$fit$training$family)) {
    cat("\nNoise standard deviation: ", short(x$sigma), "\n", sep = "")
  }
  if (is.na(x$irrepresentability)) {
    print_paragraph(
      "With no confirmed signs, irrepresentability and identifiability do not apply."
    )
    return(invisible(x))
  }
  explain <- function(name, index, good, bad) {
    print_paragraph(
      name, " of the confirmed signs is ", short(index, 3),
      if (index < 1) ", below 1: " else ", not below 1: ", if (index < 1) good else bad
    )
  }
  explain(
    "Irrepresentability", x$irrepresentability,
    "the plain lasso could find them too, if the effects were strong enough.",
    "the plain lasso would miss them at least half the time, however strong the effects."
  )
  if (is.na(x$identifiability)) {
    print_paragraph("On this many rows and columns identifiability is slow: see identifiability().")
    return(invisible(x))
  }
  explain(
    "Identifiability", x$identifiability,
    "a thresholded lasso recovers them once the effects are strong enough.",
    "other predictors fit as well with no more L1 norm, so no threshold is sure to find them."
  )
  invisible(x)
}
