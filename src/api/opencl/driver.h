// Calls of the driver, in OpenCL's terms.
#pragma once

#include "api/client/driver.h"
#include "api/opencl/errors.h"

namespace heddle::opencl {

/// OpenCL's codes say little of a fault in a kernel, so such a failure is also explained on stderr.
Status checkDriver(CUresult result);

}  // namespace heddle::opencl

#define DRIVER(name, ...) ::heddle::opencl::checkDriver(HEDDLE_DRIVER_FUNCTION(name)(__VA_ARGS__))
