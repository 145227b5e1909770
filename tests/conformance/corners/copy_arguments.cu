// The arguments that copies and fills refuse: kinds, pitches, extents, arrays, variables and batches
// link: -lcuda
#include <cuda.h>

#include "probe.h"

constexpr auto kUp = cudaMemcpyHostToDevice, kDown = cudaMemcpyDeviceToHost, kAcross = cudaMemcpyDeviceToDevice,
               kOnHost = cudaMemcpyHostToHost;
__device__ int variable[4];
char *d, *e, *pinned, h[8192];
cudaStream_t stream;

void lines() {
  SHOW(cudaMemcpy(d, e, 16, kUp));
  SHOW(cudaMemcpy(d, e, 16, kDown));
  SHOW(cudaMemcpy(d, e, 16, kOnHost));
  SHOW(cudaMemcpy(h, d, 16, kUp));
  SHOW(cudaMemcpy(d, h, 16, kDown));
  SHOW(cudaMemcpy(d, h, 16, kAcross));
  SHOW(cudaMemcpy(h, h + 64, 16, kUp));
  SHOW(cudaMemcpy(pinned, d, 16, kUp));
  SHOW(cudaMemcpy(d, pinned, 16, kAcross));
  SHOW(cudaMemcpy(d, h, 16, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(d, h, 0, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, kUp));
  SHOW(cudaMemcpy(nullptr, h, 16, kUp));
  SHOW(cudaMemcpy(d, nullptr, 16, kUp));
  SHOW(cudaMemcpy(d, h, 4097, kUp));
  SHOW(cudaMemcpy(pinned, h, 4097, kOnHost));
  SHOW(cudaMemcpy(d, d, 16, kAcross));
  SHOW(cudaMemcpyPeer(d, 0, e, 99, 16));
  SHOW(cudaMemcpyPeer(d, 0, pinned, 0, 16));
  SHOW(cudaMemset(d, 0, 4097));
  SHOW(cudaMemset(h, 0, 16));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemcpyToSymbol(variable, h, 17));
  SHOW(cudaMemcpyToSymbol(variable, h, 8, 12));
  SHOW(cudaMemcpyToSymbol(variable, h, 0, 64));
  SHOW(cudaMemcpyToSymbol(variable, h, 4, 0, kDown));
  SHOW(cudaMemcpyFromSymbol(h, variable, 4, 0, kUp));
  SHOW(cudaMemcpyToSymbol(static_cast<const void*>(d), h, 4));
}

void planes() {
  SHOW(cudaMemcpy2D(d, 16, h, 64, 32, 1, kUp));
  SHOW(cudaMemcpy2D(d, 64, h, 16, 32, 1, kUp));
  SHOW(cudaMemcpy2D(d, 0, h, 0, 32, 1, kUp));
  SHOW(cudaMemcpy2DAsync(d, 16, h, 64, 32, 1, kUp, stream));
  SHOW(cudaMemcpy2D(d, 16, h, 64, 32, 2, kUp));
  SHOW(cudaMemcpy2D(d, 16, h, 16, 32, 0, kUp));
  SHOW(cudaMemcpy2D(d, 16, h, 16, 0, 4, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy2D(d, size_t{1} << 32, h, 64, 32, 1, kUp));
  SHOW(cudaMemcpy2D(d, 64, h, 64, 32, 65, kUp));
  SHOW(cudaMemcpy2D(d, 64, h, 64, 32, 2, kDown));
  SHOW(cudaMemcpy2D(d, 64, e, 64, 32, 2, kUp));
  SHOW(cudaMemcpy2D(d, 33, e, 35, 32, 2, kAcross));
  SHOW(cudaMemset2D(d, 16, 0, 32, 1));
  SHOW(cudaMemset2D(d, 16, 0, 32, 2));
  SHOW(cudaMemset2D(d, 64, 0, 32, 65));
  SHOW(cudaMemset3D({d, 16, 16, 4}, 0, {32, 1, 1}));
  SHOW(cudaMemset3D({d, 16, 16, 4}, 0, {32, 2, 2}));
  SHOW(cudaMemset3D({d, 64, 16, 4}, 0, {32, 2, 2}));
  SHOW(cudaMemset3D({d, 64, 64, 4}, 0, {32, 8, 1}));
  SHOW(cudaMemset3D({d, 64, 64, 4}, 0, {32, 8, 2}));
  CUDA_MEMCPY2D rows = {};
  rows.srcMemoryType = rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  rows.srcDevice = CUdeviceptr(e);
  rows.dstDevice = CUdeviceptr(d);
  rows.WidthInBytes = 32;
  for (const size_t height : {1, 2}) {
    for (const size_t pitch : {0, 16, 33}) {
      rows.Height = height;
      rows.srcPitch = rows.dstPitch = pitch;
      std::printf("the driver, %zu rows with a pitch of %zu: %d, unaligned %d\n", height, pitch, cuMemcpy2D(&rows),
                  cuMemcpy2DUnaligned(&rows));
    }
  }
}

cudaError_t copyBox(cudaPitchedPtr to, cudaExtent extent, cudaPos at = {}) {
  cudaMemcpy3DParms request = {};
  request.srcPtr = {h, 64, 64, 16};
  request.dstPtr = to;
  request.dstPos = at;
  request.extent = extent;
  request.kind = kUp;
  return cudaMemcpy3D(&request);
}

void boxes() {
  SHOW(copyBox({d, 16, 16, 4}, {32, 1, 1}));
  SHOW(copyBox({d, 0, 0, 0}, {32, 1, 1}));
  SHOW(copyBox({d, 16, 16, 4}, {32, 2, 1}));
  SHOW(copyBox({d, 64, 16, 4}, {32, 2, 2}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 8, 1}));
  SHOW(copyBox({d, 64, 64, 0}, {32, 2, 1}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 8, 2}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 1, 1}, {48, 0, 0}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 2, 1}, {48, 0, 0}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 2, 1}, {0, 3, 0}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 2, 2}, {0, 3, 0}));
  SHOW(copyBox({d, 64, 64, 4}, {32, 2, 0}));
  SHOW(copyBox({nullptr, 64, 64, 4}, {32, 2, 0}));
}

