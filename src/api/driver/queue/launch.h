// Launches of kernels, as the API states them.
#pragma once

#include "api/driver/code/module.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

struct LaunchRequest {
  CUfunction function = nullptr;  ///< Or a CUkernel.
  device::LaunchShape shape;
  void** parameters = nullptr;
  void** extra = nullptr;
  /// What applyAttribute has taken. A captured launch keeps them.
  std::span<const CUlaunchAttribute> attributes;
};

/// Allocates nothing and takes no lock of the driver's, unless the stream captures.
Status launch(Stream& stream, const LaunchRequest& request);

/// Checks the launch and copies its arguments. A CUkernel is loaded in `context`, or else in the current one.
Result<KernelCall> makeKernelCall(const LaunchRequest& request, Context* context);

Result<device::LaunchShape> shapeOf(const CUlaunchConfig* config);
/// Puts what an attribute says about the shape there. Those that only tune a GPU pass.
Status applyAttribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, device::LaunchShape& shape);

}  // namespace heddle::driver
