# The only file that calls Rust.

# Holds the number of cores, and the last valid choice of threads.
state <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  state$cores <- .Call(C_run, "available_cores", list(), 1, NULL)$cores
  on_parsnip_load(register_engine)
  under_check <- Sys.getenv(c("_R_CHECK_LIMIT_CORES_", "_R_CHECK_PACKAGE_NAME_"))
  state$most_threads <- if (all(under_check %in% c("", "false"))) 256 else 2
}

thread_count <- function() {
  wanted <- getOption("signlasso.threads")
  if (is.null(wanted)) {
    return(min(state$cores, state$most_threads))
  }
  if (!identical(wanted, state$checked_threads)) {
    check_count(wanted, name = "signlasso.threads")
    state$checked_threads <- wanted
  }
  min(wanted, state$most_threads)
}

# `request` must have exactly the entry point's fields. Errors describe the columns by `data`,
# and `argument` is the user's name for them.
call_rust <- function(entry, request, data = NULL, argument = "x") {
  if (shows_progress()) local_progress("Working")
  checked(.Call(C_run, entry, request, thread_count(), state$progress$tick), data, argument)
}

checked <- function(result, data, argument = "x") {
  if (is.null(result[["failure"]])) result else fail(result, data, argument)
}

# For the entry points whose request starts with the training data.
call_on_data <- function(entry, data, request = NULL) {
  offset <- if (is.null(data$family)) data$extras$offset
  fields <- list(
    x = data$x, y = if (is.null(offset)) data$y else data$y - offset,
    likelihood = likelihood_request(data), weights = data$weights, intercept = data$intercept,
    predictors = data$layout$width, unseen_rows = data$summary$unseen_rows %||% 0
  )
  call_rust(entry, c(list(data = fields), request), data)
}

fail <- function(failure, data, argument) {
  switch(failure$failure,
    memory = abort(
      "There is not enough memory: this needs a block of ",
      format(failure$bytes / 2^30, digits = 3), " GiB.",
      class = "signlasso_size_error"
    ),
    not_finite = abort_column(data, argument, failure$column, paste(
      "a missing or infinite value in row", data$kept[failure$row] %||% failure$row, "of"
    ), if (argument == "x") gap_advice),
    file = abort(
      "The genotypes in ", quoted(failure$path), " have changed or gone since they were opened. ",
      "Open them again with read_plink()."
    ),
    column = abort_column(data, argument, failure$column, failure$reason, failure$advice),
    invalid = abort(
      "`", if (failure$argument == "x") argument else failure$argument, "` ", failure$reason
    ),
    abort(
      "signlasso met an internal fault (", failure$reason, "). Please report it with this call.",
      class = "signlasso_internal_error"
    )
  )
}

abort_column <- function(data, argument, column, problem, advice = NULL) {
  layout <- data$layout
  if (column > layout$width) {
    column <- column - layout$width
    layout <- data$covariates
    argument <- "covariates"
  } else if (argument == "x") {
    argument <- layout$table %||% "x"
  }
  name <- layout$names[column]
  label <- if (is.null(name)) column else paste0(column, " (", quoted(name), ")")
  abort("`", argument, "` has ", problem, " column ", label, ".", advice)
}

# Two 32-bit halves from R's stream, so that set.seed() fixes Rust's.
draw_seed <- function() {
  floor(stats::runif(2) * 2^32)
}

`%||%` <- function(value, fallback) {
  if (is.null(value)) fallback else value
}
