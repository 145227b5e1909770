// The times of work that is no kernel of the program's: copies, fills, libraries' routines and frameworks' operators.
#pragma once

#include "device/device.h"
#include "device/observe/timing.h"
#include "tools/findings/profile.h"

namespace heddle::profile {

findings::Span spanOf(const device::Device& device, const device::Copy& copy);
findings::Span spanOf(const device::Model& model, const device::Fill& fill);
findings::Span spanOf(const device::Model& model, const char* routine, std::span<const device::UsedRange> ranges,
                      device::Arithmetic arithmetic);
findings::Span spanOf(const device::Model& model, const device::Operator& described);

}  // namespace heddle::profile
