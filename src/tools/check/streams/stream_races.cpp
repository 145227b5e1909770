#include "tools/check/streams/stream_races.h"

#include <algorithm>

#include "device/observe/debugger.h"
#include "os/memory.h"

namespace heddle::check {
namespace {

using findings::Action;

/// A program that never waits would otherwise pile them up.
constexpr size_t kMostUses = 256;
/// More single steps would slow the program.
constexpr uint32_t kMostHostSteps = 20'000;

bool conflict(Usage one, Usage other) {
  return one == Usage::Write || other == Usage::Write || (one == Usage::Read) != (other == Usage::Read);
}

std::optional<Interval> firstOverlap(std::span<const Interval> left, std::span<const Interval> right) {
  while (!left.empty() && !right.empty()) {
    const Interval both = {std::max(left[0].begin, right[0].begin), std::min(left[0].end, right[0].end)};
    if (both.begin < both.end) return both;
    std::span<const Interval>& behind = left[0].end <= right[0].end ? left : right;
    behind = behind.subspan(1);
  }
  return std::nullopt;
}

findings::Event eventOf(const Use& use) {
  findings::Event event = use.work->event;
  event.action = use.usage == Usage::Read ? Action::Read : use.usage == Usage::Atomic ? Action::Atomic : Action::Write;
  event.place = use.place;
  return event;
}

void setPages(const Buffer& buffer, Interval range, os::Protection protection) {
  const uint64_t begin = range.begin - range.begin % os::pageBytes();
  os::protect((buffer.allocation.address + begin).pointer(), device::roundUp(range.end, os::pageBytes()) - begin,
              protection);
}

}  // namespace

void StreamRaces::add(const BufferPointer& buffer, Use use) {
  const Work& work = *use.work;
  if (!work.isPlaced || use.intervals.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const Use& old : buffer->uses) {
    const Work& other = *old.work;
    if (other.isWithin(work.clock) || work.isWithin(other.clock) || !conflict(old.usage, use.usage)) continue;
    if (other.signalsDevice && work.signalsDevice) continue;
    // A copy is how the host watches or sets a flag in device memory.
    const bool hasCopy = !other.event.launch || !work.event.launch;
    if (hasCopy && (old.usage == Usage::Signal || use.usage == Usage::Signal || other.signalsHost || work.signalsHost))
      continue;
    if (const auto overlap = firstOverlap(old.intervals, use.intervals)) report(*buffer, old, eventOf(use), *overlap);
  }
  if (buffer->isFreed || work.isWithin(order_.host())) return;

  use.guardsHost = buffer->hasHostView() && use.usage != Usage::Signal && !work.signalsHost;
  const auto repeated = std::ranges::find_if(buffer->uses, [&](const Use& old) {
    return old.work->stream == work.stream && old.usage == use.usage && old.guardsHost == use.guardsHost &&
           old.intervals == use.intervals;
  });
  if (repeated != buffer->uses.end()) return void(*repeated = std::move(use));
  if (buffer->uses.size() == kMostUses) {
    buffer->uses.erase(buffer->uses.begin(), buffer->uses.begin() + kMostUses / 2);
    protectAnew(*buffer);
  }
  const Use& kept = buffer->uses.emplace_back(std::move(use));
  used_.insert(buffer);
  // Protecting pages from writes alone would open those that are closed to reads too.
  if (kept.guardsHost)
    kept.usage == Usage::Read && buffer->uses.size() > 1 ? protectAnew(*buffer) : protect(*buffer, kept);
}

void StreamRaces::protect(const Buffer& buffer, const Use& use) {
  constexpr unsigned kMostStretches = 64;
  const os::Protection protection = use.usage == Usage::Read ? os::Protection::Read : os::Protection::None;
  Interval stretch = use.intervals.front();
  unsigned stretches = 0;
  for (const Interval& next : use.intervals) {
    if (next.begin > stretch.end + os::pageBytes()) {
      if (++stretches == kMostStretches) break;
      setPages(buffer, std::exchange(stretch, next), protection);
    }
    stretch.end = next.end;
  }
  setPages(buffer, stretch, protection);
}

void StreamRaces::protectAnew(const Buffer& buffer) {
  if (!buffer.hasHostView() || buffer.isFreed) return;
  setPages(buffer, {0, buffer.bytes()}, os::Protection::ReadWrite);
  for (const bool reads : {true, false}) {
    for (const Use& use : buffer.uses) {
      if (use.guardsHost && (use.usage == Usage::Read) == reads) protect(buffer, use);
    }
  }
}

void StreamRaces::forgetFinished() {
  const std::lock_guard lock(mutex_);
  if (used_.empty()) return;
  const StreamClock host = order_.host();
  std::erase_if(used_, [&](const BufferPointer& buffer) {
    if (std::erase_if(buffer->uses, [&](const Use& use) { return use.work->isWithin(host); }) != 0)
      protectAnew(*buffer);
    return buffer->uses.empty();
  });
}

void StreamRaces::forget(const BufferPointer& buffer) {
  const std::lock_guard lock(mutex_);
  // A pool may lend the pages again.
  if (!buffer->uses.empty() && buffer->hasHostView())
    setPages(*buffer, {0, buffer->bytes()}, os::Protection::ReadWrite);
  buffer->uses.clear();
  used_.erase(buffer);
}

Use* StreamRaces::raceWithHost(Buffer& buffer, Interval range, const findings::Event& host) {
  const Usage usage = host.action == Action::Read ? Usage::Read : Usage::Write;
  // A write tells more than a read of the same work does.
  for (auto next = buffer.uses.rbegin(); next != buffer.uses.rend(); ++next) {
    Use& use = *next;
    if (use.usage == Usage::Signal || use.work->signalsHost || !conflict(use.usage, usage)) continue;
    if (const auto overlap = firstOverlap(use.intervals, {&range, 1})) {
      report(buffer, use, host, *overlap);
      return &use;
    }
  }
  return nullptr;
}

void StreamRaces::onHostUse(const BufferPointer& buffer, Interval range, const findings::Event& host) {
  const std::lock_guard lock(mutex_);
  raceWithHost(*buffer, range, host);
}

bool StreamRaces::onHostFault(const BufferPointer& buffer, const findings::Event& host, const os::Fault& fault) {
  if (static_cast<uint64_t>(host.offset) >= device::roundUp(buffer->bytes(), os::pageBytes())) return false;
  const std::lock_guard lock(mutex_);
  const Interval byte = {static_cast<uint64_t>(host.offset), static_cast<uint64_t>(host.offset) + 1};
  if (const Use* racing = raceWithHost(*buffer, byte, host)) {
    for (Use& use : buffer->uses) use.guardsHost &= use.work != racing->work;
    protectAnew(*buffer);
  } else if (!device::isDebugged() && hostSteps_ < kMostHostSteps) {
    // The work uses other bytes of this page.
    ++hostSteps_;
    fault.afterInstruction([this, buffer] {
      const std::lock_guard again(mutex_);
      protectAnew(*buffer);
    });
  }
  setPages(*buffer, byte, os::Protection::ReadWrite);
  return true;
}

void StreamRaces::report(Buffer& buffer, const Use& earlier, findings::Event later, Interval overlap) {
  findings::Finding finding = {.problem = findings::Problem::StreamRace,
                               .events = {eventOf(earlier), std::move(later)},
                               .object = buffer.described()};
  for (findings::Event& event : finding.events) {
    event.address = buffer.address() + overlap.begin;
    event.offset = static_cast<int64_t>(overlap.begin);
    event.bytes = overlap.end - overlap.begin;
    if (event.launch) finding.launch = event.launch;
  }
  log_.add(std::move(finding));
}

}  // namespace heddle::check
