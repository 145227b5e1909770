#include "tools/check/memory/quick_access.h"

#include <cstring>
#include <utility>

#include "device/execute/lanes.h"
#include "os/cpu.h"

namespace heddle::check {
namespace {

using Path = SiteState::Path;

/// Eight cells. The compiler cuts it into the CPU's registers.
using Octet = uint64_t __attribute__((vector_size(64)));
using OctetTest = int64_t __attribute__((vector_size(64)));
constexpr Octet kOctetIndices = {0, 1, 2, 3, 4, 5, 6, 7};

[[gnu::always_inline]] inline bool anyOf(const OctetTest& test) {
#if __has_builtin(__builtin_reduce_or)
  return __builtin_reduce_or(test) != 0;
#else
  return (test[0] | test[1] | test[2] | test[3] | test[4] | test[5] | test[6] | test[7]) != 0;
#endif
}

template <class T>
[[gnu::always_inline]] inline T loadFrom(const void* memory) {
  T value;
  std::memcpy(&value, memory, sizeof value);
  return value;
}

/// Idle lanes get back what they had. If another worker has changed that meanwhile, a race may be missed there.
[[gnu::always_inline]] inline void storeWhere(const OctetTest& active, Cell* cells, const Octet& value) {
  const Octet blended = active ? value : loadFrom<Octet>(cells);
  std::memcpy(cells, &blended, sizeof blended);
}

/// What a word's `recent` and `earlier` become when `mine` reads it.
template <class T>
[[gnu::always_inline]] inline std::pair<T, T> withReader(const Horizon& horizon, const T& mine, const T& recent,
                                                         const T& earlier) {
  const T none = {}, thread = mine & kCellThread;
  const T ofRecent = horizon.distance(recent, thread);
  const T ofEarlier = (recent & kCellHasEarlier) != 0 ? horizon.distance(earlier, thread) : none;
  return {(ofRecent | ofEarlier) != 0 ? mine | kCellHasEarlier : mine, ofEarlier > ofRecent ? earlier : recent};
}

template <Path kPath, unsigned kBytes>
class WarpAccess {
 public:
  [[gnu::always_inline]] WarpAccess(const abi::Probe& probe, const SiteState& state, const Horizon& horizon)
      : probe_(probe),
        start_(state.region->start),
        places_(state.region->bytes - std::min<uint64_t>(state.region->bytes, kBytes - 1)),
        origin_(state.region->origin),
        writtenEnd_(state.region->writtenEnd),
        marks_(state.region->marks),
        cells_(state.region->cells),
        hasReaders_(state.region->hasReaders),
        looksPastWrites_(kPath == Path::Load && state.region->hasStrongWriters),
        isShared_(state.isShared),
        footprint_(state.footprint),
        lastWord_(state.lastWord),
        horizon_(horizon),
        mine_(makeCell(horizon.first + horizon.span, probe.site, 0, probe.warp * abi::kWarpSize)) {}

  /// The commonest case of all, in as little code as may be: a whole warp, side by side, on words at rest.
  [[gnu::always_inline]] bool checkWholeRun() {
    if constexpr (kBytes >= 4 && kBytes <= 16 && kPath != Path::Atomic) {
      return probe_.stride == kBytes && probe_.lanes == ~0U && checkRun<32, true>(probe_.first, 0, ~0U);
    }
    return false;
  }

