// Checks the copies of pageable host memory: it must be long enough, and outlive the work that names it.
#pragma once

#include "device/observe/observer.h"
#include "tools/check/calls/calls.h"

namespace heddle::check {

/// A process has one. Every method may be called from any thread.
class Pageable {
 public:
  Pageable(Process& process, Calls& calls) : process_(process), calls_(calls) {}

  void checkLengths(const device::CopyRequest& request);
  /// `work` reads the memory in its stream's order. If it is null, a graph's node names the memory.
  void watch(const void* start, uint64_t bytes, std::shared_ptr<const Work> work);
  /// `work` is a copy of a graph's launch.
  void checkNode(const Work& work, const device::Copy& copy);
  /// Call it whenever the host has learnt that work is done.
  void forgetFinished();

 private:
  struct Watched {
    uint64_t bytes = 0;
    findings::HostCall named, freed;
    std::shared_ptr<const Work> work;
  };
  class Lock;

  void onFree(const void* block, size_t bytes, const void* caller);

  Process& process_;
  Calls& calls_;
  /// Memory is freed under any lock, so none is taken while this one is held.
  std::mutex mutex_;
  std::map<const void*, Watched> ofNodes_, ofStreams_;
};

}  // namespace heddle::check
