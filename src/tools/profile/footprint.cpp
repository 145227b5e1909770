// bench/calibrate/counting.cu asks an H100 about each of these rules.
#include "tools/profile/footprint.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace heddle::profile {
namespace {

constexpr uint32_t kBanks = 32;
constexpr uint32_t kAllLanes = ~0U;
constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;

uint32_t divideUp(uint32_t count, uint32_t size) { return (count + size - 1) / size; }

/// Numbers up to 32 distinct keys in the order in which they come.
class Numbering {
 public:
  uint32_t count() const { return count_; }

  uint32_t numberOf(uint64_t key) {
    for (uint32_t slot = key * kGolden >> 57;; slot = (slot + 1) % slots_.size()) {
      if (slots_[slot] == 0) {
        keys_[count_] = key;
        slots_[slot] = ++count_;
      }
      if (keys_[slots_[slot] - 1] == key) return slots_[slot] - 1;
    }
  }

 private:
  std::array<uint8_t, 128> slots_ = {};
  std::array<uint64_t, abi::kWarpSize> keys_;
  uint32_t count_ = 0;
};

struct BankUse {
  uint32_t wavefronts = 0;
  uint32_t distinct = 0;
};

/// Lanes that go together. Each touches one unit, which is a word or, if wider, its access.
BankUse useBanks(uint32_t unitBytes, uint32_t lanes, const LaneAddresses& addresses, bool sharesUnits) {
  const int shift = std::countr_zero(unitBytes);
  Numbering units;
  std::array<uint8_t, kBanks> depths = {};
  BankUse use;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t unit = addresses[std::countr_zero(lanes)] >> shift;
    if (sharesUnits && units.numberOf(unit) < use.distinct) continue;
    ++use.distinct;
    use.wavefronts = std::max<uint32_t>(use.wavefronts, ++depths[(unit << shift) / 4 % kBanks]);
  }
  return use;
}

/// Whether each active lane has the address of lane `l ^ distance`, if that is active.
bool isPaired(uint32_t lanes, const LaneAddresses& addresses, uint32_t distance) {
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    const uint32_t other = lane ^ distance;
    if ((lanes >> lane & lanes >> other & 1) != 0 && addresses[lane] != addresses[other]) return false;
  }
  return true;
}

void measureShared(AccessKind kind, uint32_t bytes, uint32_t lanes, const LaneAddresses& addresses, Footprint& result) {
  const uint32_t unitBytes = std::max(bytes, 4U);
  const uint32_t groupSize = kLineBytes / unitBytes;
  const auto lanesFrom = [&](uint32_t first, uint32_t count) {
    return lanes & (kAllLanes >> (abi::kWarpSize - count) << first);
  };
  for (uint32_t first = 0; first < abi::kWarpSize; first += groupSize) {
    uint32_t group = lanesFrom(first, groupSize);
    // Two groups of a wide load go together if their lanes ask for the same in pairs.
    if (kind == AccessKind::SharedLoad && bytes > 4 && first / groupSize % 2 == 0) {
      const uint32_t both = lanesFrom(first, 2 * groupSize);
      if (isPaired(both, addresses, 1) || isPaired(both, addresses, 2)) {
        group = both;
        first += groupSize;
      }
    }
    if (group == 0) continue;
    result.cost += useBanks(unitBytes, group, addresses, kind != AccessKind::SharedAtomic).wavefronts;
    ++result.ideal;
  }
  result.cycles = result.cost;
}

void countPasses(uint32_t lanes, const LaneAddresses& addresses, Numbering& lines, Footprint& result) {
  Numbering places;
  std::array<uint8_t, abi::kWarpSize> repeats = {};
  std::array<std::array<uint8_t, 4>, abi::kWarpSize> most = {};
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = addresses[std::countr_zero(lanes)];
    const uint32_t line = lines.numberOf(address / kLineBytes);
    uint8_t& inSector = most[line][address / kSectorBytes % 4];
    if (++repeats[places.numberOf(address)] <= inSector) continue;
    ++inSector;
    ++result.lines[line].passes;
  }
}

uint32_t deepestBank(std::span<const LineTouch> touches) {
  // Level n has the banks that more than n lines use.
  std::array<uint32_t, abi::kWarpSize> levels = {};
  uint32_t depth = 0;
  for (const LineTouch& touch : touches) {
    uint32_t level = 0;
    for (uint32_t rising = touch.words; rising != 0; ++level)
      rising &= std::exchange(levels[level], levels[level] | rising);
    depth = std::max(depth, level);
  }
  return depth;
}

bool isScattered(std::span<const LineTouch> touches) {
  if (touches.size() < 3) return false;
  const auto gap = [&](size_t index) { return static_cast<int64_t>(touches[index + 1].line - touches[index].line); };
  return std::min(std::abs(gap(0)), std::abs(gap(1))) > 8 && std::abs(gap(0) - gap(1)) > 8;
}

