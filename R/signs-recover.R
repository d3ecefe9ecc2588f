#' Which predictors matter, and in which direction
#'
#' Finds the signs of the coefficients of a linear model, with no tuning and no
#' known noise level, also when there are more predictors than rows. A sign is
#' *confirmed* if its p-value, adjusted for all the predictors by Holm's method, is
#' at most `fwer`. The same call always gives the same answer.
#'
#' @section The test:
#' With at least four rows for each predictor, each is tested beside all the others,
#' as in [lm()]. Otherwise the test is by double selection:
#'
#' 1. **What predicts the response.** Among thresholded lasso fits, improved by single
#'    adds, drops and swaps, take the model in which every predictor passes
#'    Bonferroni's test. Leading principal components may join it, to stand for many
#'    faint effects. So do the predictors that pass in the full model, if it exists.
#' 2. **What predicts the predictor.** Search in the same way, with the predictor
#'    itself as the response.
#' 3. **Test it beside both,** so that it cannot stand in for other columns.
#'
#' A factor or spline enters whole, so each level's sign is a contrast with the
#' reference level. Neighbouring 0/1 columns that never overlap count as a factor.
#'
#' Where predictors are too alike for one to be confirmed, [effect_groups()] are reported.
#' A chosen predictor's *rivals* are the other members of its group.
#'
#' @section The noise:
#' Unless `robust = FALSE`, these are allowed for when the data show them, and the
#' printout says which were:
#'
#' | What | How |
#' |---|---|
#' | Unequal variance | The weaker of the classical and the sandwich (HC3) test. |
#' | `weights` | Always the sandwich, because they may be sampling weights. |
#' | Outliers or skew | The test must also pass on the residuals' normal scores. |
#' | Neighbouring rows | An autoregression, by restricted likelihood, filters `x` and `y`. |
#' | Several series, stacked | The filter starts afresh wherever the columns jump. |
#' | Rows that fill a grid, line by line | A Matern field filters them. |
#' | Clusters | The CR2 sandwich, for `cluster` or for rows on which a column is constant. |
#' | Copied rows | Exact copies of a row with continuous values count once. |
#' | Relatives, or many tiny effects | A mixed model on `kinship`, or else on the rows of `x`. |
#'
#' A sandwich over stretches of rows, or the waves of the grid, checks all but the simplest filter.
#' Sandwiches use Satterthwaite's degrees of freedom, close to those of Bell and McCaffrey.
#'
#' Clusters that no column shows can only be allowed for through `cluster`. Places in no order, or a
#' grid with gaps, need a `kinship` that falls with distance. Where it is filtered out it need only
#' be roughly right, because a sandwich over its eigenvectors checks each test.
#'
#' A background is filtered out, by restricted likelihood, for a numeric response on up to
#' 5,000 rows. Otherwise each variance is multiplied by its design effect, which is as safe
#' but finds less. Where every column is controlled for, or `x` is one linked region, only
#' `kinship` can show one.
#'
#' For yes/no, count and survival outcomes see [signlasso-outcomes]. A logical or 0/1 response
#' is a yes or a no here, unless `family = "gaussian"`.
#'
#' @section What the claim rests on:
#' A linear model; and, when not every column could be controlled for, that few
#' predictors matter. "Matters" means given all the other columns: a cause that was not
#' measured shows up through the columns correlated with it. The error rate is
#' **measured, not proven**, on simulated and real tables.
#'
#' @section The thresholded estimators:
#' `"lasso"` and `"basis_pursuit"` apply a [knockoff_threshold()] to the
#' standardised fit, and confirm what passes both it and the test above. The lasso's
#' \eqn{\lambda} is a fixed multiple of the noise left in its residual. With more
#' rows than columns, basis pursuit stands for least squares. Both are slower and
#' find less than the default, and report no rivals.
#'
#' @inheritParams lasso_path
#' @param x Predictors or a formula, as in [lasso_path()], or [summary_statistics()];
#'   for the methods, a fit.
#' @param fwer The chance of reporting any wrong sign, at most 0.5.
#' @param method `"refit"`, `"lasso"` or `"basis_pursuit"`.
#' @param cluster An id for each row, if rows with the same id may share noise. It may
#'   name a column, as `weights` can.
#' @param robust Whether to allow for the noise that the data show. If `FALSE`, noise is
#'   taken as normal and independent, with variance inversely proportional to `weights`.
#' @param kinship A matrix of how related the rows are, in any unit. It is matched by name if
#'   both it and the rows have names.
#' @param covariance For the thresholded estimators, the covariance of the rows of
#'   `x`. By default it is estimated.
#' @param ... `formula`, `data`, `subset` and `na.action`.
#'
#' @return A fit. [signs()] gives the confirmed signs only. [coef()][signlasso_fit] and
#'   `predict()` use least squares on the whole chosen model, uncertain predictors
#'   included. `sigma` estimates the noise level. See also [confint.signlasso_signs()].
#'
#'   `as.data.frame()` has a row for each chosen predictor:
#'
#' * `predictor` and `sign`; `coefficient`, its value in `coef()`.
#' * `estimate`, `std_error`, `statistic`, and the 95% interval from `conf_low` to
#'   `conf_high`. These come from the test, beside its controls.
#' * For other outcomes, the `odds_ratio`, `rate_ratio` or `hazard_ratio`, from `ratio_low` to
#'   `ratio_high`. For a PLINK file, the `chromosome`, `position` and `allele`.
#' * `p_value`, adjusted for all the predictors.
#' * `status` and `reason`; `group`, whether it stands for a group.
#' * `rivals`, and the `rows` that decide the verdict if a few do, each as one string.
#'
#'   The fit's part `rivals` lists their names for each chosen predictor, the likeliest
#'   first. `summary()` adds the [irrepresentability()] of the confirmed signs and, with up to 300
#'   rows or columns, their [identifiability()].
#' @references Belloni, A., Chernozhukov, V. and Hansen, C. (2014). Inference on treatment
#'   effects after selection among high-dimensional controls. *Review of Economic
#'   Studies* 81(2), 608-650.
#'
#'   Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear
#'   regression with multi-stage samples. *Survey Methodology* 28(2), 169-181.
#' @examples
#' fit <- recover_signs(y ~ ., diabetes)
#' summary(fit)
#' plot(fit)
#'
#' # A break in the flow of the Nile, and the years that it could be in.
#' steps <- outer(1871:1970, setNames(nm = 1872:1970), ">=")
#' recover_signs(steps, Nile)
#' @export
recover_signs <- function(x, y, fwer = 0.05, method = "refit", ...,
                          intercept = TRUE, weights = NULL, covariates = NULL,
                          cluster = NULL, robust = TRUE, covariance = NULL, family = NULL,
                          offset = NULL, strata = NULL, kinship = NULL) {
  data <- training_data(
    x, y, data_arguments(...), intercept, covariates, c("weights", "cluster", "offset", "strata"),
    takes_summary = TRUE, family = family, guesses_binary = TRUE
  )
  settings <- inference_settings(data, fwer, robust, kinship)
  method <- check_choice(method, c("refit", "lasso", "basis_pursuit"))
  if (method == "refit" && !is.null(covariance)) {
    abort("`covariance` is not used by `method = \"refit\"`.")
  }
  if (method != "refit" && !is.null(data$summary)) {
    abort("Summary statistics need `method = \"refit\"`.")
  }
  if (method != "refit" && !is.null(data$family)) {
    abort("The ", family_name(data), " family needs `method = \"refit\"`.")
  }
  tested <- observations(data, settings)
  result <- if (method == "refit") {
    request <- list(settings = tested$settings, coverage = 0.95, more = list())
    checked(call_on_data("refit_signs", tested$data, request)[[1]], tested$data)
  } else {
    list(recovery = threshold_signs(tested$data, tested$settings, method, covariance))
  }
  new_signs(result, data, tested, settings, method, sys.call())
}

