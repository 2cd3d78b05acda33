#!/usr/bin/env bash
# Every linter but clang-tidy. Run through toolchain.sh after a build, since tsc needs the generated types.
set -euo pipefail
source scripts/python-tools.sh

find core python scripts tests wasm -name '*.[ch]pp' -print0 | xargs -0 clang-format --dry-run --Werror
biome check --error-on-warnings
tsc
ruff check --quiet
ruff format --quiet --check
mypy
actionlint
tsx scripts/settings-docs.ts --check
