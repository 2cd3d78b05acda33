#!/usr/bin/env bash
# Builds the Python package's wheel in build/wheel, installs it, and tests it. Run through toolchain.sh.
set -euo pipefail
source scripts/python-tools.sh

rm -rf build/wheel
CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(getconf _NPROCESSORS_ONLN)} \
  pip wheel --quiet --no-deps --wheel-dir build/wheel --config-settings build-dir=build/python .
pip install --quiet --no-deps --force-reinstall build/wheel/*.whl
pytest --quiet tests/python "$@"
