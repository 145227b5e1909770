// Fills.
#include "api/driver/core/enter.h"
#include "api/driver/memory/transfer.h"

namespace heddle::driver {
namespace {

template <class Element>
Status fillPlane(Stream& stream, CUdeviceptr start, size_t pitch, Element value, size_t width, size_t height,
                 Timing timing) {
  return fill(stream, {start, pitch, value, sizeof(Element), width, height}, timing);
}

}  // namespace

extern "C" {

CUresult cuMemsetD8_v2(CUdeviceptr start, unsigned char value, size_t count) {
  return enter(kDefaultStream,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Synchronous); });
}

CUresult cuMemsetD2D8_v2(CUdeviceptr start, size_t pitch, unsigned char value, size_t width, size_t height) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Synchronous);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char value, size_t count, CUstream handle) {
  return enter(handle,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Asynchronous); });
}

CUresult cuMemsetD2D8Async(CUdeviceptr start, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Asynchronous);
  });
}

CUresult cuMemsetD16_v2(CUdeviceptr start, unsigned short value, size_t count) {
  return enter(kDefaultStream,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Synchronous); });
}

CUresult cuMemsetD2D16_v2(CUdeviceptr start, size_t pitch, unsigned short value, size_t width, size_t height) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Synchronous);
  });
}

CUresult cuMemsetD16Async(CUdeviceptr start, unsigned short value, size_t count, CUstream handle) {
  return enter(handle,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Asynchronous); });
}

CUresult cuMemsetD2D16Async(CUdeviceptr start, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Asynchronous);
  });
}

CUresult cuMemsetD32_v2(CUdeviceptr start, unsigned value, size_t count) {
  return enter(kDefaultStream,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Synchronous); });
}

CUresult cuMemsetD2D32_v2(CUdeviceptr start, size_t pitch, unsigned value, size_t width, size_t height) {
  return enter(kDefaultStream, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Synchronous);
  });
}

CUresult cuMemsetD32Async(CUdeviceptr start, unsigned value, size_t count, CUstream handle) {
  return enter(handle,
               [&](Stream& stream) { return fillPlane(stream, start, 0, value, count, 1, Timing::Asynchronous); });
}

CUresult cuMemsetD2D32Async(CUdeviceptr start, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream handle) {
  return enter(handle, [&](Stream& stream) {
    return fillPlane(stream, start, pitch, value, width, height, Timing::Asynchronous);
  });
}

}  // extern "C"
}  // namespace heddle::driver
