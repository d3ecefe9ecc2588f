#!/bin/sh
# Stops with a plain message unless a recent enough Rust is installed.
needed=90
PATH="$PATH:$HOME/.cargo/bin"

refuse() {
  echo "signlasso needs Rust 1.$needed or later, but $1." >&2
  echo "Install it from https://rustup.rs or run 'rustup update', then try again." >&2
  exit 1
}

cargo --version >/dev/null 2>&1 || refuse "cargo was not found"
version=$(rustc --version 2>/dev/null) || refuse "rustc was not found"
minor=$(echo "$version" | sed -n 's/^rustc 1\.\([0-9]*\).*/\1/p')
[ "${minor:-0}" -ge "$needed" ] || refuse "this is $version"
echo "Using $(cargo --version) and $version"
