set.seed(1)
calls <- linked_genotypes(403, 300)$called
filled <- apply(calls, 2, \(column) replace(column, is.na(column), mean(column, na.rm = TRUE)))
colnames(filled) <- colnames(calls) <- paste0("rs", 1:300)
trait <- filled[, 20] - filled[, 200] + rnorm(403)

test_that("a file reads as BEDMatrix reads it, whatever its text looks like", {
  bim <- data.frame(
    rep(c("X", "MT", "chr2"), 100), rep(c(".", "rs1", "rs1", "NA", "#a'"), 60), 0, 1:300, "T", "F"
  )
  prefix <- write_plink(calls, bim = bim, sep = "\t", eol = "\r\n")
  x <- read_plink(paste0(prefix, ".bed"))
  peer <- BEDMatrix::BEDMatrix(paste0(prefix, ".bed"), n = 403, p = 300)
  expect_same(as.matrix(x), peer[, ])
  expect_same(as.matrix(x[c(9, 2, 403), -1][-1, 5:2]), calls[c(2, 403), 6:3])
  expect_equal(dimnames(x[1, 1:2]), list("0001", c("X:1:F:T", "MT:2:F:T")))
  expect_equal(unique(x$variants$allele), "T")
  expect_output(print(x), "403 people at 300 variants on 3 chromosomes")
})

test_that("every fit is that of the filled matrix", {
  x <- read_plink(write_plink(calls))
  for (fit_to in list(
    \(x, ...) lasso_path(x, trait, max_steps = 30, weights = 1:403, ...),
    \(x, ...) lasso_path(x, factor(trait > 0), lambda = c(2, 1), tolerance = 1e-10, ...),
    \(x, ...) cv_lasso(x, trait, folds = rep_len(1:5, 403), ...),
    \(x, ...) recover_signs(x, trait, covariates = "rs7", ...),
    \(x, ...) knockoff_filter(x[, 1:40], trait, fdr = 0.5, ...)
  )) {
    fits <- lapply(list(list(x), list(filled), list(calls, na.action = "mean")), function(data) {
      set.seed(1)
      do.call(fit_to, data)
    })
    expect_same(coef(fits[[1]]), coef(fits[[2]]), 1e-6)
    expect_same(fitted(fits[[1]]), fitted(fits[[2]]), 1e-6)
    expect_same(predict(fits[[3]], calls[1:5, ]), predict(fits[[2]], filled[1:5, ]), 1e-6)
  }
  expect_refused(recover_signs(calls, trait), "na.action = \"mean\"")
  table <- lasso_path(y ~ ., data.frame(y = trait, calls), na.action = "mean", max_steps = 5)
  expect_same(predict(table, data.frame(calls)[1, ]), predict(table, filled[1, ]))
})

test_that("people are matched by id, and those with no value are counted", {
  x <- read_plink(write_plink(calls))
  age <- rnorm(403)
  some <- sample(403, 350)
  expected <- recover_signs(
    x[sort(some), ], trait[sort(some)], covariates = cbind(age)[sort(some), , drop = FALSE]
  )
  fit <- recover_signs(
    x, setNames(trait, rownames(x))[some],
    covariates = data.frame(FID = "f", IID = 1:403, age)[403:1, ]
  )
  expect_same(coef(fit), coef(expected))
  expect_output(print(fit), "350 rows .53 left out.*1:20000 T")
  expect_equal(
    effect_groups(fit)$position,
    1000 * as.integer(sub("rs", "", sapply(effect_groups(fit)$members, `[`, 1)))
  )
  expect_refused(recover_signs(x, setNames(trait, paste0("a", 1:403))), "none of the people's")
  expect_refused(recover_signs(x, setNames(trait, rep("0001", 403))), "repeats")
})

test_that("new genotypes are matched by variant and allele, and a fit outlives its file", {
  prefix <- write_plink(calls)
  x <- read_plink(prefix)
  fits <- list(recover_signs(x, trait), cv_lasso(x, trait))
  cat("x", file = paste0(prefix, ".bed"), append = TRUE)
  expect_refused(recover_signs(x, trait), "changed or gone")
  expect_refused(read_plink(prefix), "cut short")
  writeBin(as.raw(c(108, 27, 0)), paste0(prefix, ".bed"))
  expect_refused(read_plink(prefix), "old order")
  unlink(paste0(prefix, ".bed"))
  bim <- data.frame("chr1", ".", 0, 1000L * 300:1, "c", "t")
  swapped <- read_plink(write_plink(2 - calls[1:9, 300:1], bim = bim))
  for (fit in fits) {
    expect_same(predict(fit, swapped), fitted(fit)[1:9])
    expect_output(print(fit), "rs20")
  }
  other <- read_plink(write_plink(calls, bim = data.frame(1, colnames(calls), 0, 1:300, "A", "G")))
  expect_refused(predict(fits[[1]], other), "alleles A/G")
  expect_refused(predict(fits[[1]], other[, 1:10]), "lacks")
  expect_refused(confint(fits[[1]], 1), "changed or gone")
})

test_that("relatives make no false signs, with or without their kinship", {
  rates <- rowMeans(vapply(1:40, function(seed) {
    set.seed(seed)
    family <- sample(rep(1:40, 6))
    x <- matrix(rnorm(40 * 300), 40)[family, ] + matrix(rnorm(240 * 300), 240)
    y <- x[, 1] + 1.5 * rnorm(40)[family] + rnorm(240)
    found <- rbind(
      signs(recover_signs(x, y)),
      signs(recover_signs(x, y, kinship = outer(family, family, "==") + diag(240))),
      signs(recover_signs(x, y > 0)), signs(recover_signs(x, y, robust = FALSE))
    )
    c(rowSums(found[, -1] != 0) > 0, found[, 1] == 1)
  }, logical(8)))
  expect_lt(max(rates[1:3]), 0.16)
  expect_gt(rates[[4]], 0.5)
  expect_gt(min(rates[5:7]), 0.7)
  expect_refused(recover_signs(filled, trait, kinship = diag(3)), "3 rows")
})

test_that("many traits give the single fits, on any plan, and a failure stays its own", {
  x <- read_plink(write_plink(calls))
  traits <- data.frame(
    a = trait, b = rev(trait) + filled[, 100], gaps = replace(trait, 1:9, NA), case = trait > 0,
    bad = "x"
  )
  regions <- list(left = 1:150, right = colnames(x)[151:300])
  fits <- recover_many(x, traits, regions)
  expect_s3_class(fits$`bad:left`, "signlasso_error")
  for (name in names(traits)[1:4]) {
    single <- recover_signs(x[, 1:150], traits[[name]])
    expect_equal(as.data.frame(fits[[paste0(name, ":left")]]), as.data.frame(single))
  }
  expect_output(print(fits), "10 fits.*bad:right failed")
  future::plan(future::multisession, workers = 2)
  on.exit(future::plan(future::sequential))
  expect_identical(as.data.frame(recover_many(x, traits, regions)), as.data.frame(fits))
})
