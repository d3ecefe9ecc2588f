#!/bin/sh
# Builds build/signlasso_VERSION.tar.gz, which installs with no network.
set -eu
root=$(pwd)
rm -rf build/release build/signlasso_*.tar.gz
mkdir -p build/release/signlasso
git ls-files --cached --others --exclude-standard | tar -cf - -T - | tar -xf - -C build/release/signlasso
(cd build/release/signlasso && Rscript "$root/tools/vendor.R")
(cd build && R CMD build release/signlasso)
size=$(cat build/signlasso_*.tar.gz | wc -c)
echo "$(ls build/signlasso_*.tar.gz): $size bytes"
[ "$size" -lt 5000000 ]
