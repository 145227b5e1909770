#!/usr/bin/env bash
# Usage: use.sh STEP...
# What a newcomer does with heddle, in the home folder. Each step is a function below. See run.sh.
set -euo pipefail

files=$(realpath "$(dirname "$0")")
cd
PATH=$HOME/venv/bin:$PATH

# expect STATUS TEXT COMMAND...: the command ends with that status, and prints that text among its output.
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if [ "$status" -ne "$1" ] || [[ $output != *"$2"* ]]; then
    printf '%s\nFAILED: %s ended with %s; expected were %s and "%s"\n' "$output" "${*:3}" "$status" "$1" "$2" >&2
    exit 1
  fi
  echo "ok: ${*:3}"
}

install_wheel() {
  python3 -m venv venv
  local TIMEFORMAT="From the wheel's file to the first result: %1R s, with %1U + %1S s of CPU time"
  time {
    pip install --quiet --no-index --find-links "$files" "$files"/heddle_cuda-*.whl
    expect 0 "saxpy is right" python3 "$files/saxpy.py"
  }
}

kernels() {
  expect 0 "The installation is sound" heddle info
  expect 0 "saxpy is right" heddle run "$files/saxpy.py"
  expect 0 "no errors" heddle check "$files/saxpy.py"
  expect 1 "error[out-of-bounds]" heddle check "$files/saxpy.py" -- too-far
}

no_host_compiler() {
  echo 'int main() {}' >empty.cu
  expect 2 "sudo apt install g++" heddle run empty.cu
  expect 0 "sudo apt install g++" heddle info
}

programs() {
  local examples
  examples=$(dirname "$(command -v heddle)")/../share/doc/heddle/examples
  expect 0 "The installation is sound" heddle info
  for example in "$examples"/*.cu; do expect 0 "" heddle run "$example"; done
  # The line of the allocation is the symbolizer's work.
  expect 1 "01_missing_guard.cu:15" heddle check "$examples/bugs/01_missing_guard.cu"
  expect 0 "transpose" heddle profile --html report.html "$examples/06_transpose.cu"

  mkdir -p project
  cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(dot LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(dot dot.cu)
target_link_libraries(dot CUDA::cublas CUDA::cuda_driver)
END
  cat >project/dot.cu <<'END'
#include <cublas_v2.h>
#include <cuda.h>
__global__ void fill(float* x) { x[threadIdx.x] = 3 + threadIdx.x; }
int main() {
  float *x, result = 0;
  cublasHandle_t handle;
  cuInit(0), cudaMalloc(&x, 8), cublasCreate(&handle);
  fill<<<1, 2>>>(x);
  cublasSdot(handle, 2, x, 1, x, 1, &result);
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  ++threads;
  printf("dot %g, threads %d\n", result, threads);
}
END
  expect 0 "Generating done" cmake -S project -B project/build -DCMAKE_CUDA_COMPILER=heddle-nvcc
  expect 0 "Built target dot" cmake --build project/build
  expect 0 "dot 25, threads 1" project/build/dot
  expect 0 "dot 25, threads 3" heddle run -Xcompiler -fopenmp -lcublas -lcuda project/dot.cu
}

for step in "$@"; do "$step"; done
