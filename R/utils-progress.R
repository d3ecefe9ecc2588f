# A bar that only appears in interactive use, once a run has proved to be long.
new_progress <- function(label, total, show = interactive(), patience = 1) {
  started <- proc.time()[["elapsed"]]
  done <- 0
  bar <- NULL
  list(
    advance = function(count) {
      done <<- done + count
      late <- show && proc.time()[["elapsed"]] - started >= patience
      if (is.null(bar) && late && done < total) {
        message(label)
        bar <<- utils::txtProgressBar(0, total, style = 3, file = stderr())
      }
      if (!is.null(bar)) utils::setTxtProgressBar(bar, done)
    },
    close = function() if (!is.null(bar)) close(bar)
  )
}
