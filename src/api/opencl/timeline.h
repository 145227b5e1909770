// The times of a queue's commands on the host's clock. The driver gives only the time between two of its events, as a
// float, so each command is measured from the one before it.
#pragma once

#include <deque>

#include "api/opencl/driver.h"
#include "api/opencl/object.h"

namespace heddle::opencl {

/// Nanoseconds.
cl_ulong hostTime();

/// A point in a stream.
class Mark {
 public:
  /// The stream's context must be current.
  static Result<Shared<Mark>> record(CUstream stream, bool isTimed);
  Mark() = default;
  Mark(const Mark&) = delete;
  ~Mark();

  CUevent get() const { return event_; }

 private:
  CUevent event_ = nullptr;
};

class Timeline {
 public:
  struct Span {
    cl_ulong submitted = 0;
    Shared<Mark> before, after;
    /// Both are 0 until the span is measured.
    cl_ulong start = 0, end = 0;
  };

  /// Spans are added in the order of the stream.
  void add(Shared<Span> span);

  /// The span must have ended.
  Status measure(const Span& span);

 private:
  Status measureOldest();

  std::mutex mutex_;
  std::deque<Shared<Span>> unmeasured_;
  Shared<Span> latest_;
};

}  // namespace heddle::opencl
