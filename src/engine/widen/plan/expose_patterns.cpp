#include "engine/widen/plan/expose_patterns.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "engine/widen/address_sum.h"
#include "engine/widen/analysis/patterns.h"
#include "engine/widen/analysis/thread_tables.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// A value as its first lane, whose `zeros` low bits are clear, plus an offset for each lane.
struct Spread {
  Offsets offsets;
  unsigned zeros = 0;
};

class Spreads {
 public:
  Spreads(const Divergence& divergence, const Geometry& geometry)
      : divergence_(divergence), geometry_(geometry), tables_(geometry) {}

  std::optional<Spread> of(Value* value, unsigned depth = 0) {
    constexpr unsigned kDeepest = 64;
    if (const Shape shape = divergence_.shape(value); !shape.isVarying())
      return Spread{offsetsOfStride(shape.stride(), geometry_.width), shape.zeros()};
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64 || depth > kDeepest)
      return std::nullopt;
    std::optional<Spread> spread = compute(*llvm::cast<Instruction>(value), depth + 1);
    return note(value, std::move(spread));
  }

 private:
  std::optional<Spread> note(const Value* value, std::optional<Spread> spread) {
    for (size_t lane = 0; spread && lane < geometry_.width; ++lane)
      spread->offsets[lane] = llvm::SignExtend64(spread->offsets[lane], value->getType()->getIntegerBitWidth());
    trail_.push_back(value);
    return known_[value] = std::move(spread);
  }

  std::optional<Spread> compute(Instruction& inst, unsigned depth) {
    if (const ThreadTables::Table* table = tables_.of(&inst)) return ofTable(*table, inst);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst)) return ofPhi(*phi, depth);
    if (!llvm::isa<llvm::BinaryOperator, llvm::TruncInst>(inst)) return std::nullopt;
    std::optional<Spread> left = of(inst.getOperand(0), depth);
    if (!left || llvm::isa<llvm::TruncInst>(inst)) return left;
    if (inst.getOpcode() == Instruction::Add || inst.getOpcode() == Instruction::Sub) {
      const std::optional<Spread> right = of(inst.getOperand(1), depth);
      if (!right) return std::nullopt;
      const uint64_t sign = inst.getOpcode() == Instruction::Add ? 1 : -1;
      for (const auto& [own, other] : llvm::zip(left->offsets, right->offsets))
        own = static_cast<int64_t>(own + sign * other);
      return Spread{left->offsets, std::min(left->zeros, right->zeros)};
    }
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(inst.getOperand(1));
    return constant != nullptr ? withConstant(inst, *left, constant->getZExtValue()) : std::nullopt;
  }

  static std::optional<Spread> withConstant(const Instruction& inst, Spread spread, uint64_t constant) {
    const unsigned bits = inst.getType()->getIntegerBitWidth();
    const auto each = [&](auto operation, unsigned zeros) {
      for (int64_t& offset : spread.offsets) offset = static_cast<int64_t>(operation(static_cast<uint64_t>(offset)));
      return Spread{spread.offsets, std::min(zeros, Shape::kAllZeros)};
    };
    if (inst.isShift() && constant >= bits) return std::nullopt;
    if (inst.getOpcode() == Instruction::Mul || inst.getOpcode() == Instruction::Shl) {
      const uint64_t factor = inst.isShift() ? uint64_t{1} << constant : constant;
      return each([&](uint64_t offset) { return offset * factor; }, spread.zeros + std::countr_zero(factor));
    }
    // The rest work bit by bit, so they need offsets that carry nothing into the first lane's value.
    const auto isLow = [&](uint64_t offset) { return offset >> std::min(spread.zeros, bits - 1) == 0; };
    if (!llvm::all_of(spread.offsets, isLow)) return std::nullopt;
    if (inst.isShift()) {
      return each([&](uint64_t offset) { return offset >> constant; },
                  std::min(spread.zeros, bits) - std::min<unsigned>(spread.zeros, constant));
    }
    if (inst.getOpcode() != Instruction::And) return std::nullopt;
    return each([&](uint64_t offset) { return offset & constant; }, spread.zeros);
  }

  std::optional<Spread> ofTable(const ThreadTables::Table& table, const Instruction& inst) const {
    const unsigned width = geometry_.width;
    Spread spread = {.zeros = Shape::kAllZeros};
    for (size_t slot = 0; slot < table.size(); ++slot) {
      const uint64_t first = table[slot - slot % width];
      const int64_t offset = llvm::SignExtend64(table[slot] - first, inst.getType()->getIntegerBitWidth());
      if (slot < width) spread.offsets.push_back(offset);
      if (spread.offsets[slot % width] != offset) return std::nullopt;
      spread.zeros = std::min<unsigned>(spread.zeros, std::countr_zero(first));
    }
    return spread;
  }

  /// It takes the offsets that enter a loop for those of all iterations, and forgets what followed if they are not.
  std::optional<Spread> ofPhi(llvm::PHINode& phi, unsigned depth) {
    const BlockOrder& order = divergence_.order();
    const auto isEarlier = [&](const llvm::BasicBlock* a, const llvm::BasicBlock* b) {
      return order.place(a) < order.place(b);
    };
    const std::optional<Spread> entering =
        of(phi.getIncomingValueForBlock(*llvm::min_element(phi.blocks(), isEarlier)), depth);
    if (!entering) return std::nullopt;
    const size_t certain = trail_.size();
    std::optional<Spread> assumed = note(&phi, Spread{entering->offsets});
    const auto agrees = [&](Value* value) {
      const std::optional<Spread> spread = of(value, depth);
      return spread && spread->offsets == entering->offsets;
    };
    if (llvm::all_of(phi.incoming_values(), agrees)) return assumed;
    for (; trail_.size() > certain; trail_.pop_back()) {
      if (known_.lookup(trail_.back())) known_.erase(trail_.back());
    }
    return std::nullopt;
  }

  const Divergence& divergence_;
  Geometry geometry_;
  ThreadTables tables_;
  llvm::DenseMap<const Value*, std::optional<Spread>> known_;
  std::vector<const Value*> trail_;
};

