#!/usr/bin/env bash
# Builds the wasm modules, then the library, command and site in dist/. Run through toolchain.sh.
# --dev links in seconds and keeps function names; it is larger and slower than a release.
# KVCALC_MODULES names a folder of modules that are linked already, to use in place of compiling.
set -euo pipefail
type=MinSizeRel folder=build/wasm
if [ "${1:-}" = --dev ]; then type=Dev folder=build/wasm-dev; fi

if [ -z "${KVCALC_MODULES:-}" ]; then
  [ -e $folder/CMakeCache.txt ] || emcmake cmake -S . -B $folder -DCMAKE_BUILD_TYPE=$type \
    ${CONDA_PREFIX:+-G Ninja} --log-level=WARNING >&2
  cmake --build $folder --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" >&2
fi
tsx scripts/bundle.ts "${KVCALC_MODULES:-$folder/modules}" "$@" >&2
