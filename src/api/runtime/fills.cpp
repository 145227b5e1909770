// cudaMemset and its kin.
#include "api/runtime/api.h"
#include "api/runtime/copy_plan.h"

namespace heddle::runtime {
namespace {

cudaError_t fillRows(void* to, size_t pitch, int value, size_t width, size_t height, Order order) {
  if (width == 0 || height == 0) return cudaSuccess;
  if (height == 1) {
    return order ? DRIVER(cuMemsetD8Async)(to, value, width, *order) : DRIVER(cuMemsetD8_v2)(to, value, width);
  }
  return order ? DRIVER(cuMemsetD2D8Async)(to, pitch, value, width, height, *order)
               : DRIVER(cuMemsetD2D8_v2)(to, pitch, value, width, height);
}

cudaError_t fillBox(const cudaPitchedPtr& to, int value, const cudaExtent& box, Order order) {
  if (box.width == 0 || box.height == 0 || box.depth == 0) return cudaSuccess;
  if ((box.depth > 1 || (box.height > 1 && to.ysize != 0)) && box.height > to.ysize) return cudaErrorInvalidValue;
  if (box.height == to.ysize) return fillRows(to.ptr, to.pitch, value, box.width, box.height * box.depth, order);
  for (size_t z = 0; z < box.depth; ++z) {
    char* slice = static_cast<char*>(to.ptr) + z * to.ysize * to.pitch;
    HEDDLE_TRY(fillRows(slice, to.pitch, value, box.width, box.height, order));
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t api::cudaMemset(void* to, int value, size_t bytes) {
  return fillRows(to, bytes, value, bytes, 1, kBlocking);
}

cudaError_t api::cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fillRows(to, bytes, value, bytes, 1, stream);
}

cudaError_t api::cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height, kBlocking);
}

cudaError_t api::cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                   cudaStream_t stream) {
  return fillRows(to, pitch, value, width, height, stream);
}

cudaError_t api::cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return fillBox(to, value, box, kBlocking);
}

cudaError_t api::cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return fillBox(to, value, box, stream);
}

}  // namespace heddle::runtime