  [[gnu::always_inline]] uint32_t check() {
    const uint32_t lanes = probe_.lanes;
    if constexpr (kBytes >= 4 && kBytes <= 16 && kPath != Path::Atomic) {
      if (probe_.stride == kBytes) return checkRun<32>(probe_.first, 0, lanes) ? 0 : lanes;
      if (probe_.stride == abi::Probe::kIrregular && halvesAreRuns()) {
        const uint64_t low = probe_.values[0], high = probe_.values[16];
        if (high == low + 16 * kBytes) return checkRun<32>(low, 0, lanes) ? 0 : lanes;
        uint32_t rest = 0;
        for (const uint32_t first : {0, 16}) {
          const uint32_t half = lanes >> first & 0xffff;
          if (half != 0 && !checkRun<16>(probe_.values[first], first, half)) rest |= half << first;
        }
        return rest;
      }
    }
    if (probe_.stride == 0) return checkUniform();
    if (probe_.stride == abi::Probe::kIrregular)
      return checkLanes(lanes, [&](uint32_t lane) { return probe_.values[lane]; });
    return checkLanes(lanes,
                      [first = probe_.first, stride = probe_.stride](uint32_t lane) { return first + lane * stride; });
  }

 private:
  static constexpr unsigned kWords = (kBytes + 3) / 4;
  static constexpr bool kReads = kPath != Path::Store;

  /// As in a block that is 16 threads wide.
  [[gnu::always_inline]] bool halvesAreRuns() const {
    OctetTest differs = {};
    for (unsigned lane = 0; lane < abi::kWarpSize; lane += 8) {
      const Octet expected = probe_.values[lane & 16] + (kOctetIndices + lane % 16) * kBytes;
      differs |=
          loadFrom<Octet>(probe_.values + lane) != expected && (probe_.lanes & (1 << (kOctetIndices + lane))) != 0;
    }
    return !anyOf(differs);
  }

  /// `kLanes` lanes from `firstLane` on lie side by side from `address` on. Bit 0 of `lanes` is for the first.
  template <unsigned kLanes, bool kOnlyAtRest = false>
  [[gnu::always_inline]] bool checkRun(uint64_t address, uint32_t firstLane, uint32_t lanes) {
    const uint32_t lowest = std::countr_zero(lanes), count = std::bit_width(lanes) - lowest;
    const uint64_t begin = address + lowest * kBytes, last = begin + (count - 1) * kBytes;
    if (begin - start_ >= places_ || last - start_ >= places_ || address % kBytes != 0) return false;
    const bool hasHoles = lanes >> lowest != device::lowBits(count);
    const int64_t word = static_cast<int64_t>(address - origin_) >> 2;
    if (kReads && last + kBytes > writtenEnd_ && !areWritten(word + lowest * kWords, count * kWords)) return false;
    if (kPath != Path::QuietLoad && !recordRun<kLanes, kOnlyAtRest>(word, mine_ + kCellBytes + firstLane, lanes))
      return false;
    if (hasHoles) {
      for (const uint32_t lane : device::Bits(lanes)) noteBytes(address + lane * kBytes);
      return true;
    }
    if (!kReads && last + kBytes > writtenEnd_) {
      uint8_t* marks = marks_ + word + lowest * kWords;
      count == kLanes ? std::memset(marks, kWholeWord, kLanes * kWords)
                      : std::memset(marks, kWholeWord, count * kWords);
    }
    for (uint64_t done = 0; footprint_ != nullptr && done < count * kBytes; done += 64) {
      footprint_->add(begin - start_ + done, std::min<uint64_t>(64, count * kBytes - done));
    }
    return true;
  }

  [[gnu::always_inline]] bool areWritten(int64_t word, uint32_t count) const {
    constexpr uint64_t kEightWords = 0x0101'0101'0101'0101 * kWholeWord;
    uint64_t missing = 0;
    for (; count >= 8; count -= 8, word += 8) missing |= loadFrom<uint64_t>(marks_ + word) ^ kEightWords;
    for (; count > 0; --count, ++word) missing |= marks_[word] ^ kWholeWord;
    return missing == 0;
  }

  /// The cells of all the lanes, idle or not.
  template <unsigned kLanes>
  [[gnu::always_inline]] bool areOver(const Cell* cells) const {
    Octet latest = {};
    for (unsigned at = 0; at < kLanes * kWords; at += 8) {
      const auto octet = loadFrom<Octet>(cells + at);
      latest = latest > octet ? latest : octet;
    }
    return !anyOf(!horizon_.isOver(latest));
  }

