// Heat in a square plate with one hot edge, by Jacobi's method on any number of MPI ranks. Each rank has a strip of
// rows, and a halo: a copy of the row above it and of the row below it. MPI is given device pointers.
//
//   heddle cc -ccbin mpicxx -O2 jacobi.cu -o jacobi
//   mpirun -n 4 heddle run ./jacobi -- [SIDE [STEPS]]
//
// link: -ccbin mpicxx
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "../check.h"

__host__ __device__ float average(const float* plate, int at, int width) {
  return ((plate[at - 1] + plate[at + 1]) + (plate[at - width] + plate[at + width])) / 4;
}

// Rows 1 to `rows` are the rank's own. The first and last columns are the plate's cold edges.
__global__ void relax(const float* now, float* next, int rows, int width) {
  const int x = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  const int y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width - 1 && y <= rows) next[y * width + x] = average(now, y * width + x, width);
}

// At the plate's edges the neighbour is MPI_PROC_NULL, and the halo keeps the edge's temperature.
void exchangeHalos(float* strip, int rows, int width, int above, int below) {
  MPI_Request requests[4];
  MPI_Irecv(strip, width, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(strip + (rows + 1) * width, width, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(strip + width, width, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(strip + rows * width, width, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

// Rows of the plate as it starts, with their halo.
std::vector<float> coldRows(int rows, int width, bool belowHotEdge) {
  std::vector<float> plate((rows + 2) * width);
  if (belowHotEdge) std::fill_n(plate.begin(), width, 100.0f);
  return plate;
}

// Whether the rows are, bit for bit, what one processor computes.
bool matchesHost(const std::vector<float>& rows, int side, int steps) {
  const int width = side + 2;
  std::vector<float> now = coldRows(side, width, true), next = now;
  for (int step = 0; step < steps; ++step, now.swap(next)) {
    for (int y = 1; y <= side; ++y) {
      for (int x = 1; x <= side; ++x) next[y * width + x] = average(now.data(), y * width + x, width);
    }
  }
  return std::equal(rows.begin(), rows.end(), now.begin() + width);
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank, ranks, devices;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int side = count > 1 ? std::atoi(arguments[1]) : 64, steps = count > 2 ? std::atoi(arguments[2]) : 200;
  if (side < ranks || side > 32768 || steps < 0) {
    if (rank == 0) std::fprintf(stderr, "usage: jacobi [SIDE [STEPS]], with a side from %d to 32768\n", ranks);
    MPI_Finalize();
    return 2;
  }
  CUDA_CHECK(cudaGetDeviceCount(&devices));
  CUDA_CHECK(cudaSetDevice(rank % devices));

  const int width = side + 2;
  std::vector<int> starts(ranks), lengths(ranks);  // Of each rank's strip, in elements.
  for (int other = 0; other < ranks; ++other) {
    starts[other] = side * other / ranks * width;
    lengths[other] = side * (other + 1) / ranks * width - starts[other];
  }
  const int rows = lengths[rank] / width;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  const std::vector<float> start = coldRows(rows, width, rank == 0);
  float *now, *next;
  for (float** strip : {&now, &next}) {
    CUDA_CHECK(cudaMalloc(strip, start.size() * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(*strip, start.data(), start.size() * sizeof(float), cudaMemcpyHostToDevice));
  }

  for (int step = 0; step < steps; ++step, std::swap(now, next)) {
    relax<<<dim3((side + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(now, next, rows, width);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());  // MPI knows nothing of streams, and would send rows that are half written.
    exchangeHalos(next, rows, width, above, below);
  }

  std::vector<float> plate(rank == 0 ? side * width : 0);
  MPI_Gatherv(now + width, lengths[rank], MPI_FLOAT, plate.data(), lengths.data(), starts.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  CUDA_CHECK(cudaFree(now));
  CUDA_CHECK(cudaFree(next));
  MPI_Finalize();
  if (rank != 0) return 0;

  double heat = 0;
  for (const float temperature : plate) heat += temperature;
  const bool isRight = matchesHost(plate, side, steps);
  std::printf("after %d steps the heat is %.17g, %s\n", steps, heat, isRight ? "as on the host" : "which is WRONG");
  return isRight ? 0 : 1;
}
