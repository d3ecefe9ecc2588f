# Real tables with a known truth: a fitted model's means, plus the table's own residuals with
# random signs. Each row keeps the size of its noise.

# The truth is least squares on `true`; other columns have no effect.
own_residuals <- function(formula, data, true) {
  frame <- stats::model.frame(formula, data)
  x <- stats::model.matrix(formula, frame)[, -1]
  y <- stats::model.response(frame)
  beta <- replace(numeric(ncol(x)), match(true, colnames(x)), coef(lm(y ~ x[, true]))[-1])
  noise <- residuals(lm(y ~ x))
  function() linear(x, beta, noise * sample(c(-1, 1), length(noise), TRUE))
}

real_tables <- list(
  college = own_residuals(Apps ~ ., ISLR2::College, c("Accept", "Top10perc", "Expend")),
  boston = own_residuals(medv ~ ., MASS::Boston, c("rm", "lstat", "ptratio", "dis", "nox"))
)
