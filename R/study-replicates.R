# Runs the replicates of a study, here or on the workers of a future plan. Each
# replicate has its own random stream, so how they are shared out changes nothing.

check_reps <- function(reps, cells = 1, name = "reps") {
  reps <- check_numbers(reps, 1, whole = TRUE, name = name)
  if (reps * cells > limits$replicates) {
    too_large(name, reps * cells, limits$replicates, "replicate")
  }
  reps
}

share_error <- function(share, count) {
  sqrt(share * (1 - share) / count)
}

add_up <- function(shares, part) {
  Reduce(`+`, lapply(shares, `[[`, part))
}

# For each of `cells`, a list of the results of `job` on shares of its replicates.
# A cell is the rest of the request; its `head`, if any, is a number of rows to use.
run_replicates <- function(job, data, cells, reps, label = "Simulating") {
  workers <- worker_count()
  # Enough shares to keep workers busy and a bar moving, and none very long.
  wanted <- max(4 * workers, if (interactive()) 40)
  shares <- min(reps, ceiling(max(reps / 5000, wanted / length(cells))))
  ends <- floor(seq(0, reps, length.out = shares + 1) + 0.5)
  seed <- draw_seed()
  tasks <- Map(
    function(cell, share) {
      range <- list(first = ends[[share]] + 1, last = ends[[share + 1]])
      c(cells[[cell]], list(share = c(list(seed = seed, stream = cell), range)))
    },
    rep(seq_along(cells), each = shares), seq_len(shares)
  )
  # Workers need the numbers, not the formula's environment.
  data$layout$encoding <- NULL
  progress <- new_progress(label, length(tasks))
  on.exit(progress$close())
  results <- if (workers == 0) {
    lapply(tasks, function(task) {
      on.exit(progress$advance(1))
      run_task(task, job, data)
    })
  } else {
    run_on_workers(tasks, job, data, workers, progress)
  }
  unname(split(results, rep(seq_along(cells), each = shares)))
}

run_task <- function(task, job, data) {
  if (!is.null(task$head)) data <- training_rows(data, seq_len(task$head))
  call_on_data(job, data, task[names(task) != "head"])
}

# Zero without a plan. Setting one loads the future package.
worker_count <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 100)
}

run_on_workers <- function(tasks, job, data, workers, progress) {
  # Dealt like cards, so that costly cells do not all go to one worker.
  chunks <- split(seq_along(tasks), seq_along(tasks) %% (4 * workers))
  results <- vector("list", length(tasks))
  futures <- list()
  on.exit(for (pending in futures) abandon(pending))
  collect <- function(name) {
    results[chunks[[name]]] <<- future::value(futures[[name]])
    futures[[name]] <<- NULL
    progress$advance(length(chunks[[name]]))
  }
  tryCatch(
    {
      for (name in names(chunks)) {
        for (done in names(Filter(future::resolved, futures))) collect(done)
        futures[[name]] <- future::future(
          quote(run_chunk(tasks, job, data)),
          substitute = FALSE, packages = "signlasso", seed = FALSE,
          globals = list(
            run_chunk = run_chunk, tasks = tasks[chunks[[name]]], job = job, data = data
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
run_chunk <- function(tasks, job, data) {
  old <- options(signlasso.threads = getOption("signlasso.threads", 1))
  on.exit(options(old))
  lapply(tasks, run_task, job, data)
}

abandon <- function(pending) {
  try(future::cancel(pending), silent = TRUE)
}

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
