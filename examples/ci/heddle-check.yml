# Checks CUDA programs on GitHub's runners, which have no GPU, and shows the findings on the lines of pull requests.
#
# Copy this file to .github/workflows/, and set the repository variable HEDDLE_REPOSITORY to the owner/name of the copy
# of heddle to build. HEDDLE_REF may pin a tag or a commit.
name: heddle check
on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Fetch heddle
        id: source
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.HEDDLE_REPOSITORY }}
          ref: ${{ vars.HEDDLE_REF }}
          path: .heddle

      - name: Restore its package
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: .heddle/build/packages
          key: heddle-ubuntu-24.04-${{ steps.source.outputs.commit }}

      - name: Build its package
        if: steps.cache.outputs.cache-hit != 'true'
        run: make -C .heddle package

      # Saved here, because a job that finds a bug fails, and would save nothing at its end.
      - name: Save its package
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: .heddle/build/packages
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Install it
        run: |
          sudo apt-get update
          sudo apt-get install -y ./.heddle/build/packages/heddle_*.deb
          heddle env --format plain >> "$GITHUB_ENV"

      # Put your own commands in these two steps. For one file, `heddle check --sarif heddle.sarif main.cu` is enough.
      - name: Build
        run: cmake -B build && cmake --build build

      - name: Check
        run: heddle check --sarif heddle.sarif ctest -- --test-dir build --output-on-failure

      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('heddle.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: heddle.sarif
          category: heddle
