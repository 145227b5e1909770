// The names and descriptions of the result codes. Programs print them, so they are what an H100's driver gives.
#include <algorithm>

#include "api/driver/core/enter.h"

namespace heddle::driver {
namespace {

struct ResultText {
  CUresult code;
  const char* name;
  const char* description;
};

#define HEDDLE_RESULT(name, description) {CUDA_##name, "CUDA_" #name, description}
constexpr ResultText kResultTexts[] = {
    HEDDLE_RESULT(SUCCESS, "no error"),
    HEDDLE_RESULT(ERROR_INVALID_VALUE, "invalid argument"),
    HEDDLE_RESULT(ERROR_OUT_OF_MEMORY, "out of memory"),
    HEDDLE_RESULT(ERROR_NOT_INITIALIZED, "initialization error"),
    HEDDLE_RESULT(ERROR_DEINITIALIZED, "driver shutting down"),
    HEDDLE_RESULT(ERROR_PROFILER_DISABLED, "profiler disabled while using external profiling tool"),
    HEDDLE_RESULT(ERROR_PROFILER_NOT_INITIALIZED, "profiler not initialized: call cudaProfilerInitialize()"),
    HEDDLE_RESULT(ERROR_PROFILER_ALREADY_STARTED, "profiler already started"),
    HEDDLE_RESULT(ERROR_PROFILER_ALREADY_STOPPED, "profiler already stopped"),
    HEDDLE_RESULT(ERROR_STUB_LIBRARY, "CUDA driver is a stub library"),
    HEDDLE_RESULT(ERROR_CALL_REQUIRES_NEWER_DRIVER, "API call is not supported in the installed CUDA driver"),
    HEDDLE_RESULT(ERROR_DEVICE_UNAVAILABLE, "CUDA-capable device(s) is/are busy or unavailable"),
    HEDDLE_RESULT(ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    HEDDLE_RESULT(ERROR_INVALID_DEVICE, "invalid device ordinal"),
    HEDDLE_RESULT(ERROR_DEVICE_NOT_LICENSED, "device doesn't have valid Grid license"),
    HEDDLE_RESULT(ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    HEDDLE_RESULT(ERROR_INVALID_CONTEXT, "invalid device context"),
    HEDDLE_RESULT(ERROR_CONTEXT_ALREADY_CURRENT, "context already current"),
    HEDDLE_RESULT(ERROR_MAP_FAILED, "mapping of buffer object failed"),
    HEDDLE_RESULT(ERROR_UNMAP_FAILED, "unmapping of buffer object failed"),
    HEDDLE_RESULT(ERROR_ARRAY_IS_MAPPED, "array is mapped"),
    HEDDLE_RESULT(ERROR_ALREADY_MAPPED, "resource already mapped"),
    HEDDLE_RESULT(ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    HEDDLE_RESULT(ERROR_ALREADY_ACQUIRED, "resource already acquired"),
    HEDDLE_RESULT(ERROR_NOT_MAPPED, "resource not mapped"),
    HEDDLE_RESULT(ERROR_NOT_MAPPED_AS_ARRAY, "resource not mapped as array"),
    HEDDLE_RESULT(ERROR_NOT_MAPPED_AS_POINTER, "resource not mapped as pointer"),
    HEDDLE_RESULT(ERROR_ECC_UNCORRECTABLE, "uncorrectable ECC error encountered"),
    HEDDLE_RESULT(ERROR_UNSUPPORTED_LIMIT, "limit is not supported on this architecture"),
    HEDDLE_RESULT(ERROR_CONTEXT_ALREADY_IN_USE, "exclusive-thread device already in use by a different thread"),
    HEDDLE_RESULT(ERROR_PEER_ACCESS_UNSUPPORTED, "peer access is not supported between these two devices"),
    HEDDLE_RESULT(ERROR_INVALID_PTX, "a PTX JIT compilation failed"),
    HEDDLE_RESULT(ERROR_INVALID_GRAPHICS_CONTEXT, "invalid OpenGL or DirectX context"),
    HEDDLE_RESULT(ERROR_NVLINK_UNCORRECTABLE, "uncorrectable NVLink error detected during the execution"),
    HEDDLE_RESULT(ERROR_JIT_COMPILER_NOT_FOUND, "PTX JIT compiler library not found"),
    HEDDLE_RESULT(ERROR_UNSUPPORTED_PTX_VERSION, "the provided PTX was compiled with an unsupported toolchain."),
    HEDDLE_RESULT(ERROR_JIT_COMPILATION_DISABLED, "PTX JIT compilation was disabled"),
    HEDDLE_RESULT(ERROR_UNSUPPORTED_EXEC_AFFINITY, "the provided execution affinity is not supported"),
    HEDDLE_RESULT(ERROR_UNSUPPORTED_DEVSIDE_SYNC,
                  "the provided PTX contains unsupported call to cudaDeviceSynchronize"),
    HEDDLE_RESULT(ERROR_CONTAINED, "Invalid access of peer GPU memory over nvlink or a hardware error"),
    HEDDLE_RESULT(ERROR_INVALID_SOURCE, "device kernel image is invalid"),
    HEDDLE_RESULT(ERROR_FILE_NOT_FOUND, "file not found"),
    HEDDLE_RESULT(ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, "shared object symbol not found"),
    HEDDLE_RESULT(ERROR_SHARED_OBJECT_INIT_FAILED, "shared object initialization failed"),
    HEDDLE_RESULT(ERROR_OPERATING_SYSTEM, "OS call failed or operation not supported on this OS"),
    HEDDLE_RESULT(ERROR_INVALID_HANDLE, "invalid resource handle"),
    HEDDLE_RESULT(ERROR_ILLEGAL_STATE, "the operation cannot be performed in the present state"),
    HEDDLE_RESULT(ERROR_LOSSY_QUERY, "attempted introspection would be semantically lossy"),
    HEDDLE_RESULT(ERROR_NOT_FOUND, "named symbol not found"),
    HEDDLE_RESULT(ERROR_NOT_READY, "device not ready"),
    HEDDLE_RESULT(ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    HEDDLE_RESULT(ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    HEDDLE_RESULT(ERROR_LAUNCH_TIMEOUT, "the launch timed out and was terminated"),
    HEDDLE_RESULT(ERROR_LAUNCH_INCOMPATIBLE_TEXTURING, "launch uses incompatible texturing mode"),
    HEDDLE_RESULT(ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is already enabled"),
    HEDDLE_RESULT(ERROR_PEER_ACCESS_NOT_ENABLED, "peer access has not been enabled"),
    HEDDLE_RESULT(ERROR_PRIMARY_CONTEXT_ACTIVE, "cannot set while device is active in this process"),
    HEDDLE_RESULT(ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"),
    HEDDLE_RESULT(ERROR_ASSERT, "device-side assert triggered"),
    HEDDLE_RESULT(ERROR_TOO_MANY_PEERS, "peer mapping resources exhausted"),
    HEDDLE_RESULT(ERROR_HOST_MEMORY_ALREADY_REGISTERED, "part or all of the requested memory range is already mapped"),
    HEDDLE_RESULT(ERROR_HOST_MEMORY_NOT_REGISTERED, "pointer does not correspond to a registered memory region"),
    HEDDLE_RESULT(ERROR_HARDWARE_STACK_ERROR, "hardware stack error"),
    HEDDLE_RESULT(ERROR_ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    HEDDLE_RESULT(ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    HEDDLE_RESULT(ERROR_INVALID_ADDRESS_SPACE, "operation not supported on global/shared address space"),
    HEDDLE_RESULT(ERROR_INVALID_PC, "invalid program counter"),
    HEDDLE_RESULT(ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    HEDDLE_RESULT(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "too many blocks in cooperative launch"),
    HEDDLE_RESULT(ERROR_TENSOR_MEMORY_LEAK, "tensor memory not completely freed"),
    HEDDLE_RESULT(ERROR_NOT_PERMITTED, "operation not permitted"),
    HEDDLE_RESULT(ERROR_NOT_SUPPORTED, "operation not supported"),
    HEDDLE_RESULT(ERROR_SYSTEM_NOT_READY, "system not yet initialized"),
    HEDDLE_RESULT(ERROR_SYSTEM_DRIVER_MISMATCH, "system has unsupported display driver / cuda driver combination"),
    HEDDLE_RESULT(ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, "forward compatibility was attempted on non supported HW"),
    HEDDLE_RESULT(ERROR_MPS_CONNECTION_FAILED,
                  "MPS client failed to connect to the MPS control daemon or the MPS server"),
    HEDDLE_RESULT(ERROR_MPS_RPC_FAILURE, "the remote procedural call between the MPS server and the MPS client failed"),
    HEDDLE_RESULT(ERROR_MPS_SERVER_NOT_READY, "MPS server is not ready to accept new MPS client requests"),
    HEDDLE_RESULT(ERROR_MPS_MAX_CLIENTS_REACHED,
                  "the hardware resources required to create MPS client have been exhausted"),
    HEDDLE_RESULT(ERROR_MPS_MAX_CONNECTIONS_REACHED,
                  "the hardware resources required to support device connections have been exhausted"),
    HEDDLE_RESULT(ERROR_MPS_CLIENT_TERMINATED, "the MPS client has been terminated by the server"),
    HEDDLE_RESULT(ERROR_CDP_NOT_SUPPORTED,
                  "is using CUDA Dynamic Parallelism, but the current configuration, like MPS, does not support it"),
    HEDDLE_RESULT(ERROR_CDP_VERSION_MISMATCH,
                  "unsupported interaction between different versions of CUDA Dynamic Parallelism"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_UNSUPPORTED, "operation not permitted when stream is capturing"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_INVALIDATED, "operation failed due to a previous error during capture"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_MERGE, "operation would result in a merge of separate capture sequences"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_UNMATCHED, "capture was not ended in the same stream as it began"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_UNJOINED, "capturing stream has unjoined work"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_ISOLATION, "dependency created on uncaptured work in another stream"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_IMPLICIT,
                  "operation would make the legacy stream depend on a capturing blocking stream"),
    HEDDLE_RESULT(ERROR_CAPTURED_EVENT, "operation not permitted on an event last recorded in a capturing stream"),
    HEDDLE_RESULT(ERROR_STREAM_CAPTURE_WRONG_THREAD,
                  "attempt to terminate a thread-local capture sequence from another thread"),
    HEDDLE_RESULT(ERROR_TIMEOUT, "wait operation timed out"),
    HEDDLE_RESULT(ERROR_GRAPH_EXEC_UPDATE_FAILURE,
                  "the graph update was not performed because it included changes which violated constraints specific "
                  "to instantiated graph update"),
    HEDDLE_RESULT(ERROR_EXTERNAL_DEVICE, "an async error has occured in external entity outside of CUDA"),
    HEDDLE_RESULT(ERROR_INVALID_CLUSTER_SIZE, "a kernel launch error has occurred due to cluster misconfiguration"),
    HEDDLE_RESULT(ERROR_FUNCTION_NOT_LOADED,
                  "the function handle is not loaded when calling an API that requires a loaded function"),
    HEDDLE_RESULT(ERROR_INVALID_RESOURCE_TYPE,
                  "one or more resources passed in are not valid resource types for the operation"),
    HEDDLE_RESULT(ERROR_INVALID_RESOURCE_CONFIGURATION,
                  "one or more resources are insufficient or non-applicable for the operation"),
    HEDDLE_RESULT(ERROR_KEY_ROTATION, "key rotation failed"),
    HEDDLE_RESULT(ERROR_UNKNOWN, "unknown error"),
};
#undef HEDDLE_RESULT

Status answerResultText(const char** text, CUresult code, const char* ResultText::* which) {
  HEDDLE_TRY(answer(text, nullptr));
  const ResultText* found = std::ranges::find(kResultTexts, code, &ResultText::code);
  if (found == std::end(kResultTexts)) return invalidValue("there is no such result code");
  return answer(text, found->*which);
}

}  // namespace

extern "C" {

CUresult cuGetErrorName(CUresult code, const char** name) {
  return enterEarly([&] { return answerResultText(name, code, &ResultText::name); });
}

CUresult cuGetErrorString(CUresult code, const char** description) {
  return enterEarly([&] { return answerResultText(description, code, &ResultText::description); });
}

}  // extern "C"
}  // namespace heddle::driver
