// Pools and graphs use freed memory again. The sizes that pools reserve are those that an H100 reports.
#include <cstdint>
#include <vector>

#include "check.h"

constexpr size_t kMiB = 1 << 20;

__global__ void put(int* word, int value) { *word = value; }
__global__ void addTo(int* sum, const int* word) { *sum += *word; }

__managed__ int total;

uint64_t reservedBy(cudaMemPool_t pool) {
  uint64_t bytes = 0;
  CHECK_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  return bytes;
}

uint64_t graphFootprint() {
  uint64_t bytes = 0;
  CHECK_OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
  return bytes;
}

cudaMemPool_t newPool(size_t maxSize = 0) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.maxSize = maxSize;
  cudaMemPool_t pool = nullptr;
  CHECK_OK(cudaMemPoolCreate(&pool, &properties));
  return pool;
}

/// Holds a stream back, so that what is freed in it meanwhile does not settle.
struct Gate {
  explicit Gate(cudaStream_t stream) {
    const auto wait = [](void* gate) {
      while (!__atomic_load_n(&static_cast<Gate*>(gate)->isOpen, __ATOMIC_ACQUIRE)) continue;
    };
    CHECK_OK(cudaLaunchHostFunc(stream, wait, this));
  }
  ~Gate() {
    __atomic_store_n(&isOpen, true, __ATOMIC_RELEASE);
    CHECK_OK(cudaDeviceSynchronize());
  }

  bool isOpen = false;
};

void aPoolReservesInGranules(cudaStream_t stream) {
  cudaMemPool_t pool = newPool(kMiB);
  int* block = nullptr;
  CHECK_OK(cudaMallocFromPoolAsync(&block, 8 * kMiB, pool, stream));
  CHECK_EQ(reservedBy(pool), 32 * kMiB);
  CHECK_OK(cudaFreeAsync(block, stream));
  CHECK_EQ(cudaMallocFromPoolAsync(&block, 64 * kMiB, pool, stream), cudaErrorMemoryAllocation);
  CHECK_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  CHECK_OK(cudaStreamSynchronize(stream));
  CHECK_EQ(reservedBy(pool), 0);
}

void blocksOfAnySizeShareAPool(cudaStream_t stream) {
  cudaMemPool_t pool = newPool();
  uint64_t threshold = UINT64_MAX;
  CHECK_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  total = 0;
  const auto cycle = [&](size_t bytes) {
    int* block = nullptr;
    CHECK_OK(cudaMallocFromPoolAsync(&block, bytes, pool, stream));
    put<<<1, 1, 0, stream>>>(block + bytes / 4 - 1, 1);
    addTo<<<1, 1, 0, stream>>>(&total, block + bytes / 4 - 1);
    CHECK_OK(cudaFreeAsync(block, stream));
  };
  for (size_t step = 0; step < 32; ++step) {
    cycle(16 * kMiB - step * 4096);
    CHECK_OK(cudaStreamSynchronize(stream));
  }
  {
    const Gate gate(stream);
    for (size_t step = 1; step <= 32; ++step) cycle(step * kMiB);
  }
  CHECK_EQ(total, 64);
  CHECK_EQ(reservedBy(pool), 32 * kMiB);
  CHECK_OK(cudaMemPoolTrimTo(pool, 0));
  CHECK_EQ(reservedBy(pool), 0);
}

void anotherStreamGetsNoBlockThatIsStillInUse(cudaStream_t stream, cudaStream_t other) {
  char *first = nullptr, *second = nullptr;
  const Gate gate(stream);
  CHECK_OK(cudaMallocAsync(&first, kMiB, stream));
  CHECK_OK(cudaFreeAsync(first, stream));
  CHECK_OK(cudaMallocAsync(&second, kMiB, other));
  CHECK(second >= first + kMiB || first >= second + kMiB);
  CHECK_OK(cudaFreeAsync(second, other));
}

