#include "engine/widen/analysis/patterns.h"

#include <llvm/IR/PatternMatch.h>

#include "engine/widen/address_sum.h"

namespace heddle::widen {
namespace {

std::optional<Pattern::Part> partOf(llvm::Value* value, const Divergence& divergence, unsigned width) {
  using namespace llvm::PatternMatch;
  if (const Shape shape = divergence.shape(value); !shape.isVarying())
    return Pattern::Part{value, offsetsOfStride(shape.stride(), width)};
  Pattern::Part part;
  llvm::Constant* table = nullptr;
  if (!match(value, m_Add(m_Value(part.first), m_ExtractElt(m_Constant(table), m_Value()))) ||
      !divergence.isUniform(part.first))
    return std::nullopt;
  for (unsigned lane = 0; lane < width; ++lane)
    part.offsets.push_back(llvm::cast<llvm::ConstantInt>(table->getAggregateElement(lane))->getSExtValue());
  return part;
}

}  // namespace

std::optional<Pattern> Pattern::of(const ir::Operation& access, const Divergence& divergence, unsigned width) {
  AddressSum sum;
  if (abi::isWindowed(access.access().space)) {
    std::tie(sum.pointer, sum.offset) = peelConstant(access.operand(0), access.call()->getParent());
  } else {
    sum = AddressSum::read(access.operand(0));
  }
  sum.terms.insert(sum.terms.begin(), {.index = sum.pointer, .scale = 1});
  Pattern pattern = {.constant = sum.offset, .offsets = Offsets(width)};
  for (const AddressSum::Term& term : sum.terms) {
    std::optional<Part> part = partOf(term.index, divergence, width);
    if (!part) return std::nullopt;
    for (const auto& [total, own] : llvm::zip(pattern.offsets, part->offsets)) {
      int64_t bytes = 0;
      if (llvm::MulOverflow(own, term.scale, bytes) != 0 || !llvm::isInt<32>(bytes)) return std::nullopt;
      total += bytes;
    }
    pattern.parts.push_back({part->first, std::move(part->offsets), term.scale, term.isSigned});
  }
  return pattern;
}

llvm::Value* addOffsets(ir::Builder& ir, llvm::Value* first, const Offsets& offsets) {
  llvm::Value* lane = ir::special(ir, ir::Special::Lane);
  return ir.CreateAdd(first, ir.CreateExtractElement(constantOf(first->getType(), offsets), lane));
}

std::pair<llvm::Value*, int64_t> peelConstant(llvm::Value* address, const llvm::BasicBlock* within) {
  using namespace llvm::PatternMatch;
  uint32_t sum = 0;
  llvm::Value* rest = nullptr;
  for (uint64_t addend = 0; match(address, m_Add(m_Value(rest), m_ConstantInt(addend))); address = rest) {
    if (within != nullptr && llvm::cast<llvm::Instruction>(address)->getParent() != within) break;
    sum += addend;
  }
  return {address, static_cast<int32_t>(sum)};
}

llvm::Constant* constantOf(llvm::Type* element, const Offsets& offsets) {
  const auto one = [&](int64_t offset) { return llvm::ConstantInt::get(element, offset, /*IsSigned=*/true); };
  return llvm::ConstantVector::get(llvm::to_vector_of<llvm::Constant*>(llvm::map_range(offsets, one)));
}

Offsets offsetsOfStride(int64_t stride, unsigned width) {
  Offsets offsets;
  for (uint64_t lane = 0; lane < width; ++lane) offsets.push_back(static_cast<int64_t>(lane * stride));
  return offsets;
}

}  // namespace heddle::widen
