#!/usr/bin/env bash
# clang-tidy, on what has changed since it last passed. Run through toolchain.sh.
set -euo pipefail
tidy=$(type -P clang-tidy)
if [ -n "${KVCALC_CONDA:-}" ]; then
  # Release 22 skips system headers, and so takes a third of the time. Emscripten holds its own environment to 21.
  tidy=$KVCALC_HOME/tidy/bin/clang-tidy
  [ -x "$tidy" ] ||
    "$KVCALC_CONDA" create -qy -p "$KVCALC_HOME/tidy" --override-channels -c conda-forge clang-tools=22 clangxx=22
fi

cmake -S . -B build/tidy ${CONDA_PREFIX:+-G Ninja} -DKVCALC_TESTS=ON -DCMAKE_CXX_COMPILER=clang++ \
  -DKVCALC_CLANG_TIDY="$tidy" --log-level=WARNING
cmake --build build/tidy --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target tidy ${CONDA_PREFIX:+-- -k 0}

# The bindings need headers that the native build lacks.
source scripts/python-tools.sh
flags=(-std=c++23 -Icore -isystem build/tidy/core/include)
"$tidy" --quiet python/*.cpp -- "${flags[@]}" $(pybind11-config --includes | sed 's/-I/-isystem /g')
"$tidy" --quiet wasm/modules/*.cpp -- "${flags[@]}" --target=wasm32-unknown-emscripten \
  --sysroot="$(em-config CACHE)/sysroot" -Xclang -iwithsysroot/include/compat
