#include "engine/widen/emit/patterned.h"

#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "abi/jit.h"
#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/locator.h"
#include "engine/widen/emit/rows.h"
#include "engine/widen/plan/marks.h"

namespace heddle::widen {

using llvm::Value;

std::optional<Pattern> usablePattern(const Group& group, const ir::Operation& access) {
  constexpr int64_t kOverread = 256;
  const bool isShared = access.access().space == abi::Space::Shared;
  if ((!isShared && !isMarked(*access.call(), Mark::InArena)) || access.isIndivisible()) return std::nullopt;
  std::optional<Pattern> pattern = Pattern::of(access, group.divergence(), group.width());
  if (!pattern || pattern->span() + kOverread > (isShared ? abi::kSharedReachBytes : Locator::kReach) ||
      llvm::any_of(pattern->offsets, [&](int64_t offset) { return offset % access.bytes() != 0; }))
    return std::nullopt;
  // A Mover does as well with what shapes prove.
  const auto isLinear = [&](const Pattern::Part& part) {
    return part.offsets == offsetsOfStride(group.shape(part.first).stride(), group.width());
  };
  const bool isProven =
      llvm::all_of(pattern->parts, isLinear) && isDense(pattern->offsets.back() / std::max<int>(group.width() - 1, 1),
                                                        access.bytes(), access.bytes() / access.elementCount());
  return isProven ? std::nullopt : pattern;
}

namespace {

/// Loads that differ only in their constants, and together cover no more than a row.
struct Neighbours {
  Neighbours(const Group& group, const ir::Operation& first, const Pattern& pattern)
      : loads{{first, pattern.constant}}, start(pattern.constant), end(start + first.bytes()) {
    constexpr unsigned kFarthest = 256;
    unsigned distance = 0;
    for (const llvm::Instruction* inst = first.call()->getNextNode();
         inst != nullptr && first.access().order == ir::Order::Weak && ++distance < kFarthest &&
         loads.size() * first.bytes() < kRowBytes;
         inst = inst->getNextNode()) {
      const ir::Operation other(inst);
      if (inst->mayWriteToMemory()) break;
      if (!other.is(ir::Op::Load) || other.detail() != first.detail() || other.bytes() != first.bytes()) continue;
      const std::optional<Pattern> its = Pattern::of(other, group.divergence(), group.width());
      if (!its || its->parts != pattern.parts || (its->constant - pattern.constant) % first.bytes() != 0 ||
          std::max(end, its->constant + first.bytes()) - std::min(start, its->constant) > kRowBytes)
        continue;
      loads.emplace_back(other, its->constant);
      start = std::min(start, its->constant);
      end = std::max(end, its->constant + first.bytes());
    }
  }

  llvm::SmallVector<std::pair<ir::Operation, int64_t>, 4> loads;
  int64_t start, end;
};

/// Reads `count` words, at most a row's, from each lane's address on.
class WordReader {
 public:
  WordReader(Group& group, AliasScope scope, Value* start, unsigned count)
      : group_(group), ir_(group.ir()), scope_(scope), start_(start), count_(count) {}

  ir::Values read(llvm::ArrayRef<int64_t> offsets) {
    const unsigned lanes = std::min(group_.width(), group_.target().registerLanes());
    llvm::SmallVector<ir::Values, 4> parts(count_);
    for (; !offsets.empty(); offsets = offsets.drop_front(lanes)) {
      ir::Values& words = registers_[Offsets(offsets.take_front(lanes))];
      if (words.empty()) words = readRegister(offsets.take_front(lanes));
      for (unsigned word = 0; word < count_; ++word) parts[word].push_back(words[word]);
    }
    return ir::Values(llvm::map_range(parts, [&](const ir::Values& part) { return joinVectors(ir_, part); }));
  }

 private:
  Value* load(unsigned words, int64_t offset) {
    Value*& known = loaded_[{words, offset}];
    if (known == nullptr) {
      llvm::Type* type = words == 1 ? ir_.getInt32Ty() : static_cast<llvm::Type*>(vectorOf(words));
      Value* pointer = ir_.CreatePtrAdd(start_, ir_.getInt64(offset));
      known = group_.within({scope_}, ir_.CreateAlignedLoad(type, pointer, llvm::Align(1)));
    }
    return known;
  }

  llvm::FixedVectorType* vectorOf(unsigned words) { return llvm::FixedVectorType::get(ir_.getInt32Ty(), words); }

  ir::Values eachWord(llvm::function_ref<Value*(int64_t byte)> read) const {
    ir::Values words;
    for (int64_t word = 0; word < count_; ++word) words.push_back(read(4 * word));
    return words;
  }

  ir::Values readRegister(llvm::ArrayRef<int64_t> offsets) {
    const unsigned lanes = offsets.size();
    const auto [lowest, highest] = std::ranges::minmax(offsets);
    const auto picks = [&](auto pick) { return llvm::to_vector_of<int>(llvm::map_range(offsets, pick)); };
    const auto spread = [&](int64_t offset) { return ir_.CreateVectorSplat(lanes, load(1, offset)); };
    if (lowest == highest) return eachWord([&](int64_t byte) { return spread(offsets.front() + byte); });

    // AVX-512 and NEON pick from two registers at once.
    const unsigned registers = llvm::divideCeil((highest - lowest) / 4 + count_, lanes);
    const int64_t first = lowest;
    if (registers <= 2 && llvm::all_of(offsets, [&](int64_t offset) { return (offset - first) % 4 == 0; })) {
      Value* window = load(registers * lanes, first);
      return eachWord([&](int64_t byte) {
        return ir_.CreateShuffleVector(window, picks([&](int64_t offset) { return (offset - first + byte) / 4; }));
      });
    }
    const int64_t last = highest;
    if (llvm::all_of(offsets, [&](int64_t offset) { return offset == first || offset == last; })) {
      int lane = 0;
      const auto choice = picks([&](int64_t offset) { return lane++ + (offset == first ? 0 : lanes); });
      return eachWord(
          [&](int64_t byte) { return ir_.CreateShuffleVector(spread(first + byte), spread(last + byte), choice); });
    }
    if (const Offsets windows = windowsOver(offsets); windows.size() * count_ <= lanes * 3 / 4)
      return eachWord([&](int64_t byte) { return pickFrom(windows, offsets, byte); });
    if (count_ == 1) return {gather(offsets)};
    return transposeRows(ir_, ir::Values(llvm::map_range(offsets, [&](int64_t offset) { return load(4, offset); })));
  }

