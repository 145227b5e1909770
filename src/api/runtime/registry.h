// The program's device code: which kernel or variable of which fat binary a host address stands for.
// A binary is loaded at its first use, as a library, which the driver carries to every context.
#pragma once

#include "api/runtime/driver.h"

namespace heddle::runtime {

/// `kernel` is the address of a __global__ function, or a cudaKernel_t. It takes no lock after a kernel's first use.
cudaError_t findKernel(const void* kernel, CUkernel& handle);

/// The same kernel, loaded into the current context.
cudaError_t findFunction(const void* kernel, CUfunction& function);

/// The reverse of both: what the program calls this kernel, or else this function. Null if it was never looked up.
const void* addressOfKernel(CUkernel handle, CUfunction function);

struct DeviceVariable {
  char* address = nullptr;
  size_t bytes = 0;
};

/// The current context's copy of the variable whose host copy is at `symbol`.
cudaError_t findVariable(const void* symbol, DeviceVariable& variable);

/// The address of `bytes` bytes at `offset` in that variable, which must hold them.
cudaError_t findVariablePart(const void* symbol, size_t offset, size_t bytes, void*& address);

}  // namespace heddle::runtime
