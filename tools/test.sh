#!/bin/sh
# Runs the Rust tests with overflow checks, on the vector and the portable kernels, and then the
# R tests.
set -u
status=0
: >build/rust-tests.log
for features in "" portable; do
  cargo test --profile checked --locked --quiet --manifest-path src/rust/Cargo.toml \
    --features "$features" >>build/rust-tests.log 2>&1 || status=1
done
if [ "$status" = 0 ]; then grep '^test result.* [1-9][0-9]* passed' build/rust-tests.log; else cat build/rust-tests.log; fi
Rscript tools/test.R build/rust-tests.log "$status"
