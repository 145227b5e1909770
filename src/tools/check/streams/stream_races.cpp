#include "tools/check/streams/stream_races.h"

#include <algorithm>

#include "device/observe/debugger.h"
#include "os/memory.h"

namespace heddle::check {
namespace {

using findings::Action;

/// Each takes some microseconds.
constexpr uint32_t kMostHostSteps = 4'000'000;

/// The values of Buffer::closedPages.
constexpr uint8_t kClosedToWrites = 1, kClosedToAll = 2;
constexpr std::array kProtections = {os::Protection::ReadWrite, os::Protection::Read, os::Protection::None};

/// Whether the two may have ordered themselves through a flag in memory.
bool maySignal(const Use& one, const Use& other) {
  const Work &first = *one.work, &second = *other.work;
  if (first.signalsDevice && second.signalsDevice && (one.stage == Stage::Ordinary || other.stage == Stage::Ordinary))
    return true;
  // A copy is how the host watches or sets a flag in device memory.
  return (!first.event.launch || !second.event.launch) &&
         (one.usage == Usage::Signal || other.usage == Usage::Signal || first.signalsHost || second.signalsHost);
}

findings::Event eventOf(const Use& use) {
  findings::Event event = use.work->event;
  event.action = use.usage == Usage::Read ? Action::Read : use.usage == Usage::Atomic ? Action::Atomic : Action::Write;
  event.place = use.place;
  return event;
}

auto keyOf(const Use& use) {
  return std::tuple(use.usage, use.stage, use.intervals.front().begin, use.intervals.back().end);
}

/// A use that races with the host's, and where.
std::pair<const Use*, Interval> raceWithHost(const Buffer& buffer, Interval range, Usage usage) {
  for (const auto& [stream, uses] : buffer.uses) {
    // A write tells more than a read of the same work does.
    for (auto use = uses.all.rbegin(); use != uses.all.rend(); ++use) {
      if (use->usage == Usage::Signal || use->work->signalsHost || !conflict(use->usage, usage)) continue;
      if (const auto overlap = firstOverlap(use->intervals, {&range, 1})) return {&*use, *overlap};
    }
  }
  return {};
}

Usage usageOf(const findings::Event& host) { return host.action == Action::Read ? Usage::Read : Usage::Write; }

bool protectPages(const Buffer& buffer, Interval pages, uint8_t closed) {
  return os::protect((buffer.allocation.address + pages.begin * os::pageBytes()).pointer(),
                     (pages.end - pages.begin) * os::pageBytes(), kProtections.at(closed));
}

void openAll(Buffer& buffer) {
  if (!buffer.closedPages.empty()) protectPages(buffer, {0, buffer.closedPages.size()}, 0);
  buffer.closedPages.clear();
}

}  // namespace

void StreamRaces::add(const BufferPointer& buffer, Use use) {
  if (!use.work->isPlaced || use.intervals.empty()) return;
  const std::lock_guard lock(mutex_);
  const Work& work = *use.work;
  for (const auto& [stream, uses] : buffer->uses) {
    if (!work.descent || stream != work.stream) compare(*buffer, uses, use);
  }
  if ((work.descent || use.stage == Stage::Parental) && !buffer->isFreed) {
    used_.insert(buffer);
    if (const auto race = buffer->uses[work.stream].family.add(use))
      report(*buffer, race->earlier, eventOf(use), race->overlap, findings::Ordering::ChildKernel);
  }
  if (!buffer->isFreed && !order_.isKnownToHost(*use.work)) keep(buffer, std::move(use));
}

void StreamRaces::compare(Buffer& buffer, const UseList& earlier, const Use& use) {
  const Work& work = *use.work;
  for (auto old = earlier.all.rbegin(); old != earlier.all.rend(); ++old) {
    const Work& other = *old->work;
    if (work.isWithin(other.clock)) continue;
    const bool isPrerequisite = use.stage == Stage::Overlapping && other.event.launch && other.stream == work.stream &&
                                other.number + 1 == work.number;
    if (!isPrerequisite && other.isWithin(work.clock)) break;
    // What a kernel writes shows only after the wait, but its reads are over once it lets its dependents start.
    if (isPrerequisite && old->usage == Usage::Read && !other.readsAfterRelease) continue;
    if (!conflict(old->usage, use.usage) || maySignal(*old, use)) continue;
    if (const auto overlap = firstOverlap(old->intervals, use.intervals)) {
      report(buffer, *old, eventOf(use), *overlap,
             isPrerequisite       ? findings::Ordering::NoPrerequisiteWait
             : other.isAllocation ? findings::Ordering::Allocation
                                  : findings::Ordering::Nothing);
      return;  // What came before it in that stream has the same cure.
    }
  }
}

void StreamRaces::keep(const BufferPointer& buffer, Use use) {
  const Work& work = *use.work;
  use.guardsHost = buffer->hasHostView() && use.usage != Usage::Signal && !work.signalsHost;
  if (buffer->isForHost() && buffer->isProgramsOwn && !buffer->hasHostView())
    log_.giveUp(
        "the host's use of some managed or pinned memory was not watched: that needs fewer than 5 devices, and at most "
        "12,000 such allocations");
  UseList& uses = buffer->uses[work.stream];
  const auto [latest, isNew] = uses.latest.try_emplace(keyOf(use));
  if (!isNew && latest->second->guardsHost == use.guardsHost && latest->second->intervals == use.intervals)
    uses.all.erase(latest->second);
  auto place = uses.all.end();
  while (place != uses.all.begin() && std::prev(place)->work->number > work.number) --place;
  latest->second = uses.all.insert(place, std::move(use));
  used_.insert(buffer);
  if (latest->second->guardsHost) protect(*buffer, *latest->second);
}

void StreamRaces::protect(Buffer& buffer, const Use& use) {
  // Each costs the process a mapping, of which it may have only so many. The pages between any further ones are closed
  // too, and are opened when the host touches them.
  constexpr unsigned kMostStretches = 256;
  const uint64_t pageBytes = os::pageBytes();
  const uint8_t closed = use.usage == Usage::Read ? kClosedToWrites : kClosedToAll;
  const auto close = [&](Interval pages) {
    buffer.closedPages.resize(device::roundUp(buffer.bytes(), pageBytes) / pageBytes);
    for (uint64_t page = pages.begin; page < std::min(pages.end, buffer.closedPages.size()); ++page) {
      const uint64_t first = page;
      while (page < pages.end && buffer.closedPages[page] < closed) buffer.closedPages[page++] = closed;
      if (page > first) setPages(buffer, {first, page});
    }
  };
  Interval pages = {use.intervals.front().begin / pageBytes, 0};
  unsigned stretches = 0;
  for (const Interval& next : use.intervals) {
    if (pages.end != 0 && next.begin / pageBytes > pages.end && ++stretches < kMostStretches)
      close(std::exchange(pages, {next.begin / pageBytes, 0}));
    pages.end = device::roundUp(next.end, pageBytes) / pageBytes;
  }
  close(pages);
}

void StreamRaces::setPages(Buffer& buffer, Interval pages) {
  if (pages.end > buffer.closedPages.size() || protectPages(buffer, pages, buffer.closedPages[pages.begin])) return;
  log_.giveUp("the process has too many mappings (vm.max_map_count) for the host's use of memory to be watched");
  openAll(buffer);
}

void StreamRaces::protectAnew(Buffer& buffer) {
  openAll(buffer);
  for (const auto& [stream, uses] : buffer.uses) {
    for (const Use& use : uses.all) {
      if (use.guardsHost) protect(buffer, use);
    }
  }
}

void StreamRaces::forgetFinished() {
  const std::lock_guard lock(mutex_);
  if (used_.empty()) return;
  const StreamClock host = order_.host();
  std::erase_if(used_, [&](const BufferPointer& buffer) {
    bool hasChanged = false;
    for (auto& [stream, uses] : buffer->uses) {
      for (; !uses.all.empty() && uses.all.front().work->isWithin(host); uses.all.pop_front()) {
        const auto latest = uses.latest.find(keyOf(uses.all.front()));
        if (latest != uses.latest.end() && latest->second == uses.all.begin()) uses.latest.erase(latest);
        hasChanged |= uses.all.front().guardsHost;
      }
    }
    std::erase_if(buffer->uses, [](const auto& entry) { return entry.second.all.empty(); });
    if (hasChanged || buffer->uses.empty()) protectAnew(*buffer);
    return buffer->uses.empty();
  });
}

void StreamRaces::forget(const BufferPointer& buffer) {
  const std::lock_guard lock(mutex_);
  openAll(*buffer);  // A pool may lend the pages again.
  buffer->uses.clear();
  used_.erase(buffer);
}

void StreamRaces::onHostUse(const BufferPointer& buffer, Interval range, const findings::Event& host) {
  const std::lock_guard lock(mutex_);
  if (const auto [use, overlap] = raceWithHost(*buffer, range, usageOf(host)); use != nullptr)
    report(*buffer, *use, host, overlap);
}

bool StreamRaces::onHostFault(const BufferPointer& buffer, const findings::Event& host, const os::Fault& fault) {
  const auto offset = static_cast<uint64_t>(host.offset);
  const uint64_t pageBytes = os::pageBytes(), page = offset / pageBytes;
  if (offset >= device::roundUp(buffer->bytes(), pageBytes)) return false;
  const std::lock_guard lock(mutex_);
  if (const auto [racing, overlap] = raceWithHost(*buffer, {offset, offset + 1}, usageOf(host)); racing != nullptr) {
    report(*buffer, *racing, host, overlap);
    for (Use& use : buffer->uses[racing->work->stream].all) use.guardsHost &= use.work != racing->work;
    protectAnew(*buffer);
  } else if (raceWithHost(*buffer, {page * pageBytes, (page + 1) * pageBytes}, Usage::Write).first != nullptr) {
    stepOver(buffer, page, fault);  // The work uses other bytes of this page.
  }
  if (page < buffer->closedPages.size() && std::ranges::count(stepping_, std::pair(buffer, page)) == 0) {
    buffer->closedPages[page] = 0;
    setPages(*buffer, {page, page + 1});
  } else if (!protectPages(*buffer, {page, page + 1}, 0)) {
    openAll(*buffer);
  }
  return true;
}

void StreamRaces::stepOver(const BufferPointer& buffer, uint64_t page, const os::Fault& fault) {
  if (device::isDebugged()) return;
  if (hostSteps_ == kMostHostSteps) {
    return log_.giveUp(
        "the host made over 4,000,000 accesses to pages of which queued work used other bytes, and such pages were "
        "then no longer watched");
  }
  ++hostSteps_;
  if (std::ranges::count(stepping_, std::pair(buffer, page)) == 0) stepping_.emplace_back(buffer, page);
  fault.afterInstruction([this] {
    const std::lock_guard lock(mutex_);
    for (const auto& [opened, number] : std::exchange(stepping_, {})) setPages(*opened, {number, number + 1});
  });
}

void StreamRaces::report(Buffer& buffer, const Use& earlier, findings::Event later, Interval overlap,
                         findings::Ordering ordering) {
  findings::Finding finding = {.problem = findings::Problem::StreamRace,
                               .events = {eventOf(earlier), std::move(later)},
                               .object = buffer.described(),
                               .ordering = ordering};
  for (findings::Event& event : finding.events) {
    event.address = buffer.address() + overlap.begin;
    event.offset = static_cast<int64_t>(overlap.begin);
    event.bytes = overlap.end - overlap.begin;
    if (event.launch) finding.launch = event.launch;
  }
  log_.add(std::move(finding));
}

}  // namespace heddle::check
