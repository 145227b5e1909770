// cudaMemcpy and its kin: linear, to and from variables, pitched, with arrays, and between devices.
#include "api/runtime/api.h"
#include "api/runtime/contexts.h"
#include "api/runtime/copy_plan.h"
#include "api/runtime/formats.h"

namespace heddle::runtime {
namespace {

cudaError_t copyBytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Order order) {
  if (bytes == 0) return cudaSuccess;
  switch (kind) {
    case cudaMemcpyHostToDevice:
      return order ? DRIVER(cuMemcpyHtoDAsync_v2)(to, from, bytes, *order) : DRIVER(cuMemcpyHtoD_v2)(to, from, bytes);
    case cudaMemcpyDeviceToHost:
      return order ? DRIVER(cuMemcpyDtoHAsync_v2)(to, from, bytes, *order) : DRIVER(cuMemcpyDtoH_v2)(to, from, bytes);
    case cudaMemcpyDeviceToDevice:
      return order ? DRIVER(cuMemcpyDtoDAsync_v2)(to, from, bytes, *order) : DRIVER(cuMemcpyDtoD_v2)(to, from, bytes);
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault:
      return order ? DRIVER(cuMemcpyAsync)(to, from, bytes, *order) : DRIVER(cuMemcpy)(to, from, bytes);
  }
  return cudaErrorInvalidMemcpyDirection;
}

cudaError_t copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind,
                         Order order) {
  if (bytes == 0) return cudaSuccess;
  void* to = nullptr;
  HEDDLE_TRY(symbolAsTarget(symbol, offset, bytes, kind, to));
  return copyBytes(to, from, bytes, kind, order);
}

cudaError_t copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                           Order order) {
  if (bytes == 0) return cudaSuccess;
  void* from = nullptr;
  HEDDLE_TRY(symbolAsSource(symbol, offset, bytes, kind, from));
  return copyBytes(to, from, bytes, kind, order);
}

cudaError_t copyBetweenDevices(void* to, int toDevice, const void* from, int fromDevice, size_t bytes, Order order) {
  CUcontext toContext = nullptr;
  CUcontext fromContext = nullptr;
  HEDDLE_TRY(primaryContext(toDevice, toContext));
  HEDDLE_TRY(primaryContext(fromDevice, fromContext));
  if (bytes == 0) return cudaSuccess;
  return order ? DRIVER(cuMemcpyPeerAsync)(to, toContext, from, fromContext, bytes, *order)
               : DRIVER(cuMemcpyPeer)(to, toContext, from, fromContext, bytes);
}

cudaError_t copyRows(const CopyEnd& to, const CopyEnd& from, size_t width, size_t height, cudaMemcpyKind kind,
                     Order order) {
  if (width == 0 || height == 0) return cudaSuccess;
  CUDA_MEMCPY3D box;
  HEDDLE_TRY(planCopy(to, from, {width, height, 1}, kind, box));
  const CUDA_MEMCPY2D rows = {box.srcXInBytes, box.srcY,      box.srcMemoryType, box.srcHost,  box.srcDevice,
                              box.srcArray,    box.srcPitch,  box.dstXInBytes,   box.dstY,     box.dstMemoryType,
                              box.dstHost,     box.dstDevice, box.dstArray,      box.dstPitch, width,
                              height};
  return order ? DRIVER(cuMemcpy2DAsync_v2)(&rows, *order) : DRIVER(cuMemcpy2DUnaligned_v2)(&rows);
}

bool isEmptyBox(const cudaExtent& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

cudaError_t copyBox(const cudaMemcpy3DParms* params, Order order) {
  if (params != nullptr && isEmptyBox(params->extent)) return cudaSuccess;
  CUDA_MEMCPY3D plan;
  HEDDLE_TRY(planCopy(params, plan));
  return order ? DRIVER(cuMemcpy3DAsync_v2)(&plan, *order) : DRIVER(cuMemcpy3D_v2)(&plan);
}

cudaError_t copyBoxBetweenDevices(const cudaMemcpy3DPeerParms* params, Order order) {
  if (params == nullptr) return cudaErrorInvalidValue;
  auto [fromArray, fromAt, from, fromDevice, toArray, toAt, to, toDevice, extent] = *params;
  const cudaMemcpy3DParms local = {fromArray, fromAt, from, toArray, toAt, to, extent, cudaMemcpyDeviceToDevice};
  CUDA_MEMCPY3D box;
  HEDDLE_TRY(planCopy(&local, box));
  auto plan = convert<CUDA_MEMCPY3D_PEER>(box);  // The contexts take the place of two reserved members.
  HEDDLE_TRY(primaryContext(fromDevice, plan.srcContext));
  HEDDLE_TRY(primaryContext(toDevice, plan.dstContext));
  if (isEmptyBox(extent)) return cudaSuccess;
  return order ? DRIVER(cuMemcpy3DPeerAsync)(&plan, *order) : DRIVER(cuMemcpy3DPeer)(&plan);
}

CopyEnd inArray(cudaArray_const_t array, size_t xBytes, size_t y) { return {.array = array, .xBytes = xBytes, .y = y}; }

/// One end of the old copies that see an array as its rows laid end to end.
class RunCursor {
 public:
  explicit RunCursor(const CopyEnd& start) : at_(start) {}

  cudaError_t open(size_t bytes) {
    if (at_.array == nullptr) return cudaSuccess;
    ArrayShape shape;
    HEDDLE_TRY(shapeOfArray(at_.array, shape));
    rowBytes_ = shape.extent.width * shape.elementBytes;
    const size_t rows = std::max<size_t>(shape.extent.height, 1);
    const bool fits = at_.xBytes < rowBytes_ && at_.y < rows && bytes <= (rows - at_.y) * rowBytes_ - at_.xBytes;
    return fits ? cudaSuccess : cudaErrorInvalidValue;
  }

  size_t leftInRow() const { return at_.array != nullptr ? rowBytes_ - at_.xBytes : SIZE_MAX; }

  /// Whether pieces of this width follow one another as rows.
  bool stacks(size_t width) const { return at_.array == nullptr || width == rowBytes_; }

  CopyEnd take(size_t width, size_t height) {
    at_.pitch = width;
    const CopyEnd taken = at_;
    if (at_.array == nullptr) {
      at_.pointer = static_cast<const char*>(at_.pointer) + width * height;
    } else {
      const size_t end = at_.xBytes + width * height;
      at_.y += end / rowBytes_;
      at_.xBytes = end % rowBytes_;
    }
    return taken;
  }

 private:
  CopyEnd at_;
  size_t rowBytes_ = 0;
};

cudaError_t copyRun(const CopyEnd& toStart, const CopyEnd& fromStart, size_t bytes, cudaMemcpyKind kind, Order order) {
  RunCursor to(toStart);
  RunCursor from(fromStart);
  HEDDLE_TRY(to.open(bytes));
  HEDDLE_TRY(from.open(bytes));
  while (bytes > 0) {
    const size_t width = std::min({bytes, to.leftInRow(), from.leftInRow()});
    const size_t height = to.stacks(width) && from.stacks(width) ? bytes / width : 1;
    HEDDLE_TRY(copyRows(to.take(width, height), from.take(width, height), width, height, kind, order));
    bytes -= width * height;
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t api::cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copyBytes(to, from, bytes, kind, kBlocking);
}

cudaError_t api::cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyBytes(to, from, bytes, kind, stream);
}

cudaError_t api::cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind) {
  return copyToSymbol(symbol, from, bytes, offset, kind, kBlocking);
}