void arrays() {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), bytes = cudaCreateChannelDesc<char>();
  cudaArray_t a, b;
  cudaMallocArray(&a, &floats, 8, 8);
  cudaMallocArray(&b, &bytes, 32, 8);
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 64, 36, 1, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 32, 1, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 0, 32, 1, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 32, 2, kUp));
  SHOW(cudaMemcpy2DToArray(a, 2, 0, h, 64, 16, 2, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 64, 6, 2, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 7, h, 64, 32, 2, kUp));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 64, 32, 2, kDown));
  SHOW(cudaMemcpy2DFromArray(h, 16, a, 0, 0, 32, 1, kDown));
  SHOW(cudaMemcpy2DFromArray(h, 64, a, 0, 0, 32, 1, kUp));
  SHOW(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 32, 2));
  SHOW(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 32, 2, kUp));
}

cudaError_t batch(size_t count, std::vector<int> orders, std::vector<size_t> firsts, cudaStream_t where = stream,
                  size_t bytes = 16, unsigned flags = 0) {
  void* to[] = {d, d + 64, d + 128};
  const void* from[] = {pinned, pinned + 64, pinned + 128};
  const size_t sizes[] = {bytes, bytes, bytes};
  cudaMemcpyAttributes attributes[4] = {};
  for (size_t i = 0; i < orders.size(); ++i) {
    attributes[i].srcAccessOrder = cudaMemcpySrcAccessOrder(orders[i]);
    attributes[i].flags = flags;
  }
  firsts.push_back(0);
  return cudaMemcpyBatchAsync(to, from, sizes, count, attributes, firsts.data(), orders.size(), where);
}

cudaError_t boxBatch(size_t count, int order, cudaExtent extent, size_t rowLength = 0, cudaStream_t where = stream) {
  cudaMemcpy3DBatchOp operation = {};
  operation.src.type = operation.dst.type = cudaMemcpyOperandTypePointer;
  operation.src.op.ptr.ptr = pinned;
  operation.dst.op.ptr.ptr = d;
  operation.dst.op.ptr.rowLength = rowLength;
  operation.extent = extent;
  operation.srcAccessOrder = cudaMemcpySrcAccessOrder(order);
  return cudaMemcpy3DBatchAsync(count, &operation, 0, where);
}

void batches() {
  SHOW(batch(2, {1}, {0}));
  SHOW(batch(2, {1}, {0}, nullptr));
  SHOW(batch(2, {1}, {0}, cudaStreamLegacy));
  SHOW(batch(2, {1}, {0}, cudaStreamPerThread));
  SHOW(batch(0, {1}, {0}));
  SHOW(batch(2, {0}, {0}));
  SHOW(batch(2, {9}, {0}));
  SHOW(batch(2, {}, {}));
  SHOW(batch(2, {1}, {1}));
  SHOW(batch(3, {1, 3}, {0, 2}));
  SHOW(batch(3, {1, 3}, {0, 0}));
  SHOW(batch(3, {1, 3}, {0, 3}));
  SHOW(batch(1, {1, 3}, {0, 1}));
  SHOW(batch(2, {1}, {0}, stream, 0));
  SHOW(batch(2, {1}, {0}, stream, 16, 1));
  SHOW(batch(2, {1}, {0}, stream, 16, 8));
  SHOW(boxBatch(1, 1, {16, 2, 2}));
  SHOW(boxBatch(0, 1, {16, 2, 2}));
  SHOW(boxBatch(1, 0, {16, 2, 2}));
  SHOW(boxBatch(1, 1, {16, 0, 2}));
  SHOW(boxBatch(1, 1, {16, 1, 1}, 8));
  SHOW(boxBatch(1, 1, {16, 2, 2}, 0, nullptr));
}

int main() {
  d = device<char>(4096);
  e = device<char>(4096);
  cudaMallocHost(&pinned, 4096);
  cudaStreamCreate(&stream);
  planes();
  boxes();
  arrays();
  batches();
  lines();
  SHOW(cudaDeviceSynchronize());
}
