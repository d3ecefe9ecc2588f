#' Progression of diabetes in 442 patients
#'
#' Ten baseline measurements, in raw units, and a measure of how far the disease
#' had progressed a year later.
#'
#' This copy rounds `bp` and `ltg`, so its knots differ from those of
#' `lars::diabetes` by up to 2e-4, relatively.
#'
#' @format A data frame with 442 rows:
#' \describe{
#'   \item{age}{Age in years.}
#'   \item{sex}{Sex, coded 1 and 2.}
#'   \item{bmi}{Body mass index.}
#'   \item{bp}{Average blood pressure.}
#'   \item{tc}{Total serum cholesterol.}
#'   \item{ldl}{Low-density lipoproteins.}
#'   \item{hdl}{High-density lipoproteins.}
#'   \item{tch}{Total cholesterol over `hdl`.}
#'   \item{ltg}{Log of the serum triglyceride level.}
#'   \item{glu}{Blood sugar.}
#'   \item{y}{Progression after one year.}
#' }
#' @source Efron, B., Hastie, T., Johnstone, I. and Tibshirani, R. (2004). Least
#'   angle regression. *Annals of Statistics* 32(2), 407-499; as distributed by
#'   scikit-learn under the BSD 3-Clause licence.
#' @examples
#' str(diabetes)
"diabetes"
