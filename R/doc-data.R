#' Passing data
#'
#' Every fitting function takes `(x, y)` or `(formula, data)`.
#'
#' @section Matrices:
#' `x` may be a double, integer or logical matrix, or a sparse matrix from the Matrix
#' package. It is not copied, and a sparse one is not made dense, except by knockoffs
#' and the studies. A missing or infinite value is an error that says where it is,
#' unless you give `na.action`. Columns without names are called `x1`, `x2`, ...
#' `x` may also be a [PLINK file][read_plink].
#'
#' With `na.action = "mean"`, gaps in the numeric columns of a matrix or table take the column's
#' mean, and `predict()` fills new rows with the same means. Other gaps still cost their rows.
#'
#' @section Data frames and formulas:
#' A formula means what it means to [lm()], and a data frame as `x` stands for all its
#' columns. `subset` and `na.action` work as they do there. The differences are:
#'
#' * A column that the formula removes, as in `y ~ . - remarks`, costs no rows when it
#'   has missing values, and is not needed to predict.
#' * A logical column keeps its own name, without `TRUE` at the end.
#' * Column names are never parsed, so any name works.
#'
#' Dates count as days and times as seconds. The missing codes that a labelled column
#' declares count as missing, in the response, `weights` and `folds` too. Printouts say
#' which columns cost rows, and so does a message when over half of them go.
#'
#' Plain numeric columns under a dot are not copied, so `y ~ .` is quick on many
#' thousands. A fit does copy the columns that it keeps of a data.table, which could
#' otherwise change in place.
#'
#' These columns are refused by name, because they would turn into meaningless dummies:
#'
#' * **Numbers as text**, such as `"1,5"`, `"12 kg"` or numbers with `"."` for gaps.
#' * **Dates or times as text.**
#' * **Text that differs only by case or surrounding spaces.**
#' * **Ids**: text with more values than half the rows, or a factor with a level for
#'   every row. Leave them out, as in `y ~ . - id`.
#'
#' Make such text a factor if it really holds categories. A factor is taken at its word,
#' unless all its levels are numbers but for a mark such as `"."` or `"n/a"`. One with many
#' levels is stored sparsely, unless it interacts. One with thousands is past the
#' [limits][signlasso]: use a sparse matrix.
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
