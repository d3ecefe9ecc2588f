# Brings fits that earlier releases saved up to the current format. Step k takes format k to k + 1.

migrate <- function(object) {
  steps <- migrations[object$format:(fit_format - 1)]
  fit <- Reduce(\(fit, step) step(fit), steps, unclass(object))
  if (!is.null(fit[["path"]])) fit$path <- open_fit(fit$path)
  fit$format <- fit_format
  seal_fit(fit, class(object))
}

migrations <- list(
  function(fit) {
    if (!is.null(fit[["knots"]])) names(fit$knots)[names(fit$knots) == "offset"] <- "intercept"
    if (!is.null(fit[["options"]])) {
      fit$size <- diff(fit$knots$start)
      fit$options <- list(
        kind = fit$options$type, standardize = fit$options$standardize,
        penalty_factor = fit$options$penalty_factor, positive = fit$options$positive,
        ridge = fit$options$ridge
      )
    }
    training <- fit$training
    training$given_rows <- training$rows + length(training$na.action)
    for (part in c("layout", "covariates")) {
      if (!is.null(training[[part]]$from_formula)) {
        training[[part]] <- layout_of_format_1(training[[part]])
      }
    }
    fit$training <- training
    fit
  },
  # Signs had no p-values, and their estimates were the chosen model's coefficients.
  function(fit) {
    if (!is.null(fit[["verdict"]])) {
      unknown <- rep(NA_real_, length(fit$column))
      fit$estimate <- fit$knots$value[match(fit$column, fit$knots$index + 1L)]
      fit[c("df", "p_value", "decisive_rows")] <- list(
        unknown, unknown, vector("list", length(unknown))
      )
      fit$settings <- list(
        fwer = fit$fwer, terms = fit$training$layout$term, clusters = NULL, robust = TRUE
      )
    }
    fit
  },
  function(fit) {
    if (!is.null(fit[["settings"]])) fit$settings["kinship"] <- list(NULL)
    fit
  }
)

# Format 1 had `variables`, some with `codings`, whose columns came before those of its `terms`.
# Each coded variable becomes one more term.
layout_of_format_1 <- function(old) {
  convert <- \(coding) c(coding[names(coding) != "at"], list(levels = rownames(coding$contrasts)))
  position <- function(codings) vapply(codings, `[[`, 0L, "at")
  learnt <- old[["terms"]]
  terms <- learnt$terms %||% stats::terms(~1)
  factors <- attr(terms, "factors")
  variables <- as.list(attr(terms, "predvars"))[-1]
  codings <- rep(list(list(kind = "numbers", width = 1)), length(variables))
  codings[position(learnt$codings)] <- lapply(learnt$codings, convert)

  coded <- position(old$codings)
  symbols <- replace(rep(NA, length(old$variables)), coded, sprintf(".column_%d_", coded))
  wider <- diag(1L, length(coded) + max(length(variables), length(labels(terms))))
  wider <- wider[
    seq_len(length(coded) + length(variables)), seq_len(length(coded) + length(labels(terms))),
    drop = FALSE
  ]
  wider[length(coded) + seq_along(variables), length(coded) + seq_along(labels(terms))] <- factors
  dimnames(wider) <- list(c(symbols[coded], rownames(factors)), c(symbols[coded], labels(terms)))
  widths <- vapply(old$codings, \(coding) as.double(ncol(coding$contrasts) %||% coding$width), 0)
  places <- c(which(is.na(symbols)), rep(coded, widths))
  inputs <- attr(terms, "inputs")
  encoding <- list(
    inputs = c(old$variables, inputs), symbols = c(symbols, inputs),
    terms = if (length(wider) > 0) set_terms(
      terms, c(lapply(symbols[coded], as.name), variables), wider
    ),
    codings = c(lapply(old$codings, convert), codings),
    order = order(c(places, rep(Inf, old$width - length(places))))
  )
  list(
    width = old$width, names = old$names, encoding = encoding,
    table = if (old$from_formula) "data" else "x"
  )
}
