# Exact coefficients at glmnet's own values of lambda, and cross-validation, on
# inputs drawn from a seed. Takes the seed and the number of inputs of each kind.
# An input is named by its shape, design, number of effects and largest model.

source("bench/common.R")
arguments <- as.integer(commandArgs(TRUE))
seed <- c(arguments, 1)[[1]]
count <- c(arguments[-1], 8)[[1]]
invisible(loadNamespace("glmnet"))

between <- function(low, high) round(exp(stats::runif(1, log(low), log(high))))

draw_input <- function(kind) {
  shape <- switch(kind,
    small = c(between(30, 200), between(10, 300)),
    wide = c(between(100, 1200), between(2000, 12000)),
    square = round(between(200, 1000) * c(1, stats::runif(1, 0.7, 1.4))),
    tall = c(between(2000, 20000), between(20, 800)),
    sparse_wide = c(between(200, 2000), between(2000, 20000)),
    sparse_tall = c(between(2000, 50000), between(100, 1500))
  )
  n <- shape[[1]]
  p <- shape[[2]]
  if (startsWith(kind, "sparse")) {
    density <- between(3, 50) / 1000
    design <- paste("density", density)
    x <- Matrix::rsparsematrix(n, p, density)
  } else {
    design <- sample(c("independent", "equicorrelated", "ar", "linkage"), 1)
    x <- designs[[design]](n, p, stats::runif(1, 0.5, 0.95))
  }
  size <- sample(c(0, 5, min(p, 30), p), 1)
  name <- sprintf("%s %d x %d, %s, k=%d", kind, n, p, design, size)
  list(name = name, x = x, y = respond(x, draw_effects(p, size, 3 / sqrt(max(size, 1)))))
}

compare <- function(input, with_cv) {
  x <- input$x
  y <- input$y
  theirs <- glmnet::glmnet(x, y)
  lambda <- theirs$lambda * sqrt(nrow(x))
  ours <- function() coef(lasso_path(x, y, min_lambda = min(lambda)), lambda = lambda)
  input$name <- paste0(input$name, ", to ", max(theirs$df))
  last <- length(lambda)
  objectives <- vapply(
    list(ours()[, last], coef(theirs)[, last]), lasso_objective, 0, x, y, lambda[[last]]
  )
  stopifnot(objectives[[1]] <= objectives[[2]] * (1 + 1e-10))
  tight <- list(thresh = 1e-14)
  seconds <- race(ours, \() coef(glmnet::glmnet(x, y)), budget = 0.5)
  exact <- race(\() suppressWarnings(coef(glmnet::glmnet(x, y, control = tight))), budget = 0.1)
  rbind(
    report(input$name, "glmnet", seconds, 2),
    report(input$name, "glmnet 1e-14", c(seconds[[1]], exact), 8),
    if (with_cv) {
      seconds <- race(
        \() cv_lasso(x, y), \() recover_signs(x, y), \() glmnet::cv.glmnet(x, y),
        budget = 0.2
      )
      rbind(
        report(paste("cv_lasso(),", input$name), "cv.glmnet", seconds[-2], 2),
        report(paste("recover_signs(),", input$name), "cv.glmnet", seconds[-1], 10)
      )
    }
  )
}

results <- NULL
for (kind in c("small", "wide", "square", "tall", "sparse_wide", "sparse_tall")) {
  for (draw in seq_len(count)) {
    # Afresh, because the timings draw as many random numbers as they have time for.
    set.seed(1000 * seed + NROW(results))
    results <- rbind(results, cbind(kind, compare(draw_input(kind), draw <= 4)))
  }
}
results$task <- paste(sub("^[a-z_]+ .*|,.*", "", results$job), results$peer)
cat("\nLeast, median and greatest ratio:\n")
print(stats::aggregate(ratio ~ kind + task, results, \(r) round(stats::quantile(r, 0:2 / 2), 1)))
cat("\nThe worst:\n")
print(utils::head(results[order(results$ratio), c("job", "peer", "ratio")], 6), row.names = FALSE)
