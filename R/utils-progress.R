# The one line of progress that a long call shows. Rust calls its `tick()` while it works.

shows_progress <- function() {
  isTRUE(getOption("signlasso.progress", interactive()))
}

# Starts a line that ends with the calling function, unless an outer one has its own.
local_progress <- function(label, total = NA, frame = parent.frame()) {
  if (is.null(state$progress) && shows_progress()) {
    state$progress <- new_progress(label, total)
    do.call(on.exit, list(quote(end_progress()), TRUE), envir = frame)
  }
}

end_progress <- function() {
  state$progress$close()
  state$progress <- NULL
}

advance_progress <- function(count) {
  if (!is.null(state$progress)) state$progress$tick(count)
}

new_progress <- function(label, total, patience = 2) {
  started <- proc.time()[["elapsed"]]
  done <- 0
  shown <- ""
  show <- function(line) {
    if (line != shown) message("\r", format(line, width = nchar(shown)), "\r", appendLF = FALSE)
    shown <<- line
  }
  list(
    tick = function(count = 0) {
      done <<- done + count
      seconds <- proc.time()[["elapsed"]] - started
      share <- if (is.na(total)) "" else sprintf(" %.0f%%,", 100 * done / total)
      if (seconds >= patience) show(sprintf("%s:%s %.0f s", label, share, seconds))
    },
    close = function() show("")
  )
}
