#' Summary statistics in place of the rows
#'
#' Stands for `x` and `y` in [recover_signs()] and [lasso_path()]. With the study's own
#' correlations the results are those of the rows, for predictors and a response of unit
#' variance, except that the noise cannot be checked.
#'
#' Correlations from other people, such as a reference panel, disagree with `z` and give
#' false signals. So `z` is modelled as normal with covariance proportional to
#' \eqn{R + a R^2 + s I}. If \eqn{s} is clearly above zero it is added to the diagonal of
#' \eqn{R}, with a warning. A warning also names each predictor whose `z` is the mirror image
#' of what the others predict, as when its alleles are swapped. Correct or drop those.
#'
#' @param z The t or z statistic of each predictor's regression on its own.
#' @param correlation The predictors' correlation matrix, signed and not squared. If both
#'   have names they are matched by name, and it may hold further predictors.
#' @param n The number of rows behind `z`.
#' @param ... Must be empty.
#'
#' @return An object of class `signlasso_summary`. Its parts include `mismatch`, the estimate
#'   of \eqn{s}, and `flipped`, the suspect predictors.
#' @references Zou, Y., Carbonetto, P., Wang, G. and Stephens, M. (2022). Fine-mapping from
#'   summary data with the "Sum of Single Effects" model. *PLoS Genetics* 18(7), e1010299.
#' @examples
#' r <- cor(diabetes)[1:10, "y"]
#' z <- r * sqrt(440 / (1 - r^2))
#' recover_signs(summary_statistics(z, cor(diabetes), n = 442))
#' @export
summary_statistics <- function(z, correlation, n, ...) {
  check_dots_empty(...)
  if (missing(correlation)) abort("`correlation` is missing, with no default.")
  if (!missing(z) && is.data.frame(z) && length(z) == 1) z <- as.matrix(z)
  names <- if (!missing(z)) rownames(z) %||% names(z)
  z <- check_numbers(z, -1e100, 1e100, size = NA)
  if (length(z) > limits$summary_columns) {
    too_large("z", length(z), limits$summary_columns, "predictor")
  }
  n <- check_count(n, 4)
  if (is.data.frame(correlation) || isS4(correlation)) {
    correlation <- rethrow_as("correlation", as.matrix(correlation))
  }
  if (!is_square(correlation)) {
    abort("`correlation` must be a square numeric matrix, not ", describe_value(correlation), ".")
  }
  known <- rownames(correlation) %||% colnames(correlation)
  at <- find_columns(known, ncol(correlation), names, length(z), "correlation", TRUE)
  correlation <- correlation[at, at, drop = FALSE]
  names <- fill_names(names %||% known[at], length(z))
  is_off <- colSums(
    !is.finite(correlation) | abs(correlation - t(correlation)) > 1e-3 | abs(correlation) > 1.001
  ) > 0 | abs(diag(correlation) - 1) > 1e-3
  if (any(is_off)) {
    abort(
      "`correlation` must be finite and symmetric, with ones on its diagonal, but is not for ",
      enumerate(quoted(names[is_off])), "."
    )
  }
  found <- call_rust("summarise", list(z = z, correlation = as.double(correlation), n = n))
  colnames(found$x) <- names
  found$flipped <- names[found$flipped]
  summary <- structure(c(found, list(n = n)), class = "signlasso_summary")
  for (problem in describe_disagreement(summary)) {
    warning(warningCondition(problem, class = "signlasso_disagreement", call = sys.call()))
  }
  summary
}

describe_disagreement <- function(summary) {
  c(
    if (summary$mismatch > 0) {
      paste0(
        "`z` and `correlation` disagree, as if they came from different people (mismatch ",
        short(summary$mismatch, 2), "). Some findings may be false."
      )
    },
    if (length(summary$flipped) > 0) {
      paste0(
        "The sign of `z` disagrees with `correlation` for ", enumerate(summary$flipped),
        ". Check for flipped alleles."
      )
    }
  )
}

#' @export
print.signlasso_summary <- function(x, ...) {
  cat(
    "Summary statistics: ", counted(x$n, "row"), ", ", counted(ncol(x$x), "predictor"), "\n",
    sep = ""
  )
  for (problem in describe_disagreement(x)) print_paragraph(problem)
  invisible(x)
}

# Training data whose few rows have the study's inner products.
summary_data <- function(summary, for_rows) {
  if (length(for_rows) > 0) {
    abort(
      "`", c(setdiff(names(for_rows), "frame"), "subset")[[1]],
      "` cannot go with summary statistics."
    )
  }
  list(
    x = list(summary$x), y = summary$y, rows = length(summary$y), intercept = FALSE,
    layout = list(width = ncol(summary$x), names = colnames(summary$x)),
    summary = unclass(summary)[c("n", "unseen_rows", "mismatch", "flipped")]
  )
}

check_has_rows <- function(fit) {
  if (!is.null(fit$training$summary)) {
    abort("`object` was fitted to summary statistics, so it has no rows.")
  }
}

# The intercept's degree of freedom, which summary statistics have already spent.
intercept_count <- function(training) {
  (training$intercept || !is.null(training$summary)) && family_name(training) != "cox"
}
