#!/usr/bin/env bash
# Builds the C++ tests and fuzzers (or the named targets) in build/native. Run through toolchain.sh.
set -euo pipefail
[ -e build/native/CMakeCache.txt ] || cmake -S . -B build/native ${CONDA_PREFIX:+-G Ninja -DCMAKE_LINKER_TYPE=LLD} \
  -DKVCALC_TESTS=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING
cmake --build build/native --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" ${1:+--target "$@"} ${CONDA_PREFIX:+-- -k 0}
