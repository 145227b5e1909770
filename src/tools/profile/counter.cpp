#include "tools/profile/counter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/execute/lanes.h"
#include "device/memory/address.h"

namespace heddle::profile {
namespace {

constexpr uint64_t kMixer = 0xd6e8feb86659fd93;
constexpr unsigned kAtomicSlotBits = 8;

/// The L1 cache as one block sees it: it starts empty. Warps run one after another here and side by side on a GPU, so
/// the block gets the whole capacity. What blocks share is left to the cache model.
class BlockCache {
 public:
  /// The sectors that were not there. `salt` tells blocks apart.
  uint8_t fetch(uint64_t line, uint8_t sectors, uint64_t salt) {
    uint64_t& slot = slots_[line * 0x9e3779b97f4a7c15 >> 52];
    const uint64_t tag = (line ^ salt) << 4;
    const uint8_t present = (slot ^ tag) < 16 ? slot & 15 : 0;
    slot = tag | present | sectors;
    return sectors & ~present;
  }

 private:
  std::array<uint64_t, 4096> slots_ = {};
};

}  // namespace

struct CounterScratch {
  FootprintMemo memo;
  BlockCache cache;
};

namespace {

/// One for each thread, since thousands of blocks may be resident. It is too large for static thread-local storage.
CounterScratch& threadScratch() {
  static thread_local CounterScratch* scratch = nullptr;
  // A static destructor may still launch after the main thread's owner has gone. It then gets one that is never freed.
  struct Owner {
    ~Owner() { delete std::exchange(scratch, nullptr); }
  };
  static thread_local const Owner owner;
  if (scratch == nullptr) scratch = new CounterScratch;
  return *scratch;
}

/// Two slices of the L2 cache share each kibibyte, by turns of 256 bytes.
uint64_t sliceOf(uint64_t line) { return line / 8 * 2 + line / 2 % 2; }

uint64_t& slotOf(std::vector<uint64_t>& table, uint64_t key) {
  if (table.empty()) table.resize(1 << kAtomicSlotBits);
  return table[key * 0x9e3779b97f4a7c15 >> (64 - kAtomicSlotBits)];
}

/// std::popcount is a call on a baseline x86-64.
uint32_t countSectors(uint8_t sectors) { return 0x4332322132212110 >> 4 * sectors & 15; }
uint32_t countLanes(uint32_t lanes) { return lanes == ~0U ? abi::kWarpSize : std::popcount(lanes); }

}  // namespace

BlockCounter::BlockCounter(const Listing& listing, const SiteMap& sites, Tally& tally)
    : listing_(listing), sites_(sites), tally_(tally), scratch_(threadScratch()) {}

void BlockCounter::startBlock(uint64_t launch, uint64_t block, uint32_t warps) {
  block_ = block;
  salt_ = (launch * kMixer + block + 1) * kMixer;
  warpCount_ = warps;
  bulkCopies_ = 0;
  for (Warp& warp : std::span(warps_.data(), warps)) warp.weight = warp.moment = warp.partyCount = 0;
}

void BlockCounter::endBlock() {
  const uint64_t weight =
      std::ranges::max_element(warps_.data(), warps_.data() + warpCount_, {}, &Warp::weight)->weight;
  ++tally_.blocks;
  tally_.blockWeights += weight;
  tally_.heaviestBlock = std::max(tally_.heaviestBlock, weight);
}

void BlockCounter::countAccess(uint32_t index, const abi::Probe& probe) {
  const SiteMap::Access& access = sites_.accesses[index];
  AccessTally& tally = tally_.accesses[index];

  uint64_t firstLine = 0;
  const Footprint& footprint = scratch_.memo.find(access.rule, access.bytes, access.shift, probe, firstLine);
  ++tally.requests;
  tally.cost += footprint.cost;
  tally.ideal += footprint.ideal;
  tally.cycles += footprint.cycles;
  tally.lanes += countLanes(probe.lanes);
  if (const uint32_t rank = footprint.cost - footprint.ideal + 1; rank > tally.worstRank) [[unlikely]] {
    tally.worstRank = rank;
    tally.worstCost = footprint.cost;
    tally.worst = {block_, probe.warp, probe.lanes};
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane)
      tally.worstAddresses[lane] = probe.value(lane) - access.shift;
  }
  if (!isGlobal(access.kind)) return;

