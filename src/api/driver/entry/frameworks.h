// The part of the extension table by which frameworks such as PyTorch use the CPU device. HeddleExtension explains it.
#pragma once

#include "heddle/driver_extension.h"

namespace heddle::driver {

void* locate(CUdeviceptr address, size_t bytes);
CUresult awaitStream(CUdevice device, CUstream handle);
CUresult launchOperator(CUdevice device, CUstream handle, const HeddleOperator* request);
CUresult describeKernel(CUfunction kernel, const char* language, const HeddleOperand* parameters, size_t count);
void bypassPool();

}  // namespace heddle::driver
