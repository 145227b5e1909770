// Command queues, markers and barriers.
#include "api/opencl/enter.h"
#include "api/opencl/queue.h"

namespace heddle::opencl {
namespace {

Result<cl_command_queue> makeQueue(cl_context contextHandle, cl_device_id deviceHandle,
                                   cl_command_queue_properties flags, std::vector<cl_queue_properties> properties) {
  HEDDLE_LET(context, Context::find(contextHandle));
  HEDDLE_LET(device, context->member(deviceHandle));
  constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  if ((flags & ~(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | kOnDevice)) != 0) {
    return invalidValue("a queue has no such flag");
  }
  if ((flags & kOnDevice) != 0) return failure(CL_INVALID_QUEUE_PROPERTIES, "heddle has no queues on the device");
  HEDDLE_LET(queue, Queue::create(context, *device, flags));
  queue->properties = std::move(properties);
  return queue->handOut();
}

Status enqueueNothing(cl_command_queue handle, cl_command_type type, const Dependencies& dependencies) {
  HEDDLE_LET(queue, Queue::find(handle));
  return queue->enqueue(type, dependencies, {});
}

}  // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* code) {
  return create<cl_command_queue>(code, [&] { return makeQueue(context, device, flags, {}); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* code) {
  return create<cl_command_queue>(code, [&]() -> Result<cl_command_queue> {
    if (list == nullptr) return makeQueue(context, device, 0, {});
    const bool hasFlags = list[0] == CL_QUEUE_PROPERTIES;
    const cl_queue_properties* end = hasFlags ? list + 2 : list;
    if (*end != 0) return invalidValue("the only property of a queue is CL_QUEUE_PROPERTIES");
    return makeQueue(context, device, hasFlags ? list[1] : 0, {list, end + 1});
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return enter([&] { return Queue::retainHandle(queue); });
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return enter([&] { return Queue::releaseHandle(queue); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room, void* value,
                             size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_QUEUE_CONTEXT:
        return answer.as<cl_context>(queue->context().handle());
      case CL_QUEUE_DEVICE:
        return answer.as<cl_device_id>(queue->device().handle());
      case CL_QUEUE_REFERENCE_COUNT:
        return answer.as<cl_uint>(queue->references());
      case CL_QUEUE_PROPERTIES:
        return answer.as<cl_command_queue_properties>(queue->flags());
      case CL_QUEUE_PROPERTIES_ARRAY:
        return answer.list(queue->properties);
      case CL_QUEUE_DEVICE_DEFAULT:
        return answer.as<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE:
        return failure(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
      default:
        return unknownQuery(name);
    }
  });
}

// Each command is issued as soon as it can be.
cl_int clFlush(cl_command_queue queue) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Queue::find(queue));
    return {};
  });
}

cl_int clFinish(cl_command_queue handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    return queue->finish();
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&] { return enqueueNothing(queue, CL_COMMAND_MARKER, {count, waits, event}); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&] { return enqueueNothing(queue, CL_COMMAND_BARRIER, {count, waits, event}); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return enter([&]() -> Status {
    if (event == nullptr) return invalidValue("there is nowhere to put the event");
    return enqueueNothing(queue, CL_COMMAND_MARKER, {.result = event});
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return enter([&] { return enqueueNothing(queue, CL_COMMAND_BARRIER, {}); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* waits) {
  return enter([&]() -> Status {
    if (count == 0 || waits == nullptr) return invalidValue("the list of events is empty");
    return enqueueNothing(queue, CL_COMMAND_BARRIER, {count, waits});
  });
}

}  // extern "C"
}  // namespace heddle::opencl
