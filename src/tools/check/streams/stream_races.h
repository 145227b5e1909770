// Races between pieces of work, and between work and the host.
#pragma once

#include <set>

#include "os/faults.h"
#include "tools/check/memory/buffers.h"
#include "tools/check/streams/stream_order.h"
#include "tools/findings/log.h"

namespace heddle::check {

/// Work is done before the call that queues it returns, so what it touches is known by the time the host goes on. Those
/// pages of the host's view are then protected until the host waits, and a fault there is the host's side of a race.
/// Every method may be called from any thread.
class StreamRaces {
 public:
  StreamRaces(StreamOrder& order, findings::Log& log) : order_(order), log_(log) {}

  /// Compares the use with the earlier ones, and keeps it.
  void add(const BufferPointer& buffer, Use use);
  /// Call it whenever the host has learnt that work is done.
  void forgetFinished();
  void forget(const BufferPointer& buffer);

  /// The host uses memory in a routine. `host` describes that.
  void onHostUse(const BufferPointer& buffer, Interval range, const findings::Event& host);
  /// The host has touched a protected page. Gives whether it may now touch that byte.
  bool onHostFault(const BufferPointer& buffer, const findings::Event& host, const os::Fault& fault);

 private:
  void compare(Buffer& buffer, const UseList& earlier, const Use& use);
  void keep(const BufferPointer& buffer, Use use);
  void report(Buffer& buffer, const Use& earlier, findings::Event later, Interval overlap,
              findings::Ordering ordering = findings::Ordering::Nothing);
  void protect(Buffer& buffer, const Use& use);
  void protectAnew(Buffer& buffer);
  /// Gives the pages with these numbers the protection that the first has in `closedPages`.
  void setPages(Buffer& buffer, Interval pages);
  void stepOver(const BufferPointer& buffer, uint64_t page, const os::Fault& fault);

  StreamOrder& order_;
  findings::Log& log_;
  std::mutex mutex_;
  std::set<BufferPointer> used_;
  uint32_t hostSteps_ = 0;
  /// Pages that are open for one instruction.
  std::vector<std::pair<BufferPointer, uint64_t>> stepping_;
};

}  // namespace heddle::check
