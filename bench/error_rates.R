# The chance of any wrong sign, and the share of true signs found, at a level of 0.05.
# Takes a method, the number of draws, and a pattern for the scenarios' names.

source("bench/common.R")
source("bench/scenarios.R")
source("bench/real_scenarios.R")
source("bench/fresh_scenarios.R")
arguments <- commandArgs(TRUE)
method <- c(arguments, "refit")[[1]]
draws <- as.integer(c(arguments[-1], if (method == "refit") 2000 else 200)[[1]])
pattern <- c(arguments[-(1:2)], ".")[[1]]
seed <- as.integer(Sys.getenv("SEED", "1"))

untold <- function(scenario) function() replace(scenario(), "cluster", NULL)
scenarios$dependent_rows$clusters_untold <- untold(scenarios$dependent_rows$clusters)
scenarios$fresh_outcomes <- fresh_outcomes
if (method != "refit") scenarios[c("other_outcomes", "fresh_outcomes")] <- NULL
# The thresholded methods take no weights.
if (method != "refit") scenarios$unequal_noise$sampling_weights <- NULL
cases <- unlist(c(scenarios, list(real = real_tables, fresh = fresh)))

# Holm's method on lm() with HC3 errors, where that can run. For other outcomes, Bonferroni's on
# glm() or coxph() when told the true model.
peer <- function(data) {
  if (!is.null(data$family)) {
    true <- which(data$beta != 0)
    model <- suppressWarnings(if (data$family == "cox") {
      survival::coxph(data$y ~ data$x[, true])
    } else {
      glm(data$y ~ data$x[, true], data$family)
    })
    z <- utils::tail(coef(model) / sqrt(diag(vcov(model))), length(true))
    return(replace(0 * data$beta, true, sign(z) * (2 * pnorm(-abs(z)) * ncol(data$x) <= 0.05)))
  }
  x <- stats::model.matrix(~., as.data.frame(data$x))[, -1]
  model <- lm(data$y ~ x, weights = data$weights)
  statistic <- (coef(model) / sqrt(diag(sandwich::vcovHC(model, "HC3"))))[-1]
  p_value <- stats::p.adjust(2 * stats::pt(-abs(statistic), model$df.residual), "holm")
  sign(statistic) * (p_value <= 0.05)
}

outcome_of <- function(found, truth) {
  c(fwer = any(found != 0 & found != truth), power = mean((found == truth)[truth != 0]))
}

one_draw <- function(draw, scenario) {
  set.seed(1e5 * seed + draw)
  data <- scenario()
  truth <- sign(data$beta)
  fit <- recover_signs(
    data$x, data$y, method = method, weights = data$weights, cluster = data$cluster,
    family = data$family, kinship = data$kinship
  )
  # Up to ten true predictors, and ten without an effect.
  picked <- c(utils::head(which(truth != 0), 10), utils::head(which(truth == 0), 10))
  covers <- if (draw <= draws / 4 && method == "refit") {
    interval <- confint(fit, picked)
    interval[, 1] <= data$beta[picked] & data$beta[picked] <= interval[, 2]
  } else {
    NA
  }
  has_peer <- if (is.null(data$family)) {
    draw <= draws / 10 && method == "refit" && length(truth) < length(data$y) - 5
  } else {
    any(truth != 0)
  }
  groups <- vapply(fit[["location"]]$members, \(members) any(truth[members] != 0), NA)
  c(
    outcome_of(signs(fit), truth), sum(groups), length(groups), mean(covers[truth[picked] != 0]),
    mean(covers[truth[picked] == 0]),
    if (has_peer) outcome_of(peer(data), truth) else c(NA, NA)
  )
}

cat(method, "on", draws, "draws: wrong sign, power | true groups | cover of true, null | peer\n")
for (name in grep(pattern, names(cases), value = TRUE)) {
  rates <- do.call(cbind, parallel::mclapply(seq_len(draws), one_draw, cases[[name]], mc.cores = 2))
  rates <- rowMeans(rates, na.rm = TRUE)
  rates <- c(rates[1:2], rates[[3]] / rates[[4]], rates[-(1:4)])
  above <- rates[[1]] > 0.05 + 2 * sqrt(0.05 * 0.95 / draws)
  line <- do.call(
    sprintf, c("%-36s %.3f %.2f | %.3f | %.3f %.3f | %.3f %.2f", name, as.list(rates))
  )
  cat(line, if (above) "ABOVE THE LEVEL", "\n")
}
