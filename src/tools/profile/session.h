// What one process's profile shares: its kernels, its timeline and its file.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "device/observe/observer.h"
#include "tools/findings/results.h"
#include "tools/profile/kernel.h"
#include "tools/profile/timeline.h"

namespace heddle::profile {

/// All of it is used under `mutex`.
class Session {
 public:
  /// Without a file it only keeps the timeline.
  Session(std::optional<findings::ResultsFile> file, const device::Model& model);

  /// For a kernel that has been compiled, so that its PTX is known to be good.
  ProfiledKernel& kernelOf(const device::Function& function);
  Timeline& timeline() { return timeline_; }

  /// Gives its index.
  uint64_t add(const findings::Measurement& measurement);
  void add(const findings::HostSpan& span);

  /// Writes what is held back.
  void flush();

  std::mutex mutex;

 private:
  void add(const findings::Span& span);

  std::optional<findings::ResultsFile> file_;
  std::string unwritten_;
  uint64_t measurements_ = 0;
  uint64_t spans_ = 0;
  std::deque<ptx::Module> slices_;                 // Listings point into them.
  std::map<std::string, ProfiledKernel> kernels_;  // By the digests of their text.
  Timeline timeline_;
};

}  // namespace heddle::profile