inference_settings <- function(data, fwer, robust, kinship = NULL) {
  list(
    fwer = check_numbers(fwer, 1e-10, 0.5), terms = data$layout$term,
    clusters = data$ids$cluster, robust = check_flag(robust) && is.null(data$summary),
    kinship = if (!is.null(kinship)) read_kinship(kinship, data)
  )
}

# The kinship of the rows in use, by name if both sides have names.
read_kinship <- function(kinship, data) {
  if (!is.null(data$summary)) abort("`kinship` cannot go with summary statistics.")
  if (is.data.frame(kinship) || isS4(kinship)) kinship <- rethrow_as("kinship", as.matrix(kinship))
  if (!is_square(kinship)) {
    abort("`kinship` must be a square numeric matrix, not ", describe_value(kinship), ".")
  }
  rows <- data$kept %||% seq_len(data$rows)
  if (!is.null(rownames(kinship)) && !is.null(data$row_names)) {
    ids <- as.character(data$row_names[rows])
    rows <- match_names(unique(ids), rownames(kinship), "kinship")[match(ids, unique(ids))]
  } else if (nrow(kinship) != data$given_rows) {
    abort("`kinship` has ", counted(nrow(kinship), "row"), ", but `x` has ", data$given_rows, ".")
  }
  kinship <- unname(kinship[rows, rows, drop = FALSE]) + 0
  if (!all(is.finite(kinship)) || !isSymmetric(kinship, tol = 1e-5) || !any(diag(kinship) > 0)) {
    abort("`kinship` must be finite and symmetric, with a positive diagonal.")
  }
  kinship
}

new_signs <- function(found, data, tested, settings, method, call) {
  result <- c(found$recovery, found[names(found) == "location"])
  result$allowed$copies <- tested$copies
  result$selected <- result$column[result$verdict == "confirmed"]
  result$rivals <- lapply(result$rival_columns, column_names, training = data)
  names(result$rivals) <- column_names(data, result$column)
  result$decisive_rows <- lapply(result$decisive_rows, function(rows) {
    rows <- tested$data$kept[rows] %||% rows
    data$row_names[rows] %||% rows
  })
  fields <- c(result, list(fwer = settings$fwer, method = method, settings = settings))
  new_fit("signlasso_signs", data, call, fields)
}

# The data and settings without the rows that are no observations of their own: those of weight
# zero, and copies.
observations <- function(data, settings) {
  keep <- function(rows) {
    data <<- training_rows(data, rows)
    settings["clusters"] <<- list(settings$clusters[rows])
    settings["kinship"] <<- list(settings$kinship[rows, rows, drop = FALSE])
  }
  weights <- (data$weights %||% 1) * (data$extras$trials %||% 1)
  if (any(weights == 0)) keep(which(weights > 0))
  copies <- if (settings$robust && anyDuplicated(data$y)) {
    blocks <- c(data$x, Filter(length, c(list(data$weights, settings$clusters), data$extras)))
    call_rust("copied_rows", list(x = blocks, y = data$y))$rows
  }
  if (length(copies) > 0) keep(seq_len(data$rows)[-copies])
  if (length(unique(settings$clusters)) == 1) {
    abort("`cluster` must have at least two different ids.")
  }
  list(data = data, settings = settings, copies = length(copies))
}

#' @export
reported_signs.signlasso_signs <- function(object, coefficients) {
  confirmed <- object$verdict == "confirmed"
  replace(0 * coefficients, object$column[confirmed], sign(object$estimate[confirmed]))
}
