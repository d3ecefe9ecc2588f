library(signlasso)

cat("== Diabetes ==\n\n")
fit <- recover_signs(y ~ ., diabetes)
summary(fit)

cat("\n== 100 rows and 1,000 predictors: x1, x2, x3 and x4 matter ==\n\n")
set.seed(1)
x <- simulate_design(100, 1000)
# x5 has no effect, but is almost a copy of x4.
x[, 5] <- x[, 4] + 0.05 * rnorm(100)
y <- drop(x[, 1:4] %*% c(1.5, -1, 1, -1)) + rnorm(100)
recover_signs(x, y)

png("build/demo.png", 1500, 650, res = 130)
par(mfrow = 1:2)
plot(lasso_path(y ~ ., diabetes), main = "The lasso path of diabetes")
plot(fit, main = "Its confirmed signs")
invisible(dev.off())
cat("\nSaved a plot to build/demo.png\n")
