// Which tool watches the process, and how it hears of API calls.
#pragma once

#include <string_view>

#include "api/driver/core/errors.h"
#include "device/observe/observer.h"

namespace heddle::driver {

/// Installs the tool that HEDDLE_TOOL names, or else the clock if HEDDLE_CLOCK asks for it. Only the first call does
/// anything.
Status watchAsEnvironmentSays();
/// Ends the present tool, and starts this one, or none but the clock for an empty name. No device may have work.
Status watch(std::string_view tool);

/// Bracket a call of any API. The observer hears only of the outermost.
void beginObservedCall(const char* name, const void* caller);
void endObservedCall(int result, const char* errorName);
/// The driver has a sentence for the failure of the call that is open.
void noteDriverFailure();

}  // namespace heddle::driver
