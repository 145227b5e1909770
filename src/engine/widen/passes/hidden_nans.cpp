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

llvm::Value* beforeRecasts(llvm::Value* value) {
  while (isRecast(value)) value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  return value;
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

/// Whether it is all one to the user which NaN it gets when `tested` is one.
bool ignoresPayload(const llvm::Use& use, llvm::Value* tested) {
  llvm::User* user = use.getUser();
  if (const std::optional<Mending> later = Mending::of(user)) return later->kept == &use && later->tested == tested;
  if (isRecast(user))
    return llvm::all_of(user->uses(), [&](const llvm::Use& next) { return ignoresPayload(next, tested); });
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return use->getType()->isFloatingPointTy() && (llvm::isa<llvm::BinaryOperator, llvm::FCmpInst>(user) ||
                                                 (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma));
}

}  // namespace

void dropHiddenNans(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : llvm::reverse(kernel)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block))) {
      const std::optional<Mending> mending = Mending::of(&instruction);
      if (!mending) continue;
      // What is kept may have been mended before.
      llvm::Value* source = beforeRecasts(mending->kept->get());
      if (const auto earlier =
              llvm::isa<llvm::SelectInst>(source) ? Mending::of(llvm::cast<llvm::User>(source)) : std::nullopt;
          earlier && source != mending->tested)
        source = beforeRecasts(earlier->kept->get());
      if (source != beforeRecasts(mending->tested)) continue;
      instruction.replaceUsesWithIf(mending->kept->get(),
                                    [&](llvm::Use& use) { return ignoresPayload(use, mending->tested); });
      if (instruction.use_empty()) instruction.eraseFromParent();
    }
  }
}

}  // namespace heddle::widen
