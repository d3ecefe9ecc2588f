#!/bin/sh
# Builds src/libsignlasso.a. Run from src, with an optional Rust target as the argument.
# Set SIGNLASSO_TARGET_DIR to keep compiled crates between builds.
set -e
PATH="$PATH:$HOME/.cargo/bin"
scratch="$(pwd)/.rust-build"
target_dir="${SIGNLASSO_TARGET_DIR:-$scratch/target}"
triple="$1"
trap 'rm -rf "$scratch" rust/vendor' EXIT
mkdir -p "$scratch"

set -- --release --locked --jobs 2 --package signlasso \
  --manifest-path rust/Cargo.toml --target-dir "$target_dir"
if [ -f rust/vendor.tar.xz ]; then
  tar -xJf rust/vendor.tar.xz -C rust
  export CARGO_HOME="$scratch/cargo"
  set -- "$@" --offline \
    --config 'source.crates-io.replace-with="vendored"' \
    --config 'source.vendored.directory="rust/vendor"'
fi
if [ -n "$triple" ]; then
  # Rtools has no libgcc_eh, which Rust's GNU target asks for but does not use.
  : >"$scratch/libgcc_eh.a"
  export LIBRARY_PATH="$LIBRARY_PATH;$scratch"
  set -- "$@" --target "$triple"
fi

rustc --version
cargo build "$@"
cp "$target_dir/$triple/release/libsignlasso.a" .
