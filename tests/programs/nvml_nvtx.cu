// NVML describes the device that the runtime sees, and NVTX's annotations do no harm.
// link: -lnvidia-ml -lnvToolsExt
#include <nvml.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include <cstring>

#include "check.h"

int main() {
  nvtxRangePush("queries");
  nvtxNameCudaStreamA(nullptr, "default");
  unsigned count = 0;
  CHECK_EQ(nvmlDeviceGetCount(&count), NVML_ERROR_UNINITIALIZED);
  CHECK_OK(nvmlInit());
  CHECK_OK(nvmlDeviceGetCount(&count));
  CHECK_EQ(count, 1);

  nvmlDevice_t device, again;
  cudaDeviceProp properties;
  CHECK_OK(cudaGetDeviceProperties(&properties, 0));
  CHECK_EQ(nvmlDeviceGetHandleByIndex(count, &device), NVML_ERROR_INVALID_ARGUMENT);
  CHECK_OK(nvmlDeviceGetHandleByIndex(0, &device));

  char text[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
  CHECK_EQ(nvmlDeviceGetName(device, text, 2), NVML_ERROR_INSUFFICIENT_SIZE);
  CHECK_OK(nvmlDeviceGetName(device, text, sizeof text));
  CHECK(std::strcmp(text, properties.name) == 0);
  CHECK_OK(nvmlDeviceGetUUID(device, text, sizeof text));
  CHECK_EQ(std::strlen(text), 40);

  nvmlPciInfo_t pci;
  CHECK_OK(nvmlDeviceGetPciInfo(device, &pci));
  CHECK_OK(nvmlDeviceGetHandleByPciBusId(pci.busId, &again));
  CHECK(again == device);

  nvmlMemory_t memory;
  CHECK_OK(nvmlDeviceGetMemoryInfo(device, &memory));
  CHECK_EQ(memory.total, properties.totalGlobalMem);

  unsigned percent;
  CHECK(std::strcmp(nvmlErrorString(nvmlDeviceGetFanSpeed(device, &percent)), "Not Supported") == 0);
  CHECK_OK(nvmlShutdown());
  nvtxRangePop();
  return finish();
}
