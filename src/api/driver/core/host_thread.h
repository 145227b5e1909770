// What the driver keeps for each thread of the program.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cuda.h"

namespace heddle::driver {

struct HostThread {
  struct OwnStream {
    uint64_t contextId;
    CUstream stream;
  };

  /// The calling thread's. The main thread's outlives static destructors, which a plain thread_local would not.
  static HostThread& current();
  ~HostThread();

  std::vector<CUcontext> contexts;  ///< A stack, with the current one last.
  std::vector<OwnStream> ownStreams;
  CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  /// True inside the _ptsz and _ptds entry points.
  bool nullStreamIsOwn = false;
  /// True while the program's own function runs in stream order, where it must not wait for the device.
  bool isInCallback = false;
  std::string lastError;
};

/// Sets a flag for as long as it lives.
class ScopedFlag {
 public:
  explicit ScopedFlag(bool& flag) : flag_(flag), before_(flag) { flag = true; }
  ScopedFlag(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

}  // namespace heddle::driver