  /// Whether they are over, or are all their lanes' own since the last tick.
  template <unsigned kLanes>
  [[gnu::always_inline]] bool areAtRest(const Cell* cells, Cell first) const {
    if (areOver<kLanes>(cells)) return true;
    Octet differences = {};
    for (unsigned at = 0; at < kLanes * kWords; at += 8) {
      differences |= loadFrom<Octet>(cells + at) ^ (first + (kOctetIndices + at) / kWords);
    }
    return !anyOf((differences & (~Cell{0} << 32 | kCellHasEarlier | kCellThread)) != 0);
  }

  template <unsigned kLanes, bool kOnlyAtRest>
  [[gnu::always_inline]] bool recordRun(int64_t word, Cell first, uint64_t lanes) {
    if (!isShared_ && kWords == 1) {
      // A tile's rows lie too far apart for the CPU to foresee the next, and a stream's cells go by too fast.
      const int64_t step = word - std::exchange(lastWord_, word), next = word + (step == kLanes ? 8 : 1) * step;
      for (unsigned at = 0; at < kLanes; at += 8) __builtin_prefetch(cells_.write + next + at, 1);
      __builtin_prefetch(marks_ + next, 1);
    }
    if (looksPastWrites_ && !areOver<kLanes>(cells_.write + word)) return false;
    const bool isAtRest = areAtRest<kLanes>(cells_.write + word, first) &&
                          (!hasReaders_ || areAtRest<kLanes>(cells_.recent + word, first));
    if (kOnlyAtRest && !isAtRest) return false;
    const auto forEachOctet = [&](auto visit) __attribute__((always_inline)) {
      OctetTest any = {};
      for (unsigned at = 0; at < kLanes * kWords; at += 8) {
        const Octet lane = (kOctetIndices + at) / kWords;
        const OctetTest active = (lanes & (1 << lane)) != 0;
        any |= active && visit(word + at, first + lane, active);
      }
      return anyOf(any);
    };
    const auto cellsAt = [](const Cell* cells) __attribute__((always_inline)) { return loadFrom<Octet>(cells); };
    const bool writesAreOpen =
        !isAtRest && forEachOctet([&](int64_t at, const Octet& mine, const OctetTest&) __attribute__((always_inline)) {
          return !horizon_.precedes(cellsAt(cells_.write + at), mine);
        });
    if (writesAreOpen) return false;
    const bool readsAreOpen =
        !isAtRest && hasReaders_ &&
        forEachOctet([&](int64_t at, const Octet& mine, const OctetTest&) __attribute__((always_inline)) {
          return !horizon_.bothPrecede(cellsAt(cells_.recent + at), mine);
        });
    if (readsAreOpen && !kReads) return false;
    if (!readsAreOpen) {
      forEachOctet([&](int64_t at, const Octet& mine, const OctetTest& active) __attribute__((always_inline)) {
        storeWhere(active, (kReads ? cells_.recent : cells_.write) + at, mine);
        return active;
      });
      return true;
    }
    forEachOctet([&](int64_t at, const Octet& mine, const OctetTest& active) __attribute__((always_inline)) {
      const auto [recent, earlier] =
          withReader(horizon_, mine, cellsAt(cells_.recent + at), cellsAt(cells_.earlier + at));
      storeWhere(active, cells_.earlier + at, earlier);
      storeWhere(active, cells_.recent + at, recent);
      return active;
    });
    return true;
  }

