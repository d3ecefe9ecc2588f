# Whole paths against lars, SPAMS and scikit-learn, and recover_signs() against
# cv.glmnet.

source("bench/common.R")
set.seed(1)

python_peers <- function(x, y, max_steps, fit) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(c(x, y), file)
  lambda <- stats::median(fit$lambda)
  arguments <- c(file, dim(x), sprintf("%d", max_steps), sprintf("%.17g", lambda))
  python <- Sys.getenv("PYTHON", "python3")
  lines <- system2(python, c("bench/peers.py", arguments), stdout = TRUE)
  peers <- utils::read.table(text = lines, col.names = c("name", "seconds", "value"))
  ours <- lasso_objective(coef(fit, lambda = lambda), x, y, lambda)
  agree(rep(ours, 2), peers$value)
  peers
}

against_cv_glmnet <- function(job, x, y) {
  report(paste("recover_signs(),", job), "cv.glmnet", race(
    \() recover_signs(x, y), \() glmnet::cv.glmnet(x, y)
  ), 5)
}

x <- as.matrix(diabetes[1:10])
y <- diabetes$y
agree(utils::head(lasso_path(x, y)$lambda, -1), lars::lars(x, y)$lambda)
report("diabetes", "lars", race(\() lasso_path(x, y), \() lars::lars(x, y)), 15)
against_cv_glmnet("diabetes", x, y)

jobs <- utils::read.table(header = TRUE, text = "
     n     p size design         steps target
   100   300   20 independent       NA      3
   100   300   20 equicorrelated    NA      3
    80   450   10 ar                NA      3
   500  5000   50 independent       NA     10
   400  6500   30 blocks            NA     10
  5000   500   50 independent       NA      2
  6000   420   30 equicorrelated    NA      2
  1000 20000   50 independent      200      8
")
for (job in split(jobs, seq_len(nrow(jobs)))) {
  data <- problem(job$n, job$p, job$size, job$design)
  steps <- if (is.na(job$steps)) 100000L else job$steps
  ours <- function() lasso_path(data$x, data$y, max_steps = steps)
  peers <- python_peers(data$x, data$y, steps, ours())
  fastest <- peers[which.min(peers$seconds), ]
  name <- paste(job$n, "x", job$p, job$design)
  report(
    paste0(name, if (!is.na(job$steps)) paste(",", steps, "steps")),
    fastest$name, c(race(ours), fastest$seconds), job$target
  )
  against_cv_glmnet(name, data$x, data$y)
}
