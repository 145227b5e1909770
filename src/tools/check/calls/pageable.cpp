#include "tools/check/calls/pageable.h"

#include "os/heap.h"
#include "os/this_process.h"

namespace heddle::check {
namespace {

std::atomic<Pageable*> watchingPageable = nullptr;
thread_local bool holdsPageableLock = false;

findings::Object pageableObject(uint64_t bytes) { return {.storage = findings::Storage::Pageable, .bytes = bytes}; }

}  // namespace

/// The maps free memory too, and so come back to `onFree`.
class Pageable::Lock {
 public:
  explicit Lock(std::mutex& mutex) : guard_(mutex) { holdsPageableLock = true; }
  Lock(const Lock&) = delete;
  ~Lock() { holdsPageableLock = false; }

 private:
  std::lock_guard<std::mutex> guard_;
};

void Pageable::checkLengths(const device::CopyRequest& request) {
  for (const device::CopyRequest::End* end : {&request.to, &request.from}) {
    if (end->isSaidToBeDevice || end->address.value() == 0) continue;
    if (process_.buffers.holding(end->address.value()) != nullptr) continue;
    const std::optional<size_t> room = os::roomIfLess(end->address.pointer(), end->bytes);
    if (!room) continue;
    const findings::Event copy = {.actor = findings::Actor::Copy,
                                  .action = end == &request.to ? findings::Action::Write : findings::Action::Read,
                                  .call = calls_.place(),
                                  .address = end->address.value(),
                                  .bytes = end->bytes};
    process_.log.add(
        {.problem = findings::Problem::PageableOverrun, .events = {copy}, .object = pageableObject(*room)});
  }
}

void Pageable::watch(const void* start, uint64_t bytes, std::shared_ptr<const Work> work) {
  // Another thread may hold the lock at the moment of a fork.
  if (watchingPageable.exchange(this) == nullptr) os::callInForkedChild([] { watchingPageable = nullptr; });
  os::watchFrees([](const void* block, size_t room, const void* caller) {
    if (Pageable* pageable = watchingPageable; pageable != nullptr && !holdsPageableLock)
      pageable->onFree(block, room, caller);
  });
  Watched watched = {.bytes = bytes, .named = calls_.place(), .work = std::move(work)};
  const Lock lock(mutex_);
  auto& all = watched.work != nullptr ? ofStreams_ : ofNodes_;
  all[start] = std::move(watched);
}

void Pageable::onFree(const void* block, size_t bytes, const void* caller) {
  const void* end = static_cast<const std::byte*>(block) + bytes;
  std::vector<Watched> inUse;
  std::vector<const void*> named;
  {
    const Lock lock(mutex_);
    for (auto at = ofStreams_.lower_bound(block); at != ofStreams_.lower_bound(end); at = ofStreams_.erase(at))
      inUse.push_back(std::move(at->second));
    for (auto at = ofNodes_.lower_bound(block); at != ofNodes_.lower_bound(end); ++at) {
      if (at->second.freed.empty()) named.push_back(at->first);
    }
  }
  if (inUse.empty() && named.empty()) return;
  const findings::HostCall here = findings::HostCall::captureNative(caller);
  for (const void* start : named) {
    const Lock lock(mutex_);
    ofNodes_[start].freed = here;
  }
  for (const Watched& watched : inUse) {
    const findings::Event freeing = {.actor = findings::Actor::Host, .action = findings::Action::Write, .call = here};
    process_.log.add({.problem = findings::Problem::FreedInFlight,
                      .events = {watched.work->event, freeing},
                      .object = pageableObject(watched.bytes)});
  }
}

void Pageable::checkNode(const Work& work, const device::Copy& copy) {
  for (const device::Rows* rows : {&copy.from, &copy.to}) {
    Watched watched;
    {
      const Lock lock(mutex_);
      const auto found = ofNodes_.find(rows->start);
      if (found == ofNodes_.end() || found->second.freed.empty()) continue;
      watched = found->second;
    }
    findings::Finding finding = {.problem = findings::Problem::FreedUnderNode,
                                 .events = {work.event, {.actor = findings::Actor::Copy, .call = watched.named}},
                                 .object = pageableObject(watched.bytes)};
    finding.events[0].action = rows == &copy.to ? findings::Action::Write : findings::Action::Read;
    finding.object->freed = watched.freed;
    process_.log.add(std::move(finding));
  }
}

void Pageable::forgetFinished() {
  if (watchingPageable == nullptr) return;
  const StreamClock host = process_.order.host();
  const Lock lock(mutex_);
  std::erase_if(ofStreams_, [&](const auto& entry) { return entry.second.work->isWithin(host); });
}

}  // namespace heddle::check
