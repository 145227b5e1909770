# Runs the tests of PyTorch code, Triton kernels and CUDA extensions on GitHub's runners, which have no GPU, and shows
# the checker's findings on the lines of pull requests.
#
# Copy this file to .github/workflows/, and set the repository variable HEDDLE_REPOSITORY to the owner/name of the copy
# of heddle to build. HEDDLE_REF may pin a tag or a commit.
name: heddle check pytest
on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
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

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      # PyPI's default PyTorch, which takes 6 GB, and not its build for CPUs. Add your own packages here. To build a CUDA
      # extension, go on with `heddle run pip -- install --no-build-isolation .`
      - name: Install PyTorch
        run: pip install --no-cache-dir torch numpy ninja pytest

      - name: Keep compiled kernels
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/heddle
            ~/.triton/cache
          key: kernels-${{ github.sha }}
          restore-keys: kernels-

      - name: Check
        run: heddle check --sarif heddle.sarif pytest -- --ignore .heddle

      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('heddle.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: heddle.sarif
          category: heddle
