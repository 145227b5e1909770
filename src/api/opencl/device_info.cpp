// The answers of clGetDeviceInfo.
#include <optional>

#include "api/opencl/device.h"
#include "api/opencl/features.h"
#include "support/installation.h"
#include "toolchain/opencl.h"

namespace heddle::opencl {
namespace {

constexpr cl_device_fp_config kIeee =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr cl_device_atomic_capabilities kAtomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                   CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                   CL_DEVICE_ATOMIC_SCOPE_DEVICE;
constexpr size_t kParameterBytes = 4096 - sizeof(compiler::opencl::Range);
constexpr cl_uint kNvidiaVendorId = 0x10de;

std::string deviceName(const Device& device) {
  std::array<char, 256> name{};
  HEDDLE_DRIVER_FUNCTION(cuDeviceGetName)(name.data(), name.size() - 1, device.ordinal());
  return name.data();
}

std::vector<const char*> deviceExtensions() {
  std::vector<const char*> names = platformExtensions();
  names.insert(names.end(), kLanguageExtensions.begin(), kLanguageExtensions.end());
  return names;
}

std::vector<cl_name_version> languageVersions() {
  std::vector<cl_name_version> versions;
  for (const cl_version version :
       {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0), CL_MAKE_VERSION(3, 0, 0)}) {
    versions.push_back(withVersion({"OpenCL C"}, version).front());
  }
  return versions;
}

/// The answers of type cl_uint, which cl_bool and the enumerations are too.
std::optional<cl_uint> wordOf(const Device& device, cl_device_info name) {
  switch (name) {
    case CL_DEVICE_VENDOR_ID:
      return client::extension() != nullptr ? 0 : kNvidiaVendorId;
    case CL_DEVICE_NUMERIC_VERSION:
      return Platform::kVersion;
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return device.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
      return device.attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
      return 3;
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return device.limits().workGroupItems / kSubGroupSize;
    case CL_DEVICE_ADDRESS_BITS:
      return 64;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return kBufferAlignment * 8;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
      return kBufferAlignment;
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
      return CL_READ_WRITE_CACHE;
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
      return 128;
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return CL_LOCAL;
    case CL_DEVICE_MAX_CONSTANT_ARGS:
      return kParameterBytes / sizeof(CUdeviceptr);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_REFERENCE_COUNT:
      return 1;
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
      return CL_TRUE;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return CL_FALSE;
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
      return 0;
    default:
      return std::nullopt;
  }
}

std::optional<size_t> sizeOf(const Device& device, cl_device_info name) {
  switch (name) {
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return device.limits().workGroupItems;
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return kSubGroupSize;
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      return kParameterBytes;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return 1000;
    case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return 1 << 20;
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return 0;
    default:
      return std::nullopt;
  }
}

/// The answers of type cl_ulong, which the bit fields are too.
std::optional<cl_ulong> longOf(Device& device, cl_device_info name) {
  switch (name) {
    case CL_DEVICE_TYPE:
      return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return device.memoryBytes();
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return device.largestBuffer();
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return device.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
      return device.attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return device.limits().localBytes;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return kIeee;
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return CL_EXEC_KERNEL;
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    case CL_DEVICE_SVM_CAPABILITIES:
      return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return kAtomics;
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
      return 0;
    default:
      return std::nullopt;
  }
}

std::optional<std::string> textOf(const Device& device, cl_device_info name) {
  switch (name) {
    case CL_DEVICE_NAME:
      return deviceName(device);
    case CL_DEVICE_VENDOR:
      return Platform::kVendor;
    case CL_DEVICE_PROFILE:
      return Platform::kProfile;
    case CL_DEVICE_VERSION:
      return Platform::versionText();
    case CL_DRIVER_VERSION:
      return std::string(version());
    case CL_DEVICE_OPENCL_C_VERSION:
      return "OpenCL C 1.2 heddle";
    case CL_DEVICE_EXTENSIONS:
      return spaced(deviceExtensions());
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
      return "v0000-01-01-00";  // None.
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_IL_VERSION:
      return "";
    default:
      return std::nullopt;
  }
}

}  // namespace

Status describeDevice(Device& device, cl_device_info name, const Answer& answer) {
  if (const auto value = wordOf(device, name)) return answer.as<cl_uint>(*value);
  if (const auto value = sizeOf(device, name)) return answer.as<size_t>(*value);
  if (const auto value = longOf(device, name)) return answer.as<cl_ulong>(*value);
  if (const auto value = textOf(device, name)) return answer.text(*value);
  switch (name) {
    case CL_DEVICE_PLATFORM:
      return answer.as<cl_platform_id>(Platform::get().handle());
    case CL_DEVICE_PARENT_DEVICE:
      return answer.as<cl_device_id>(nullptr);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.as<std::array<size_t, 3>>(device.limits().workGroup);
    case CL_DEVICE_PARTITION_PROPERTIES:
      return answer.as<cl_device_partition_property>(0);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      return answer.list(withVersion(deviceExtensions(), CL_MAKE_VERSION(1, 0, 0)));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return answer.list(languageVersions());
    case CL_DEVICE_OPENCL_C_FEATURES:
      return answer.list(withVersion({kLanguageFeatures.begin(), kLanguageFeatures.end()}, Platform::kVersion));
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
      return answer.nothing();
    default:
      return unknownQuery(name);
  }
}

}  // namespace heddle::opencl
