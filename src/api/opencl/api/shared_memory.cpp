// Coarse-grained shared virtual memory, which is CUDA's managed memory. Mapping it has only to wait.
#include <bit>

#include "api/opencl/enter.h"
#include "api/opencl/features.h"
#include "api/opencl/queue.h"
#include "api/opencl/transfer.h"

namespace heddle::opencl {
namespace {

Status freeShared(Context& context, void* pointer) {
  if (pointer == nullptr) return {};
  return context.devices().front()->run([&] { return DRIVER(cuMemFree_v2, addressOf(pointer)); });
}

}  // namespace

extern "C" {

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  return create<void*>(nullptr, [&]() -> Result<void*> {
    HEDDLE_LET(context, Context::find(handle));
    Device& device = *context->devices().front();
    if ((flags & ~(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) != 0 || std::popcount(flags) > 1) {
      return invalidValue("the flags must name one kind of access; heddle's shared memory is coarse-grained");
    }
    if (bytes == 0 || bytes > device.largestBuffer()) return invalidValue("the size is 0, or too large");
    if (alignment > kBufferAlignment || std::popcount(alignment) > 1) {
      return invalidValue("the alignment must be a power of two up to 128");
    }
    CUdeviceptr address = 0;
    HEDDLE_TRY(device.run([&] { return DRIVER(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL); }));
    return reinterpret_cast<void*>(address);
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  enter([&]() -> Status {
    HEDDLE_LET(context, Context::find(handle));
    return freeShared(*context, pointer);
  });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint pointerCount, void** given,
                        void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**, void*), void* data,
                        cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if ((pointerCount == 0) != (given == nullptr))
      return invalidValue("the list must be null if, and only if, it is empty");
    std::vector<void*> pointers(given, given + pointerCount);
    return queue->enqueue(CL_COMMAND_SVM_FREE, {count, waits, event}, [=](CUstream stream) mutable -> Status {
      HEDDLE_TRY(DRIVER(cuStreamSynchronize, stream));
      if (function != nullptr) {
        function(handle, pointerCount, pointers.data(), data);
      } else {
        for (void* pointer : pointers) HEDDLE_TRY(freeShared(queue->context(), pointer));
      }
      return {};
    });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue handle, cl_bool blocks, void* to, const void* from, size_t bytes,
                          cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (to == nullptr || from == nullptr) return invalidValue("a pointer is null");
    if (addressOf(to) < addressOf(from) + bytes && addressOf(from) < addressOf(to) + bytes) {
      return failure(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    }
    const auto work = [=](CUstream stream) {
      return DRIVER(cuMemcpyAsync, addressOf(to), addressOf(from), bytes, stream);
    };
    return queue->enqueue(CL_COMMAND_SVM_MEMCPY, {count, waits, event}, work, blocks);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void* start, const void* given, size_t patternBytes, size_t bytes,
                           cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (start == nullptr) return invalidValue("the pointer is null");
    HEDDLE_LET(pattern, fillPattern(given, patternBytes, addressOf(start), bytes));
    return queue->enqueue(CL_COMMAND_SVM_MEMFILL, {count, waits, event},
                          [=](CUstream stream) { return fill(stream, addressOf(start), bytes, pattern); });
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocks, cl_map_flags, void* start, size_t bytes, cl_uint count,
                       const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (start == nullptr || bytes == 0) return invalidValue("the pointer is null, or the size is 0");
    return queue->enqueue(CL_COMMAND_SVM_MAP, {count, waits, event}, {}, blocks);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void* start, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (start == nullptr) return invalidValue("the pointer is null");
    return queue->enqueue(CL_COMMAND_SVM_UNMAP, {count, waits, event}, {});
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue handle, cl_uint pointerCount, const void** pointers, const size_t*,
                              cl_mem_migration_flags, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (pointerCount == 0 || pointers == nullptr) return invalidValue("the list of pointers is empty");
    return queue->enqueue(CL_COMMAND_SVM_MIGRATE_MEM, {count, waits, event}, {});
  });
}

}  // extern "C"
}  // namespace heddle::opencl
