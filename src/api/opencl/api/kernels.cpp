// Kernels, and their launches.
#include <numeric>

#include "api/opencl/enter.h"
#include "api/opencl/features.h"
#include "api/opencl/launch.h"

namespace heddle::opencl {
namespace {

/// The device may be left out where there is only one.
Result<Executable::Code> codeOn(const Kernel& kernel, cl_device_id handle) {
  const Context& context = kernel.context();
  if (handle == nullptr && context.devices().size() == 1) handle = context.devices().front()->handle();
  HEDDLE_LET(device, context.member(handle));
  return kernel.executable()->code(kernel.signature(), *device, Ranges::Plain);
}

cl_kernel_arg_type_qualifier qualifiersOf(const Argument& argument) {
  const auto bit = [&](const char* word, cl_kernel_arg_type_qualifier value) {
    return argument.qualifiers.find(word) != std::string::npos ? value : 0;
  };
  return bit("const", CL_KERNEL_ARG_TYPE_CONST) | bit("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
         bit("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

cl_kernel_arg_address_qualifier spaceOf(const Argument& argument) {
  constexpr std::array kSpaces = {CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                  CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL};
  return kSpaces.at(static_cast<size_t>(argument.space));
}

size_t subGroupsOf(size_t items) { return (items + kSubGroupSize - 1) / kSubGroupSize; }

Status enqueueRange(cl_command_queue queueHandle, cl_kernel handle, cl_command_type type, const RangeRequest& range,
                    const Dependencies& dependencies) {
  HEDDLE_LET(queue, Queue::find(queueHandle));
  HEDDLE_LET(kernel, Kernel::findIn(queue->context(), handle));
  HEDDLE_LET(work, prepareLaunch(*kernel, queue->device(), range));
  return queue->enqueue(type, dependencies, std::move(work));
}

}  // namespace

extern "C" {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* code) {
  return create<cl_kernel>(code, [&]() -> Result<cl_kernel> {
    HEDDLE_LET(program, Program::find(handle));
    HEDDLE_LET(executable, program->executable());
    if (name == nullptr) return invalidValue("the name is null");
    const auto found = std::ranges::find(executable->signatures(), name, &Signature::name);
    if (found == executable->signatures().end()) {
      return failure(CL_INVALID_KERNEL_NAME, std::string("the program has no kernel '") + name + "'");
    }
    return std::make_shared<Kernel>(program, executable, *found)->handOut();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return enter([&]() -> Status {
    HEDDLE_LET(program, Program::find(handle));
    HEDDLE_LET(executable, program->executable());
    const std::vector<Signature>& signatures = executable->signatures();
    if (kernels != nullptr && room < signatures.size()) return invalidValue("the program has more kernels than fit");
    for (size_t at = 0; kernels != nullptr && at < signatures.size(); ++at) {
      kernels[at] = std::make_shared<Kernel>(program, executable, signatures[at])->handOut();
    }
    if (count != nullptr) *count = signatures.size();
    return {};
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* code) {
  return create<cl_kernel>(code, [&]() -> Result<cl_kernel> {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return kernel->clone()->handOut();
  });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return enter([&] { return Kernel::retainHandle(kernel); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return enter([&] { return Kernel::releaseHandle(kernel); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t bytes, const void* value) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return kernel->setArgument(index, bytes, value);
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return kernel->setPointer(index, pointer);
  });
}

// A kernel reaches all shared virtual memory, whether it is told of it or not.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void* value) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Kernel::find(kernel));
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && value != nullptr) return {};
    if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || value == nullptr || bytes != sizeof(cl_bool)) {
      return invalidValue("there is no such setting, or its value is missing");
    }
    if (*static_cast<const cl_bool*>(value) == CL_FALSE) return {};
    return failure(CL_INVALID_OPERATION, "a kernel cannot reach the host's own memory; use clSVMAlloc");
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME:
        return answer.text(kernel->signature().name);
      case CL_KERNEL_NUM_ARGS:
        return answer.as<cl_uint>(kernel->signature().arguments.size());
      case CL_KERNEL_REFERENCE_COUNT:
        return answer.as<cl_uint>(kernel->references());
      case CL_KERNEL_CONTEXT:
        return answer.as<cl_context>(kernel->context().handle());
      case CL_KERNEL_PROGRAM:
        return answer.as<cl_program>(kernel->program().handle());
      case CL_KERNEL_ATTRIBUTES:
        return answer.text(kernel->signature().attributes);
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t room, void* value,
                          size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    HEDDLE_LET(argument, kernel->argument(index));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer.as<cl_kernel_arg_address_qualifier>(spaceOf(*argument));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer.as<cl_kernel_arg_access_qualifier>(CL_KERNEL_ARG_ACCESS_NONE);
      case CL_KERNEL_ARG_TYPE_NAME:
        return answer.text(argument->type);
      case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer.as<cl_kernel_arg_type_qualifier>(qualifiersOf(*argument));
      case CL_KERNEL_ARG_NAME:
        return answer.text(argument->name);
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                                void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    HEDDLE_LET(code, codeOn(*kernel, device));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE:
        return answer.as<size_t>(code.workGroupItems);
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer.as<std::array<size_t, 3>>(kernel->signature().requiredSize);
      case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer.as<cl_ulong>(code.localBytes + kernel->localBytes());
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer.as<size_t>(kSubGroupSize);
      case CL_KERNEL_PRIVATE_MEM_SIZE:
        return answer.as<cl_ulong>(code.privateBytes);
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name, size_t inputBytes,
                               const void* input, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    HEDDLE_LET(code, codeOn(*kernel, device));
    const Answer answer(room, value, size);
    if (name == CL_KERNEL_MAX_NUM_SUB_GROUPS) return answer.as<size_t>(subGroupsOf(code.workGroupItems));
    if (name == CL_KERNEL_COMPILE_NUM_SUB_GROUPS) return answer.as<size_t>(0);
    const size_t count = inputBytes / sizeof(size_t);
    if (input == nullptr || count < 1 || count > 3)
      return invalidValue("the input must be one, two or three of size_t");
    const auto* sizes = static_cast<const size_t*>(input);
    const size_t product = std::accumulate(sizes, sizes + count, size_t{1}, std::multiplies());
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return answer.as<size_t>(std::min(product, kSubGroupSize));
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer.as<size_t>(subGroupsOf(product));
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const bool fits = product != 0 && product <= code.workGroupItems / kSubGroupSize;
        std::vector<size_t> local(std::clamp<size_t>(room / sizeof(size_t), 1, 3), fits ? 1 : 0);
        local[0] *= product * kSubGroupSize;
        return answer.list(local);
      }
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
                              cl_event* event) {
  return enter([&] {
    return enqueueRange(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {dimensions, offset, global, local},
                        {count, waits, event});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waits, cl_event* event) {
  const size_t one = 1;
  return enter(
      [&] { return enqueueRange(queue, kernel, CL_COMMAND_TASK, {1, nullptr, &one, &one}, {count, waits, event}); });
}

}  // extern "C"
}  // namespace heddle::opencl
