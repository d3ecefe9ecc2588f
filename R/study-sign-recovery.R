study_estimators <- c("L", "aL", "BP", "BPk", "Lk", "Lks", "refit")

#' Compare sign estimators by simulation
#'
#' Kopszak's comparison, after Tardivel and Bogdan. On your own design it answers
#' "how strong must an effect be for me to find it?". The design stays fixed. Each
#' replicate draws `size` true predictors with coefficients of plus or minus
#' `magnitude`, and adds standard normal noise.
#'
#' | Name | Estimator |
#' |---|---|
#' | `L` | The lasso at `lambda`. |
#' | `aL` | The same with factors `1 / (abs(b) + 1e-7)`, from the lasso at [lambda_amp()]. |
#' | `BP` | Basis pursuit, thresholded at a quantile of its largest null coefficient. |
#' | `BPk` | Basis pursuit, thresholded at a quantile of its largest control coefficient. |
#' | `Lk`, `Lks` | The lasso at [lambda_amp()] and at half of it, thresholded like `BPk`. |
#' | `refit` | The default of [recover_signs()]. |
#'
#' All but `refit` are tuned with the true size, magnitude and noise level, which
#' no user has. The quantiles are at `1 - fwer`, over `rounds` simulations. These
#' details are a reconstruction: the paper does not give them.
#'
#' In the three settings there is no intercept and no standardising. Your own `x`
#' is centred and scaled to unit variance first, so `magnitude` is the change in
#' the response, in standard deviations of the noise, for one standard deviation of
#' a predictor. Its controls come from an estimated covariance. If it has more rows
#' than columns, basis pursuit stands for least squares.
#'
#' @param setting A 100 by 300 design from the paper: 1 has independent columns; 2
#'   has all correlations 0.9; 3 is 2 with positive signs.
#' @param size Numbers of true predictors.
#' @param magnitude Their absolute coefficients.
#' @param lambda For `L` and `aL`, on columns of unit variance. The default is the
#'   paper's 81.18 in the settings, and that times `sqrt(n log(p) / (100 log(300)))`
#'   for your own design.
#' @param reps Replicates for each size and magnitude.
#' @param x Your own design, in place of `setting`; for `plot()`, the result.
#' @param estimators Which estimators to run.
#' @param positive Whether all true signs are positive.
#' @param fwer The error rate that the thresholds and `refit` aim for.
#' @param rounds Simulations for each threshold.
#' @param ... Graphical arguments for `plot()`; otherwise must be empty.
#'
#' @section Threads and workers:
#' Replicates run on threads, or, if you have set a [future::plan()], on its
#' workers, each of which needs signlasso installed. After `set.seed()` the result
#' is the same for any plan and any number of threads. Long runs show a progress
#' bar in interactive use.
#'
#' @return A data frame of `estimator`, `size`, `magnitude`, `recovery` (the chance
#'   that every sign is right), `fwer` (the chance that any reported sign is wrong),
#'   their standard errors `recovery_se` and `fwer_se`, and `threshold`, with a
#'   `plot()` method. The standard errors are for the thresholds as found: with few
#'   `rounds`, those vary too.
#' @references Kopszak, A. Odtwarzanie znaku przy pomocy LASSO, thresholded LASSO i
#'   thresholded Basis Pursuit.
#'
#'   Tardivel, P. and Bogdan, M. (2022). On the sign recovery by LASSO,
#'   thresholded LASSO and thresholded Basis Pursuit Denoising. *Scandinavian Journal of
#'   Statistics* 49(4), 1636-1668.
#' @examples
#' set.seed(1)
#' plot(sign_recovery_study(1, 5, c(0.5, 1, 2), reps = 50, rounds = 20))
#'
#' sign_recovery_study(
#'   x = diabetes[1:10], size = 3, magnitude = c(0.2, 0.4), reps = 100,
#'   estimators = "refit"
#' )
#' @export
sign_recovery_study <- function(setting = 1, size = 5, magnitude = c(0.5, 1, 2, 5),
                                lambda = NULL, reps = 1000, ..., x = NULL,
                                estimators = c("L", "aL", "BP", "BPk", "Lk", "Lks", "refit"),
                                positive = setting == 3, fwer = 0.05,
                                rounds = 1000) {
  check_dots_empty(...)
  if (!missing(setting) && !is.null(x)) abort("Give either `setting` or `x`, not both.")
  setting <- check_count(setting, 1, 3)
  estimators <- unique(check_choice(estimators, study_estimators, several = TRUE))
  design <- if (is.null(x)) paper_design(setting) else own_design(x, estimators)
  n <- design$data$rows
  p <- design$data$layout$width
  grid <- expand.grid(
    magnitude = check_numbers(magnitude, 0, 1e8, size = NA, open = TRUE),
    size = check_count(size, 1, design$varying, size = NA)
  )
  reps <- check_reps(reps, nrow(grid))
  rounds <- check_reps(rounds, nrow(grid), "rounds")
  paper_lambda <- 81.18 * sqrt(n * log(max(p, 2)) / (100 * log(300)))
  shared <- list(
    estimators = as.list(estimators), positive_effects = check_flag(positive),
    lambda = check_numbers(lambda %||% paper_lambda, 0, name = "lambda")
  )
  fwer <- check_numbers(fwer, 1e-10, 0.5)
  cells <- Map(function(size, magnitude) {
    amp <- lambda_amp(n, p, size, magnitude, standardize = FALSE)
    c(shared, size = size, magnitude = magnitude, lambda_amp = amp)
  }, grid$size, grid$magnitude)

  thresholds <- study_thresholds(design, cells, estimators, rounds, 1 - fwer)
  requests <- Map(
    \(cell, found) list(cell = cell, thresholds = found, fwer = fwer), cells, thresholds
  )
  counts <- run_replicates("recovery_counts", design$data, requests, reps)
  recovery <- unlist(lapply(counts, add_up, "recovered")) / reps
  errors <- unlist(lapply(counts, add_up, "erred")) / reps
  study <- data.frame(
    estimator = estimators,
    size = rep(grid$size, each = length(estimators)),
    magnitude = rep(grid$magnitude, each = length(estimators)),
    recovery = recovery, fwer = errors,
    recovery_se = share_error(recovery, reps), fwer_se = share_error(errors, reps),
    threshold = unlist(thresholds)
  )
  structure(study, class = c("signlasso_recovery_study", "data.frame"), level = fwer)
}

