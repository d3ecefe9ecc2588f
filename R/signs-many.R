#' Signs for many traits or regions
#'
#' Runs [recover_signs()] on each trait in each region, with the same results. Numeric traits
#' that have the same rows share all the work that depends on `x` alone. With a
#' [future::plan()] the work is shared among its workers, who get a PLINK file's path and not its
#' contents. A fit that fails does not stop the others; if all fail, that is an error.
#'
#' @inheritParams recover_signs
#' @param x A matrix, a data frame or [read_plink()] genotypes; for the methods, a result.
#' @param traits A data frame, matrix or list, with a response in each column. People are
#'   matched as in [read_plink()], and each trait uses the rows on which it is not missing.
#' @param regions A list of sets of columns of `x`, by name or number; or a label for each column,
#'   such as its chromosome. Each is analysed alone, and `fwer` holds within each fit.
#' @param ... Must be empty.
#'
#' @return A list with a fit for each trait and region, or the error that stopped it.
#'   `as.data.frame()` stacks the fits' tables, after their `trait` and `region`.
#' @examples
#' fits <- recover_many(mtcars[2:7], mtcars[c("mpg", "carb")])
#' fits
#' fits$mpg
#' @export
recover_many <- function(x, traits, regions = NULL, fwer = 0.05, ..., covariates = NULL,
                         cluster = NULL, kinship = NULL, family = NULL, robust = TRUE) {
  check_dots_empty(...)
  if (missing(x) || length(dim(x)) != 2) abort("`x` must be a matrix, a data frame or genotypes.")
  traits <- read_traits(traits, x)
  regions <- read_regions(regions, x)
  check_numbers(fwer, 1e-10, 0.5)
  check_family(family)
  call <- sys.call()
  prepare <- function(y, x) {
    data <- training_data(
      x, y, data_arguments(na.action = stats::na.omit), TRUE, covariates, "cluster",
      frame = list2env(list(cluster = cluster)), family = family, guesses_binary = TRUE
    )
    settings <- inference_settings(data, fwer, robust, kinship)
    list(data = data, settings = settings, tested = observations(data, settings))
  }
  jobs <- unlist(lapply(regions, function(columns) {
    own <- if (is.null(columns)) x else x[, columns, drop = FALSE]
    lapply(traits, \(y) or_error(prepare(y, own)))
  }), FALSE, FALSE)
  labels <- data.frame(trait = rep(names(traits), length(regions)))
  labels$region <- rep(names(regions), each = length(traits))
  batches <- share_out(jobs, rep(seq_along(regions), each = length(traits)))
  found <- run_tasks(
    lapply(batches, \(batch) batch_task(jobs[batch])), run_batch, list(), "Fitting"
  )
  jobs[unlist(batches)] <- Map(function(job, found) {
    or_error({
      if (inherits(found, "error")) stop(found)
      new_signs(checked(found, job$tested$data), job$data, job$tested, job$settings, "refit", call)
    })
  }, jobs[unlist(batches)], unlist(found, FALSE, FALSE))
  if (all(vapply(jobs, inherits, NA, "error"))) stop(jobs[[1]])
  names <- do.call(paste, c(unname(labels), sep = ":"))
  structure(jobs, names = names, labels = labels, class = "signlasso_many")
}

or_error <- function(code) {
  tryCatch(code, signlasso_error = identity)
}

read_traits <- function(traits, x) {
  if (missing(traits) || !(is.list(traits) || is.matrix(traits)) || length(traits) == 0) {
    abort("`traits` must be a data frame, a matrix or a list of responses.")
  }
  if (is.atomic(traits) || is.data.frame(traits)) {
    traits <- as.data.frame(by_person(traits, x, "traits"))
  }
  stats::setNames(as.list(traits), make.unique(names(traits) %||% paste0("y", seq_along(traits))))
}

read_regions <- function(regions, x) {
  if (is.null(regions)) {
    return(list(NULL))
  }
  if (is.atomic(regions) && length(regions) == ncol(x) && !anyNA(regions)) {
    regions <- split(seq_len(ncol(x)), factor(regions, unique(regions)))
  }
  if (!is.list(regions) || length(regions) == 0) {
    abort("`regions` must be a list of sets of columns, or one label for each column of `x`.")
  }
  names(regions) <- make.unique(names(regions) %||% as.character(seq_along(regions)))
  lapply(regions, function(columns) {
    if (is.logical(columns) && length(columns) == ncol(x)) columns <- which(columns)
    if (is.character(columns)) {
      match_names(columns, colnames(x), "x")
    } else {
      check_count(columns, 1, ncol(x), size = NA, name = "regions")
    }
  })
}

# The jobs that can be one call: numeric traits on the same rows of one region.
share_out <- function(jobs, region) {
  ready <- which(!vapply(jobs, inherits, NA, "error"))
  keys <- lapply(ready, function(k) {
    data <- jobs[[k]]$tested$data
    list(region[[k]], data$kept, if (!is.null(data$family)) k)
  })
  alike <- split(ready, match(keys, keys))
  most <- min(32, ceiling(length(ready) / max(1, worker_count())))
  unlist(lapply(alike, \(jobs) split(jobs, (seq_along(jobs) - 1) %/% most)), FALSE, FALSE)
}

batch_task <- function(jobs) {
  first <- jobs[[1]]$tested
  more <- lapply(jobs[-1], \(job) job$tested$data$y)
  list(data = first$data, request = list(settings = first$settings, coverage = 0.95, more = more))
}

run_batch <- function(task) {
  found <- or_error(call_on_data("refit_signs", task$data, task$request))
  if (inherits(found, "error")) rep(list(found), 1 + length(task$request$more)) else found
}

#' @rdname recover_many
#' @export
as.data.frame.signlasso_many <- function(x, row.names = NULL, # nolint: object_name_linter.
                                         optional = FALSE, ...) {
  fitted <- which(!vapply(x, inherits, NA, "error"))
  tables <- lapply(fitted, function(k) {
    table <- as.data.frame(x[[k]])
    cbind(attr(x, "labels")[rep(k, nrow(table)), , drop = FALSE], table)
  })
  shared <- Reduce(intersect, lapply(tables, names))
  `rownames<-`(do.call(rbind, c(lapply(tables, `[`, shared), list(data.frame()))), NULL)
}

#' @export
print.signlasso_many <- function(x, ...) {
  failed <- vapply(x, inherits, NA, "error")
  cat("Sign recovery: ", counted(length(x), "fit"), "\n\n", sep = "")
  table <- attr(x, "labels")[!failed, , drop = FALSE]
  fits <- lapply(unclass(x)[!failed], open_fit)
  table$rows <- vapply(fits, stats::nobs, 0)
  table$confirmed <- vapply(fits, \(fit) length(fit$selected), 0)
  table$groups <- vapply(fits, \(fit) nrow(open_groups(fit)), 0)
  print_rows(table)
  for (k in utils::head(which(failed), 10)) {
    print_paragraph(names(x)[[k]], " failed: ", conditionMessage(x[[k]]))
  }
  if (sum(failed) > 10) cat("and", sum(failed) - 10, "more failed.\n")
  invisible(x)
}
