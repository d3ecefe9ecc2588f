#!/bin/sh
# Installs whatever is missing, and writes build/env.sh for the Makefile.
# Usage: tools/setup.sh demo | test | check | bench
#
# An R on the PATH is used if it has what the job needs, or can get it from CRAN.
# Otherwise R and its packages come from conda-forge, into a cache of our own.
set -eu
job="$1"
cache="${SIGNLASSO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/signlasso}"
own_r="$cache/r"
mkdir -p "$cache" build
PATH="$PATH:$HOME/.cargo/bin:$cache/bin"
sh tools/check-rust.sh >/dev/null

packages=""
if [ "$job" != demo ]; then
  packages="testthat lars glmnet knockoff Rglpk Matrix MASS future generics tibble"
  packages="$packages BEDMatrix parsnip haven data.table survival sandwich knitr rmarkdown lintr roxygen2 remotes"
fi
[ "$job" != bench ] || packages="$packages ISLR2 modeldata susieR BGLR bigstatsr"

# Each R gets its own library and compiled crates, and the user's are never touched.
select_library() {
  R_LIBS="$cache/library-$(Rscript -e 'cat(R.home(), R.version.string)' | cksum | cut -d' ' -f1)"
  mkdir -p "$R_LIBS"
  export R_LIBS
}

missing_packages() {
  # shellcheck disable=SC2086
  Rscript -e 'for (p in commandArgs(TRUE)) if (!nzchar(system.file(package = p))) cat(p, "")' $packages
}

has_tools() {
  [ "$job" = demo ] || { command -v pandoc && command -v qpdf; } >/dev/null
}

apt_install() {
  command -v apt-get >/dev/null || return 1
  echo "Installing $1 with apt-get"
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -qq -y --no-install-recommends "$1" >/dev/null
}

use_installed_r() {
  Rscript -e 'quit(status = getRversion() < "4.2")' 2>/dev/null || return 1
  select_library
  [ -z "$(missing_packages)" ] && has_tools && return 0
  # Benchmarks need peers on a fast BLAS, which only conda-forge's R is sure to have.
  [ "$job" != bench ] && has_tools && [ ! -x "$own_r/bin/R" ] || return 1
  echo "Installing R packages from CRAN into $R_LIBS: $(missing_packages)"
  # shellcheck disable=SC2046
  Rscript -e 'utils::chooseCRANmirror(ind = 1); install.packages(commandArgs(TRUE), quiet = TRUE)' \
    $(missing_packages) >/dev/null 2>&1 || true
  [ -z "$(missing_packages)" ]
}

install_micromamba() {
  echo "Installing micromamba into $cache/bin"
  platform=$(uname -sm | sed 's/Linux /linux-/; s/Darwin /osx-/; s/x86_64/64/')
  release="https://github.com/mamba-org/micromamba-releases/releases/latest/download"
  mkdir -p "$cache/bin"
  curl -fsSL "$release/micromamba-$platform" -o "$cache/bin/micromamba" &&
    chmod +x "$cache/bin/micromamba"
}

use_own_r() {
  PATH="$own_r/bin:$PATH"
  if [ -x "$own_r/bin/R" ]; then
    select_library
    [ -z "$(missing_packages)" ] && has_tools && return 0
  fi
  command -v micromamba >/dev/null || install_micromamba || return 1
  # One version for every job, which has all the peers, so that later jobs only add to it.
  wanted="r-base=4.5"
  for package in $packages; do wanted="$wanted r-$(echo "$package" | tr '[:upper:]' '[:lower:]')"; done
  [ "$job" = demo ] || wanted="$wanted pandoc qpdf"
  echo "Installing from conda-forge into $own_r: $wanted"
  action=$([ -d "$own_r/conda-meta" ] && echo install || echo create)
  # shellcheck disable=SC2086
  micromamba "$action" --yes --quiet --prefix "$own_r" --override-channels --channel conda-forge $wanted || return 1
  hash -r
  select_library
}

use_debian_r() {
  [ "$job" = demo ] && apt_install r-base-dev && select_library
}

use_installed_r || use_own_r || use_debian_r || {
  echo "Could not set up R 4.2 or later with: $packages" >&2
  exit 1
}

# R CMD check --as-cran reads the shell scripts with this.
if [ "$job" = check ] && ! command -v checkbashisms >/dev/null; then
  apt_install devscripts
fi

if [ "$job" = bench ] && ! "$cache/python/bin/python" -c "import adelie, sklearn, spams" 2>/dev/null; then
  echo "Installing adelie, scikit-learn and SPAMS into $cache/python"
  python3 -m venv "$cache/python"
  "$cache/python/bin/pip" install --quiet adelie scikit-learn spams-bin
fi

cat >build/env.sh <<EOF
export PATH="$PATH" R_LIBS="$R_LIBS" PYTHON="$cache/python/bin/python"
export SIGNLASSO_TARGET_DIR="$R_LIBS-target" CARGO_TARGET_DIR="$R_LIBS-target"
EOF
