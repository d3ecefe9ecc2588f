# Paths that are solved at given values of lambda.

fit_grid <- function(data, penalty, stops, lambda, n_lambda, tolerance, call) {
  if (penalty$kind != "lasso") abort("`lambda` and `n_lambda` need `type = \"lasso\"`.")
  if (stops$max_steps < Inf) abort("`max_steps` needs an exact path. Use `max_size`.")
  if (!is.null(lambda) && (!is.null(n_lambda) || stops$min_lambda > 0)) {
    abort("`lambda` cannot go with `n_lambda` or `min_lambda`.")
  }
  tolerance <- check_tolerance(tolerance)
  request <- list(
    penalty = penalty, lambda = if (!is.null(lambda)) check_grid(lambda),
    count = check_count(n_lambda %||% 100, name = "n_lambda"),
    tolerance = tolerance, max_size = stops$max_size, min_lambda = stops$min_lambda
  )
  result <- solve_grid(data, request)
  if (length(result$lambda) == 0) abort("No model was fitted: ", stop_reasons[[result$stop]], ".")
  new_grid(result, data, penalty, tolerance, call)
}

solve_grid <- function(data, request) {
  count <- max(length(request$lambda), request$count)
  if (count > limits$grid) {
    too_large(if (is.null(request$lambda)) "n_lambda" else "lambda", count, limits$grid, "value")
  }
  call_on_data("fit_grid", data, request)
}

check_tolerance <- function(tolerance) {
  check_numbers(tolerance, 1e-10, 0.1)
}

check_grid <- function(lambda) {
  sort.int(unique(check_numbers(lambda, 0, size = NA)), decreasing = TRUE)
}

new_grid <- function(result, data, options, tolerance, call) {
  fields <- c(result, list(options = options, tolerance = tolerance))
  new_fit(c("signlasso_grid", "signlasso_path"), data, call, fields)
}

stop_reasons <- list(
  max_size = "the next model is larger than `max_size`",
  collinear = "the columns are too nearly dependent to certify a smaller `lambda`",
  saturated = "the last model explains 99.9% of the deviance",
  separated = "the outcome is separated, so with `lambda` = 0 some coefficient is infinite"
)

#' @export
pick_models.signlasso_grid <- function(object, lambda = NULL, ..., size = NULL, l1 = NULL,
                                       step = NULL, criterion = NULL, sigma = NULL, refit = FALSE) {
  if (!is.null(l1)) abort("`l1` needs an exact path. Use `lambda`.")
  if (is.null(lambda) && is.null(c(size, step, criterion))) lambda <- object$lambda
  if (!is.null(lambda)) {
    lambda <- check_numbers(lambda, 0, Inf, NA, infinite = TRUE)
    if (!all(lambda %in% object$lambda)) object <- solve_again(object, lambda)
  }
  pick_models.signlasso_path(
    object, lambda, ...,
    size = size, step = step, criterion = criterion, sigma = sigma, refit = refit
  )
}

solve_again <- function(grid, lambda) {
  result <- solve_grid(grid$training, list(
    penalty = grid$options, lambda = check_grid(pmin(lambda, 1e150)), count = 1,
    tolerance = grid$tolerance, max_size = Inf, min_lambda = 0
  ))
  if (result$stop != "complete") {
    abort("`lambda` = ", short(min(lambda)), " is out of reach: ", stop_reasons[[result$stop]], ".")
  }
  grid[names(result)] <- result
  grid
}

#' @export
print.signlasso_grid <- function(x, ...) {
  print_heading("Lasso path", open_fit(x, "x"))
  print_paragraph(
    "At ", counted(length(x$lambda), "value"), " of lambda, the optimality conditions hold within ",
    short(max(x$breach), 2), " of it.",
    if (x$stop != "complete") paste0(" It ends early: ", stop_reasons[[x$stop]], ".")
  )
  cat("\n")
  table <- summary(x)
  shown <- unique(round(seq(1, nrow(table), length.out = 12)))
  print(table[shown, c("step", "lambda", "size", "explained")], digits = 3, row.names = FALSE)
  if (nrow(table) > 12) cat("See summary() for every value.\n")
  invisible(x)
}

#' @export
summary.signlasso_grid <- function(object, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  data.frame(
    step = seq_along(object$lambda) - 1L, object[c("lambda", "size", "l1", "deviance")],
    explained = zapsmall(1 - object$deviance / max(object$null_deviance, .Machine$double.xmin)),
    breach = object$breach
  )
}

#' @export
describe_terms.signlasso_grid <- function(fit, models, column, model) {
  lambda <- models$lambda %||% fit$lambda[(models$origin %||% models)$knot]
  list(step = (match(lambda, fit$lambda) - 1)[model], lambda = lambda[model])
}
