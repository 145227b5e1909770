#include <map>

#include "engine/widen/emit/locator.h"
#include "engine/widen/emit/patterned.h"
#include "engine/widen/emit/rows.h"

namespace heddle::widen {
namespace {

using llvm::Value;

struct Store {
  ir::Operation operation;
  Pattern pattern;
};

/// Given where the first lane of the lowest store lies.
using Writer = llvm::function_ref<void(Value* start, AliasScope scope)>;

/// Runs `write` if all lanes are active, after testing the lowest and the highest address of all.
void writeIfWhole(Group& group, llvm::ArrayRef<Store> stores, Writer write,
                  llvm::function_ref<void(const ir::Operation&)> usual) {
  llvm::IRBuilder<>& ir = group.ir();
  const auto [first, last] =
      std::ranges::minmax_element(stores, {}, [](const Store& each) { return each.pattern.constant; });
  const Offsets& offsets = first->pattern.offsets;
  const auto [lowestLane, highestLane] = std::ranges::minmax_element(offsets);
  Locator locator(group, first->operation);
  const Runs lowest = locator.byLane(first->pattern, ir.getInt32(lowestLane - offsets.begin()));
  const Runs highest = locator.byLane(last->pattern, ir.getInt32(highestLane - offsets.begin()));
  const auto whole = [&] {
    return group.choose(
        ir.CreateAnd(lowest.valid, highest.valid), Odds::Likely,
        [&] {
          write(lowest.starts.front(), locator.scope());
          return ir::Values{};
        },
        [&] {
          locator.fail(Runs{.place = ir.CreateSelect(lowest.valid, highest.place, lowest.place)});
          return ir::Values{};
        });
  };
  group.choose(group.isFull(), Odds::Even, whole, [&] {
    for (const Store& store : stores) {
      group.releaseBuffers();
      usual(store.operation);
    }
    return ir::Values{};
  });
}

void put(Group& group, Value* data, Value* start, int64_t offset, AliasScope scope) {
  llvm::IRBuilder<>& ir = group.ir();
  group.within({scope}, ir.CreateAlignedStore(data, ir.CreatePtrAdd(start, ir.getInt64(offset)), llvm::Align(1)));
}

/// By their offsets, the picks from all lanes' elements that make each stretch without a gap.
std::map<int64_t, llvm::SmallVector<int>> runsOf(const Store& store, unsigned width) {
  // Of lanes that store to one address, the highest wins.
  std::map<int64_t, unsigned> writers;
  for (const auto& [lane, offset] : llvm::enumerate(store.pattern.offsets)) writers[offset] = lane;
  std::map<int64_t, llvm::SmallVector<int>> runs;
  for (const auto& [offset, lane] : writers) {
    llvm::SmallVector<int>& picks =
        writers.contains(offset - store.operation.bytes()) ? runs.rbegin()->second : runs[offset];
    for (unsigned element = 0; element < store.operation.elementCount(); ++element)
      picks.push_back(element * width + lane);
  }
  return runs;
}

bool isOfWords(const ir::Operation& store) {
  const unsigned bits = store.elementType()->getPrimitiveSizeInBits();
  return store.access().order == ir::Order::Weak && (bits == 32 || bits == 64);
}

/// The nearest access in that direction, if it is a store like this one, to an address close by.
std::optional<Store> neighbourOf(const Group& group, const Store& store, bool isLater) {
  const auto step = [&](const llvm::Instruction* from) { return isLater ? from->getNextNode() : from->getPrevNode(); };
  const llvm::Instruction* instruction = step(store.operation.call());
  while (instruction != nullptr && !instruction->mayReadOrWriteMemory()) instruction = step(instruction);
  if (instruction == nullptr) return std::nullopt;
  const ir::Operation other(instruction);
  if (!other.is(ir::Op::Store) || other.detail() != store.operation.detail() || !isOfWords(other) ||
      other.bytes() != store.operation.bytes())
    return std::nullopt;
  std::optional<Pattern> pattern = usablePattern(group, other);
  if (!pattern || pattern->parts != store.pattern.parts ||
      std::abs(pattern->constant - store.pattern.constant) != other.bytes())
    return std::nullopt;
  return Store{other, std::move(*pattern)};
}

/// Each lane's words, from the lowest address on. The stores leave no gap.
ir::Values wordsOf(Group& group, llvm::ArrayRef<Store> stores) {
  llvm::IRBuilder<>& ir = group.ir();
  llvm::Type* type = group.vectorOf(ir.getInt32Ty());
  std::map<int64_t, Value*> words;
  for (const Store& store : stores) {
    int64_t offset = store.pattern.constant;
    for (Value* element : store.operation.operands(1)) {
      const unsigned bits = element->getType()->getPrimitiveSizeInBits();
      Value* integers = ir.CreateBitCast(group.lanes(element), group.vectorOf(ir.getIntNTy(bits)));
      for (unsigned bit = 0; bit < bits; bit += 32, offset += 4)
        words[offset] = ir.CreateTrunc(bit == 0 ? integers : ir.CreateLShr(integers, bit), type);
    }
  }
  return ir::Values(llvm::make_second_range(words));
}

}  // namespace

void storeByPattern(Group& group, const ir::Operation& store, llvm::function_ref<void(const ir::Operation&)> usual) {
  std::optional<Pattern> pattern = usablePattern(group, store);
  if (!pattern) return usual(store);
  llvm::IRBuilder<>& ir = group.ir();
  llvm::SmallVector<Store, 1> stores = {{store, std::move(*pattern)}};
  if (const auto runs = runsOf(stores[0], group.width()); runs.size() <= group.width() / 4) {
    const auto byRuns = [&](Value* start, AliasScope scope) {
      Value* all = joinVectors(
          ir, ir::Values(llvm::map_range(store.operands(1), [&](Value* value) { return group.lanes(value); })));
      for (const auto& [offset, picks] : runs) put(group, ir.CreateShuffleVector(all, picks), start, offset, scope);
    };
    return writeIfWhole(group, stores, byRuns, usual);
  }
  if (!isOfWords(store) || group.width() % 4 != 0) return usual(store);
  if (neighbourOf(group, stores[0], /*isLater=*/true)) return;
  while (std::optional<Store> earlier = neighbourOf(group, stores.back(), /*isLater=*/false))
    stores.push_back(std::move(*earlier));
  if (stores.size() * store.bytes() == 4) return usual(store);
  std::ranges::reverse(stores);
  const auto byRows = [&](Value* start, AliasScope scope) {
    const ir::Values words = wordsOf(group, stores);
    for (size_t first = 0; first < words.size(); first += 4) {
      const ir::Values rows = rowsOf(ir, llvm::ArrayRef(words).drop_front(first).take_front(4));
      for (const auto& [row, offset] : llvm::zip(rows, stores[0].pattern.offsets))
        put(group, row, start, offset + 4 * static_cast<int64_t>(first), scope);
    }
  };
  writeIfWhole(group, stores, byRows, usual);
}

}  // namespace heddle::widen
