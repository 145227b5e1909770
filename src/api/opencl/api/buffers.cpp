// Buffers, and their mappings.
#include "api/opencl/buffer.h"
#include "api/opencl/enter.h"
#include "api/opencl/queue.h"

namespace heddle::opencl {
extern "C" {

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t bytes, void* host, cl_int* code) {
  return create<cl_mem>(code, [&]() -> Result<cl_mem> {
    HEDDLE_LET(context, Context::find(handle));
    HEDDLE_LET(buffer, Buffer::create(context, flags, bytes, host));
    return buffer->handOut();
  });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t bytes, void* host, cl_int* code) {
  return create<cl_mem>(code, [&]() -> Result<cl_mem> {
    HEDDLE_LET(context, Context::find(handle));
    if (properties != nullptr && *properties != 0) return failure(CL_INVALID_PROPERTY, "a buffer has no properties");
    HEDDLE_LET(buffer, Buffer::create(context, flags, bytes, host));
    if (properties != nullptr) buffer->properties = {0};
    return buffer->handOut();
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* code) {
  return create<cl_mem>(code, [&]() -> Result<cl_mem> {
    HEDDLE_LET(buffer, Buffer::find(handle));
    if (type != CL_BUFFER_CREATE_TYPE_REGION || region == nullptr) return invalidValue("a sub-buffer needs a region");
    HEDDLE_LET(part, buffer->createPart(flags, *static_cast<const cl_buffer_region*>(region)));
    return part->handOut();
  });
}

cl_int clRetainMemObject(cl_mem buffer) {
  return enter([&] { return Buffer::retainHandle(buffer); });
}

cl_int clReleaseMemObject(cl_mem buffer) {
  return enter([&] { return Buffer::releaseHandle(buffer); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, DestructorCallbacks<cl_mem>::Function function, void* data) {
  return enter([&]() -> Status {
    HEDDLE_LET(buffer, Buffer::find(handle));
    return buffer->whenDestroyed.add(function, data);
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(buffer, Buffer::find(handle));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_MEM_TYPE:
        return answer.as<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
      case CL_MEM_FLAGS:
        return answer.as<cl_mem_flags>(buffer->flags());
      case CL_MEM_SIZE:
        return answer.as<size_t>(buffer->bytes());
      case CL_MEM_HOST_PTR:
        return answer.as<void*>(buffer->programMemory());
      case CL_MEM_MAP_COUNT:
        return answer.as<cl_uint>(buffer->mappingCount());
      case CL_MEM_REFERENCE_COUNT:
        return answer.as<cl_uint>(buffer->references());
      case CL_MEM_CONTEXT:
        return answer.as<cl_context>(buffer->context().handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer.as<cl_mem>(buffer->parent() != nullptr ? buffer->parent()->handle() : nullptr);
      case CL_MEM_OFFSET:
        return answer.as<size_t>(buffer->origin());
      case CL_MEM_USES_SVM_POINTER:
        return answer.as<cl_bool>(buffer->isProgramMemory());
      case CL_MEM_PROPERTIES:
        return answer.list(buffer->properties);
      default:
        return unknownQuery(name);
    }
  });
}

void* clEnqueueMapBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint count, const cl_event* waits, cl_event* event, cl_int* code) {
  return create<void*>(code, [&]() -> Result<void*> {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(buffer, Buffer::findIn(queue->context(), handle));
    HEDDLE_TRY(buffer->checkRange(offset, bytes));
    if (bytes == 0) return invalidValue("the size is 0 bytes");
    const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    if (!discards && (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) != 0) return invalidValue("the flags do not go together");
    HEDDLE_TRY(buffer->checkHostMay((flags & CL_MAP_READ) != 0, (flags & ~CL_MAP_READ) != 0));
    HEDDLE_LET(mapping, buffer->addMapping(offset, bytes, flags != CL_MAP_READ));
    const auto work = [=](CUstream stream) {
      if (discards || !buffer->holdsData() || buffer->isProgramMemory()) return Status();
      return DRIVER(cuMemcpyDtoHAsync_v2, mapping.host, buffer->address() + offset, bytes, stream);
    };
    const Status status = queue->enqueue(CL_COMMAND_MAP_BUFFER, {count, waits, event}, work, blocks);
    if (!status) buffer->takeMapping(mapping.host);
    HEDDLE_TRY(status);
    return static_cast<void*>(mapping.host);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queueHandle, cl_mem handle, void* host, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(queueHandle));
    HEDDLE_LET(buffer, Buffer::findIn(queue->context(), handle));
    const std::optional<Buffer::Mapping> mapping = buffer->takeMapping(host);
    if (!mapping) return invalidValue("the pointer is not one that mapping this buffer gave");
    Status status = queue->enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, {count, waits, event}, [=](CUstream stream) {
      if (!mapping->isWritten || buffer->isProgramMemory()) return Status();
      return DRIVER(cuMemcpyHtoDAsync_v2, buffer->address() + mapping->offset, mapping->host, mapping->bytes, stream);
    });
    if (!status) HEDDLE_TRY(buffer->addMapping(mapping->offset, mapping->bytes, mapping->isWritten));
    return status;
  });
}

// Memory goes to where it is used by itself.
cl_int clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint bufferCount, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, cl_uint count, const cl_event* waits, cl_event* event) {
  return enter([&]() -> Status {
    HEDDLE_LET(queue, Queue::find(handle));
    if (bufferCount == 0 || buffers == nullptr) return invalidValue("the list of buffers is empty");
    for (cl_uint at = 0; at < bufferCount; ++at) HEDDLE_TRY(Buffer::findIn(queue->context(), buffers[at]));
    if ((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) != 0) {
      return invalidValue("a migration has no such flag");
    }
    return queue->enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, waits, event}, {});
  });
}

}  // extern "C"
}  // namespace heddle::opencl
