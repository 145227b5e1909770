// Reads, writes, copies and fills of buffers.
#include "api/opencl/buffer.h"
#include "api/opencl/enter.h"
#include "api/opencl/queue.h"
#include "api/opencl/transfer.h"

namespace heddle::opencl {
namespace {

enum class Direction : uint8_t { Read, Write };

Result<Shared<Buffer>> bufferForHost(Queue& queue, cl_mem handle, Direction direction, const void* host) {
  HEDDLE_LET(buffer, Buffer::findIn(queue.context(), handle));
  if (host == nullptr) return invalidValue("the host pointer is null");
  HEDDLE_TRY(buffer->checkHostMay(direction == Direction::Read, direction == Direction::Write));
  return buffer;
}

Status checkApart(const Buffer& to, Box toBox, const Buffer& from, Box fromBox, const Region& region) {
  const auto whole = [](const Buffer& buffer) { return buffer.parent() != nullptr ? buffer.parent().get() : &buffer; };
  toBox.offset += to.origin();
  fromBox.offset += from.origin();
  if (whole(to) != whole(from) || !overlap(toBox, fromBox, region)) return {};
  return failure(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}

struct Placement {
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

Status transferBox(cl_command_queue queueHandle, cl_mem handle, Direction direction, bool blocks,
                   const Placement& inBuffer, const Placement& onHost, const size_t* sizes, const void* host,
                   const Dependencies& dependencies) {
  HEDDLE_LET(queue, Queue::find(queueHandle));
  HEDDLE_LET(buffer, bufferForHost(*queue, handle, direction, host));
  HEDDLE_LET(region, regionOf(sizes));
  HEDDLE_LET(box, Box::of(inBuffer.origin, region, inBuffer.rowPitch, inBuffer.slicePitch));
  HEDDLE_LET(hostBox, Box::of(onHost.origin, region, onHost.rowPitch, onHost.slicePitch));
  HEDDLE_TRY(buffer->checkRange(box.offset, box.span));
  const bool reads = direction == Direction::Read;
  const auto work = [=](CUstream stream) {
    return reads ? copyBox(stream, addressOf(host), hostBox, buffer->address(), box, region)
                 : copyBox(stream, buffer->address(), box, addressOf(host), hostBox, region);
  };
  return queue->enqueue(reads ? CL_COMMAND_READ_BUFFER_RECT : CL_COMMAND_WRITE_BUFFER_RECT, dependencies, work, blocks);
}

}  // namespace

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocks, size_t offset, size_t bytes,
                           void* host, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(buffer, bufferForHost(*queue, handle, Direction::Read, host));
    HEDDLE_TRY(buffer->checkRange(offset, bytes));
    const auto work = [=](CUstream stream) {
      return DRIVER(cuMemcpyDtoHAsync_v2, host, buffer->address() + offset, bytes, stream);
    };
    return queue->enqueue(CL_COMMAND_READ_BUFFER, {count, waits, event}, work, blocks);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocks, size_t offset, size_t bytes,
                            const void* host, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(buffer, bufferForHost(*queue, handle, Direction::Write, host));
    HEDDLE_TRY(buffer->checkRange(offset, bytes));
    const auto work = [=](CUstream stream) {
      return DRIVER(cuMemcpyHtoDAsync_v2, buffer->address() + offset, host, bytes, stream);
    };
    return queue->enqueue(CL_COMMAND_WRITE_BUFFER, {count, waits, event}, work, blocks);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queueHandle, cl_mem fromHandle, cl_mem toHandle, size_t fromOffset,
                           size_t toOffset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(from, Buffer::findIn(queue->context(), fromHandle));
    HEDDLE_LET(to, Buffer::findIn(queue->context(), toHandle));
    HEDDLE_TRY(from->checkRange(fromOffset, bytes));
    HEDDLE_TRY(to->checkRange(toOffset, bytes));
    HEDDLE_TRY(
        checkApart(*to, {toOffset, bytes, bytes, bytes}, *from, {fromOffset, bytes, bytes, bytes}, {bytes, 1, 1}));
    return queue->enqueue(CL_COMMAND_COPY_BUFFER, {count, waits, event}, [=](CUstream stream) {
      return DRIVER(cuMemcpyDtoDAsync_v2, to->address() + toOffset, from->address() + fromOffset, bytes, stream);
    });
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                               const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void* host, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return enter([&] {
    return transferBox(queue, buffer, Direction::Read, blocks, {origin, rowPitch, slicePitch},
                       {hostOrigin, hostRowPitch, hostSlicePitch}, region, host, {count, waits, event});
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* host, cl_uint count,
                                const cl_event* waits, cl_event* event) {
  return enter([&] {
    return transferBox(queue, buffer, Direction::Write, blocks, {origin, rowPitch, slicePitch},
                       {hostOrigin, hostRowPitch, hostSlicePitch}, region, host, {count, waits, event});
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queueHandle, cl_mem fromHandle, cl_mem toHandle,
                               const size_t* fromOrigin, const size_t* toOrigin, const size_t* sizes,
                               size_t fromRowPitch, size_t fromSlicePitch, size_t toRowPitch, size_t toSlicePitch,
                               cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(from, Buffer::findIn(queue->context(), fromHandle));
    HEDDLE_LET(to, Buffer::findIn(queue->context(), toHandle));
    HEDDLE_LET(region, regionOf(sizes));
    HEDDLE_LET(fromBox, Box::of(fromOrigin, region, fromRowPitch, fromSlicePitch));
    HEDDLE_LET(toBox, Box::of(toOrigin, region, toRowPitch, toSlicePitch));
    HEDDLE_TRY(from->checkRange(fromBox.offset, fromBox.span));
    HEDDLE_TRY(to->checkRange(toBox.offset, toBox.span));
    HEDDLE_TRY(checkApart(*to, toBox, *from, fromBox, region));
    return queue->enqueue(CL_COMMAND_COPY_BUFFER_RECT, {count, waits, event}, [=](CUstream stream) {
      return copyBox(stream, to->address(), toBox, from->address(), fromBox, region);
    });
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queueHandle, cl_mem handle, const void* given, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(buffer, Buffer::findIn(queue->context(), handle));
    HEDDLE_TRY(buffer->checkRange(offset, bytes));
    HEDDLE_LET(pattern, fillPattern(given, patternBytes, offset, bytes));
    return queue->enqueue(CL_COMMAND_FILL_BUFFER, {count, waits, event},
                          [=](CUstream stream) { return fill(stream, buffer->address() + offset, bytes, pattern); });
  });
}

}  // extern "C"
}  // namespace heddle::opencl
