#' signlasso: which predictors matter, and in which direction
#'
#' | Question | Function |
#' |---|---|
#' | Which signs can I state, with little chance of any being wrong? | [recover_signs()] |
#' | Which of these correlated predictors is it? | [effect_groups()], [sign_probabilities()] |
#' | What if the outcome is a yes or no, a count or a survival time? | [signlasso-outcomes] |
#' | How do I use a PLINK file, or many traits? | [read_plink()], [recover_many()] |
#' | What if I only have z statistics? | [summary_statistics()] |
#' | Which of many effects are real, allowing a few false ones? | [knockoff_filter()] |
#' | What is the lasso solution at every penalty? | [lasso_path()] |
#' | Which model predicts best? | [cv_lasso()], [adaptive_lasso()], [path_criteria()] |
#' | What is the exact fit of least L1 norm? | [basis_pursuit()] |
#' | Which lasso coefficients are too small to believe? | [knockoff_threshold()] |
#' | Can these signs be recovered at all? | [irrepresentability()], [identifiability()] |
#' | What chance has the plain lasso? | [recovery_bound()] |
#' | How many signs can my design support? | [recovery_curves()] |
#' | Which penalty does theory suggest? | [lambda_for_bound()], [lambda_amp()] |
#' | How strong must an effect be for me to find it? | [sign_recovery_study()] |
#' | Can I trust the lasso's selection on my data? | [noise_feature_study()] |
#' | How do I pass factors, gaps or sparse data? | [signlasso-data] |
#' | What replaces my lars or glmnet call? | [signlasso-switching], [from_glmnet()] |
#'
#' @section Threads and random numbers:
#' Large jobs use every core. `options(signlasso.threads = 1)` sets the number.
#' After `set.seed()`, results are the same for any number of threads. Ctrl-C and
#' [setTimeLimit()] stop any call. In interactive use a call that takes over two seconds shows its
#' progress, unless `options(signlasso.progress = FALSE)`.
#'
#' @section Errors:
#' Every error has class `signlasso_error`, and one of `signlasso_argument_error`,
#' `signlasso_size_error`, `signlasso_worker_error` and `signlasso_internal_error`.
#'
#' @section Limits:
#' Calls past these limits are refused at once, as is a block of memory that the
#' system will not grant.
#'
#' | What | Limit |
#' |---|---|
#' | Levels of a factor | 1,999 |
#' | Variables in a formula, not counting plain numeric columns under a dot | 5,000 |
#' | Terms from interactions of a dot | 50,000 |
#' | Values in the columns made from factors and interactions | 250 million |
#' | Intervals in one call | 5,000 |
#' | Predictors in summary statistics | 10,000 |
#' | Columns for knockoffs | 5,000 |
#' | Columns for knockoff thresholds | 2,000 |
#' | Replicates in one call, over all cells | 10 million |
#' | Values of `lambda` to solve at on a grid | 10,000 |
#' | Values of `lambda`, `size` and the like | 1 million |
#' | Entries of a result, or non-zero coefficients of a path | 2^31 - 1 |
#' | Largest magnitude in a column or the response | 1e-290 to 1e290 |
#'
#' An exact path with \eqn{k} predictors takes time like \eqn{k^3} and memory like
#' \eqn{k^2}. When thousands would enter, give `lambda` or `n_lambda`.
#'
#' @keywords internal
#' @useDynLib signlasso, .registration = TRUE
"_PACKAGE"
