/* Stands in for NVIDIA's libcuda.so.1. It has one device and does no work; the environment says how it fails:
 *   FAKE_INIT     the result of cuInit
 *   FAKE_DEVICES  the number of devices
 *   FAKE_VERSION  the driver's version
 *   FAKE_LOAD     the result of cuLibraryLoadData
 *   FAKE_OBSERVED if set, it has heddle's extension table, with this as `observed`
 * cuStreamQuery returns the stream's own number, so that a test can ask for any result. */
#define _GNU_SOURCE
#define HEDDLE_EXACT_DRIVER_NAMES
#include <dlfcn.h>
#include <heddle/driver_extension.h>
#include <stdio.h>

static int setting(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

static _Thread_local CUcontext current;

#define GIVE(result, value) (*(result) = (value), CUDA_SUCCESS)

CUresult cuInit(unsigned flags) { return setting("FAKE_INIT", CUDA_SUCCESS); }
CUresult cuDriverGetVersion(int* version) { return GIVE(version, setting("FAKE_VERSION", 12060)); }
CUresult cuDeviceGetCount(int* count) { return GIVE(count, setting("FAKE_DEVICES", 1)); }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) { return snprintf(name, size, "fake GPU") < 0; }
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) { return GIVE(uuid, (CUuuid){{1}}); }
CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) { return GIVE(bytes, 1 << 30); }
CUresult cuCtxGetCurrent(CUcontext* context) { return GIVE(context, current); }
CUresult cuCtxSetCurrent(CUcontext context) { return GIVE(&current, context); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return GIVE(context, (CUcontext)16); }
CUresult cuStreamQuery(CUstream stream) { return (CUresult)(size_t)stream; }

/* Each attribute's value is its number. The newest are unknown, as they are to an older driver. */
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return attribute > CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID ? CUDA_ERROR_INVALID_VALUE : GIVE(value, attribute);
}

/* Before CUDA 12.8 there was no second version. */
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) { return GIVE(milliseconds, 2.5F); }

CUresult cuLibraryLoadData(CUlibrary* library, const void* code, CUjit_option* jitOptions, void** jitValues,
                           unsigned jitCount, CUlibraryOption* options, void** values, unsigned count) {
  printf("load %s\n", (const char*)code);
  *library = (CUlibrary)code;
  return setting("FAKE_LOAD", CUDA_SUCCESS);
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return GIVE(kernel, (CUkernel)name);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments,
                        void** extra) {
  printf("launch %s<<<%u, %u>>>\n", (const char*)kernel, gridX, blockX);
  return current != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static void beginCall(const char* name, const void* caller) {
  Dl_info place = {0};
  dladdr(caller, &place);
  printf("begin %s from %s\n", name, place.dli_fname);
}

static void endCall(int result, const char* errorName) { printf("end %d %s\n", result, errorName ? errorName : "-"); }

CUresult cuGetExportTable(const void** table, const CUuuid* id) {
  static HeddleExtension extension = {.version = HEDDLE_EXTENSION_VERSION, .beginCall = beginCall, .endCall = endCall};
  extension.observed = setting("FAKE_OBSERVED", 0);
  return getenv("FAKE_OBSERVED") ? GIVE(table, &extension) : CUDA_ERROR_INVALID_VALUE;
}
