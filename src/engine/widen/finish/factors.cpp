#include <llvm/IR/IntrinsicInst.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;

/// The factors of fewer stay in registers.
constexpr long kManyProducts = 64;

bool isProduct(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma && call->getType()->isVectorTy();
}

void placeIn(llvm::BasicBlock& block) {
  const auto instructions = llvm::to_vector(llvm::make_pointer_range(block));
  // One that is moved takes its user's number. Those with one number are then in the order of their moves, backwards.
  llvm::DenseMap<const Instruction*, std::pair<size_t, size_t>> places;
  size_t nextWrite = instructions.size();
  for (size_t at = instructions.size(); at-- > 0;) {
    Instruction* instruction = instructions[at];
    places[instruction] = {at, at};
    if (instruction->mayWriteToMemory() && !isSavedAccess(*instruction)) nextWrite = at;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    if (load != nullptr ? !load->isSimple() || isSavedAccess(*load) ||
                              load->getMetadata(llvm::LLVMContext::MD_alias_scope) == nullptr
                        : !llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::BitCastInst>(instruction))
      continue;
    Instruction* first = nullptr;
    for (llvm::User* each : instruction->users()) {
      auto* user = llvm::cast<Instruction>(each);
      if (user->getParent() == &block && !llvm::isa<llvm::PHINode>(user) &&
          (first == nullptr || places[user] < places[first]))
        first = user;
    }
    if (first == nullptr || (load != nullptr && places[first].first > nextWrite)) continue;
    const size_t place = places[first].first;
    // It goes before all that have been moved to there.
    Instruction* before = first;
    while (before->getPrevNode() != instruction && places.contains(before->getPrevNode()) &&
           places[before->getPrevNode()].first == place)
      before = before->getPrevNode();
    instruction->moveBefore(before);
    places[instruction] = {place, at};
  }
}

}  // namespace

void placeFactors(llvm::Function& entry) {
  for (llvm::BasicBlock& block : entry) {
    if (llvm::count_if(block, isProduct) >= kManyProducts) placeIn(block);
  }
}

}  // namespace heddle::widen
