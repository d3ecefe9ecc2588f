library(testthat)
library(signlasso)

test_check("signlasso")
