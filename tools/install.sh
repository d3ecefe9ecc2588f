#!/bin/sh
# Installs the checkout into the library that tools/setup.sh chose, unless it is current.
set -eu
stamp="$R_LIBS/signlasso/sources.cksum"
sources=$(find DESCRIPTION NAMESPACE R man data inst src/rust src/entrypoint.c -type f \
  ! -path '*/target/*' | sort | xargs cat | cksum)
[ "$(cat "$stamp" 2>/dev/null)" != "$sources" ] || exit 0
echo "Building signlasso. The first build takes a few minutes."
R CMD INSTALL --preclean --clean . >build/install.log 2>&1 || {
  cat build/install.log
  exit 1
}
echo "$sources" >"$stamp"
