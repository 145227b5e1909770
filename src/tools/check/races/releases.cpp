#include "tools/check/races/releases.h"

namespace heddle::check {

void Releases::release(uint64_t flag, uint32_t block, Extent extent, const Knowledge& known) {
  const std::lock_guard lock(mutex_);
  isEmpty_ = false;
  Flag& state = flags_[flag];
  if (state.name == 0) state.name = flags_.size();
  if (extent == Extent::Block || hasNarrowAcquires_) state.ofBlocks[block].join(known);
  if (extent == Extent::Block) return;
  state.ofGrid.seen.absorb(known.seen, state.name);
  state.ofGrid.proxied.join(known.proxied);
  if (flag == barrier_.flag && barrier_.blocks != 0 && ++barrier_.arrivals % barrier_.blocks == 0)
    barrier_.ended = state.ofGrid;
}

void Releases::acquire(uint64_t flag, uint32_t block, Extent extent, Knowledge& known) {
  const std::lock_guard lock(mutex_);
  const auto found = flags_.find(flag);
  if (found == flags_.end()) return;
  const Flag& state = found->second;
  if (const auto own = state.ofBlocks.find(block); own != state.ofBlocks.end()) known.join(own->second);
  if (extent == Extent::Block) return;
  if (flag == barrier_.flag && barrier_.blocks != 0) return known.join(barrier_.ended);
  known.seen = state.ofGrid.seen.joinedWith(known.seen, state.name);
  known.proxied.join(state.ofGrid.proxied);
}

}  // namespace heddle::check