void liveBlocksNeverOverlap(cudaStream_t one, cudaStream_t other) {
  struct Block {
    char* start = nullptr;
    size_t bytes = 0;
  };
  std::vector<Block> blocks(64);
  unsigned random = 1, overlaps = 0;
  for (int step = 0; step < 4000; ++step) {
    random = random * 1664525 + 1013904223;
    cudaStream_t stream = (random >> 8) % 2 == 0 ? one : other;
    Block& block = blocks[random >> 26];
    if (block.start != nullptr) CHECK_OK(cudaFreeAsync(block.start, stream));
    block.bytes = 1 + (random >> 4) % (step % 8 == 0 ? 4 * kMiB : 5000);
    CHECK_OK(cudaMallocAsync(&block.start, block.bytes, stream));
    for (const Block& live : blocks)
      overlaps += &live != &block && live.start < block.start + block.bytes && block.start < live.start + live.bytes;
  }
  CHECK_EQ(overlaps, 0);
  CHECK_OK(cudaDeviceSynchronize());  // cudaFree does not wait for the users of a pool's memory.
  for (const Block& block : blocks) CHECK_OK(cudaFree(block.start));
  cudaMemPool_t pool = nullptr;
  CHECK_OK(cudaDeviceGetMemPool(&pool, 0));
  CHECK_EQ(reservedBy(pool), 0);
}

template <class Body>
cudaGraphExec_t captured(cudaStream_t stream, const Body& body) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body();
  CHECK_OK(cudaStreamEndCapture(stream, &graph));
  CHECK_OK(cudaGraphInstantiate(&executable, graph));
  CHECK_OK(cudaGraphDestroy(graph));
  return executable;
}

int* useForAMoment(cudaStream_t stream) {
  int* block = nullptr;
  CHECK_OK(cudaMallocAsync(&block, 256 * kMiB, stream));
  put<<<1, 1, 0, stream>>>(block, 1);
  addTo<<<1, 1, 0, stream>>>(&total, block);
  CHECK_OK(cudaFreeAsync(block, stream));
  return block;
}

/// Each part allocates more in all than the device has.
void graphsShareOneFootprint(cudaStream_t stream) {
  constexpr int kBlocks = 400;
  total = 0;
  std::vector<cudaGraphExec_t> graphs = {captured(stream, [&] {
    const int* first = useForAMoment(stream);
    for (int block = 1; block < kBlocks; ++block) CHECK(useForAMoment(stream) == first);
  })};
  for (int block = 0; block < kBlocks; ++block) graphs.push_back(captured(stream, [&] { useForAMoment(stream); }));
  CHECK_EQ(graphFootprint(), 0);
  for (cudaGraphExec_t graph : graphs) CHECK_OK(cudaGraphLaunch(graph, stream));
  CHECK_OK(cudaStreamSynchronize(stream));
  CHECK_EQ(total, 2 * kBlocks);
  CHECK_EQ(graphFootprint(), 256 * kMiB);

  int* kept = nullptr;
  const auto keep = [&] {
    CHECK_OK(cudaMallocAsync(&kept, 64 * kMiB, stream));
    put<<<1, 1, 0, stream>>>(kept, 7);
  };
  CHECK_OK(cudaGraphLaunch(captured(stream, keep), stream));
  CHECK_OK(cudaGraphLaunch(graphs.back(), stream));
  CHECK_OK(cudaStreamSynchronize(stream));
  CHECK_OK(cudaDeviceGraphMemTrim(0));
  CHECK_EQ(graphFootprint(), 64 * kMiB);
  CHECK_OK(cudaMemcpy(&total, kept, sizeof(int), cudaMemcpyDefault));
  CHECK_EQ(total, 7);
  CHECK_OK(cudaFree(kept));
  CHECK_OK(cudaDeviceGraphMemTrim(0));
  CHECK_EQ(graphFootprint(), 0);
}

void branchesOfAGraphShareNothing(cudaStream_t stream, cudaStream_t other) {
  cudaEvent_t event = nullptr;
  CHECK_OK(cudaEventCreate(&event));
  captured(stream, [&] {
    CHECK_OK(cudaEventRecord(event, stream));
    CHECK_OK(cudaStreamWaitEvent(other, event));
    const int* first = useForAMoment(stream);
    CHECK(useForAMoment(other) != first);
    CHECK_OK(cudaEventRecord(event, other));
    CHECK_OK(cudaStreamWaitEvent(stream, event));
  });
}

int main() {
  cudaStream_t stream = nullptr, other = nullptr;
  CHECK_OK(cudaStreamCreate(&stream));
  CHECK_OK(cudaStreamCreate(&other));
  aPoolReservesInGranules(stream);
  blocksOfAnySizeShareAPool(stream);
  anotherStreamGetsNoBlockThatIsStillInUse(stream, other);
  liveBlocksNeverOverlap(stream, other);
  graphsShareOneFootprint(stream);
  branchesOfAGraphShareNothing(stream, other);
  return finish();
}
