// Watches one launch: gives each worker a counter, and turns their sum into a measurement and a span.
#pragma once

#include <memory>

#include "device/observe/observer.h"
#include "tools/profile/session.h"

namespace heddle::profile {

/// Adds to a job's time what depends on the work before it.
class JobFinisher {
 public:
  virtual ~JobFinisher() = default;
  virtual void start() = 0;
  /// Under the session's lock, once the job has the time that it would take by itself.
  virtual void finish(Timeline::Job& job, Warmth warmth) = 0;
};

/// Call it under the session's lock. `finisher` may be null.
std::unique_ptr<device::LaunchObserver> profileLaunch(Session& session, std::shared_ptr<Timeline::Job> job,
                                                      const device::ObservedLaunch& launch,
                                                      std::unique_ptr<JobFinisher> finisher);

}  // namespace heddle::profile
