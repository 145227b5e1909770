// Copies.
#include <algorithm>

#include "api/driver/core/enter.h"
#include "api/driver/graph/capture.h"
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
/// the work of both, and before their next.
Status copyBetweenPeers(Stream& stream, const CUDA_MEMCPY3D& request, CUcontext to, CUcontext from, Timing timing) {
  HEDDLE_TRY(checkNotCapturing(stream));
  std::vector<device::Stream*> others;
  for (CUcontext handle : {to, from}) {
    HEDDLE_LET(context, Context::resolve(handle));
    if (timing == Asynchronous || &context->legacyStream() == &stream) continue;
    HEDDLE_TRY(context->legacyStream().checkDirect());
    others.push_back(&context->legacyStream().queue());
  }
  const auto order = [](device::Stream& first, device::Stream& second) {
    device::Event end;
    first.record(end);
    second.wait(end);
  };
  for (device::Stream* other : others) order(*other, stream.queue());
  HEDDLE_TRY(copy(stream, request, timing));
  for (device::Stream* other : others) order(stream.queue(), *other);
  return {};
}

Status copyPeerBox(Stream& stream, const CUDA_MEMCPY3D_PEER* request, Timing timing) {
  HEDDLE_NEED(request);
  return copyBetweenPeers(stream, requestFor(*request), request->dstContext, request->srcContext, timing);
}

Status checkBatch(Stream& stream, size_t count) {
  if (&stream == &stream.context().legacyStream()) return invalidValue("a batch cannot use the legacy stream");
  if (stream.isCapturing()) return failure(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a batch cannot be captured");
  return count != 0 ? Status() : invalidValue("the batch is empty");
}

Status checkManner(CUmemcpySrcAccessOrder order, unsigned flags) {
  if (order < CU_MEMCPY_SRC_ACCESS_ORDER_STREAM || order > CU_MEMCPY_SRC_ACCESS_ORDER_ANY)
    return invalidValue("there is no such order of access to the source");
  return checkFlags(flags, CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE);
}

/// `firsts[i]` is the first copy to which `attributes[i]` applies.
Status checkAttributes(std::span<const CUmemcpyAttributes> attributes, const size_t* firsts, size_t copies) {
  if (attributes.empty() || firsts == nullptr || firsts[0] != 0)
    return invalidValue("the first copy has no attributes");
  for (size_t i = 0; i < attributes.size(); ++i) {
    if (firsts[i] >= copies || (i > 0 && firsts[i] <= firsts[i - 1]))
      return invalidValue("the indices of the attributes must grow, and lie within the batch");
    HEDDLE_TRY(checkManner(attributes[i].srcAccessOrder, attributes[i].flags));
  }
  return {};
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
                               CUmemcpyAttributes* attributes, size_t* firsts, size_t attributeCount, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    if (to == nullptr || from == nullptr || sizes == nullptr || attributes == nullptr)
      return nullArgument("one of the lists");
    HEDDLE_TRY(checkBatch(stream, count));
    HEDDLE_TRY(checkAttributes({attributes, attributeCount}, firsts, count));
    if (std::count(sizes, sizes + count, 0) != 0) return invalidValue("a copy of the batch is empty");
    for (size_t i = 0, which = 0; i < count; ++i) {
      if (which + 1 < attributeCount && firsts[which + 1] == i) ++which;
      const CUDA_MEMCPY3D request = requestFor(Place::anywhere(to[i]), Place::anywhere(from[i]), sizes[i]);
      HEDDLE_TRY(copyOfBatch(stream, request, attributes[which].srcAccessOrder));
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
    HEDDLE_TRY(checkBatch(stream, count));
    bool readsDuringCall = false;
    for (const CUDA_MEMCPY3D_BATCH_OP& operation : std::span(operations, count)) {
      HEDDLE_TRY(checkManner(operation.srcAccessOrder, operation.flags));
      HEDDLE_LET(request, requestFor(operation));
      if (request.WidthInBytes == 0 || request.Height == 0 || request.Depth == 0)
        return invalidValue("a copy of the batch is empty");
      HEDDLE_TRY(copyOfBatch(stream, request, operation.srcAccessOrder));
      readsDuringCall |= operation.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    }
    return finishBatch(stream, readsDuringCall);
  });
}

}  // extern "C"
}  // namespace heddle::driver
