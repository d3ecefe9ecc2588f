#' Passing data
#'
#' Every fitting function takes `(x, y)` or `(formula, data)`.
#'
#' @section Matrices:
#' `x` may be a double, integer or logical matrix, or a sparse matrix from the Matrix
#' package. It is not copied, and a sparse one is not made dense, except by knockoffs
#' and the studies. A missing or infinite value is an error that says where it is,
#' unless you give `na.action`. Columns without names are called `x1`, `x2`, ...
#'
#' @section Data frames and formulas:
#' Factors and text become dummy columns as in [lm()], without their unused levels.
#' Logicals count as 0 and 1, dates as days and times as seconds. Rows with missing
#' values follow `na.action`, and printouts count them. Column names are never parsed,
#' so any name works, and `y ~ .` is quick on many thousands of columns.
#'
#' Interactions and transformed terms are built by [model.matrix()]. In a formula
#' that has those and more than 200 plain columns, they come last. Offsets are not
#' supported.
#'
#' Two kinds of column are refused by name, because they would turn into many
#' meaningless dummies:
#'
#' * **Numbers as text**, such as `"1,5"`, `"12 kg"` or numbers with a stray `"n/a"`.
#'   Convert them to numbers, or to a factor if they are categories.
#' * **Ids**: text or factors with more levels than half the rows. Leave them out,
#'   as in `y ~ . - id`.
#'
#' @section New data:
#' `predict()` matches columns by name and ignores extra ones. A missing column or a
#' new level is an error that names it. Repeated names are matched only if all names
#' come in the fitted order. If either side has no names, columns go by position.
#'
#' @examples
#' fit <- recover_signs(Ozone ~ ., transform(airquality, Month = factor(Month)))
#' fit
#' @name signlasso-data
NULL
