#include "api/driver/memory/pool_space.h"

#include <algorithm>

#include "device/memory/slabs.h"

namespace heddle::driver {
namespace {

bool touches(const PoolSpace::Range& lower, const PoolSpace::Range& upper) {
  return lower.chunk == upper.chunk && lower.start + lower.bytes == upper.start;
}

}  // namespace

void PoolSpace::insert(const Entry& entry) {
  const auto& [range, ticket] = entry;
  byStart_.emplace(range.start, entry);
  bySize_.emplace(ticket.stream, range.bytes, range.start);
  if (ticket.stream != 0) queued_.emplace(ticket.stream, ticket.number, range.start);
  if (ticket.stream == 0 && range.bytes == range.chunk->bytes) chunks_.insert(range.start);
}

PoolSpace::Entry PoolSpace::remove(Entries::iterator entry) {
  const auto& [range, ticket] = entry->second;
  bySize_.erase({ticket.stream, range.bytes, range.start});
  queued_.erase({ticket.stream, ticket.number, range.start});
  chunks_.erase(range.start);
  return std::move(byStart_.extract(entry).mapped());
}

void PoolSpace::add(Range range, Ticket ticket) {
  const auto join = [&](Entries::iterator neighbour) {
    const Entry& other = neighbour->second;
    if (other.ticket.stream != ticket.stream || !(touches(other.range, range) || touches(range, other.range))) return;
    range.start = std::min(range.start, other.range.start);
    range.bytes += other.range.bytes;
    ticket.number = std::max(ticket.number, remove(neighbour).ticket.number);
  };
  if (const auto above = byStart_.upper_bound(range.start); above != byStart_.end()) join(above);
  if (const auto above = byStart_.upper_bound(range.start); above != byStart_.begin()) join(std::prev(above));
  insert({std::move(range), ticket});
}

PoolSpace::Entries::iterator PoolSpace::smallest(uint64_t bytes, uint64_t stream) {
  const auto found = bySize_.lower_bound({stream, bytes, 0});
  return found != bySize_.end() && std::get<0>(*found) == stream ? byStart_.find(std::get<2>(*found)) : byStart_.end();
}

/// Settled ranges and the stream's own may lie side by side. They are joined only in need, since no other stream can
/// use the result until it settles.
PoolSpace::Entries::iterator PoolSpace::joinRun(uint64_t bytes, uint64_t stream) {
  auto first = byStart_.begin();
  for (auto last = first; last != byStart_.end(); ++last) {
    const auto& [range, ticket] = last->second;
    if (ticket.stream != 0 && ticket.stream != stream) {
      first = std::next(last);
      continue;
    }
    if (last != first && !touches(std::prev(last)->second.range, range)) first = last;
    if (range.start + range.bytes - first->first < bytes) continue;
    Entry run = {{range.chunk, first->first, range.start + range.bytes - first->first}, {stream}};
    for (const auto end = std::next(last); first != end;) {
      run.ticket.number = std::max(run.ticket.number, remove(first++).ticket.number);
    }
    insert(run);
    return byStart_.find(run.range.start);
  }
  return byStart_.end();
}

std::optional<PoolSpace::Range> PoolSpace::take(uint64_t bytes, uint64_t stream, Fit fit) {
  if (fit == Fit::Cut) bytes = device::roundUp(bytes, device::kAllocationAlignment);
  auto found = smallest(bytes, stream);
  if (found == byStart_.end()) found = smallest(bytes, 0);
  if (found == byStart_.end() && fit == Fit::Cut && hasQueuedFrees()) found = joinRun(bytes, stream);
  if (found == byStart_.end()) return std::nullopt;
  auto [range, ticket] = remove(found);
  if (fit == Fit::Whole || range.bytes == bytes) return range;
  insert({{range.chunk, range.start + bytes, range.bytes - bytes}, ticket});
  return Range{range.chunk, range.start, bytes};
}

void PoolSpace::settle(Ticket ticket) {
  const Key first = {ticket.stream, 0, 0}, last = {ticket.stream, ticket.number, UINT64_MAX};
  for (auto next = queued_.lower_bound(first); next != queued_.end() && *next <= last;
       next = queued_.lower_bound(first)) {
    add(remove(byStart_.find(std::get<2>(*next))).range, {});
  }
}

uint64_t PoolSpace::dropChunk() { return chunks_.empty() ? 0 : remove(byStart_.find(*chunks_.rbegin())).range.bytes; }

}  // namespace heddle::driver
