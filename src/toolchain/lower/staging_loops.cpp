#include "toolchain/lower/staging_loops.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

constexpr uint64_t kLeastStep = 32, kMostIterations = 16, kMostInstructions = 384;

struct Staging {
  llvm::Value* start;
  uint64_t step, iterations;
};

bool copiesPlainly(const llvm::BasicBlock& body) {
  const auto waits = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->isConvergent();
  };
  // A loop that only streams is faster on a CPU as it is.
  const auto storesShared = [](const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    return store != nullptr &&
           llvm::getUnderlyingObject(store->getPointerOperand())->getType()->getPointerAddressSpace() == kSharedSpace;
  };
  return llvm::any_of(body, llvm::IsaPred<llvm::LoadInst>) && llvm::any_of(body, storesShared) &&
         llvm::none_of(body, waits);
}

std::optional<Staging> asStaging(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  using namespace llvm::PatternMatch;
  llvm::BasicBlock* body = loop.getHeader();
  if (loop.getNumBlocks() != 1 || !loop.isLoopSimplifyForm() || !copiesPlainly(*body) ||
      llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified || evolution.getSmallConstantTripCount(&loop) != 0)
    return std::nullopt;
  llvm::ICmpInst::Predicate order{};
  llvm::Value* tested = nullptr;
  uint64_t limit = 0, step = 0;
  if (!match(body->getTerminator(),
             m_Br(m_ICmp(order, m_Value(tested), m_ConstantInt(limit)), m_SpecificBB(body), m_BasicBlock())) ||
      !llvm::ICmpInst::isLT(order))
    return std::nullopt;
  for (llvm::PHINode& counter : body->phis()) {
    llvm::Value* next = counter.getIncomingValueForBlock(body);
    if ((tested != &counter && tested != next) || !match(next, m_Add(m_Specific(&counter), m_ConstantInt(step))) ||
        step < kLeastStep || limit % step != 0)
      continue;
    const uint64_t iterations = limit / step + (tested == next ? 0 : 1);
    if (iterations >= 2 && iterations <= kMostIterations && iterations * body->sizeWithoutDebug() <= kMostInstructions)
      return Staging{counter.getIncomingValueForBlock(loop.getLoopPreheader()), step, iterations};
  }
  return std::nullopt;
}

/// The loop stays for the other threads.
void addUnrolledCopy(llvm::Loop& loop, const Staging& staging) {
  llvm::BasicBlock *body = loop.getHeader(), *before = loop.getLoopPreheader(), *after = loop.getExitBlock();
  auto* unrolled = llvm::BasicBlock::Create(body->getContext(), "", body->getParent(), body);
  llvm::ValueToValueMapTy copies;
  const auto copyOf = [&](llvm::Value* value) -> llvm::Value* {
    return copies.count(value) != 0 ? &*copies[value] : value;
  };
  for (uint64_t iteration = 0; iteration < staging.iterations; ++iteration) {
    llvm::SmallVector<llvm::Value*> carried;
    for (llvm::PHINode& phi : body->phis())
      carried.push_back(copyOf(phi.getIncomingValueForBlock(iteration == 0 ? before : body)));
    for (const auto& [phi, value] : llvm::zip(body->phis(), carried)) copies[&phi] = value;
    for (llvm::Instruction& instruction :
         llvm::make_range(body->getFirstNonPHIIt(), body->getTerminator()->getIterator())) {
      llvm::Instruction* copy = instruction.clone();
      copy->insertInto(unrolled, unrolled->end());
      llvm::RemapInstruction(copy, copies, llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals);
      // What holds within one iteration need not hold between two.
      copy->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
      copies[&instruction] = copy;
    }
  }
  llvm::IRBuilder<>(unrolled).CreateBr(after);
  for (llvm::PHINode& phi : after->phis()) phi.addIncoming(copyOf(phi.getIncomingValueForBlock(body)), unrolled);
  llvm::IRBuilder<> ir(before->getTerminator());
  ir.CreateCondBr(ir.CreateICmpULT(staging.start, llvm::ConstantInt::get(staging.start->getType(), staging.step)),
                  unrolled, body);
  before->getTerminator()->eraseFromParent();
  llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.disable", 1);
}

struct UnrollStagingLoopsPass : llvm::PassInfoMixin<UnrollStagingLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    llvm::SmallVector<std::pair<llvm::Loop*, Staging>> found;
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (const std::optional<Staging> staging = asStaging(*loop, evolution)) found.emplace_back(loop, *staging);
    }
    for (const auto& [loop, staging] : found) addUnrolledCopy(*loop, staging);
    return found.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void addStagingLoopStep(llvm::PassBuilder& builder) {
  builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
    passes.addPass(llvm::LoopSimplifyPass());
    passes.addPass(llvm::LCSSAPass());
    passes.addPass(UnrollStagingLoopsPass());
  });
}

}  // namespace heddle::compiler
