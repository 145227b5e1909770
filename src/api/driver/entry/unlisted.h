// Entry points that only cuGetProcAddress gives. Numba prefers any exported symbol that ends in _v2, and would call
// these without the argument that CUDA 13 added.
#pragma once

#include "cuda.h"

namespace heddle::driver::unlisted {

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle);
CUresult cuCtxSynchronize_v2(CUcontext handle);

}  // namespace heddle::driver::unlisted
