// link: -lcuda
// A pointer need not point into the memory that a kernel reaches through it, nor that memory be there at the launch.
#include <unistd.h>

#include "driver_check.h"

__global__ void addThenRead(int* begin, const int* end, int count, int* seen) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(begin + i, 5);
  seen[i] = end[i - count];
}

void seesItsOwnAdditionThroughAnEndPointer() {
  constexpr int kCount = 16384;
  int *words = nullptr, *neighbour = nullptr;
  CHECK_OK(cudaMalloc(&words, kCount * sizeof(int)));
  CHECK_OK(cudaMalloc(&neighbour, kCount * sizeof(int)));
  CHECK_OK(cudaMemset(words, 0, kCount * sizeof(int)));
  const Managed<int> seen(kCount);
  addThenRead<<<kCount / 256, 256>>>(words, words + kCount, kCount, seen);
  CHECK_OK(cudaDeviceSynchronize());
  for (const int value : seen) CHECK_EQ(value, 5);
  CHECK_OK(cudaFree(words));
  CHECK_OK(cudaFree(neighbour));
}

template <class Index>
__global__ void fill(int* chunk, Index first, int count) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < count) chunk[first + thread] = thread + 1;
}

/// A chunk of a larger array, addressed by the indices of the whole.
template <class Index>
void fillsThroughABiasedPointer(int* chunk, Index first) {
  constexpr int kCount = 1000;
  CHECK_OK(cudaMemset(chunk, 0, kCount * sizeof(int)));
  fill<<<4, 256>>>(chunk - first, first, kCount);
  int last = 0;
  CHECK_OK(cudaMemcpy(&last, chunk + kCount - 1, sizeof last, cudaMemcpyDefault));
  CHECK_EQ(last, kCount);
}

void reachesFromAnyDistance(int* chunk) {
  for (const int first : {0, 1000000, -1000000, 2000000000, -2000000000}) fillsThroughABiasedPointer(chunk, first);
  for (const unsigned first : {0x7fff'fff0U, 0xffff'f000U}) fillsThroughABiasedPointer(chunk, first);
  for (const long first : {1L << 33, -(1L << 33), 1L << 44, -(1L << 44)}) fillsThroughABiasedPointer(chunk, first);
}

void reachesOnePieceOfALargeReservation() {
  constexpr size_t kOffset = size_t{2560} << 20, kPiece = 2 << 20, kWhole = size_t{3} << 30;
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle handle = 0;
  CHECK_OK(cuMemAddressReserve(&base, kWhole, 0, 0, 0));
  CHECK_OK(cuMemCreate(&handle, kPiece, &properties, 0));
  CHECK_OK(cuMemMap(base + kOffset, kPiece, 0, handle, 0));
  CHECK_OK(cuMemSetAccess(base + kOffset, kPiece, &access, 1));
  fillsThroughABiasedPointer(reinterpret_cast<int*>(base + kOffset), static_cast<unsigned>(kOffset / sizeof(int)));
  CHECK_OK(cuMemUnmap(base + kOffset, kPiece));
  CHECK_OK(cuMemRelease(handle));
  CHECK_OK(cuMemAddressFree(base, kWhole));
}

__global__ void serve(int* volatile* box, volatile int* hasStarted) {
  *hasStarted = 1;
  int* target = nullptr;
  while ((target = *box) == nullptr) continue;
  target[threadIdx.x] = 1;
}

void reachesMemoryThatIsRegisteredWhileItRuns(int* host, size_t bytes) {
  const Managed<int*> box(1);
  const Managed<int> hasStarted(1);
  CUstream stream = newStream(CU_STREAM_NON_BLOCKING);
  serve<<<1, 32, 0, stream>>>(box, hasStarted);
  while (*static_cast<volatile int*>(hasStarted) == 0) usleep(100);
  CHECK_OK(cudaHostRegister(host, bytes, 0));
  *static_cast<int* volatile*>(box) = host;
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(host[31], 1);
  CHECK_OK(cudaStreamDestroy(stream));
}

int main() {
  int* onDevice = nullptr;
  CHECK_OK(cudaMalloc(&onDevice, 4096));
  seesItsOwnAdditionThroughAnEndPointer();
  reachesFromAnyDistance(onDevice);
  reachesOnePieceOfALargeReservation();

  // The kernels have their code by now, and it was made for memory of the device's own.
  alignas(4096) static int host[1024];
  reachesMemoryThatIsRegisteredWhileItRuns(host, sizeof host);
  reachesFromAnyDistance(host);
  reachesFromAnyDistance(onDevice);
  CHECK_OK(cudaHostUnregister(host));
  CHECK_OK(cudaFree(onDevice));
  return finish();
}
