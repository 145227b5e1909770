#include "tools/check/races/releases.h"

namespace heddle::check {
namespace {

constexpr size_t kMostSearchSteps = 20'000;

bool covers(const Release& release, Cell access) {
  const Tick tick = tickOf(access);
  if (tick < release.fenced.block) return true;
  if (threadOf(access) / 32 != release.warp) return false;
  return tick < release.fenced.warp || (tick < release.fenced.own && (release.lanes >> threadOf(access) % 32 & 1) != 0);
}

}  // namespace

void Releases::release(uint64_t flag, const Release& release) {
  const std::lock_guard lock(mutex_);
  isEmpty_ = false;
  Flag& state = flags_[flag];
  uint32_t& latest = state.latestOfBlock[release.block];
  if (latest != 0) {
    // A thread that spins on a lock repeats its last release at every turn.
    constexpr unsigned kLookBack = 64;
    for (uint32_t at = latest, seen = 0; at != 0 && seen < kLookBack; at = state.log[at - 1].previousOfBlock, ++seen) {
      const Release& old = state.log[at - 1].release;
      if (old.fenced == release.fenced && old.warp == release.warp && (release.lanes & ~old.lanes) == 0 &&
          old.reachesGrid == release.reachesGrid) {
        return;
      }
    }
  }
  state.log.push_back({release, latest});
  latest = state.log.size();
}

const Knowledge* Releases::acquire(uint64_t flag, uint32_t block, bool reachesGrid, const Knowledge* known) {
  const std::lock_guard lock(mutex_);
  const auto found = flags_.find(flag);
  if (found == flags_.end()) return known;
  const auto length = static_cast<uint32_t>(found->second.log.size());
  if (known != nullptr && known->flag == &found->second && known->reachesGrid == reachesGrid) {
    if (known->length == length) return known;
    known = known->left;  // The new view includes the old one.
  }
  return &nodes_.emplace_back(Knowledge{&found->second, length, block, reachesGrid, known, nullptr});
}

const Knowledge* Releases::join(const Knowledge* left, const Knowledge* right) {
  if (left == nullptr || left == right) return right;
  if (right == nullptr) return left;
  const std::lock_guard lock(mutex_);
  return &nodes_.emplace_back(Knowledge{.left = left, .right = right});
}

Releases::Answer Releases::findInLog(const Knowledge& view, Cell access, uint32_t block, size_t& steps) {
  const auto latest = view.flag->latestOfBlock.find(block);
  Answer answer = {Answer::Unordered};
  for (uint32_t at = latest != view.flag->latestOfBlock.end() ? latest->second : 0; at != 0 && steps < kMostSearchSteps;
       ++steps) {
    const Entry& entry = view.flag->log[at - 1];
    if (at <= view.length && covers(entry.release, access)) {
      if (view.sees(entry.release)) return {Answer::Ordered, entry.release.fenced.block};
      answer.kind = Answer::OutOfScope;
    }
    at = entry.previousOfBlock;
  }
  return answer;
}

Releases::Answer Releases::find(Cell access, uint32_t block, const Knowledge* ofThread, const Knowledge* ofBlock) {
  if (ofThread == nullptr && ofBlock == nullptr) return {Answer::Unordered};
  const std::lock_guard lock(mutex_);
  const uint64_t search = ++searches_;
  queue_.clear();
  const auto visit = [&](const Knowledge* node) {
    if (node != nullptr && std::exchange(node->search, search) != search) queue_.push_back(node);
  };
  visit(ofThread);
  visit(ofBlock);
  Answer answer = {Answer::Unordered};
  size_t steps = 0;
  // First all that the thread saw itself, then what those who released it had seen, and so on.
  for (size_t next = 0, expanded = 0; expanded < queue_.size() && steps < kMostSearchSteps; ++steps) {
    if (next < queue_.size()) {
      const Knowledge& node = *queue_[next++];
      visit(node.left);
      visit(node.right);
      const Answer here = node.flag != nullptr ? findInLog(node, access, block, steps) : answer;
      if (here.kind == Answer::Ordered) return here;
      answer.kind = std::max(answer.kind, here.kind);
      continue;
    }
    const Knowledge& node = *queue_[expanded++];
    if (node.flag == nullptr) continue;
    Flag& flag = *node.flag;
    if (std::exchange(flag.search, search) != search) flag.searchedLength = 0;
    bool seesAll = true;
    for (uint32_t at = node.length; at > flag.searchedLength && steps < kMostSearchSteps; --at, ++steps) {
      const Release& release = flag.log[at - 1].release;
      seesAll &= node.sees(release);
      if (!node.sees(release)) continue;
      visit(release.fenced.ofThread);
      visit(release.fenced.ofBlock);
    }
    if (seesAll) flag.searchedLength = std::max(flag.searchedLength, node.length);
  }
  return steps < kMostSearchSteps ? answer : Answer{Answer::Ordered};
}

}  // namespace heddle::check
