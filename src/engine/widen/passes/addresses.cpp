#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "engine/widen/address_sum.h"
#include "engine/widen/analysis/patterns.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Value;
namespace match = llvm::PatternMatch;

class Decomposer {
 public:
  Decomposer(ir::Builder& ir, const llvm::LoopInfo& loops) : ir_(ir), loops_(loops) {}

  AddressSum decompose(Value* address) {
    add(address, 1);
    llvm::erase_if(sum_.terms, [](const AddressSum::Term& term) { return term.scale == 0; });
    if (!hasPlainParts()) return {.pointer = address};
    std::ranges::sort(sum_.terms, [&](const auto& a, const auto& b) { return depth(a.index) < depth(b.index); });
    for (const AddressSum::Term& term : sum_.terms) {
      if (mayBePointer(term))
        sum_.pointer = sum_.pointer != nullptr ? ir_.CreateAdd(sum_.pointer, term.index) : term.index;
    }
    llvm::erase_if(sum_.terms, mayBePointer);
    if (sum_.pointer == nullptr) return {.pointer = address};
    return sum_;
  }

 private:
  static constexpr unsigned kMostSteps = 24;

  /// A counter that starts at a constant is the one addend of this kind that is certain to be no pointer.
  static bool mayBePointer(const AddressSum::Term& term) {
    if (term.scale != 1 || !term.index->getType()->isIntegerTy(64)) return false;
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(term.index);
    return phi == nullptr || !isCounter(*phi);
  }

  static bool isCounter(const llvm::PHINode& phi) {
    return llvm::all_of(phi.incoming_values(), [&](const Value* value) {
      Value* step = nullptr;
      Value* before = nullptr;
      while (match::match(value, match::m_Add(match::m_Value(before), match::m_Value(step)))) value = before;
      return llvm::isa<llvm::ConstantInt>(value) ? step == nullptr : value == &phi;
    });
  }

  /// Whether the pointer part is sure to hold the device's bit, once, and no good index can be 2^31 or more. Neither is
  /// so where pointers or large keys are subtracted from each other, or a pointer is put together from pieces.
  bool hasPlainParts() const {
    constexpr int64_t kLarge = int64_t{1} << 30;
    const auto isLarge = [](int64_t number) { return number >= kLarge || number <= -kLarge; };
    const auto isWide = [](const AddressSum::Term& term) { return term.index->getType()->isIntegerTy(64); };
    const auto isUnsigned = [&](const AddressSum::Term& term) { return !isWide(term) && !term.isSigned; };
    const bool anyUnsigned = llvm::any_of(sum_.terms, isUnsigned);
    return !isLarge(sum_.offset) && llvm::none_of(sum_.terms, [&](const AddressSum::Term& term) {
      return isLarge(term.scale) || (term.scale < 0 && (anyUnsigned || isWide(term)));
    });
  }

  unsigned depth(const Value* value) const {
    const auto* inst = llvm::dyn_cast<llvm::Instruction>(value);
    return inst != nullptr ? loops_.getLoopDepth(inst->getParent()) : 0;
  }

  void add(Value* value, uint64_t scale) {
    Value* left = nullptr;
    Value* right = nullptr;
    uint64_t constant = 0;
    if (match::match(value, match::m_ConstantInt(constant))) {
      sum_.offset = static_cast<int64_t>(sum_.offset + constant * scale);
    } else if (++steps_ > kMostSteps) {
      addTerm(value, scale, false);
    } else if (match::match(value, match::m_Add(match::m_Value(left), match::m_Value(right)))) {
      add(left, scale);
      add(right, scale);
    } else if (match::match(value, match::m_Sub(match::m_Value(left), match::m_Value(right)))) {
      add(left, scale);
      add(right, -scale);
    } else if (match::match(value, match::m_Mul(match::m_Value(left), match::m_ConstantInt(constant)))) {
      add(left, scale * constant);
    } else if (match::match(value, match::m_Shl(match::m_Value(left), match::m_ConstantInt(constant))) &&
               constant < 64) {
      add(left, scale << constant);
    } else if (!addExtension(value, scale)) {
      addTerm(value, scale, false);
    }
  }

  /// Extensions, and the shifts and masks that LLVM spells them with.
  bool addExtension(Value* value, uint64_t scale) {
    Value* source = nullptr;
    uint64_t count = 0;
    if (match::match(value, match::m_ZExtOrSExt(match::m_Value(source))) &&
        source->getType()->getIntegerBitWidth() <= 32) {
      const bool isSigned = llvm::isa<llvm::SExtInst>(value);
      addTerm(ir_.CreateIntCast(source, ir_.getInt32Ty(), isSigned), scale, isSigned);
    } else if (match::match(value, match::m_AShr(match::m_Shl(match::m_Value(source), match::m_SpecificInt(32)),
                                                 match::m_ConstantInt(count))) &&
               count <= 32) {
      addTerm(ir_.CreateTrunc(source, ir_.getInt32Ty()), scale << (32 - count), true);
    } else if (match::match(value, match::m_And(match::m_Value(source), match::m_SpecificInt(UINT32_MAX)))) {
      addTerm(ir_.CreateTrunc(source, ir_.getInt32Ty()), scale, false);
    } else {
      return false;
    }
    return true;
  }

  void addTerm(Value* index, uint64_t scale, bool isSigned) {
    for (AddressSum::Term& term : sum_.terms) {
      if (term.index == index && term.isSigned == isSigned) {
        term.scale = static_cast<int64_t>(term.scale + scale);
        return;
      }
    }
    sum_.terms.push_back({index, static_cast<int64_t>(scale), isSigned});
  }

  ir::Builder& ir_;
  const llvm::LoopInfo& loops_;
  AddressSum sum_;
  unsigned steps_ = 0;
};

}  // namespace

void decomposeAddresses(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Instruction& inst : llvm::instructions(kernel)) {
    const ir::Operation access(&inst);
    const bool isProbe = access.is(ir::Op::Probe) && access.operand(0)->getType()->isIntegerTy(64);
    if (access.accessesMemory() && access.access().space == abi::Space::Shared) {
      const auto [rest, constant] = peelConstant(access.operand(0));
      if (rest != peelConstant(access.operand(0), inst.getParent()).first)
        access.setOperand(
            0, llvm::IRBuilder<>(&inst).CreateAdd(rest, llvm::ConstantInt::getSigned(rest->getType(), constant)));
    }
    if (!isProbe && (!access.accessesMemory() || abi::isWindowed(access.access().space))) continue;
    llvm::IRBuilder<> ir(&inst);
    access.setOperand(0, Decomposer(ir, loops).decompose(access.operand(0)).write(ir));
  }
}

}  // namespace heddle::widen
