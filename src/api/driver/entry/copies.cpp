// Copies.
#include <algorithm>

#include "api/driver/core/enter.h"
#include "api/driver/memory/transfer.h"

namespace heddle::driver {
namespace {

using enum Timing;

Status copyLine(Stream& stream, const Place& to, const Place& from, size_t bytes, Timing timing) {
  return copy(stream, requestFor(to, from, bytes), timing);
}

template <class Request>
Status copyBox(Stream& stream, const Request* request, Timing timing) {
  HEDDLE_NEED(request);
  if constexpr (std::is_same_v<Request, CUDA_MEMCPY3D>) {
    return copy(stream, *request, timing);
  } else {
    return copy(stream, requestFor(*request), timing);
  }
}

/// The addresses say where the memory is, so the contexts only order the copy: one that is not asynchronous comes after
/// the work of both.
Status copyBetweenPeers(Stream& stream, const CUDA_MEMCPY3D& request, CUcontext to, CUcontext from, Timing timing) {
  for (CUcontext handle : {to, from}) {
    HEDDLE_LET(context, Context::resolve(handle));
    if (timing == Synchronous) HEDDLE_TRY(context->legacyStream().synchronize());
  }
  HEDDLE_TRY(copy(stream, request, timing));
  return timing == Synchronous ? stream.synchronize() : Status();
}

Status copyPeerBox(Stream& stream, const CUDA_MEMCPY3D_PEER* request, Timing timing) {
  HEDDLE_NEED(request);
  return copyBetweenPeers(stream, requestFor(*request), request->dstContext, request->srcContext, timing);
}

/// A batch may ask that its sources be read during the call.
Status finishBatch(Stream& stream, bool readsDuringCall) { return readsDuringCall ? stream.synchronize() : Status(); }

}  // namespace

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::anywhere(to), Place::anywhere(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::anywhere(to), Place::anywhere(from), bytes, Asynchronous);
  });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::onDevice(to), Place::onHost(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::onDevice(to), Place::onHost(from), bytes, Asynchronous);
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::onHost(to), Place::onDevice(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::onHost(to), Place::onDevice(from), bytes, Asynchronous);
  });
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::onDevice(to), Place::onDevice(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::onDevice(to), Place::onDevice(from), bytes, Asynchronous);
  });
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t toOffset, const void* from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::inArray(to, toOffset), Place::onHost(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t toOffset, const void* from, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::inArray(to, toOffset), Place::onHost(from), bytes, Asynchronous);
  });
}

CUresult cuMemcpyAtoH_v2(void* to, CUarray from, size_t fromOffset, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::onHost(to), Place::inArray(from, fromOffset), bytes, Synchronous);
  });
}

CUresult cuMemcpyAtoHAsync_v2(void* to, CUarray from, size_t fromOffset, size_t bytes, CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyLine(stream, Place::onHost(to), Place::inArray(from, fromOffset), bytes, Asynchronous);
  });
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t toOffset, CUdeviceptr from, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::inArray(to, toOffset), Place::onDevice(from), bytes, Synchronous);
  });
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t fromOffset, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::onDevice(to), Place::inArray(from, fromOffset), bytes, Synchronous);
  });
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyLine(stream, Place::inArray(to, toOffset), Place::inArray(from, fromOffset), bytes, Synchronous);
  });
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* request) {
  return enter(kDefaultStream, [&](Stream& stream) { return copyBox(stream, request, Synchronous); });
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* request) {
  return enter(kDefaultStream, [&](Stream& stream) { return copyBox(stream, request, Synchronous); });
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* request, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return copyBox(stream, request, Asynchronous); });
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* request) {
  return enter(kDefaultStream, [&](Stream& stream) { return copyBox(stream, request, Synchronous); });
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* request, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return copyBox(stream, request, Asynchronous); });
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext, size_t bytes) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return copyBetweenPeers(stream, requestFor(Place::onDevice(to), Place::onDevice(from), bytes), toContext,
                            fromContext, Synchronous);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext, size_t bytes,
                           CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return copyBetweenPeers(stream, requestFor(Place::onDevice(to), Place::onDevice(from), bytes), toContext,
                            fromContext, Asynchronous);
  });
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* request) {
  return enter(kDefaultStream, [&](Stream& stream) { return copyPeerBox(stream, request, Synchronous); });
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* request, CUstream handle) {
  return enter(handle, [&](Stream& stream) { return copyPeerBox(stream, request, Asynchronous); });
}

CUresult cuMemcpyBatchAsync_v2(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                               CUmemcpyAttributes* attributes, size_t*, size_t attributeCount, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    if (to == nullptr || from == nullptr || sizes == nullptr || attributes == nullptr)
      return nullArgument("one of the lists");
    for (size_t i = 0; i < count; ++i) {
      HEDDLE_TRY(copyLine(stream, Place::anywhere(to[i]), Place::anywhere(from[i]), sizes[i], Asynchronous));
    }
    return finishBatch(
        stream, std::ranges::count(std::span(attributes, attributeCount), CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL,
                                   &CUmemcpyAttributes::srcAccessOrder) != 0);
  });
}

CUresult cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP* operations, unsigned long long flags,
                                 CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_NEED(operations);
    HEDDLE_TRY(checkFlags(flags, 0));
    bool readsDuringCall = false;
    for (const CUDA_MEMCPY3D_BATCH_OP& operation : std::span(operations, count)) {
      HEDDLE_LET(request, requestFor(operation));
      HEDDLE_TRY(copy(stream, request, Asynchronous));
      readsDuringCall |= operation.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    }
    return finishBatch(stream, readsDuringCall);
  });
}

}  // extern "C"
}  // namespace heddle::driver
