# Paths on glmnet's own grid, cross-validation and recover_signs(), on inputs drawn from a seed.
# Takes the seed, the number of inputs of each kind, and a pattern for the families.
# An input is named by its shape, design, number of effects and largest model.

source("bench/common.R")
arguments <- commandArgs(TRUE)
seed <- as.integer(c(arguments, 1)[[1]])
count <- as.integer(c(arguments[-1], 4)[[1]])
families <- grep(
  c(arguments[-(1:2)], ".")[[1]], c("gaussian", "binomial", "poisson", "cox"), value = TRUE
)
invisible(lapply(c("glmnet", "survival"), loadNamespace))

between <- function(low, high) round(exp(stats::runif(1, log(low), log(high))))

draw_input <- function(kind, family) {
  # The peers take far longer over a likelihood.
  scale <- c(gaussian = 1, binomial = 0.6, poisson = 0.6, cox = 0.3)[[family]]
  shape <- switch(kind,
    small = c(between(60, 200), between(10, 300)),
    wide = c(between(200, 2500 * scale), between(3000, 10000)),
    square = round(between(300, 2500 * scale) * c(1, stats::runif(1, 0.7, 1.4))),
    tall = c(between(3000, 20000 * scale), between(20, 800 * scale)),
    sparse_wide = c(between(500, 4000 * scale), between(4000, 20000)),
    sparse_tall = c(between(8000, 40000 * scale), between(300, 5000 * scale))
  )
  if (startsWith(kind, "sparse")) {
    density <- between(3, 30) / 1000
    design <- paste("density", density)
    x <- Matrix::rsparsematrix(shape[[1]], shape[[2]], density)
  } else {
    design <- sample(c("independent", "equicorrelated", "ar", "linkage"), 1)
    x <- designs[[design]](shape[[1]], shape[[2]], stats::runif(1, 0.3, 0.9))
  }
  size <- min(ncol(x), between(10, 1000 * scale^2))
  link <- drop(scale(respond(x, draw_effects(ncol(x), size), numeric)))
  y <- switch(family,
    gaussian = 2 * link + stats::rnorm(nrow(x)),
    binomial = stats::rbinom(nrow(x), 1, stats::plogis(2 * link)),
    poisson = stats::rpois(nrow(x), exp(pmin(link, 4))),
    cox = survival::Surv(
      ceiling(100 * stats::rexp(nrow(x), exp(link))), stats::runif(nrow(x)) < 0.7
    )
  )
  name <- sprintf("%s %d x %d, %s, k=%d", family, nrow(x), ncol(x), design, size)
  list(name = name, x = x, y = y, family = family)
}

adelie_seconds <- function(input, lambda) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(c(as.double(input$x), input$y, lambda), file)
  arguments <- c("bench/adelie_peer.py", file, dim(input$x), input$family)
  as.double(system2(Sys.getenv("PYTHON"), arguments, stdout = TRUE, stderr = FALSE))
}

compare <- function(input, is_thorough) {
  with_input <- \(fit, ...) suppressWarnings(fit(input$x, input$y, family = input$family, ...))
  glmnet <- function(...) with_input(glmnet::glmnet, cox.ties = "efron", ...)
  theirs <- ours <- NULL
  grid <- race(\() theirs <<- glmnet(), budget = 0.1)
  lambda <- theirs$lambda * sqrt(nrow(input$x))
  seconds <- race(\() ours <<- with_input(lasso_path, lambda = lambda), budget = 0.1)
  stopifnot(ours$stop == "complete", max(ours$breach) <= 1e-3)
  early <- min(20, length(lambda))
  links <- input$x %*% cbind(coef(ours)[-1, early], theirs$beta[, early])
  links <- scale(as.matrix(links), scale = FALSE)
  agree(links[, 1], links[, 2], 0.1)
  if (is.matrix(input$x) && input$family != "cox") {
    grid <- min(grid, adelie_seconds(input, theirs$lambda))
  }
  name <- paste0(input$name, ", to ", max(theirs$df))
  found <- cbind(task = "path", report(name, "best default", c(seconds, grid)))
  if (!is_thorough) {
    return(found)
  }
  tight <- if (input$family == "gaussian") race(
    \() glmnet(control = list(thresh = 1e-11)), budget = 0.1
  )
  tuned <- race(
    \() with_input(cv_lasso), \() with_input(recover_signs),
    \() with_input(glmnet::cv.glmnet, cox.ties = "efron"), budget = 0.1
  )
  rbind(
    found,
    if (!is.null(tight)) cbind(task = "tight", report(name, "glmnet 1e-11", c(seconds, tight))),
    cbind(task = "cv_lasso", report(paste("cv_lasso(),", name), "cv.glmnet", tuned[-2])),
    cbind(task = "signs", report(paste("recover_signs(),", name), "cv.glmnet", tuned[-1]))
  )
}

kinds <- c("small", "wide", "square", "tall", "sparse_wide", "sparse_tall")
inputs <- expand.grid(
  draw = seq_len(count), kind = kinds, family = families, stringsAsFactors = FALSE
)
results <- do.call(rbind, lapply(split(inputs, seq_len(nrow(inputs))), function(input) {
  # Afresh, because the timings draw as many random numbers as they have time for.
  letter <- utf8ToInt(input$family)[[1]] - 97
  set.seed(1e5 * seed + 1000 * input$draw + 100 * match(input$kind, kinds) + letter)
  found <- compare(draw_input(input$kind, input$family), input$draw <= count / 2)
  data.frame(family = input$family, sparse = startsWith(input$kind, "sparse"), found)
}))
cat("\nLeast, median and greatest ratio:\n")
print(
  stats::aggregate(
    ratio ~ sparse + family + task, results, \(r) round(stats::quantile(r, 0:2 / 2), 1)
  )
)
