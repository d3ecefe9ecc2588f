# Saves one fit of each class in the current format. Run it once when the format
# version rises, and never replace an older file.

library(signlasso)
source("tests/testthat/helper-data.R")
fits <- example_fits()
file <- sprintf("tests/testthat/saved/format-%d.rds", fits$path$format)
stopifnot(!file.exists(file))
predictions <- lapply(fits, predict, diabetes[201:210, ])
saveRDS(list(fits = fits, predictions = predictions), file, compress = "xz")

# A relative path, so that the fixture names no folder.
x <- read_plink("inst/extdata/example")[1:200, 1300:1500]
x$file$path <- "inst/extdata/example.bed"
fits <- recover_many(x, list(trait = x$people$phenotype, case = x$people$phenotype > 3))
saveRDS(
  list(fits = fits, predictions = predict(fits$trait, x[1:10, ]), table = as.data.frame(fits)),
  sub("format", "genotypes", file), compress = "xz"
)
