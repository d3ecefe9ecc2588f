# The only file that calls Rust.

# Holds the entry points, the number of cores, and the condition that interrupted a call.
state <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  routines <- getDLLRegisteredRoutines("signlasso")$.Call
  names(routines) <- sub("wrap__", "", names(routines), fixed = TRUE)
  state$routines <- list2env(lapply(routines, `[[`, "address"))
  state$cores <- .Call(dontCheck(state$routines$available_cores))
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

# Calls the entry point `job` with the columns of `data`, if there is any.
# `blame` is the user's name for those columns.
call_rust <- function(job, data = NULL, args = list(), blame = "x") {
  args <- c(args, list(
    threads = thread_count(), x = data$x, y = data$y, rows = data$rows,
    weights = data$weights, intercept = data$intercept
  ))
  result <- .Call(dontCheck(state$routines[[job]]), args)
  if (is.null(result[["failure"]])) result else fail(result, data, blame)
}

fail <- function(failure, data, blame) {
  switch(failure$failure,
    interrupted = resume_interruption(),
    memory = abort(
      "There is not enough memory: this needs a block of ",
      format(failure$bytes / 2^30, digits = 3), " GiB.",
      class = "signlasso_size_error"
    ),
    not_finite = abort_column(data, blame, failure$column, paste(
      "a missing or infinite value in row",
      (data$kept %||% seq_len(data$rows))[[failure$row]], "of"
    )),
    out_of_range = abort_column(
      data, blame, failure$column,
      "values too large or too small to work with (beyond 1e290 or 1e-290) in"
    ),
    invalid = abort(
      "`", if (failure$argument == "x") blame else failure$argument, "` ",
      failure$reason
    ),
    abort(
      "signlasso met an internal fault. Please report it with this call.",
      class = "signlasso_internal_error"
    )
  )
}

abort_column <- function(data, blame, column, problem) {
  layout <- data$layout
  if (column > layout$width) {
    column <- column - layout$width
    layout <- data$covariates
    blame <- data$extra_name %||% "covariates"
  } else if (blame == "x" && isTRUE(layout$from_formula)) {
    blame <- "data"
  }
  name <- layout$names[column]
  label <- if (is.null(name)) column else paste0(column, " (", quoted(name), ")")
  abort("`", blame, "` has ", problem, " column ", label, ".")
}

resume_interruption <- function() {
  condition <- state$interruption
  state$interruption <- NULL
  if (inherits(condition, "error")) stop(condition)
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

# Two 32-bit halves from R's stream, so that set.seed() fixes Rust's.
draw_seed <- function() {
  floor(stats::runif(2) * 2^32)
}

`%||%` <- function(value, fallback) {
  if (is.null(value)) fallback else value
}
