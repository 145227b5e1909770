// The observer that keeps the modelled GPU's time, under HEDDLE_CLOCK=gpu.
#pragma once

#include <optional>

#include "device/model/model.h"
#include "device/observe/observer.h"

namespace heddle::device {

/// The multiplications and additions of a library's routine.
struct Arithmetic {
  double operations = 0;
  uint32_t elementBits = 32;  ///< Of the factors.
};

class TimeObserver : public Observer {
 public:
  /// For the marks of two events that have been reached. Nothing while work that was queued before them still waits.
  virtual std::optional<double> microsecondsBetween(const std::shared_ptr<void>& start,
                                                    const std::shared_ptr<void>& end) = 0;
  virtual void onPrefetch(Stream& stream, DeviceAddress start, uint64_t bytes, bool isToHost) = 0;
  /// Just before the `onRoutine` that it belongs to.
  virtual void onArithmetic(Arithmetic arithmetic) = 0;
  virtual bool keepsTime() const = 0;
};

/// The process's observer if it is one of these, or else null.
inline TimeObserver* timeObserver() { return dynamic_cast<TimeObserver*>(observer()); }
inline bool isOnGpuClock() { return timeObserver() != nullptr && timeObserver()->keepsTime(); }

/// Call it for a time between two events that is the CPU's. It speaks once at most.
void hintAtClock(const Model& model);

}  // namespace heddle::device
