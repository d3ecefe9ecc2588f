#!/bin/sh
# Prints the Rust target for this R on Windows, or says in plain words that it is missing.
PATH="$PATH:$HOME/.cargo/bin"
case "$("${R_HOME}/bin${R_ARCH_BIN:-}/Rscript" -e 'cat(R.version$arch)')" in
aarch64) target=aarch64-pc-windows-gnullvm ;;
*) target=x86_64-pc-windows-gnu ;;
esac
if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
  echo "signlasso needs Rust's $target target, which is not installed." >&2
  echo "Run 'rustup target add $target', then try again." >&2
  exit 1
fi
echo "$target"
