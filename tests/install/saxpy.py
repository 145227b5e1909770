"""A NumPy kernel. With an argument, it goes past the end of its arrays."""

import sys

import heddle
import numpy as np

module = heddle.compile("""
#include <cstdint>
#include <cuda_fp16.h>
__global__ void saxpy(float a, const float* x, float* y, std::int32_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * sqrtf(x[i] * x[i]);
}
""")
x = np.arange(1000, dtype=np.float32)
y = np.ones_like(x)
module.saxpy[4, 256](2.0, x, y, 1024 if sys.argv[1:] else 1000)
assert (y == 2 * x + 1).all()
print("saxpy is right")