paper_design <- function(setting) {
  correlation <- if (setting == 1) 0 else 0.9
  covariance <- correlation + diag(1 - correlation, 300)
  list(
    data = design_data(simulate_design(100, 300, correlation), intercept = FALSE),
    known = list(mean = numeric(300), covariance = covariance), varying = 300
  )
}

own_design <- function(x, estimators) {
  data <- design_data(x)
  if (any(c("BPk", "Lk", "Lks") %in% estimators)) {
    check_width(data, limits$threshold_columns, " Leave out BPk, Lk and Lks.")
  }
  scaled <- call_on_data("standardize", data)
  if (scaled$varying == 0) abort("`x` has no column that varies.")
  data$x <- list(scaled$values)
  list(data = data, known = known_moments(data$layout), varying = scaled$varying)
}

study_thresholds <- function(design, cells, estimators, rounds, level) {
  if (!any(c("BP", "BPk", "Lk", "Lks") %in% estimators)) {
    # The draws that follow must not depend on which estimators are run.
    draw_seed()
    return(rep(list(numeric(length(estimators))), length(cells)))
  }
  requests <- lapply(cells, \(cell) list(cell = cell, known = design$known))
  results <- run_replicates("calibration_rounds", design$data, requests, rounds, "Calibrating")
  lapply(results, function(shares) {
    largest <- matrix(unlist(shares), length(estimators))
    apply(largest, 1, stats::quantile, level, names = FALSE)
  })
}

#' @rdname sign_recovery_study
#' @param marks Heights of dashed lines in the recovery and error panels, such as
#'   the bound of [recovery_bound()] and one minus it.
#' @export
plot.signlasso_recovery_study <- function(x, ..., marks = c(0.95, 0.05)) {
  check_table(x, c(
    "estimator", "size", "magnitude", "recovery", "fwer", "recovery_se", "fwer_se"
  ))
  if (missing(marks)) marks <- abs(1:0 - (attr(x, "level") %||% 0.05))
  marks <- check_numbers(marks, 0, 1, size = 2)
  sizes <- utils::head(unique(x$size), 4)
  series <- which(study_estimators %in% x$estimator)
  old <- graphics::par(
    mfrow = c(length(sizes), 2), mar = c(4, 4.2, 1.8, 0.8), oma = c(0, 0, 2, 0),
    mgp = c(2.9, 0.7, 0)
  )
  on.exit(graphics::par(old))
  labels <- c(recovery = "Chance that all signs are right", fwer = "Chance of a wrong sign")
  for (size in sizes) {
    for (panel in 1:2) {
      measure <- names(labels)[[panel]]
      top <- if (panel == 1) 1 else max(0.1, x$fwer[x$size == size])
      open_plot(list(
        x = range(x$magnitude), y = c(0, top), log = "x", xlab = "Magnitude of effects",
        ylab = labels[[panel]], main = counted(size, "true predictor"),
        font.main = 1, cex.main = 1
      ), ...)
      graphics::abline(h = marks[[panel]], lty = 2, col = "grey40")
      for (k in series) {
        rows <- x[x$size == size & x$estimator == study_estimators[[k]], ]
        draw_estimates(rows$magnitude, rows[[measure]], rows[[paste0(measure, "_se")]], k)
      }
    }
  }
  do.call(legend_above, c(list(study_estimators[series], panels = TRUE), series_style(series)))
  invisible(x)
}
