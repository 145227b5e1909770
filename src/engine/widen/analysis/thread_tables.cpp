#include "engine/widen/analysis/thread_tables.h"

#include <llvm/IR/Instructions.h>

#include "engine/ir/ops.h"

namespace heddle::widen {
namespace {

std::optional<uint64_t> specialIn(const Geometry& geometry, ir::Special which, unsigned slot) {
  const unsigned columns = geometry.byRows ? geometry.groupsPerRow() * geometry.width : geometry.block->x;
  switch (which) {
    case ir::Special::ThreadX:
      return slot % columns;
    case ir::Special::ThreadY:
      return slot / columns % geometry.block->y;
    case ir::Special::ThreadZ:
      return slot / columns / geometry.block->y;
    case ir::Special::Lane:
      return slot % geometry.width;
    case ir::Special::Warp:
      return slot / geometry.width;
    default:
      return std::nullopt;
  }
}

/// The bits above the result's width may be anything.
std::optional<uint64_t> evaluate(const llvm::Instruction& inst, unsigned bits, uint64_t a, uint64_t b, uint64_t c) {
  using llvm::Instruction;
  const auto provided = [](bool holds, uint64_t result) { return holds ? std::optional(result) : std::nullopt; };
  switch (inst.getOpcode()) {
    case Instruction::Add:
      return a + b;
    case Instruction::Sub:
      return a - b;
    case Instruction::Mul:
      return a * b;
    case Instruction::And:
      return a & b;
    case Instruction::Or:
      return a | b;
    case Instruction::Xor:
      return a ^ b;
    case Instruction::Shl:
      return provided(b < bits, a << b % 64);
    case Instruction::LShr:
      return provided(b < bits, a >> b % 64);
    case Instruction::AShr:
      return provided(b < bits, llvm::SignExtend64(a, bits) >> b % 64);
    case Instruction::UDiv:
      return provided(b != 0, a / std::max<uint64_t>(b, 1));
    case Instruction::URem:
      return provided(b != 0, a % std::max<uint64_t>(b, 1));
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::Freeze:
      return a;
    case Instruction::SExt:
      return llvm::SignExtend64(a, bits);
    case Instruction::ICmp:
      return llvm::ICmpInst::compare({bits, a}, {bits, b}, llvm::cast<llvm::ICmpInst>(inst).getPredicate());
    case Instruction::Select:
      return a != 0 ? b : c;
    default:
      return std::nullopt;
  }
}

}  // namespace

const ThreadTables::Table* ThreadTables::of(const llvm::Value* value, unsigned depth) {
  constexpr unsigned kDeepest = 64;
  if (!geometry_.block || !value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64 ||
      depth > kDeepest)
    return nullptr;
  if (const auto known = tables_.find(value); known != tables_.end()) return known->second;
  std::optional<Table> table = compute(*value, depth);
  return tables_[value] = table ? &storage_.emplace_back(std::move(*table)) : nullptr;
}

std::optional<ThreadTables::Table> ThreadTables::compute(const llvm::Value& value, unsigned depth) {
  const size_t slots = size_t{geometry_.groups()} * geometry_.width;
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value)) return Table(slots, constant->getZExtValue());
  const ir::Operation operation(&value);
  const auto* inst = llvm::dyn_cast<llvm::Instruction>(&value);
  std::array<const Table*, 3> operands = {};
  if (!operation.is(ir::Op::Special)) {
    if (inst == nullptr || llvm::isa<llvm::CallInst, llvm::PHINode>(inst)) return std::nullopt;
    for (const llvm::Use& operand : inst->operands()) {
      if ((operands.at(operand.getOperandNo()) = of(operand, depth + 1)) == nullptr) return std::nullopt;
    }
  }
  const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(value.getType()->getIntegerBitWidth());
  Table table;
  table.reserve(slots);
  for (unsigned slot = 0; slot < slots; ++slot) {
    const auto at = [&](unsigned index) { return operands[index] != nullptr ? (*operands[index])[slot] : 0; };
    const std::optional<uint64_t> result =
        operation ? specialIn(geometry_, operation.detailAs<ir::Special>(), slot)
                  : evaluate(*inst, inst->getOperand(0)->getType()->getIntegerBitWidth(), at(0), at(1), at(2));
    if (!result) return std::nullopt;
    table.push_back(*result & mask);
  }
  return table;
}

}  // namespace heddle::widen
