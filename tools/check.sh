#!/bin/sh
# Checks the release tarball outside the checkout, with a cold cargo that is offline.
set -eu
tarball=$(ls "$(pwd)"/build/signlasso_*.tar.gz)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset SIGNLASSO_TARGET_DIR CARGO_TARGET_DIR
# The remote checks need the internet, and the manual needs LaTeX.
export CARGO_NET_OFFLINE=true _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
R CMD check --as-cran --no-manual "$tarball" || {
  tail -n 60 signlasso.Rcheck/00install.out signlasso.Rcheck/tests/*.fail
  exit 1
}
if grep -E '^Status:.*(ERROR|WARNING)' signlasso.Rcheck/00check.log; then exit 1; fi
if grep -E 'R code for possible problems.*NOTE' signlasso.Rcheck/00check.log; then exit 1; fi
R_LIBS="$scratch/signlasso.Rcheck" Rscript -e '
  library(signlasso)
  stopifnot(sum(signs(recover_signs(y ~ ., diabetes)) != 0) == 4)
  stopifnot(nrow(vignette(package = "signlasso")$results) == 6)'