  const bool usesL1 = access.kind == AccessKind::GlobalLoad && !access.skipsL1;
  const uint32_t moment = warps_[probe.warp].moment++;
  uint32_t lines = 0;
  uint32_t sectors = 0;
  for (const LineTouch& touch : std::span(footprint.lines.data(), footprint.lineCount)) {
    const uint64_t line = firstLine + touch.line;
    const uint8_t missing = usesL1 ? scratch_.cache.fetch(line, touch.sectors, salt_) : touch.sectors;
    if (missing == 0) continue;
    ++lines;
    sectors += countSectors(missing);
    if (tally_.trace.follows(line)) {
      const uint32_t missingWords = (missing * 0x204081U & 0x01010101U) * 0xff;
      tally_.trace.add({line, block_, moment, index, touch.words & missingWords, probe.warp});
    }
    if (access.kind != AccessKind::GlobalAtomic) continue;
    const uint32_t passes = access.isCombined ? 1 : touch.passes;
    slotOf(tally_.slicePasses, sliceOf(line)) += passes;
    slotOf(tally_.sectorPasses, line) += passes / touch.sectorCount;
    tally.passes += passes;
  }
  if (lines == 0) return;
  tally.l2Lines += lines;
  tally.l2Sectors += sectors;
  tally.partialSectors += footprint.partialSectors;
  tally.scatteredLines += std::min(lines, footprint.scatteredLines);
  ++tally.missingRequests[probe.warp];
}

void BlockCounter::countIssue(uint32_t site, const device::AsyncIssue& issue) {
  const auto [role, index] = sites_.sites[site];
  if (role != SiteMap::Site::Role::Bulk || issue.isRepeated) return;
  AccessTally& tally = tally_.accesses[index];
  const uint32_t warp = issue.thread / abi::kWarpSize;
  ++tally.requests;
  ++tally.missingRequests[warp];
  if (issue.mbarrier) tally.mbarriers |= uint64_t{1} << *issue.mbarrier / sizeof(uint64_t) % 64;
  for (const device::Span& span : issue.spans) {
    if (span.space == abi::Space::Shared) {
      tally.cycles += span.bytes / kLineBytes;
      continue;
    }
    tally.cost += span.bytes;
    tally.ideal += span.bytes;
    for (uint64_t at = span.address, end = at + span.bytes; at < end; at = device::roundUp(at + 1, kLineBytes)) {
      const uint64_t line = at / kLineBytes, stop = std::min<uint64_t>(end - line * kLineBytes, kLineBytes);
      const uint32_t words = device::lowBits((stop + 3) / 4) & ~device::lowBits(at % kLineBytes / 4);
      ++tally.l2Lines;
      tally.l2Sectors += countSectors(sectorsOf(words));
      if (tally_.trace.follows(line)) tally_.trace.add({line, block_, bulkCopies_, index, words, warp});
    }
  }
  ++bulkCopies_;
}

void BlockCounter::countReach(uint32_t stretch, const abi::Probe& probe) {
  StretchTally& tally = tally_.stretches[stretch];
  Warp& warp = warps_[probe.warp];
  ++tally.executions[probe.warp];
  tally.lanes += countLanes(probe.lanes);
  warp.weight += sites_.weights[stretch];
  if (warp.partyCount != 0 && warp.parties[warp.partyCount - 1].lanes == probe.lanes) {
    --warp.partyCount;
  } else {
    takeFromParties(warp, probe);
  }
  warp.parties[warp.partyCount++] = {probe.lanes, stretch, 0};
}

/// A branch has diverged when some of the lanes that reached it turn up without the others.
void BlockCounter::takeFromParties(Warp& warp, const abi::Probe& probe) {
  uint32_t kept = 0;
  for (Party party : std::span(warp.parties.data(), warp.partyCount)) {
    const uint32_t staying = party.lanes & ~probe.lanes;
    if (staying == 0) continue;
    if (staying != party.lanes && party.hasSplit == 0 && listing_.stretches[party.stretch].forks) {
      StretchTally& tally = tally_.stretches[party.stretch];
      if (tally.divergent++ == 0) {
        tally.split = {block_, probe.warp, party.lanes};
        tally.firstLanes = party.lanes & probe.lanes;
      }
      party.hasSplit = 1;
    }
    party.lanes = staying;
    warp.parties[kept++] = party;
  }
  warp.partyCount = kept;
}

}  // namespace heddle::profile
