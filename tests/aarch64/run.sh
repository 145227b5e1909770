#!/usr/bin/env bash
# Usage: run.sh BUILD FOLDER [SUITE...]
# Runs tests under qemu, on what build.sh made in FOLDER. The suites, all by default, are the functions below.
set -euo pipefail

pytest=("$(realpath "${1:?usage: run.sh BUILD FOLDER [SUITE...]}")/venv/bin/pytest" -q -p no:cacheprovider)
folder=$(realpath "${2:?usage: run.sh BUILD FOLDER [SUITE...]}")
shift 2
[ $# -gt 0 ] || set -- faults pages conformance hopper bugs random
cd "$(dirname "$0")/.."
export HEDDLE_TEST_HOME=$folder/home HEDDLE_TEST_PYTHON=$folder/path/python-aarch64 PATH=$folder/path:$PATH

faults() { "${pytest[@]}" os/test_faults.py; }

pages() {
  for bytes in 16384 65536; do
    QEMU_PAGESIZE=$bytes "${pytest[@]}" os/test_faults.py conformance/test_conformance.py \
      -k 'test_faults or basic_ and warp and not one_worker'
  done
}

# cuBLAS and NVRTC are not cross-built.
conformance() {
  "${pytest[@]}" conformance/test_conformance.py -k 'not (one_worker or avx2 or baseline or blas_ or nvrtc)'
}

hopper() { "${pytest[@]}" hopper -k test_prints_the_recorded_output; }

# Thousands of spinning blocks take too long in code that is emulated and not optimised.
bugs() { "${pytest[@]}" tools/check/test_check.py -k 'test_finds_the_bug_on_its_line and not too_many_blocks'; }

random() { engine/random_kernels/compare.py --count "${COUNT:-2000}"; }

for suite in "$@"; do "$suite"; done
