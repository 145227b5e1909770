// A CSR matrix times a vector, one row a thread: gathers in a loop of uneven length.
#include "harness/on_cuda.h"

__global__ void spmv(const int* row_start, const int* columns, const float* values, const float* x, float* y,
                     int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;

  float sum = 0.0f;
  int end = row_start[row + 1];
  for (int j = row_start[row]; j < end; ++j) sum += values[j] * x[columns[j]];
  y[row] = sum;
}

#include "spmv.h"
