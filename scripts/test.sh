#!/usr/bin/env bash
# Everything: the shipped wasm in Node and in browsers, C++ under sanitizers, both packages, and the linters.
set -euo pipefail
source scripts/test-browsers.sh

stage() {
  echo "== $* (at $SECONDS s)"
  "$@"
}

stage bash scripts/build.sh
stage bash scripts/lint.sh
stage node --import tsx --test tests/node/*.test.js
stage node --import tsx --test --test-concurrency=1 tests/browser/*.test.js
stage bash scripts/speed/fit.sh --check
stage bash scripts/build-native.sh
stage ctest --test-dir build/native --output-on-failure --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
stage bash scripts/test-python.sh
stage node --import tsx --test tests/package/*.test.js
stage bash scripts/tidy.sh
echo "== All passed in $SECONDS s"
