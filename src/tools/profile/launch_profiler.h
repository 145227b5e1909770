// Watches one launch: gives each worker a counter, and turns their sum into a measurement and a span.
#pragma once

#include <memory>

#include "device/observe/observer.h"
#include "tools/profile/session.h"

namespace heddle::profile {

/// Call it under the session's lock.
std::unique_ptr<device::LaunchObserver> profileLaunch(Session& session, const Timeline::StreamName& stream,
                                                      const device::ObservedLaunch& launch);

}  // namespace heddle::profile
