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
  wanted <- max(4 * workers, if (shows_progress()) 40)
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
  results <- run_tasks(tasks, run_task, list(job, data), label)
  unname(split(results, rep(seq_along(cells), each = shares)))
}

run_task <- function(task, job, data) {
  if (!is.null(task$head)) data <- training_rows(data, seq_len(task$head))
  call_on_data(job, data, task[names(task) != "head"])
}
