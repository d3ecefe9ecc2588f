mixed_table <- function(n = 400) {
  data <- data.frame(
    a = rnorm(n), b = rexp(n), f = gl(3, 1, n, c("v", "u", "w")), c = rnorm(n), l = runif(n) < 0.5,
    d = rpois(n, 4), g = sample(c("p", "q"), n, TRUE), o = ordered(sample(3, n, TRUE))
  )
  transform(data, y = exp(0.2 * (a + b * l + (f == "u") + rnorm(n))))
}

random_terms <- function(depth, dot = TRUE) {
  leaves <- c(
    alist(a, b, c, d, f, g, l, o, log(b), poly(a, 2), I(c > 0), I(a * c), factor(d > 3)),
    if (dot) alist(., .)
  )
  if (depth == 0) {
    return(sample(leaves, 1)[[1]])
  }
  operator <- sample(
    c("+", "-", ":", "*", "/", "%in%", "^", "constant"), 1, prob = c(8, 3, 2, 3, 1, 1, 1, 2)
  )
  left <- random_terms(depth - 1, dot)
  call("(", switch(operator,
    "^" = call("^", random_terms(depth - 1, FALSE), 2),
    constant = call(sample(c("+", "-"), 1), left, sample(0:1, 1) + 0),
    call(operator, left, random_terms(sample(depth, 1) - 1, FALSE))
  ))
}

# Whether there was anything to compare.
expect_as_lm <- function(fit, model, data) {
  columns <- model.matrix(model)[, attr(model.matrix(model), "assign") > 0, drop = FALSE]
  if (ncol(columns) == 0) {
    expect_refused(fit, "no predictors")
    return(FALSE)
  }
  label <- deparse1(formula(model))
  ours <- prediction_data(fit$training, data, NULL)$x
  expect_equal(length(ours), ncol(columns), label = label)
  expect_equal(
    as.vector(fitted(fit, lambda = 0)), unname(fitted(model)), tolerance = 1e-6, label = label
  )
  some <- droplevels(data[5:3, rev(names(data))])
  expect_equal(
    as.vector(predict(fit, some, lambda = 0)), unname(fitted(model)[5:3]), tolerance = 1e-6,
    label = label
  )
  TRUE
}

test_that("random formulas and their updates mean what they mean to lm()", {
  set.seed(1)
  data <- mixed_table()
  compared <- 0
  for (draw in 1:200) {
    response <- sample(alist(y, y, log(y), I(y - a)), 1)[[1]]
    formula <- eval(call("~", response, random_terms(sample(3, 1))))
    # terms() can warn of its own bookkeeping.
    model <- suppressWarnings(lm(formula, data))
    if (!expect_as_lm(fit <- lasso_path(formula, data), model, data)) next
    expect_equal(
      gsub("TRUE", "", names(coef(model)))[model$assign > 0],
      gsub("TRUE", "", fit$training$layout$names)
    )
    response <- sample(alist(., ., sqrt(y), I(y + c)), 1)[[1]]
    change <- eval(
      call("~", response, call(sample(c("+", "-", "*"), 1), quote(.), random_terms(1, FALSE)))
    )
    compared <- compared + expect_as_lm(update(fit, change), update(model, change), data)
  }
  expect_gt(compared, 150)
})

test_that("terms are added and removed in order, and the intercept may go in any way", {
  set.seed(2)
  data <- transform(mixed_table(), h = replace(f, 1:9, NA))
  formulas <- c(
    y ~ a * b + c - a, y ~ a - b + b, y ~ a + (b - 1), y ~ l / b + a, I(y - a) ~ a + b,
    y ~ addNA(h) + a, y ~ 0 + l + ., y ~ .^3 - .^2 + a
  )
  for (formula in formulas) {
    used <- if ("." %in% all.vars(formula)) data[c("a", "b", "c", "l", "y")] else data
    expect_as_lm(lasso_path(formula, used), lm(formula, used), used)
  }
  expect_as_lm(lasso_path(y ~ f + I(a), data, intercept = FALSE), lm(y ~ 0 + f + I(a), data), data)
  expect_refused(lasso_path(y ~ y + a, data), "response among the predictors")
  expect_refused(lasso_path(y ~ . - typo, data), "nothing named \"typo\"")
})

test_that("variables from outside the data must come with new data", {
  set.seed(3)
  data <- mixed_table()
  z <- rnorm(400)
  power <- 2
  fit <- lasso_path(y ~ a + I(z^power), data)
  new <- data.frame(a = 1:2, z = 3:4)
  expect_same(predict(fit, new, lambda = 0), predict(lm(y ~ a + I(z^power), data), new))
  expect_refused(predict(fit, data), "nothing named \"z\"")
})

