# Every error goes through here, so that it has our class and names the user's
# own call. Text is pasted, never used as a format.
abort <- function(..., class = "signlasso_argument_error", data = list()) {
  fields <- c(list(message = paste0(...), call = user_call()), data)
  stop(structure(
    fields,
    class = c(class, "signlasso_error", "error", "condition")
  ))
}

user_call <- function() {
  package <- environment(user_call)
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      return(sys.call(frame))
    }
  }
}

# Evaluates code that runs the user's own expressions or functions, and names the
# argument if it fails.
rethrow_as <- function(argument, code) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "signlasso_error")) {
      abort("`", argument, "` could not be used: ", conditionMessage(error))
    }
  })
}

describe_value <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.object(value) || !is.atomic(value)) {
    paste("of class", class(value)[[1]])
  } else if (length(value) != 1) {
    shape <- if (is.matrix(value)) "matrix" else "vector"
    paste("a", mode(value), shape, "of length", length(value))
  } else if (is.character(value)) {
    quoted(value)
  } else {
    format(value, digits = 15)
  }
}

quoted <- function(text) {
  encodeString(as.character(text), quote = "\"")
}

enumerate <- function(items, most = 5) {
  shown <- paste(utils::head(items, most), collapse = ", ")
  hidden <- length(items) - most
  if (hidden > 0) paste(shown, "and", hidden, "more") else shown
}

counted <- function(count, noun) {
  number <- format(count, big.mark = ",", scientific = FALSE, trim = TRUE)
  paste0(number, " ", noun, if (count != 1) "s")
}
