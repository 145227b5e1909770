#include "tools/check/streams/stream_order.h"

#include <algorithm>
#include <utility>

namespace heddle::check {

using device::StreamKind;

uint64_t StreamClock::at(size_t stream) const {
  const auto found = std::ranges::lower_bound(counts_, stream, {}, &Count::stream);
  return found != counts_.end() && found->stream == stream ? found->done : 0;
}

uint64_t StreamClock::advance(size_t stream) {
  auto found = std::ranges::lower_bound(counts_, stream, {}, &Count::stream);
  if (found == counts_.end() || found->stream != stream) found = counts_.insert(found, {stream, 0});
  return ++found->done;
}

void StreamClock::merge(const StreamClock& other) {
  std::vector<Count> added;
  auto own = counts_.begin();
  for (const Count& count : other.counts_) {
    own = std::find_if(own, counts_.end(), [&](const Count& each) { return each.stream >= count.stream; });
    if (own != counts_.end() && own->stream == count.stream) {
      own->done = std::max(own->done, count.done);
    } else {
      added.push_back(count);
    }
  }
  if (added.empty()) return;
  const std::vector<Count> known = std::exchange(counts_, {});
  std::ranges::merge(known, added, std::back_inserter(counts_), {}, &Count::stream, &Count::stream);
}

StreamOrder::State& StreamOrder::stateOf(device::Stream& stream) {
  if (const auto known = indices_.find(&stream); known != indices_.end() && !states_[known->second].stream.expired()) {
    if (states_[known->second].stream.lock().get() == &stream) return states_[known->second];
  }
  const auto isOver = [&](const State& old) {
    return old.stream.expired() && host_.at(old.index) >= old.clock.at(old.index);
  };
  const size_t index = std::ranges::find_if(states_, isOver) - states_.begin();
  if (index == states_.size()) states_.emplace_back();
  indices_[&stream] = index;
  return states_[index] = {.stream = stream.weak_from_this(),
                           .device = &stream.device(),
                           .kind = stream.kind(),
                           .index = 2 * index,
                           .number = stream.kind() == StreamKind::Legacy ? 0 : ++numbered_,
                           .clock = host_};
}

bool StreamOrder::areCoupled(const State& one, const State& other) {
  return one.device == other.device && std::min(one.kind, other.kind) == StreamKind::Legacy &&
         std::max(one.kind, other.kind) != StreamKind::NonBlocking;
}

StreamOrder::State& StreamOrder::caughtUp(device::Stream& stream) {
  State& state = stateOf(stream);
  state.clock.merge(host_);
  for (const State& other : states_) {
    if (areCoupled(state, other)) state.clock.merge(other.clock);
  }
  return state;
}

void StreamOrder::add(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  stateOf(stream);
}

void StreamOrder::place(device::Stream* stream, Work& work) {
  if (stream == nullptr) return;
  const std::lock_guard lock(mutex_);
  State& state = caughtUp(*stream);
  work.isPlaced = std::ranges::none_of(states_, &State::isOpaque);
  work.stream = state.graphs.empty() ? state.index : branchAfter(state.clock);
  work.number = state.clock.advance(work.stream);
  if (!state.graphs.empty()) branchEnds_[work.stream / 2] = work.number;
  work.clock = state.clock;
  work.isSolitary = state.graphs.empty() && std::ranges::all_of(states_, [&](const State& other) {
                      const bool isOver =
                          other.stream.expired() && work.clock.at(other.index) >= other.clock.at(other.index);
                      return &other == &state || isOver || areCoupled(state, other);
                    });
  work.event.stream = state.number;
  work.event.streamIsNonBlocking = state.kind == StreamKind::NonBlocking;
}

StreamClock StreamOrder::record(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  return caughtUp(stream).clock;
}

StreamClock StreamOrder::endOf(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  return stream.kind() == StreamKind::Legacy ? caughtUp(stream).clock : stateOf(stream).clock;
}

void StreamOrder::wait(device::Stream& stream, const StreamClock& clock) {
  const std::lock_guard lock(mutex_);
  caughtUp(stream).clock.merge(clock);
}

void StreamOrder::waitOpaquely(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  State& state = stateOf(stream);
  state.isOpaque = true;
  // It may be waiting for any of it.
  for (const State& other : states_) state.clock.merge(other.clock);
}

size_t StreamOrder::branchAfter(const StreamClock& clock) {
  size_t branch = 0;
  while (branch < branchEnds_.size() && clock.at(2 * branch + 1) != branchEnds_[branch]) ++branch;
  if (branch == branchEnds_.size()) branchEnds_.push_back(0);
  return 2 * branch + 1;
}

void StreamOrder::startGraph(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  State& state = caughtUp(stream);
  state.graphs.push_back({state.clock});
}

void StreamOrder::enterNode(device::Stream& stream, size_t node, std::span<const size_t> after) {
  const std::lock_guard lock(mutex_);
  State& state = stateOf(stream);
  Graph& graph = state.graphs.back();
  if (graph.node) graph.ends[*graph.node] = state.clock;
  graph.node = node;
  state.clock = graph.start;
  for (const size_t earlier : after) state.clock.merge(graph.ends[earlier]);
}

void StreamOrder::endGraph(device::Stream& stream) {
  const std::lock_guard lock(mutex_);
  State& state = stateOf(stream);
  for (const auto& [node, end] : state.graphs.back().ends) state.clock.merge(end);
  state.graphs.pop_back();
  // So that the stream's own count says whether the graph is done.
  if (state.graphs.empty()) state.clock.advance(state.index);
}

void StreamOrder::tellHost(const StreamClock& clock) {
  const std::lock_guard lock(mutex_);
  host_.merge(clock);
}

void StreamOrder::tellHost(const device::Device& device) {
  const std::lock_guard lock(mutex_);
  for (State& state : states_) {
    if (state.device != &device) continue;
    host_.merge(state.clock);
    state.isOpaque = false;
  }
}

bool StreamOrder::isKnownToHost(const Work& work) {
  const std::lock_guard lock(mutex_);
  return work.isWithin(host_);
}

StreamClock StreamOrder::host() {
  const std::lock_guard lock(mutex_);
  return host_;
}

}  // namespace heddle::check
