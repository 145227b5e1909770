#include "tools/check/tally.h"

#include <set>

namespace heddle::check {

using findings::Problem;

void Tally::Entry::widen(const void* within, findings::ByteRange span) {
  if (within != object) return;
  const findings::ByteRange before = finding.span.value_or(span);
  finding.span = {std::min(before.begin, span.begin), std::max(before.end, span.end)};
}

Tally::Entry* Tally::find(Key key) {
  const auto found = entries_.find(key);
  return found != entries_.end() ? &found->second : nullptr;
}

void Tally::absorb(Tally& other) {
  entries_.merge(other.entries_);
  for (auto& [key, rest] : other.entries_) {
    Entry& kept = entries_.at(key);
    if (rest.block < kept.block) std::swap(kept, rest);
    kept.finding.count += rest.finding.count;
    if (rest.finding.span) kept.widen(rest.object, *rest.finding.span);
  }
  other.entries_.clear();
}

std::vector<findings::Finding> Tally::take() {
  std::set<uint32_t> racing, badlyMasked;
  bool diverges = false;
  for (const auto& [key, entry] : entries_) {
    if (key.problem == Problem::Race || key.problem == Problem::AsyncRace) racing.insert({key.site, key.otherSite});
    if (key.problem == Problem::CallerNotInMask) badlyMasked.insert(key.site);
    diverges |= key.problem == Problem::DifferentBarriers;
  }
  const auto follows = [&](const Key& key) {
    if (key.problem == Problem::AbsentSourceLane) return badlyMasked.contains(key.site);
    if (key.problem == Problem::Race) return diverges;
    const bool dependsOnOrder = key.problem == Problem::UnwrittenRead || key.problem == Problem::SameValueRace;
    return dependsOnOrder && (diverges || racing.contains(key.site) || racing.contains(key.otherSite));
  };
  std::vector<findings::Finding> all;
  for (auto& [key, entry] : entries_) {
    if (!follows(key)) all.push_back(std::move(entry.finding));
  }
  entries_.clear();
  return all;
}

}  // namespace heddle::check
