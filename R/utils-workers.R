# Runs tasks here, or on the workers of a future plan.

# `run` is one of the package's functions, and takes a task and then the `shared` arguments.
run_tasks <- function(tasks, run, shared, label) {
  local_progress(label, length(tasks))
  workers <- worker_count()
  if (workers > 0) {
    return(run_on_workers(tasks, run, shared, workers))
  }
  lapply(tasks, function(task) {
    on.exit(advance_progress(1))
    do.call(run, c(list(task), shared), quote = TRUE)
  })
}

# Zero without a plan. Setting one loads the future package.
worker_count <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 100)
}

run_on_workers <- function(tasks, run, shared, workers) {
  # Dealt like cards, so that costly cells do not all go to one worker.
  chunks <- split(seq_along(tasks), seq_along(tasks) %% (4 * workers))
  results <- vector("list", length(tasks))
  futures <- list()
  on.exit(for (pending in futures) abandon(pending))
  collect <- function(name) {
    results[chunks[[name]]] <<- future::value(futures[[name]])
    futures[[name]] <<- NULL
    advance_progress(length(chunks[[name]]))
  }
  tryCatch(
    {
      for (name in names(chunks)) {
        for (done in names(Filter(future::resolved, futures))) collect(done)
        futures[[name]] <- future::future(
          quote(run_chunk(tasks, run, shared)),
          substitute = FALSE, packages = "signlasso", seed = FALSE,
          globals = list(
            run_chunk = run_chunk, tasks = tasks[chunks[[name]]], run = run, shared = shared
          )
        )
      }
      for (name in names(futures)) collect(name)
    },
    FutureError = function(error) {
      abort(
        "A worker of the future plan failed, so there is no result: ",
        conditionMessage(error),
        class = "signlasso_worker_error"
      )
    }
  )
  results
}

# Workers usually share a machine's cores, so each takes one thread unless its own
# option says otherwise.
run_chunk <- function(tasks, run, shared) {
  old <- options(signlasso.threads = getOption("signlasso.threads", 1))
  on.exit(options(old))
  lapply(tasks, \(task) do.call(run, c(list(task), shared), quote = TRUE))
}

abandon <- function(pending) {
  try(future::cancel(pending), silent = TRUE)
}
