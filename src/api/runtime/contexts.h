// The runtime works in the driver's current context. Where a thread has none, it supplies a device's primary context.
#pragma once

#include "api/runtime/driver.h"

namespace heddle::runtime {

/// Gives this thread a live current context.
cudaError_t ensureContext();

/// Starts this thread's primary context again if it was reset unseen: through the driver API, or by another copy of the
/// runtime in the process. Says whether it did.
bool reviveContext();

cudaError_t checkDevice(int device);

/// The device's primary context, started if need be. It does not become current.
cudaError_t primaryContext(int device, CUcontext& context);

/// Starts the device, and makes it this thread's.
cudaError_t selectDevice(int device);

/// This thread's device. Asking starts nothing.
cudaError_t currentDevice(int& device);

/// Destroys all that the device's primary context holds. The next call that needs it, in any thread, starts it again.
cudaError_t resetDevice(int device);

/// Whether the process has had primary contexts on more than one device.
bool usesSeveralDevices();

}  // namespace heddle::runtime
