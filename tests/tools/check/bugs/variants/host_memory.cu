// Pageable memory that is too short for a copy, or does not outlive it.
#include <cstdlib>
#include "variants.h"

constexpr size_t kSmall = 256, kLarge = 1 << 20;

void shortBlocks(bool fixed) {
  Array<int> onDevice(kLarge);
  void* small = std::malloc(fixed ? kSmall * sizeof(int) : kSmall);
  cudaMemcpy(onDevice, small, kSmall * sizeof(int), cudaMemcpyHostToDevice);  // BUG out-of-bounds
  std::free(small);

  // The graph is not launched, since this copy would crash.
  std::vector<int> large(fixed ? kLarge : kLarge / 2);
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphCreate(&graph, 0);
  const size_t bytes = kLarge * sizeof(int);
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, &large[0], onDevice, bytes, cudaMemcpyDefault);  // BUG out-of-bounds
  cudaGraphDestroy(graph);

  // A block's data may look like the heap's own.
  std::vector<size_t> sizes(kSmall, 33);
  cudaMemcpy(onDevice, &sizes[2], 64, cudaMemcpyHostToDevice);
}

void batch(cudaStream_t stream, bool fixed) {
  Array<int> onDevice(kSmall);
  void* source = std::calloc(kSmall, sizeof(int));
  void* to = onDevice;
  size_t bytes = kSmall * sizeof(int), first = 0;
  cudaMemcpyAttributes how{};
  how.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  cudaMemcpyBatchAsync(&to, &source, &bytes, 1, &how, &first, 1, stream);  // BUG stream-race
  if (fixed) cudaStreamSynchronize(stream);
  std::free(source);

  // An ordinary copy has read its source by the time it returns.
  cudaMemcpyAsync(to, std::vector<int>(kSmall).data(), bytes, cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
}

void graph(cudaStream_t stream, bool fixed) {
  Array<int> onDevice(kSmall);
  std::vector<int> source(kSmall);
  if (fixed) source.reserve(2 * kSmall);
  cudaGraph_t captured;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(onDevice, &source[8], sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&ready, captured, 0);
  cudaGraphLaunch(ready, stream);
  cudaStreamSynchronize(stream);
  source.push_back(1);
  cudaGraphLaunch(ready, stream);  // BUG use-after-free
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(captured);
}

int main(int argc, char** argv) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  shortBlocks(isFixed(argc, argv));
  batch(stream, isFixed(argc, argv));
  graph(stream, isFixed(argc, argv));
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
