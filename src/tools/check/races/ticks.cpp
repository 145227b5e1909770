#include "tools/check/races/ticks.h"

namespace heddle::check {

TickSource::Start TickSource::beginLaunch() {
  const std::lock_guard lock(mutex_);
  if (running_++ == 0) {
    for (; oldestPage_ < next_ / kPageTicks; ++oldestPage_) pages_[oldestPage_].reset();
    if (next_ > UINT32_MAX / 2) {
      next_ = kUnit;
      oldestPage_ = 0;
      ++generation_;
    }
  }
  return {++launches_, static_cast<Tick>(next_), generation_};
}

void TickSource::endLaunch() {
  const std::lock_guard lock(mutex_);
  --running_;
}

Tick TickSource::take(uint32_t count) {
  const std::lock_guard lock(mutex_);
  if (next_ + count > UINT32_MAX) return 0;
  for (uint64_t page = next_ / kPageTicks; page <= (next_ + count) / kPageTicks; ++page) {
    if (pages_[page] == nullptr) pages_[page] = std::make_unique<Owner[]>(kPageTicks / kUnit);
  }
  return std::exchange(next_, next_ + count);
}

void TickSource::assign(Tick first, uint32_t count, Owner owner) {
  for (Tick tick = first; tick < first + count; tick += kUnit)
    pages_[tick / kPageTicks][tick % kPageTicks / kUnit] = owner;
}

}  // namespace heddle::check
