name: Judges

# Asks the newest release of each engine, and fails with the list of where kvcalc differs from it.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        run: |
          names=$(find scripts/judges -mindepth 2 -name judge.ts | cut -d/ -f3 | jq -Rnc '[inputs]')
          echo "names=$names" >>"$GITHUB_OUTPUT"

  ask:
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        judge: ${{ fromJSON(needs.list.outputs.names) }}
    env:
      JUDGE: ${{ matrix.judge }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - run: npm run build -- --dev
      - run: npm run --silent judge -- "$JUDGE" | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.judge }}
          path: tests/data/judged/${{ matrix.judge }}.jsonl
