#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

/// These leave a NaN a NaN.
bool isRecast(const llvm::Value* value) {
  return llvm::isa<llvm::BitCastInst, llvm::FPExtInst, llvm::FPTruncInst>(value);
}

/// `isnan(tested) ? nan : kept`
struct Mending {
  llvm::Value* tested;
  llvm::Use* kept;

  static std::optional<Mending> of(llvm::User* user) {
    using namespace llvm::PatternMatch;
    llvm::FCmpInst::Predicate test = {};
    llvm::Value* tested = nullptr;
    if (!match(user, m_Select(m_FCmp(test, m_Value(tested), m_AnyZeroFP()), m_Value(), m_Value())) ||
        (test != llvm::FCmpInst::FCMP_UNO && test != llvm::FCmpInst::FCMP_ORD))
      return std::nullopt;
    const unsigned kept = test == llvm::FCmpInst::FCMP_ORD ? 1 : 2;
    auto* other = llvm::dyn_cast<llvm::Constant>(user->getOperand(3 - kept));
    const auto* bits = llvm::dyn_cast<llvm::BitCastInst>(user->getOperand(kept));
    if (other != nullptr && bits != nullptr && other->getType()->isIntegerTy())
      other = llvm::ConstantExpr::getBitCast(other, bits->getSrcTy());
    if (other == nullptr || !other->isNaN()) return std::nullopt;
    return Mending{tested, &user->getOperandUse(kept)};
  }
};

bool isArithmetic(const llvm::User* user) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return user->getType()->isFloatingPointTy() &&
         (llvm::isa<llvm::BinaryOperator>(user) || (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma));
}

/// Whether `value` is a NaN whenever `tested` is.
bool follows(llvm::Value* value, llvm::Value* tested, unsigned depth = 6) {
  if (value == tested || (isRecast(tested) && follows(value, llvm::cast<llvm::User>(tested)->getOperand(0), depth)))
    return true;
  auto* user = llvm::dyn_cast<llvm::Instruction>(value);
  if (user == nullptr || depth == 0) return false;
  if (const std::optional<Mending> earlier = Mending::of(user)) return follows(earlier->kept->get(), tested, depth - 1);
  return (isRecast(user) || isArithmetic(user) || llvm::isa<llvm::UnaryOperator>(user)) &&
         llvm::any_of(user->operand_values(),
                      [&](llvm::Value* operand) { return follows(operand, tested, depth - 1); });
}

/// Whether it is all one to the user which NaN it gets when `tested` is one.
bool ignoresPayload(const llvm::Use& use, llvm::Value* tested) {
  llvm::User* user = use.getUser();
  if (const std::optional<Mending> later = Mending::of(user)) return later->kept == &use && later->tested == tested;
  if (isRecast(user))
    return llvm::all_of(user->uses(), [&](const llvm::Use& next) { return ignoresPayload(next, tested); });
  return isArithmetic(user) || llvm::isa<llvm::FCmpInst>(user);
}

}  // namespace

void dropHiddenNans(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : llvm::reverse(kernel)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block))) {
      const std::optional<Mending> mending = Mending::of(&instruction);
      if (!mending || !follows(mending->kept->get(), mending->tested)) continue;
      instruction.replaceUsesWithIf(mending->kept->get(),
                                    [&](llvm::Use& use) { return ignoresPayload(use, mending->tested); });
      if (instruction.use_empty()) instruction.eraseFromParent();
    }
  }
}

}  // namespace heddle::widen