  bool holds(int64_t window, int64_t offset, unsigned lanes) const {
    return offset >= window && (offset - window) % 4 == 0 && (offset - window) / 4 + count_ <= lanes;
  }

  /// Where to load registers so that each lane's words lie in one of them.
  Offsets windowsOver(llvm::ArrayRef<int64_t> offsets) const {
    Offsets ascending(offsets), windows;
    llvm::sort(ascending);
    for (const int64_t offset : ascending) {
      if (llvm::none_of(windows, [&](int64_t window) { return holds(window, offset, offsets.size()); }))
        windows.push_back(offset);
    }
    return windows;
  }

  Value* pickFrom(const Offsets& windows, llvm::ArrayRef<int64_t> offsets, int64_t byte) {
    const unsigned lanes = offsets.size();
    Value* picked = llvm::PoisonValue::get(vectorOf(lanes));
    for (const int64_t window : windows) {
      auto order = llvm::createSequentialMask(0, lanes, 0);
      for (const auto& [lane, offset] : llvm::enumerate(offsets)) {
        if (holds(window, offset, lanes)) order[lane] = static_cast<int>(lanes + (offset - window + byte) / 4);
      }
      picked = ir_.CreateShuffleVector(picked, load(lanes, window), order);
    }
    return picked;
  }

  /// A gather instruction is no faster where the offsets are known.
  Value* gather(llvm::ArrayRef<int64_t> offsets) {
    llvm::Type* type = vectorOf(offsets.size());
    Value* words = llvm::PoisonValue::get(type);
    for (const auto& [lane, offset] : llvm::enumerate(offsets))
      words = ir_.CreateInsertElement(words, load(1, offset), lane);
    return words;
  }

  Group& group_;
  llvm::IRBuilder<>& ir_;
  AliasScope scope_;
  Value* start_;
  unsigned count_;
  std::map<std::pair<unsigned, int64_t>, Value*> loaded_;
  std::map<Offsets, ir::Values> registers_;
};

Value* elementAt(Group& group, llvm::ArrayRef<Value*> words, unsigned byte, llvm::Type* type) {
  llvm::IRBuilder<>& ir = group.ir();
  llvm::Type* integers = group.vectorOf(ir.getIntNTy(type->getPrimitiveSizeInBits()));
  Value* bits =
      ir.CreateZExtOrTrunc(byte % 4 == 0 ? words[byte / 4] : ir.CreateLShr(words[byte / 4], byte % 4 * 8), integers);
  if (type->getPrimitiveSizeInBits() == 64)
    bits = ir.CreateOr(bits, ir.CreateShl(ir.CreateZExt(words[byte / 4 + 1], integers), 32));
  return ir.CreateBitCast(bits, group.vectorOf(type));
}

/// Where the first lane lies, once the kernel has been ended if an active lane that is tested is out of bounds.
Value* locateForLoad(Group& group, Locator& locator, const Pattern& pattern) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto tested = [&](Value* lane) {
    const Runs place = locator.byLane(pattern, lane);
    group.choose(
        place.valid, Odds::Likely, [] { return ir::Values{}; },
        [&] {
          locator.fail(place);
          return ir::Values{};
        });
    return place.starts.front();
  };
  Value* start = tested(group.firstLane(group.mask()));
  if (locator.isWindowed() && pattern.span() > abi::kSharedMargin) {
    Value* mask = ir.CreateZExt(group.mask(), ir.getInt32Ty());
    tested(ir.CreateXor(ir.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, mask, ir.getTrue()), 31));
  }
  return start;
}

}  // namespace

bool loadByPattern(Group& group, const ir::Operation& load) {
  const std::optional<Pattern> pattern = load.bytes() <= kRowBytes && load.elementType()->getPrimitiveSizeInBits() <= 64
                                             ? usablePattern(group, load)
                                             : std::nullopt;
  if (!pattern) return false;
  Locator locator(group, load);
  Value* start = locateForLoad(group, locator, *pattern);
  locator.prefetch(start, *pattern);
  const Neighbours row(group, load, *pattern);
  start = group.ir().CreatePtrAdd(start, group.ir().getInt64(row.start - pattern->constant));
  const ir::Values words =
      WordReader(group, locator.scope(), start, llvm::divideCeil(row.end - row.start, 4)).read(pattern->offsets);
  for (const auto& [each, constant] : row.loads) {
    ir::Values elements;
    for (unsigned byte = 0; byte < each.bytes(); byte += each.bytes() / each.elementCount())
      elements.push_back(elementAt(group, words, constant - row.start + byte, each.elementType()));
    group.defineFields(*each.call(), elements);
  }
  return true;
}

}  // namespace heddle::widen
