#!/usr/bin/env bash
# Usage: test-tsan.sh [GoogleTest's arguments]
# Runs the runtime's tests under ThreadSanitizer, with the runtime, the driver and the CPU device all instrumented.
# It builds those in build/tsan, and borrows heddle-jit from the ordinary build, so run `make` first.
set -euo pipefail
cd "$(dirname "$0")/.."
tree=$PWD/build/tsan

cmake -S . -B "$tree" -G Ninja -DCMAKE_BUILD_TYPE=TSan -DCMAKE_CXX_FLAGS_TSAN='-O1 -gline-tables-only -fsanitize=thread' >/dev/null
cmake --build "$tree" --parallel "$(nproc)" --target runtime_test driver
ln -sf "$PWD/build/lib/heddle/bin/heddle-jit" "$tree/lib/heddle/bin/"

# TSan of LLVM 19 cannot start under the wide address randomisation of recent kernels.
launcher=()
setarch -R true 2>/dev/null && launcher=(setarch -R)
HEDDLE_HOME=$tree HEDDLE_DEVICE=cpu HEDDLE_CACHE_DIR=$tree/cache TSAN_OPTIONS="halt_on_error=1 ${TSAN_OPTIONS:-}" \
  "${launcher[@]}" "$tree/tests/api/runtime/runtime_test" "$@"