  /// Two of the lanes race with whatever any of them does.
  [[gnu::always_inline]] uint32_t checkUniform() {
    const uint32_t lanes = probe_.lanes, lowest = std::countr_zero(lanes);
    if (probe_.first - start_ >= places_) return lanes;
    uint32_t other = std::bit_width(lanes) - 1;
    if (kPath == Path::Store) {
      for (const uint32_t lane : device::Bits(lanes))
        other = probe_.stored[lane] != probe_.stored[lowest] ? lane : other;
    }
    const uint32_t two = device::bitAt(lowest) | device::bitAt(kPath == Path::QuietLoad ? lowest : other);
    const uint32_t rest = checkLanes(two, [first = probe_.first](uint32_t) { return first; });
    return rest != 0 && kPath == Path::QuietLoad ? lanes : rest;
  }

  template <class AddressOf>
  [[gnu::always_inline]] uint32_t checkLanes(uint32_t lanes, AddressOf addressOf) {
    // The tests of a few lanes fill the CPU's window, and it would wait for their cells in turn.
    for (const uint32_t lane : device::Bits(kPath == Path::Store && !isShared_ ? lanes : 0))
      __builtin_prefetch(cells_.write + (addressOf(lane) - origin_) / 4, 1);
    uint32_t rest = 0;
    for (const uint32_t lane : device::Bits(lanes)) {
      if (!checkLane(addressOf(lane), lane)) [[unlikely]] {
        rest |= device::bitAt(lane);
      }
    }
    return rest;
  }

  static uint32_t bytesOfWord(uint64_t address) {
    return kBytes >= 4 ? kWholeWord : device::lowBits(kBytes) << address % 4;
  }

  [[gnu::always_inline]] bool checkLane(uint64_t address, uint32_t lane) {
    if (address - start_ >= places_ || address % kBytes != 0) return false;
    const uint64_t word = (address - origin_) / 4;
    if (kReads && address >= writtenEnd_ && (~marks_[word] & bytesOfWord(address)) != 0) return false;
    const Cell mine = mine_ + lane + (bytesOfWord(address) << kCellBytesShift);
    for (unsigned index = 0; kPath != Path::QuietLoad && index < kWords; ++index) {
      if (!recordWord(word + index, mine)) return false;
    }
    noteBytes(address);
    return true;
  }

  [[gnu::always_inline]] bool recordWord(uint64_t word, Cell mine) {
    const Cell write = cells_.write[word], recent = hasReaders_ ? cells_.recent[word] : 0;
    if (kPath == Path::Atomic) {
      const auto isAlike = [&](Cell cell) { return static_cast<uint32_t>(cell ^ mine) < kCellHasEarlier; };
      if (!(isAlike(write) || horizon_.isOver(write)) || !(horizon_.isOver(recent) || isAlike(recent))) return false;
      // So that a thread which goes on to read the sum still meets the furthest part in it.
      const auto apart = [&](Cell cell) {
        return horizon_.isOver(cell) ? 0 : isShared_ ? (cell ^ mine) & kCellThread : horizon_.separation(cell, mine);
      };
      const bool hasOtherWarp = isShared_ && apart(recent) >= abi::kWarpSize;
      if (!hasOtherWarp && apart(write) > (hasReaders_ ? apart(recent) : kCellThread)) cells_.recent[word] = write;
      cells_.write[word] = mine;
      return true;
    }
    if (looksPastWrites_ && !horizon_.isOver(write)) return false;
    const auto isApart = [&](Cell cell) { return kBytes < 4 && (cell & mine & kCellBytes) == 0; };
    const bool isOpenRun = kBytes < 4 && (write & kCellIsRun) != 0 && !horizon_.isOver(write);
    if ((isOpenRun ? !horizon_.precedes(write, mine ^ 1) || !horizon_.precedes(write, mine)
                   : !horizon_.precedes(write, mine)) &&
        !isApart(write))
      return false;
    const bool readsPrecede = horizon_.bothPrecede(recent, mine);
    if (!kReads && !readsPrecede && (!isApart(recent) || (recent & kCellHasEarlier) != 0)) return false;
    if (!kReads && kBytes < 4) {
      cells_.write[word] = withNarrowWrite(write, mine);
    } else if (readsPrecede || !kReads || isApart(recent)) {
      (kReads ? cells_.recent : cells_.write)[word] = mine;
    } else {
      std::tie(cells_.recent[word], cells_.earlier[word]) = withReader(horizon_, mine, recent, cells_.earlier[word]);
    }
    return true;
  }

