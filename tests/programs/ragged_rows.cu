// Loops whose length differs from thread to thread, which the warp tier may run one thread at a time.
#include "check.h"

constexpr int kRows = 200;
constexpr int kReach = 40;

__host__ __device__ void sumRow(const int* starts, const int* columns, const int* x, int* sums, int row) {
  int sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; ++j) sum += x[columns[j]];
  sums[row] = sum;
}

__host__ __device__ void scanRowBackwards(const int* starts, const int* columns, const int* x, double* out, int row) {
  double sum = 0;
  for (int j = starts[row + 1] - 1; j >= starts[row]; --j) {
    if (columns[j] == 7) break;
    sum += x[columns[j]];
    out[j] = sum;
  }
}

__global__ void sumRows(const int* starts, const int* columns, const int* x, int* sums) {
  sumRow(starts, columns, x, sums, threadIdx.x);
}

__global__ void scanRowsBackwards(const int* starts, const int* columns, const int* x, double* out) {
  scanRowBackwards(starts, columns, x, out, threadIdx.x);
}

int main() {
  Managed<int> starts(kRows + 1);
  for (int row = 0; row < kRows; ++row) starts[row + 1] = starts[row] + row * 7 % 23;
  const int entries = starts[kRows];
  Managed<int> columns(entries);
  for (int j = 0; j < entries; ++j) columns[j] = j * 31 % (2 * kReach) - kReach;
  Managed<int> x(2 * kReach);
  for (int i = 0; i < 2 * kReach; ++i) x[i] = i * i;
  const int* middle = x + kReach;

  Managed<int> sums(kRows);
  Managed<double> scans(entries);
  sumRows<<<1, kRows>>>(starts, columns, middle, sums);
  scanRowsBackwards<<<1, kRows>>>(starts, columns, middle, scans);
  CHECK_OK(cudaDeviceSynchronize());

  Managed<int> wantedSums(kRows);
  Managed<double> wantedScans(entries);
  for (int row = 0; row < kRows; ++row) {
    sumRow(starts, columns, middle, wantedSums, row);
    scanRowBackwards(starts, columns, middle, wantedScans, row);
    CHECK_EQ(sums[row], wantedSums[row]);
  }
  for (int j = 0; j < entries; ++j) CHECK_EQ(scans[j], wantedScans[j]);

  columns[entries / 2] = 2'000'000'000;
  sumRows<<<1, kRows>>>(starts, columns, middle, sums);
  CHECK_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  return failures != 0;
}
