// From a range of work-items to grids.
#pragma once

#include "api/opencl/kernel.h"
#include "api/opencl/queue.h"

namespace heddle::opencl {

/// As the program gives it: any of the arrays may be null.
struct RangeRequest {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};

Result<Work> prepareLaunch(const Kernel& kernel, Device& device, const RangeRequest& request);

}  // namespace heddle::opencl