test_that("subset picks rows as in lm()", {
  set.seed(4)
  data <- transform(mixed_table(), c = replace(c, 3:7, NA), w = runif(400))
  rownames(data) <- paste0("r", 1:400)
  for (rows in alist(f != "v", c > -1, -(1:50), rep(1:60, 2), paste0("r", 90:10))) {
    fit <- eval(bquote(lasso_path(y ~ poly(a, 2) + f + c, data, subset = .(rows), weights = w)))
    model <- eval(bquote(lm(y ~ poly(a, 2) + f + c, data, subset = .(rows), weights = w)))
    expect_same(coef(fit, lambda = 0), coef(model))
    expect_same(residuals(fit, lambda = 0), residuals(model))
    expect_same(sigma(fit, lambda = 0), sigma(model))
    expect_same(weights(fit), weights(model))
  }
  expect_same(
    coef(lasso_path(diabetes_x, diabetes_y, subset = 1:50)),
    coef(lasso_path(diabetes_x[1:50, ], diabetes_y[1:50]))
  )
  expect_refused(lasso_path(y ~ a, data, subset = 399:401), "`subset` picks a row")
  expect_refused(lasso_path(y ~ a, data, subset = a > 99), "`subset` picks no rows")
})

test_that("a fit knows its terms and reference levels", {
  set.seed(5)
  layout <- lasso_path(y ~ . + f:a + poly(c, 2) - c, mixed_table())$training$layout
  expect_equal(layout$terms$label, c("a", "b", "f", "l", "d", "g", "o", "poly(c, 2)", "a:f"))
  expect_equal(tabulate(layout$term), c(1, 1, 2, 1, 1, 1, 2, 2, 2))
  expect_equal(layout$terms$reference, c(NA, NA, "v", NA, NA, "p", NA, NA, NA))
})

test_that("plain columns under a dot are not copied, beside other terms too", {
  skip_if_not(capabilities("profmem"))
  data <- data.frame(simulate_design(30, 20000), f = gl(3, 10), y = rnorm(30))
  for (formula in c(y ~ ., y ~ . + X1:X2)) {
    stored <- recover_signs(formula, data)$training$x
    expect_identical(tracemem(stored[[777]]), tracemem(data$X777))
    untracemem(data$X777)
  }
})

test_that("terms too large to hold are refused by name", {
  expect_too_large <- function(code, name) expect_error(code, name, class = "signlasso_size_error")
  data <- data.frame(shop = gl(3000, 40), town = gl(1500, 1, 120000), y = 1:120000)
  expect_too_large(lasso_path(y ~ shop, data), "\"shop\".*3,000 levels")
  expect_too_large(lasso_path(y ~ town * gl(2, 60000), data), "widest term is \"town:")
  expect_too_large(lasso_path(y ~ .^2, data.frame(matrix(1, 5, 900), y = 1:5)), "terms")
})

test_that("a factor with many levels is sparse, and gives what lm() gives", {
  set.seed(1)
  data <- data.frame(
    wide = factor(sample(40, 600, TRUE)), few = gl(3, 200), a = rnorm(600), y = rnorm(600),
    summed = C(factor(sample(35, 600, TRUE)), contr.sum), w = c(0, rexp(599))
  )
  data$helmert <- C(factor(sample(33, 600, TRUE)), contr.helmert)
  formulas <- c(
    y ~ wide, y ~ a + wide + few * a + summed, y ~ 0 + wide + few, y ~ 0 + few + wide + helmert,
    y ~ wide * a + summed
  )
  for (formula in formulas) {
    model <- lm(formula, data, weights = w)
    fit <- lasso_path(formula, data, weights = w)
    expect_equal(coef(fit, lambda = 0)[names(coef(model)), 1], coef(model))
    expected <- unname(fitted(model))
    expect_equal(as.vector(predict(fit, data[9:1, ], lambda = 0)), expected[9:1])
    expect_equal(as.vector(fitted(fit, lambda = 0)), expected)
  }
  data$y <- data$y + 8 * (data$wide == 7)
  fit <- recover_signs(y ~ wide + a, data, weights = w)
  expect_lt(object.size(fit$training$x), 600 * 8 * 20)
  expect_output(print(fit), "wide = 1")
  dense <- recover_signs(model.matrix(~ wide + a, data)[, -1], data$y, weights = data$w)
  expect_equal(as.data.frame(fit), as.data.frame(dense), tolerance = 1e-6)
  expect_true(7 %in% sub("wide", "", names(which(signs(fit) == 1))))
})
