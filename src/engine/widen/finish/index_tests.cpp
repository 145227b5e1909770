#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

/// `if (base + (index << shift) >= room) leave`, where only the index changes in the loop.
struct IndexTest {
  llvm::BranchInst* branch = nullptr;
  const llvm::Loop* loop = nullptr;
  llvm::Instruction* place = nullptr;
  Value* base = nullptr;
  Value* index = nullptr;
  uint64_t shift = 0;
  Value* room = nullptr;
  llvm::SmallVector<llvm::GetElementPtrInst*, 2> addresses;
};

std::optional<IndexTest> findTest(BasicBlock& block, const llvm::Loop& loop) {
  using namespace llvm::PatternMatch;
  constexpr uint64_t kLargestShift = 8;
  IndexTest test = {.branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator()), .loop = &loop};
  const auto place = m_CombineAnd(m_Instruction(test.place),
                                  m_c_Add(m_Shl(m_Value(test.index), m_ConstantInt(test.shift)), m_Value(test.base)));
  if (test.branch == nullptr || !test.branch->isConditional() ||
      !match(test.branch->getCondition(), m_SpecificICmp(llvm::ICmpInst::ICMP_ULT, place, m_Value(test.room))))
    return std::nullopt;
  if (!test.place->getType()->isIntegerTy(64) || test.shift > kLargestShift || !loop.isLoopInvariant(test.base) ||
      !loop.isLoopInvariant(test.room) || !loop.contains(test.branch->getSuccessor(0)) ||
      loop.contains(test.branch->getSuccessor(1)) || llvm::isa<llvm::PHINode>(test.branch->getSuccessor(0)->front()))
    return std::nullopt;
  for (llvm::User* user : test.place->users()) {
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (address != nullptr && address->getSourceElementType()->isIntegerTy(8) && address->getType()->isPointerTy() &&
        loop.isLoopInvariant(address->getPointerOperand()) && loop.contains(address))
      test.addresses.push_back(address);
  }
  return test.addresses.empty() ? std::nullopt : std::optional(test);
}

/// The earliest place that has both values, which must not change in `loop`.
llvm::Instruction* outsideLoops(const llvm::Loop* loop, const Value* a, const Value* b) {
  for (const llvm::Loop* outer = loop->getParentLoop(); outer != nullptr; outer = outer->getParentLoop()) {
    if (outer->getLoopPreheader() == nullptr || !outer->isLoopInvariant(a) || !outer->isLoopInvariant(b)) break;
    loop = outer;
  }
  return loop->getLoopPreheader()->getTerminator();
}

/// The lists of indices and weights beside a gather. Its misses hold up the CPU's own prefetcher.
void prefetchLists(const IndexTest& test) {
  constexpr int64_t kAheadBytes = 1024;
  for (BasicBlock* block : test.loop->blocks()) {
    for (llvm::Instruction& load : llvm::make_filter_range(*block, llvm::IsaPred<llvm::LoadInst>)) {
      Value* address = load.getOperand(0);
      if (test.loop->isLoopInvariant(address) || llvm::is_contained(test.addresses, address)) continue;
      llvm::IRBuilder<> ir(&load);
      ir.CreateIntrinsic(
          llvm::Intrinsic::prefetch, {address->getType()},
          {ir.CreatePtrAdd(address, ir.getInt64(kAheadBytes)), ir.getInt32(0), ir.getInt32(3), ir.getInt32(1)});
    }
  }
}

/// Gives how many indices from zero on pass the test.
Value* indexDirectly(const IndexTest& test) {
  llvm::IRBuilder<> before(outsideLoops(test.loop, test.room, test.base));
  Value* count =
      before.CreateLShr(before.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, test.room, test.base), test.shift);
  for (llvm::GetElementPtrInst* address : test.addresses) {
    llvm::IRBuilder<> ir(address);
    before.SetInsertPoint(outsideLoops(test.loop, address->getPointerOperand(), test.base));
    Value* array = before.CreatePtrAdd(address->getPointerOperand(), test.base);
    address->replaceAllUsesWith(ir.CreatePtrAdd(array, ir.CreateShl(test.index, test.shift)));
  }
  return count;
}

void testIndexFirst(const IndexTest& test, Value* count) {
  BasicBlock* quick = test.branch->getParent();
  BasicBlock* exact = quick->splitBasicBlock(test.branch, "exact");
  auto* onward = llvm::BranchInst::Create(test.branch->getSuccessor(0), exact,
                                          llvm::IRBuilder<>(quick->getTerminator()).CreateICmpULT(test.index, count));
  onward->copyMetadata(*test.branch, {llvm::LLVMContext::MD_prof});
  llvm::ReplaceInstWithInst(quick->getTerminator(), onward);
}

}  // namespace

void testIndices(llvm::Function& entry) {
  const llvm::DominatorTree dominators(entry);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<std::pair<IndexTest, Value*>> tests;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->getLoopPreheader() == nullptr) continue;
    llvm::SmallVector<IndexTest, 2> found;
    for (BasicBlock* block : loop->blocks()) {
      if (const std::optional<IndexTest> test = findTest(*block, *loop)) found.push_back(*test);
    }
    if (found.size() == 1) prefetchLists(found.front());
    for (const IndexTest& test : found) tests.emplace_back(test, indexDirectly(test));
  }
  for (const auto& [test, count] : tests) testIndexFirst(test, count);
}

}  // namespace heddle::widen