/// Computes a value again for the group's first thread, where it has a Spread or is part of one that has a table.
class FirstLanes {
 public:
  FirstLanes(const Divergence& divergence, const Geometry& geometry) : divergence_(divergence), geometry_(geometry) {}

  Value* of(Value* value) {
    if (divergence_.isUniform(value)) return value;
    if (Value* known = known_.lookup(value)) return known;
    Value* first = compute(*llvm::cast<Instruction>(value));
    return known_[value] = first;
  }

 private:
  Value* compute(Instruction& inst) {
    llvm::IRBuilder<> ir(inst.getParent(), *inst.getInsertionPointAfterDef());
    if (const Shape shape = divergence_.shape(&inst); !shape.isVarying()) {
      Value* lane = ir.CreateZExtOrTrunc(ir::special(ir, ir::Special::Lane), inst.getType());
      return ir.CreateSub(&inst, ir.CreateMul(lane, llvm::ConstantInt::getSigned(inst.getType(), shape.stride())));
    }
    if (const ir::Operation operation(&inst); operation) return index(ir, operation.detailAs<ir::Special>());
    Instruction* copy = inst.clone();
    copy->insertAfter(&inst);
    known_[&inst] = copy;
    for (llvm::Use& operand : copy->operands()) operand = of(operand);
    return copy;
  }

  /// An index varies only where the groups are cut in the order of linear thread indices.
  Value* index(ir::Builder& ir, ir::Special which) const {
    Value* linear = ir.CreateMul(ir::special(ir, ir::Special::Warp), ir.getInt32(geometry_.width));
    if (which == ir::Special::ThreadX) return ir.CreateURem(linear, ir.getInt32(geometry_.block->x));
    return ir.CreateBinOp(which == ir::Special::ThreadY ? Instruction::URem : Instruction::UDiv,
                          ir.CreateUDiv(linear, ir.getInt32(geometry_.block->x)), ir.getInt32(geometry_.block->y));
  }

  const Divergence& divergence_;
  Geometry geometry_;
  llvm::DenseMap<const Value*, Value*> known_;
};

/// An operand of an access or of its Op::Address, which is `value + constant`.
struct Addend {
  llvm::Use* use;
  Value* value;
  int64_t constant = 0;
  Offsets offsets;
};

llvm::SmallVector<Addend, 4> addendsOf(const ir::Operation& access) {
  if (access.access().space == abi::Space::Shared) {
    const auto [rest, constant] = peelConstant(access.operand(0));
    return {{&access.call()->getArgOperandUse(1), rest, constant}};
  }
  llvm::SmallVector<Addend, 4> addends;
  if (abi::isWindowed(access.access().space)) return addends;
  const Value* ahead = AddressSum::read(access.operand(0)).ahead;
  for (llvm::Use& use : llvm::cast<llvm::CallInst>(access.operand(0))->args()) {
    if (use != ahead) addends.push_back({&use, use});
  }
  return addends;
}

}  // namespace

void exposePatterns(const BlockOrder& order, const Geometry& geometry) {
  if (geometry.isScalar()) return;
  const Divergence divergence(order, geometry, Among::Group);
  Spreads spreads(divergence, geometry);
  std::vector<Addend> found;
  for (llvm::BasicBlock* block : order.blocks()) {
    for (Instruction& inst : *block) {
      const ir::Operation access(&inst);
      if (!access.is(ir::Op::Load) && !access.is(ir::Op::Store)) continue;
      llvm::SmallVector<Addend, 4> addends = addendsOf(access);
      llvm::erase_if(addends, [&](const Addend& addend) { return !divergence.shape(addend.value).isVarying(); });
      const auto hasSpread = [&](Addend& addend) {
        const std::optional<Spread> spread = spreads.of(addend.value);
        if (spread) addend.offsets = spread->offsets;
        return spread.has_value();
      };
      if (llvm::all_of(addends, hasSpread)) llvm::append_range(found, addends);
    }
  }
  FirstLanes firstLanes(divergence, geometry);
  llvm::SmallVector<llvm::WeakTrackingVH> old;
  for (const Addend& addend : found) {
    Value* first = firstLanes.of(addend.value);
    llvm::IRBuilder<> ir(llvm::cast<Instruction>(addend.use->getUser()));
    Value* sum = addOffsets(ir, first, addend.offsets);
    old.emplace_back(addend.use->get());
    addend.use->set(addend.constant != 0 ? ir.CreateAdd(sum, ir.getInt32(addend.constant)) : sum);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(old);
  for (llvm::BasicBlock* block : order.blocks()) {
    if (!found.empty()) llvm::DeleteDeadPHIs(block);
  }
}

}  // namespace heddle::widen
