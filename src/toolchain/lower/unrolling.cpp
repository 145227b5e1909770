#include "toolchain/lower/unrolling.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace heddle::compiler {
namespace {

/// In instructions, after unrolling.
constexpr size_t kLargestWholeLoop = 4096, kLargestUnrolledBody = 256;
/// A thread has no more registers than this.
constexpr uint64_t kLargestArrayBytes = 1024;

constexpr const char* kUnrolled = "heddle.loop.unrolled";

size_t sizeOf(const llvm::Loop& loop) {
  size_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) size += block->sizeWithoutDebug();
  return size;
}

bool hasPragma(const llvm::Loop& loop) { return llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified; }

void request(llvm::Loop& loop, llvm::ArrayRef<llvm::MDNode*> requests) {
  loop.setLoopID(llvm::makePostTransformationMetadata(loop.getHeader()->getContext(), loop.getLoopID(), {}, requests));
}

bool stepsThroughLocalArray(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      const auto* array =
          element != nullptr ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(element)) : nullptr;
      if (array == nullptr || !array->isStaticAlloca() ||
          *array->getAllocationSize(array->getDataLayout()) > kLargestArrayBytes)
        continue;
      const llvm::SCEV* address = evolution.getSCEV(element);
      const auto comesFromData = [&](const llvm::SCEV* part) {
        const auto* unknown = llvm::dyn_cast<llvm::SCEVUnknown>(part);
        return unknown != nullptr && llvm::isa<llvm::LoadInst, llvm::CallInst>(unknown->getValue());
      };
      if (!evolution.isLoopInvariant(address, &loop) && !llvm::SCEVExprContains(address, comesFromData)) return true;
    }
  }
  return false;
}

/// As in `tile[at / 5][at % 5]`. Each copy then has constants in their place.
bool dividesCounter(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto divides = [&](llvm::Instruction& instruction) {
    if (!instruction.isIntDivRem() || !llvm::isa<llvm::Constant>(instruction.getOperand(1))) return false;
    const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(instruction.getOperand(0)));
    return counter != nullptr && counter->getLoop() == &loop &&
           llvm::all_of(counter->operands(), llvm::IsaPred<llvm::SCEVConstant>);
  };
  return llvm::any_of(loop.blocks(), [&](llvm::BasicBlock* block) { return llvm::any_of(*block, divides); });
}

struct UnrollOverArraysPass : llvm::PassInfoMixin<UnrollOverArraysPass> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager&,
                                     llvm::LoopStandardAnalysisResults& analyses, llvm::LPMUpdater&) {
    const size_t iterations = analyses.SE.getSmallConstantTripCount(&loop);
    if (iterations != 0 && !hasPragma(loop) && iterations * sizeOf(loop) <= kLargestWholeLoop &&
        (stepsThroughLocalArray(loop, analyses.SE) || dividesCounter(loop, analyses.SE))) {
      llvm::LLVMContext& context = loop.getHeader()->getContext();
      request(loop, {llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"))});
    }
    return llvm::PreservedAnalyses::all();
  }
};

bool waitsForOtherThreads(const llvm::BasicBlock* block) {
  return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->isConvergent();
  });
}

/// Copies of such an access would each work out their address anew.
bool hasGuardedAccess(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) {
    return !dominators.dominates(block, loop.getLoopLatch()) &&
           llvm::any_of(*block, llvm::IsaPred<llvm::LoadInst, llvm::StoreInst>);
  });
}

struct UnrollEvenLoopsPass : llvm::PassInfoMixin<UnrollEvenLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    llvm::LLVMContext& context = function.getContext();
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      const llvm::BasicBlock* last = loop->getExitingBlock();
      const unsigned count = std::min<size_t>(4, llvm::bit_floor(kLargestUnrolledBody / sizeOf(*loop)));
      if (!loop->isInnermost() || hasPragma(*loop) || count < 2 || last == nullptr || last != loop->getLoopLatch() ||
          evolution.getSmallConstantTripCount(loop) != 0 || !evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
          evolution.getConstantMaxBackedgeTakenCount(loop)->isAllOnesValue() ||
          llvm::any_of(loop->blocks(), waitsForOtherThreads) ||
          hasGuardedAccess(*loop, analyses.getResult<llvm::DominatorTreeAnalysis>(function)) ||
          analyses.getResult<llvm::UniformityInfoAnalysis>(function).hasDivergentTerminator(*last))
        continue;
      llvm::Metadata* times =
          llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), count));
      // Without the second, the new loop would forbid ptxas to unroll it further.
      llvm::MDNode* mark = llvm::MDNode::get(context, llvm::MDString::get(context, kUnrolled));
      request(*loop,
              {llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.unroll.count"), times}),
               llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.unroll.followup_unrolled"), mark})});
    }
    return llvm::PreservedAnalyses::all();
  }
};

/// The unroller counts the iterations up from 0 until they equal a limit. ptxas goes on unrolling only after a `<`.
struct EndOnLessThanPass : llvm::PassInfoMixin<EndOnLessThanPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    using namespace llvm::PatternMatch;
    for (const llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      llvm::ICmpInst* test = llvm::getBooleanLoopAttribute(loop, kUnrolled) ? loop->getLatchCmpInst() : nullptr;
      llvm::Value* counter = nullptr;
      if (test == nullptr || !test->isEquality() || !match(test->getOperand(0), m_Add(m_Value(counter), m_Power2())))
        continue;
      const auto* start = llvm::dyn_cast<llvm::PHINode>(counter);
      if (start == nullptr ||
          llvm::none_of(start->incoming_values(), [](llvm::Value* from) { return match(from, m_Zero()); }))
        continue;
      test->setPredicate(test->getPredicate() == llvm::ICmpInst::ICMP_NE ? llvm::ICmpInst::ICMP_ULT
                                                                         : llvm::ICmpInst::ICMP_UGE);
      if (llvm::isKnownNonNegative(test->getOperand(1), function.getDataLayout()))
        test->setPredicate(test->getSignedPredicate());
    }
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void addUnrollingSteps(llvm::PassBuilder& builder) {
  builder.registerLateLoopOptimizationsEPCallback(
      [](llvm::LoopPassManager& passes, llvm::OptimizationLevel) { passes.addPass(UnrollOverArraysPass()); });
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) { passes.addPass(UnrollEvenLoopsPass()); });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(EndOnLessThanPass()));
  });
}

}  // namespace heddle::compiler
