#' Build knockoffs
#'
#' A knockoff is a copy of a column that relates to all other columns as the
#' original does, but is known not to affect the response. With \eqn{\Sigma} the
#' correlation matrix and \eqn{D} a diagonal matrix with
#' \eqn{0 \preceq D \preceq 2 \Sigma}{0 <= D <= 2 Sigma}, the knockoffs have
#' correlations \eqn{\Sigma} among themselves and \eqn{\Sigma - D} with the
#' originals. A larger \eqn{D} gives more power.
#'
#' **Fixed-X** knockoffs meet those identities exactly in the sample, and keep each
#' column's mean and norm. They need \eqn{n \ge 2 p + 1}. **Gaussian** knockoffs meet
#' them in the population, for any \eqn{n}, if the rows of `x` are independent
#' normal with the given `mean` and `covariance`.
#'
#' A column that is constant, or that other columns determine to within 1e-8 of its
#' variance, is its own knockoff and cannot be selected. `"mvr"` and `"equi"` also
#' give up on near copies, whose variance given the others is under 2% of what is
#' usual. Neither kind costs the other columns their power.
#'
#' @section An estimated covariance:
#' Without `covariance`, it is estimated as a few common factors plus sparse
#' regressions among the columns. The error rate is then measured, not proven: it
#' held on independent, autoregressive, equicorrelated and block designs. Rows that differ
#' in scale get knockoffs that differ alike. Give the covariance if you know it.
#'
#' @param x A matrix or data frame of predictors.
#' @param type `"fixed"` or `"gaussian"`. By default fixed-X if there are enough
#'   rows and neither `covariance` nor `mean` is given.
#' @param method How to choose \eqn{D}. `"mvr"` minimises
#'   \eqn{\sum 1 / d_j + tr (2 \Sigma - D)^{-1}}{sum(1 / d) + tr (2 Sigma - D)^-1}.
#'   `"sdp"` maximises \eqn{\sum d_j}{sum(d)}, and often leaves some columns with no
#'   chance of selection. `"equi"` gives all the same \eqn{d_j}, which the most
#'   predictable column limits.
#' @param covariance,mean The covariance matrix and mean of the rows of `x`.
#' @param ... Must be empty.
#'
#' @return A matrix the size of `x`, in its units.
#' @references Barber, R. F. and Candès, E. J. (2015). Controlling the false
#'   discovery rate via knockoffs. *Annals of Statistics* 43(5), 2055-2085.
#'
#'   Candès, E., Fan, Y., Janson, L. and Lv, J. (2018). Panning for gold: model-X
#'   knockoffs for high dimensional controlled variable selection. *Journal of the
#'   Royal Statistical Society B* 80(3), 551-577.
#'
#'   Ren, Z. and Barber, R. F. (2024). Derandomised knockoffs: leveraging e-values for
#'   false discovery rate control. *Journal of the Royal Statistical Society B* 86(1),
#'   122-154.
#'
#'   Spector, A. and Janson, L. (2022). Powerful knockoffs via minimizing
#'   reconstructability. *Annals of Statistics* 50(1), 252-276.
#' @examples
#' set.seed(1)
#' x <- as.matrix(diabetes[1:10])
#' copies <- knockoffs(x)
#' all.equal(cor(copies), cor(x))
#' round(diag(cor(x, copies)), 2)
#' @export
knockoffs <- function(x, type = NULL, method = "mvr", ..., covariance = NULL,
                      mean = NULL) {
  check_dots_empty(...)
  data <- design_data(x)
  draw_knockoffs(data, knockoff_plan(data, type, method, covariance, mean))
}

draw_knockoffs <- function(data, plan) {
  values <- call_on_data("build_knockoffs", data, list(plan = plan, seed = draw_seed()))$values
  colnames(values) <- data$layout$names
  values
}

knockoff_plan <- function(data, type, method, covariance, mean) {
  check_width(data, limits$knockoff_columns, " Use recover_signs().")
  if (data$rows < 3) abort("`x` needs at least 3 rows for knockoffs.")
  needed <- data$layout$width + column_count(data) + data$intercept
  has_moments <- !is.null(covariance) || !is.null(mean)
  type <- type %||% if (has_moments || data$rows < needed) "gaussian" else "fixed"
  type <- check_choice(type, c("fixed", "gaussian"))
  if (type == "fixed" && has_moments) {
    abort("`covariance` and `mean` are only for `type = \"gaussian\"`.")
  }
  if (type == "fixed" && data$rows < needed) {
    abort(
      "`type = \"fixed\"` needs at least ", needed, " rows for ",
      counted(data$layout$width, "column"), ", but `x` has ", data$rows, "."
    )
  }
  list(
    separation = check_choice(method, c("mvr", "sdp", "equi")),
    gaussian = if (type == "gaussian") known_moments(data$layout, covariance, mean)
  )
}

known_moments <- function(layout, covariance = NULL, mean = NULL) {
  list(
    mean = if (!is.null(mean)) check_per_predictor(mean, layout),
    covariance = check_covariance(covariance, layout)
  )
}

check_width <- function(data, limit, advice) {
  if (data$layout$width > limit) {
    too_large("x", data$layout$width, limit, "column", advice)
  }
}

check_covariance <- function(covariance, layout) {
  if (is.null(covariance)) {
    return(NULL)
  }
  if (is.data.frame(covariance) || methods::is(covariance, "Matrix")) {
    covariance <- rethrow_as("covariance", as.matrix(covariance))
  }
  width <- layout$width
  if (!is.numeric(covariance) || !identical(dim(covariance), c(width, width))) {
    abort("`covariance` must be a numeric matrix of ", width, " rows and columns.")
  }
  if (!is.null(colnames(covariance)) && !is.null(layout$names)) {
    order <- match_names(layout$names, colnames(covariance), "covariance")
    covariance <- covariance[order, order]
  }
  if (!all(is.finite(covariance))) abort("`covariance` has a missing or infinite value.")
  as.double(covariance)
}