cudaError_t api::cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                         cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToSymbol(symbol, from, bytes, offset, kind, stream);
}

cudaError_t api::cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, kBlocking);
}

cudaError_t api::cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                           cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, stream);
}

cudaError_t api::cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return copyBetweenDevices(to, toDevice, from, fromDevice, bytes, kBlocking);
}

cudaError_t api::cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                     cudaStream_t stream) {
  return copyBetweenDevices(to, toDevice, from, fromDevice, bytes, stream);
}

cudaError_t api::cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind) {
  return copyRows({to, toPitch}, {from, fromPitch}, width, height, kind, kBlocking);
}

cudaError_t api::cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                                   size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRows({to, toPitch}, {from, fromPitch}, width, height, kind, stream);
}

cudaError_t api::cudaMemcpy3D(const cudaMemcpy3DParms* params) { return copyBox(params, kBlocking); }

cudaError_t api::cudaMemcpy3DAsync(const cudaMemcpy3DParms* params, cudaStream_t stream) {
  return copyBox(params, stream);
}

cudaError_t api::cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* params) {
  return copyBoxBetweenDevices(params, kBlocking);
}

cudaError_t api::cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* params, cudaStream_t stream) {
  return copyBoxBetweenDevices(params, stream);
}

cudaError_t api::cudaMemcpy2DToArray(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t fromPitch,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows(inArray(to, xBytes, y), {from, fromPitch}, width, height, kind, kBlocking);
}

cudaError_t api::cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t fromPitch,
                                          size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRows(inArray(to, xBytes, y), {from, fromPitch}, width, height, kind, stream);
}

cudaError_t api::cudaMemcpy2DFromArray(void* to, size_t toPitch, cudaArray_const_t from, size_t xBytes, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows({to, toPitch}, inArray(from, xBytes, y), width, height, kind, kBlocking);
}

cudaError_t api::cudaMemcpy2DFromArrayAsync(void* to, size_t toPitch, cudaArray_const_t from, size_t xBytes, size_t y,
                                            size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRows({to, toPitch}, inArray(from, xBytes, y), width, height, kind, stream);
}

cudaError_t api::cudaMemcpyToArray(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copyRun(inArray(to, xBytes, y), {from}, bytes, kind, kBlocking);
}

cudaError_t api::cudaMemcpyToArrayAsync(cudaArray_t to, size_t xBytes, size_t y, const void* from, size_t bytes,
                                        cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRun(inArray(to, xBytes, y), {from}, bytes, kind, stream);
}

cudaError_t api::cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t xBytes, size_t y, size_t bytes,
                                     cudaMemcpyKind kind) {
  return copyRun({to}, inArray(from, xBytes, y), bytes, kind, kBlocking);
}

cudaError_t api::cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t xBytes, size_t y, size_t bytes,
                                          cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRun({to}, inArray(from, xBytes, y), bytes, kind, stream);
}

cudaError_t api::cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toXBytes, size_t toY, cudaArray_const_t from,
                                          size_t fromXBytes, size_t fromY, size_t width, size_t height,
                                          cudaMemcpyKind kind) {
  return copyRows(inArray(to, toXBytes, toY), inArray(from, fromXBytes, fromY), width, height, kind, kBlocking);
}

cudaError_t api::cudaMemcpyArrayToArray(cudaArray_t to, size_t toXBytes, size_t toY, cudaArray_const_t from,
                                        size_t fromXBytes, size_t fromY, size_t bytes, cudaMemcpyKind kind) {
  return copyRun(inArray(to, toXBytes, toY), inArray(from, fromXBytes, fromY), bytes, kind, kBlocking);
}

}  // namespace heddle::runtime
