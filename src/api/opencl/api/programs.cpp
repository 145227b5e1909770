// Programs. A build ends before its call returns, so its callback is called from there.
#include "api/opencl/enter.h"
#include "api/opencl/program.h"

namespace heddle::opencl {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

Status checkBuildRequest(const Context& context, cl_uint count, const cl_device_id* devices, BuildCallback callback,
                         const void* data) {
  if ((count == 0) != (devices == nullptr))
    return invalidValue("the list of devices must be null if, and only if, it is empty");
  if (callback == nullptr && data != nullptr) return invalidValue("there is data for a callback, but no callback");
  for (cl_uint at = 0; at < count; ++at) HEDDLE_TRY(context.member(devices[at]));
  return {};
}

Status afterBuild(Status outcome, Program& program, BuildCallback callback, void* data) {
  if (callback != nullptr && (outcome || codeOf(outcome.error()) != CL_INVALID_OPERATION))
    callback(program.handle(), data);
  return outcome;
}

Result<std::vector<Source>> headersOf(cl_uint count, const cl_program* programs, const char** names) {
  if ((count == 0) != (programs == nullptr) || (count == 0) != (names == nullptr)) {
    return invalidValue("the lists of headers must be null if, and only if, they are empty");
  }
  std::vector<Source> headers;
  for (cl_uint at = 0; at < count; ++at) {
    HEDDLE_LET(header, Program::find(programs[at]));
    if (names[at] == nullptr) return invalidValue("the name of a header is null");
    if (!header->source()) return failure(CL_INVALID_OPERATION, "a header has no source");
    headers.push_back({names[at], *header->source()});
  }
  return headers;
}

Result<std::vector<Shared<const Binary>>> linkInputs(const Context& context, cl_uint count,
                                                     const cl_program* programs) {
  if (count == 0 || programs == nullptr) return invalidValue("the list of programs is empty");
  std::vector<Shared<const Binary>> inputs;
  for (cl_uint at = 0; at < count; ++at) {
    HEDDLE_LET(input, Program::findIn(context, programs[at]));
    const Shared<const Binary>& binary = inputs.emplace_back(input->lastBuild().binary);
    if (binary == nullptr || binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      return failure(CL_INVALID_OPERATION, "each program must be a compiled object or a library");
    }
  }
  return inputs;
}

Status giveBinaries(const Program& program, size_t room, void* value, size_t* size) {
  const size_t count = program.context().devices().size();
  if (size != nullptr) *size = count * sizeof(void*);
  if (value == nullptr) return {};
  if (room < count * sizeof(void*)) return invalidValue("there must be a pointer for each device");
  const Shared<const Binary> binary = program.lastBuild().binary;
  const std::string bytes = binary != nullptr ? binary->write() : "";
  for (size_t at = 0; at < count; ++at) {
    if (char* to = static_cast<char**>(value)[at]) std::ranges::copy(bytes, to);
  }
  return {};
}

Status describeKernelList(const Program& program, cl_program_info name, const Answer& answer) {
  HEDDLE_LET(executable, program.executable());
  if (name == CL_PROGRAM_NUM_KERNELS) return answer.as<size_t>(executable->signatures().size());
  std::string names;
  for (const Signature& kernel : executable->signatures()) names += (names.empty() ? "" : ";") + kernel.name;
  return answer.text(names);
}

std::string textOrNothing(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

extern "C" {

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* code) {
  return create<cl_program>(code, [&]() -> Result<cl_program> {
    HEDDLE_LET(context, Context::find(handle));
    if (count == 0 || strings == nullptr) return invalidValue("the list of strings is empty");
    std::string text;
    for (cl_uint at = 0; at < count; ++at) {
      if (strings[at] == nullptr) return invalidValue("one of the strings is null");
      // Programs often count the terminator, or give the size of a larger array.
      text.append(strings[at], strnlen(strings[at], lengths != nullptr && lengths[at] != 0 ? lengths[at] : SIZE_MAX));
    }
    return std::make_shared<Program>(context, std::move(text))->handOut();
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
  return create<cl_program>(code, [&]() -> Result<cl_program> {
    HEDDLE_LET(context, Context::find(handle));
    if (count == 0 || lengths == nullptr || binaries == nullptr) return invalidValue("one of the lists is empty");
    HEDDLE_TRY(checkBuildRequest(*context, count, devices, nullptr, nullptr));
    Status outcome;
    Shared<const Binary> binary;
    for (cl_uint at = 0; at < count; ++at) {
      Result<Binary> read = lengths[at] == 0 || binaries[at] == nullptr
                                ? invalidValue("a binary is empty")
                                : Binary::read({reinterpret_cast<const char*>(binaries[at]), lengths[at]});
      if (statuses != nullptr) statuses[at] = read ? CL_SUCCESS : codeOf(read.error());
      if (!read) outcome = read.error();
      if (read && at == 0) binary = std::make_shared<const Binary>(std::move(*read));
    }
    HEDDLE_TRY(outcome);
    return std::make_shared<Program>(context, std::nullopt, binary)->handOut();
  });
}

cl_int clRetainProgram(cl_program program) {
  return enter([&] { return Program::retainHandle(program); });
}

cl_int clReleaseProgram(cl_program program) {
  return enter([&] { return Program::releaseHandle(program); });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* data) {
  return enter([&]() -> Status {
    HEDDLE_LET(program, Program::find(handle));
    HEDDLE_TRY(checkBuildRequest(program->context(), count, devices, callback, data));
    return afterBuild(program->build(textOrNothing(options)), *program, callback, data);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildCallback callback, void* data) {
  return enter([&]() -> Status {
    HEDDLE_LET(program, Program::find(handle));
    HEDDLE_TRY(checkBuildRequest(program->context(), count, devices, callback, data));
    HEDDLE_LET(headers, headersOf(headerCount, headerPrograms, headerNames));
    return afterBuild(program->compile(textOrNothing(options), headers), *program, callback, data);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint inputCount, const cl_program* inputPrograms, BuildCallback callback, void* data,
                         cl_int* code) {
  cl_program linked = nullptr;  // A link that fails still gives a program, which has the log.
  const cl_int outcome = enter([&]() -> Status {
    HEDDLE_LET(context, Context::find(handle));
    HEDDLE_TRY(checkBuildRequest(*context, count, devices, callback, data));
    HEDDLE_LET(inputs, linkInputs(*context, inputCount, inputPrograms));
    HEDDLE_TRY(parseLinkerOptions(textOrNothing(options)));
    const auto program = std::make_shared<Program>(context, std::nullopt);
    linked = program->handOut();
    return afterBuild(program->link(textOrNothing(options), inputs), *program, callback, data);
  });
  if (code != nullptr) *code = outcome;
  return linked;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(program, Program::find(handle));
    const Context& context = program->context();
    const Answer answer(room, value, size);
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT:
        return answer.as<cl_uint>(program->references());
      case CL_PROGRAM_CONTEXT:
        return answer.as<cl_context>(context.handle());
      case CL_PROGRAM_NUM_DEVICES:
        return answer.as<cl_uint>(context.devices().size());
      case CL_PROGRAM_DEVICES:
        return answer.list(context.deviceHandles());
      case CL_PROGRAM_SOURCE:
        return answer.text(program->source().value_or(""));
      case CL_PROGRAM_IL:
        return answer.nothing();
      case CL_PROGRAM_BINARY_SIZES: {
        const Shared<const Binary> binary = program->lastBuild().binary;
        return answer.list(
            std::vector<size_t>(context.devices().size(), binary != nullptr ? binary->write().size() : 0));
      }
      case CL_PROGRAM_BINARIES:
        return giveBinaries(*program, room, value, size);
      case CL_PROGRAM_NUM_KERNELS:
      case CL_PROGRAM_KERNEL_NAMES:
        return describeKernelList(*program, name, answer);
      case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return answer.as<cl_bool>(CL_FALSE);
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                             void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(program, Program::find(handle));
    HEDDLE_TRY(program->context().member(device));
    const Program::Build build = program->lastBuild();
    const Answer answer(room, value, size);
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS:
        return answer.as<cl_build_status>(build.status);
      case CL_PROGRAM_BUILD_OPTIONS:
        return answer.text(build.options);
      case CL_PROGRAM_BUILD_LOG:
        return answer.text(build.log);
      case CL_PROGRAM_BINARY_TYPE:
        return answer.as<cl_program_binary_type>(build.binary != nullptr ? build.binary->type
                                                                         : CL_PROGRAM_BINARY_TYPE_NONE);
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return answer.as<size_t>(0);
      default:
        return unknownQuery(name);
    }
  });
}

}  // extern "C"
}  // namespace heddle::opencl