  [[gnu::always_inline]] void noteBytes(uint64_t address) const {
    if (footprint_ != nullptr) footprint_->add(address - start_, kBytes);
    if (kReads || address + kBytes <= writtenEnd_) return;
    uint8_t* mark = marks_ + (address - origin_) / 4;
    if (kBytes >= 4) {
      std::memset(mark, kWholeWord, kWords);
    } else if (isShared_) {
      *mark |= bytesOfWord(address);
    } else if ((~*mark & bytesOfWord(address)) != 0) {
      std::atomic_ref(*mark).fetch_or(bytesOfWord(address), std::memory_order_relaxed);
    }
  }

  // Copies, since a store to a mark might change anything that is reached through a pointer.
  const abi::Probe& probe_;
  const uint64_t start_, places_, origin_, writtenEnd_;
  uint8_t* const marks_;
  const Cells cells_;
  const bool hasReaders_, looksPastWrites_, isShared_;
  const Footprint* const footprint_;
  int64_t& lastWord_;
  const Horizon horizon_;
  const Cell mine_;
};

template <class Vectors, auto kCheck>
constexpr QuickAccess* kCompiledFor =
    &Vectors::template call<kCheck, const abi::Probe&, const SiteState&, const Horizon&>;

template <Path kPath, unsigned kBytes>
[[gnu::always_inline]] inline uint32_t checkAccess(const abi::Probe& probe, const SiteState& state,
                                                   const Horizon& horizon) {
  return WarpAccess<kPath, kBytes>(probe, state, horizon).check();
}

template <Path kPath, unsigned kBytes, class Vectors>
[[gnu::always_inline]] inline uint32_t checkWholeRunFirst(const abi::Probe& probe, const SiteState& state,
                                                          const Horizon& horizon) {
  if (WarpAccess<kPath, kBytes>(probe, state, horizon).checkWholeRun()) return 0;
  return kCompiledFor<Vectors, checkAccess<kPath, kBytes>>(probe, state, horizon);
}

template <Path kPath, unsigned kBytes>
QuickAccess* versionForCpu() {
  return os::withWidestVectors([]<class Vectors>(Vectors) -> QuickAccess* {
    if constexpr (kBytes < 4 || Vectors::kBits < 256) {
      return checkAccess<kPath, kBytes>;
    } else if constexpr (kPath == Path::Atomic) {
      return kCompiledFor<Vectors, checkAccess<kPath, kBytes>>;
    } else {
      return kCompiledFor<Vectors, checkWholeRunFirst<kPath, kBytes, Vectors>>;
    }
  });
}

template <Path kPath>
QuickAccess* versionForSize(unsigned bytes) {
  switch (bytes) {
    case 1:
      return versionForCpu<kPath, 1>();
    case 2:
      return versionForCpu<kPath, 2>();
    case 4:
      return versionForCpu<kPath, 4>();
    case 8:
      return versionForCpu<kPath, 8>();
    case 16:
      return versionForCpu<kPath, 16>();
    default:
      return nullptr;
  }
}

}  // namespace

QuickAccess* quickAccessFor(const SiteState& state) {
  switch (state.path) {
    case Path::Load:
      return versionForSize<Path::Load>(state.bytes);
    case Path::QuietLoad:
      return versionForSize<Path::QuietLoad>(state.bytes);
    case Path::Store:
      return versionForSize<Path::Store>(state.bytes);
    case Path::Atomic:
      return versionForSize<Path::Atomic>(state.bytes);
    default:
      return nullptr;
  }
}

}  // namespace heddle::check
