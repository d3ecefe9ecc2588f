# Saves one fit of each class in the current format. Run it once when the format
# version rises, and never replace an older file.

library(signlasso)
source("tests/testthat/helper-data.R")
fits <- example_fits()
file <- sprintf("tests/testthat/saved/format-%d.rds", fits$path$format)
stopifnot(!file.exists(file))
predictions <- lapply(fits, predict, diabetes[201:210, ])
saveRDS(list(fits = fits, predictions = predictions), file, compress = "xz")
