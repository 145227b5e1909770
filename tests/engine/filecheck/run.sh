#!/usr/bin/env bash
# Usage: run.sh FILE...
# Runs the `RUN:` lines of each file, with %s for the file and %t for a scratch path. They find heddle-opt, heddle-jit,
# and LLVM's FileCheck and `not`.
set -euo pipefail

home=${HEDDLE_TEST_HOME:-$(dirname "$(realpath "$0")")/../../../build}
PATH=$home/lib/heddle/bin:${LLVM_TOOLS:-/usr/lib/llvm-19/bin}:$PATH
unset HEDDLE_CPU HEDDLE_JIT_DISABLE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for file in "$@"; do
  mapfile -t commands < <(sed -nE 's@^(;|//) RUN: @@p' "$file")
  [ ${#commands[@]} -gt 0 ] || { echo "$file has no RUN line" >&2 && exit 1; }
  for command in "${commands[@]}"; do
    command=${command//%s/\"\$1\"}
    bash -o pipefail -c "${command//%t/\"\$2\"}" run "$file" "$scratch/file" ||
      { echo "$file failed: $command" >&2 && exit 1; }
  done
done
