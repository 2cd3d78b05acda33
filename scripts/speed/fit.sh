#!/usr/bin/env bash
# Fits the speed model to runs/ and prints its errors. Run through toolchain.sh, after build.sh.
#   --each   also for each model, device and source that was left out
#   --write  rewrites core/data/speed_terms.tsv and errors.tsv
#   --check  fails if an error has grown past errors.tsv
set -euo pipefail
folder=${KVCALC_BUILD:-build/wasm}
cmake --build "$folder" --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target fit_speed >&2
node "$folder/scripts/speed/fit_speed.cjs" "$@"
