// The entry points whose name, parameters or structures CUDA 13 has changed.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "api/runtime/cuda12/forward.h"
#include "api/runtime/cuda12/properties.h"

namespace heddle::runtime::cuda12 {
namespace {

constexpr int kVersion = 12090;

/// CUDA 13 made some structures longer. These are their sizes before.
constexpr size_t kPointerAttributesBytes = offsetof(cudaPointerAttributes, reserved);
constexpr size_t kViewBytes = offsetof(cudaResourceViewDesc, reserved);
constexpr size_t kResourceBytes = offsetof(cudaResourceDesc, res) + sizeof(cudaResourceDesc::res.pitch2D);

/// Stands for a pointer to the longer structure, and copies it back unless it is const.
template <class Structure>
class Lengthened {
 public:
  Lengthened(Structure* given, size_t bytes) : given_(given), bytes_(bytes) {
    if (given != nullptr) std::memcpy(&whole_, given, bytes);
  }
  Lengthened(const Lengthened&) = delete;
  ~Lengthened() {
    if constexpr (!std::is_const_v<Structure>) {
      if (given_ != nullptr) std::memcpy(given_, &whole_, bytes_);
    }
  }
  operator Structure*() { return given_ != nullptr ? &whole_ : nullptr; }

 private:
  Structure* given_;
  size_t bytes_;
  std::remove_const_t<Structure> whole_ = {};
};

cudaMemLocation locationOf(int device) {
  if (device == cudaCpuDeviceId) return {.type = cudaMemLocationTypeHost};
  return {.type = cudaMemLocationTypeDevice, .id = device};
}

using Node = cudaGraphNode_t;

}  // namespace

#define CALL(name) HEDDLE_CURRENT(name, decltype(::name))
#define CALL_TWIN(name, twin) HEDDLE_CURRENT(name##twin, decltype(::name))
#define DEFINE(symbol, ...)                                                                \
  [[gnu::visibility("default")]] cudaError_t former##symbol(__VA_ARGS__) __asm__(#symbol); \
  cudaError_t former##symbol(__VA_ARGS__)
#define RENAMED(name, suffix, twin) HEDDLE_PASS_ON(name##suffix##twin, name##twin, decltype(::name))

// The header makes these macros for the plain names.
#undef cudaGetDeviceProperties_v2
#undef cudaGraphAddDependencies_v2
#undef cudaGraphAddNode_v2
#undef cudaGraphGetEdges_v2
#undef cudaGraphNodeGetDependencies_v2
#undef cudaGraphNodeGetDependentNodes_v2
#undef cudaGraphRemoveDependencies_v2
#undef cudaMemAdvise_v2
#undef cudaMemPrefetchAsync_v2
#undef cudaStreamGetCaptureInfo_v2
#undef cudaStreamGetCaptureInfo_v3
#undef cudaStreamUpdateCaptureDependencies_v2

RENAMED(cudaEventElapsedTime, _v2, )
RENAMED(cudaGraphAddDependencies, _v2, )
RENAMED(cudaGraphAddNode, _v2, )
RENAMED(cudaGraphGetEdges, _v2, )
RENAMED(cudaGraphNodeGetDependencies, _v2, )
RENAMED(cudaGraphNodeGetDependentNodes, _v2, )
RENAMED(cudaGraphRemoveDependencies, _v2, )
RENAMED(cudaMemAdvise, _v2, )

#define WITH_STREAM(twin)                                                                                             \
  RENAMED(cudaMemPrefetchAsync, _v2, twin)                                                                            \
  RENAMED(cudaStreamGetCaptureInfo, _v3, twin)                                                                        \
  RENAMED(cudaStreamUpdateCaptureDependencies, _v2, twin)                                                             \
  HEDDLE_PASS_ON(cudaSignalExternalSemaphoresAsync_v2##twin, cudaSignalExternalSemaphoresAsync, cudaError_t())        \
  HEDDLE_PASS_ON(cudaWaitExternalSemaphoresAsync_v2##twin, cudaWaitExternalSemaphoresAsync, cudaError_t())            \
  DEFINE(cudaMemPrefetchAsync##twin, const void* pointer, size_t bytes, int device, cudaStream_t stream) {            \
    return CALL_TWIN(cudaMemPrefetchAsync, twin)(pointer, bytes, locationOf(device), 0, stream);                      \
  }                                                                                                                   \
  DEFINE(cudaStreamGetCaptureInfo##twin, cudaStream_t stream, cudaStreamCaptureStatus* status,                        \
         unsigned long long* id) {                                                                                    \
    return CALL_TWIN(cudaStreamGetCaptureInfo, twin)(stream, status, id, nullptr, nullptr, nullptr, nullptr);         \
  }                                                                                                                   \
  DEFINE(cudaStreamGetCaptureInfo_v2##twin, cudaStream_t stream, cudaStreamCaptureStatus* status,                     \
         unsigned long long* id, cudaGraph_t* graph, const Node** nodes, size_t* count) {                             \
    return CALL_TWIN(cudaStreamGetCaptureInfo, twin)(stream, status, id, graph, nodes, nullptr, count);               \
  }                                                                                                                   \
  DEFINE(cudaStreamUpdateCaptureDependencies##twin, cudaStream_t stream, Node* nodes, size_t count, unsigned flags) { \
    return CALL_TWIN(cudaStreamUpdateCaptureDependencies, twin)(stream, nodes, nullptr, count, flags);                \
  }                                                                                                                   \
  DEFINE(cudaMemcpyBatchAsync##twin, void** to, void** from, size_t* sizes, size_t count,                             \
         cudaMemcpyAttributes* attributes, size_t* firsts, size_t attributeCount, size_t* failed,                     \
         cudaStream_t stream) {                                                                                       \
    if (failed != nullptr) *failed = SIZE_MAX;                                                                        \
    return CALL_TWIN(cudaMemcpyBatchAsync, twin)(to, from, sizes, count, attributes, firsts, attributeCount, stream); \
  }                                                                                                                   \
  DEFINE(cudaMemcpy3DBatchAsync##twin, size_t count, cudaMemcpy3DBatchOp* copies, size_t* failed,                     \
         unsigned long long flags, cudaStream_t stream) {                                                             \
    if (failed != nullptr) *failed = SIZE_MAX;                                                                        \
    return CALL_TWIN(cudaMemcpy3DBatchAsync, twin)(count, copies, flags, stream);                                     \
  }                                                                                                                   \
  DEFINE(cudaGetDriverEntryPoint##twin, const char* symbol, void** function, unsigned long long flags,                \
         cudaDriverEntryPointQueryResult* status) {                                                                   \
    return CALL_TWIN(cudaGetDriverEntryPointByVersion, twin)(symbol, function, kVersion, flags, status);              \
  }
WITH_STREAM()
WITH_STREAM(_ptsz)

DEFINE(cudaRuntimeGetVersion, int* version) {
  const cudaError_t result = CALL(cudaRuntimeGetVersion)(version);
  if (result == cudaSuccess) *version = kVersion;
  return result;
}

DEFINE(cudaGetDeviceProperties_v2, Properties* properties, int device) {
  cudaDeviceProp now;
  const cudaError_t result = CALL(cudaGetDeviceProperties)(properties != nullptr ? &now : nullptr, device);
  if (result == cudaSuccess) *properties = converted<Properties>(now);
  return result;
}

/// CUDA 11's structure is the same as far as it goes.
DEFINE(cudaGetDeviceProperties, Properties* properties, int device) {
  Properties whole;
  const cudaError_t result = formercudaGetDeviceProperties_v2(properties != nullptr ? &whole : nullptr, device);
  if (result == cudaSuccess) std::memcpy(properties, &whole, offsetof(Properties, hostRegisterSupported));
  return result;
}

DEFINE(cudaChooseDevice, int* device, const Properties* properties) {
  const cudaDeviceProp now = properties != nullptr ? converted<cudaDeviceProp>(*properties) : cudaDeviceProp{};
  return CALL(cudaChooseDevice)(device, properties != nullptr ? &now : nullptr);
}

DEFINE(cudaPointerGetAttributes, cudaPointerAttributes* attributes, const void* pointer) {
  return CALL(cudaPointerGetAttributes)(Lengthened(attributes, kPointerAttributesBytes), pointer);
}

DEFINE(cudaCreateTextureObject, cudaTextureObject_t* texture, const cudaResourceDesc* resource,
       const cudaTextureDesc* modes, const cudaResourceViewDesc* view) {
  return CALL(cudaCreateTextureObject)(texture, Lengthened(resource, kResourceBytes), modes,
                                       Lengthened(view, kViewBytes));
}

DEFINE(cudaCreateSurfaceObject, cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return CALL(cudaCreateSurfaceObject)(surface, Lengthened(resource, kResourceBytes));
}

DEFINE(cudaGetTextureObjectResourceDesc, cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return CALL(cudaGetTextureObjectResourceDesc)(Lengthened(resource, kResourceBytes), texture);
}

DEFINE(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  return CALL(cudaGetTextureObjectResourceViewDesc)(Lengthened(view, kViewBytes), texture);
}

DEFINE(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return CALL(cudaGetSurfaceObjectResourceDesc)(Lengthened(resource, kResourceBytes), surface);
}

DEFINE(cudaMemAdvise, const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return CALL(cudaMemAdvise)(pointer, bytes, advice, locationOf(device));
}

DEFINE(cudaGraphGetEdges, cudaGraph_t graph, Node* from, Node* to, size_t* count) {
  return CALL(cudaGraphGetEdges)(graph, from, to, nullptr, count);
}

DEFINE(cudaGraphNodeGetDependencies, Node node, Node* nodes, size_t* count) {
  return CALL(cudaGraphNodeGetDependencies)(node, nodes, nullptr, count);
}

DEFINE(cudaGraphNodeGetDependentNodes, Node node, Node* nodes, size_t* count) {
  return CALL(cudaGraphNodeGetDependentNodes)(node, nodes, nullptr, count);
}

DEFINE(cudaGraphAddDependencies, cudaGraph_t graph, const Node* from, const Node* to, size_t count) {
  return CALL(cudaGraphAddDependencies)(graph, from, to, nullptr, count);
}

DEFINE(cudaGraphRemoveDependencies, cudaGraph_t graph, const Node* from, const Node* to, size_t count) {
  return CALL(cudaGraphRemoveDependencies)(graph, from, to, nullptr, count);
}

DEFINE(cudaGraphAddNode, Node* node, cudaGraph_t graph, const Node* after, size_t count, cudaGraphNodeParams* what) {
  return CALL(cudaGraphAddNode)(node, graph, after, nullptr, count, what);
}

// Every GPU since sm_13 has doubles, so there is nothing to convert.
DEFINE(cudaSetDoubleForDevice, double* /*value*/) { return cudaSuccess; }
DEFINE(cudaSetDoubleForHost, double* /*value*/) { return cudaSuccess; }

DEFINE(cudaLaunchCooperativeKernelMultiDevice, void* /*launches*/, unsigned /*count*/, unsigned /*flags*/) {
  std::fputs("heddle: cudaLaunchCooperativeKernelMultiDevice is not supported\n", stderr);
  return cudaErrorNotSupported;
}

}  // namespace heddle::runtime::cuda12