void measureGlobal(AccessKind kind, uint32_t bytes, uint32_t lanes, const LaneAddresses& addresses, Footprint& result) {
  const uint32_t accessWords = (1U << divideUp(bytes, 4)) - 1;
  Numbering lines;
  for (uint32_t rest = lanes; rest != 0; rest &= rest - 1) {
    const uint64_t address = addresses[std::countr_zero(rest)];
    const uint32_t number = lines.numberOf(address / kLineBytes);
    if (number == result.lineCount) result.lines[result.lineCount++] = {.line = address / kLineBytes};
    result.lines[number].words |= accessWords << (address / 4 % kBanks);
  }
  uint32_t words = 0;
  for (LineTouch& touch : std::span(result.lines.data(), result.lineCount)) {
    touch.sectors = sectorsOf(touch.words);
    touch.sectorCount = std::popcount(touch.sectors);
    result.cost += touch.sectorCount;
    result.partialSectors += touch.sectorCount - std::popcount(fullSectorsOf(touch.words));
    words += std::popcount(touch.words);
  }
  result.ideal = divideUp(std::min<uint32_t>(4 * words, bytes * std::popcount(lanes)), kSectorBytes);
  // The cache looks up four lines a cycle, and has the banks of shared memory.
  const std::span<const LineTouch> touches(result.lines.data(), result.lineCount);
  result.cycles = std::max(divideUp(result.lineCount, 4), deepestBank(touches));
  result.scatteredLines = isScattered(touches) ? result.lineCount : 0;
  if (kind == AccessKind::GlobalAtomic) countPasses(lanes, addresses, lines, result);
}

/// Local memory is interleaved by lane, so lanes at one offset share a line. The constant cache has one word a cycle.
void measureUniform(uint32_t bytes, uint32_t lanes, const LaneAddresses& addresses, Footprint& result) {
  Numbering places;
  for (; lanes != 0; lanes &= lanes - 1) places.numberOf(addresses[std::countr_zero(lanes)]);
  result.cost = places.count();
  result.ideal = 1;
  result.cycles = places.count() * divideUp(bytes, 4);
}

/// Whether each lane's address less `origin` is the one that is kept. Idle lanes count too, which is quicker.
bool areSame(const uint64_t* __restrict addresses, uint64_t origin, const uint64_t* __restrict kept) {
  uint64_t difference = 0;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) difference |= (addresses[lane] - origin) ^ kept[lane];
  return difference == 0;
}

}  // namespace

uint8_t sectorsOf(uint32_t words) {
  uint8_t sectors = 0;
  for (unsigned sector = 0; sector < 4; ++sector) sectors |= ((words >> 8 * sector & 0xff) != 0 ? 1 : 0) << sector;
  return sectors;
}

uint8_t fullSectorsOf(uint32_t words) { return ~sectorsOf(~words) & 0xf; }

void measureRequest(AccessKind kind, uint32_t bytes, uint32_t lanes, const LaneAddresses& addresses,
                    Footprint& result) {
  result.cost = result.ideal = result.partialSectors = result.scatteredLines = result.lineCount = 0;
  if (isGlobal(kind)) return measureGlobal(kind, bytes, lanes, addresses, result);
  if (isShared(kind)) return measureShared(kind, bytes, lanes, addresses, result);
  measureUniform(bytes, lanes, addresses, result);
}

const Footprint& FootprintMemo::find(AccessKind kind, uint32_t bytes, uint32_t shift, const abi::Probe& probe,
                                     uint64_t& firstLine) {
  // Moving a request by whole words only turns the banks. An origin far below keeps the other lanes above it.
  constexpr uint64_t kRoom = uint64_t{1} << 56;
  const uint64_t first = probe.value(std::countr_zero(probe.lanes)) - shift;
  const uint64_t inLine = first & ((isGlobal(kind) ? kLineBytes : 4) - 1);
  const uint64_t origin = first - inLine + shift - kRoom;
  firstLine = first / kLineBytes - kRoom / kLineBytes;

  const bool isIrregular = probe.stride == abi::Probe::kIrregular;
  const uint64_t shape = probe.lanes | inLine << 32 | uint64_t{bytes} << 40 | static_cast<uint64_t>(kind) << 48;
  const uint64_t spread =
      isIrregular ? probe.values[31] + 3 * probe.values[16] + 7 * probe.values[1] - 11 * first : probe.stride;
  Entry& entry = entries_[(shape + (shape >> 29) + spread * 0x10001) * kGolden >> 56];
  if (entry.shape == shape && entry.stride == probe.stride &&
      (!isIrregular || areSame(probe.values, origin, entry.addresses.data()))) {
    return entry.footprint;
  }
  entry.shape = shape;
  entry.stride = probe.stride;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) entry.addresses[lane] = probe.value(lane) - origin;
  measureRequest(kind, bytes, probe.lanes, entry.addresses, entry.footprint);
  return entry.footprint;
}

}  // namespace heddle::profile
