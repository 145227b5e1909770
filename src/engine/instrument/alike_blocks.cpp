#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// The values, and the basic blocks' runs, that may differ between the same thread of two blocks of one launch.
class BlockDependence {
 public:
  explicit BlockDependence(llvm::Function& kernel) : joins_(kernel) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
      if (isSource(instruction)) add(instruction);
    }
    while (!work_.empty()) {
      const llvm::Instruction* next = work_.pop_back_val();
      if (next->isTerminator()) addBranch(*next->getParent());
      for (const llvm::User* user : next->users()) add(*llvm::cast<llvm::Instruction>(user));
    }
  }

  bool differs(const llvm::Value* value) const { return differing_.contains(value); }

 private:
  static bool isSource(const llvm::Instruction& instruction) {
    const Operation operation(&instruction);
    if (!operation) return instruction.mayReadFromMemory();
    if (operation.is(Op::Special)) {
      const auto which = operation.detailAs<Special>();
      return axisOf(which, kBlockIndex) || which == Special::ClusterRank;
    }
    if (operation.is(Op::Load)) return operation.access().space != abi::Space::Parameter;
    return factsOf(operation.op()).lanes != Lanes::ByOperands && !instruction.getType()->isVoidTy();
  }

  void add(const llvm::Instruction& instruction) {
    if (differing_.insert(&instruction).second) work_.push_back(&instruction);
  }

  void addBranch(const llvm::BasicBlock& fork) {
    // A fault ends the launch, so the threads that go on have all taken the same side.
    const auto goesOn = [](const llvm::BasicBlock* next) {
      return !llvm::isa<llvm::UnreachableInst>(next->getTerminator());
    };
    if (differs(&fork) || llvm::count_if(llvm::successors(&fork), goesOn) < 2) return;
    const llvm::DomTreeNode* node = joins_.getNode(&fork);
    const llvm::BasicBlock* join =
        node != nullptr && node->getIDom() != nullptr ? node->getIDom()->getBlock() : nullptr;
    llvm::SmallVector<const llvm::BasicBlock*> reached(llvm::successors(&fork));
    while (!reached.empty()) {
      const llvm::BasicBlock* block = reached.pop_back_val();
      if (block == join || !differing_.insert(block).second) continue;
      for (const llvm::Instruction& instruction : *block) add(instruction);
      llvm::append_range(reached, llvm::successors(block));
    }
    if (join == nullptr) return;
    for (const llvm::PHINode& phi : join->phis()) add(phi);
  }

  llvm::PostDominatorTree joins_;
  llvm::DenseSet<const llvm::Value*> differing_;
  llvm::SmallVector<const llvm::Instruction*> work_;
};

bool isSharedAccess(const Operation& operation) {
  return operation.accessesMemory() && operation.access().space == abi::Space::Shared;
}

/// Whether anything but __syncthreads and __syncwarp may order accesses.
bool ordersOtherwise(const Operation& operation) {
  if (operation.accessesMemory()) {
    const Order order = operation.access().order;
    return isSharedAccess(operation) ? order != Order::Weak || kCopyNote.isOn(*operation.call())
                                     : abi::synchronises(order);
  }
  return operation.is(Op::Fence) || operation.is(abi::SyncKind::Poll) || operation.is(Op::Tile) ||
         operation.is(abi::Server::Cluster) || operation.is(abi::SyncKind::NamedBarrier) ||
         operation.is(abi::SyncKind::Mbarrier) || operation.is(abi::SyncKind::ClusterBarrier);
}

bool concernsBlockAlone(const abi::ProbeSite& site) {
  return site.kind == abi::ProbeKind::Arrive || site.kind == abi::ProbeKind::Depart ||
         (abi::isAccess(site.kind) && site.space == abi::Space::Shared);
}

/// Adds the probes that one block answers for all to `settled`.
abi::Likeness likenessOf(llvm::Function& kernel, const SiteTable& table, llvm::DenseSet<uint32_t>& settled) {
  const std::vector<Operation> operations = operationsOf(kernel);
  if (llvm::none_of(operations, isSharedAccess) || llvm::any_of(operations, ordersOtherwise))
    return abi::Likeness::None;
  const BlockDependence dependence(kernel);
  abi::Likeness likeness = abi::Likeness::Whole;
  for (const Operation& operation : operations) {
    if (!operation.is(Op::Probe) || !concernsBlockAlone(table.site(operation.detail()))) continue;
    if (!dependence.differs(operation.call()->getParent()) && !dependence.differs(ProbeOp::read(operation).value)) {
      settled.insert(operation.detail());
    } else if ((table.site(operation.detail()).flags & abi::ProbeSite::kQuiet) != 0) {
      likeness = abi::Likeness::ButForQuietLoads;
    } else {
      return abi::Likeness::None;
    }
  }
  return likeness;
}

}  // namespace

void trustAlikeBlocks(llvm::Function& kernel, bool leavesProbesOut, SiteTable& table) {
  llvm::DenseSet<uint32_t> settled;
  table.likeness = likenessOf(kernel, table, settled);
  if (table.likeness == abi::Likeness::None) return;
  const uint32_t roundSite = table.add(siteOf(abi::CheckedValue::Round), kernel.getEntryBlock().front());
  if (!leavesProbesOut) return;

  llvm::IRBuilder<> ir(&kernel.getEntryBlock().front());
  llvm::AllocaInst* round = ir.CreateAlloca(ir.getInt32Ty());
  ir.CreateStore(ir.getInt32(0), round);
  for (const Operation& operation : operationsOf(kernel)) {
    ir.SetInsertPoint(operation.call());
    if (operation.is(abi::SyncKind::BlockBarrier)) {
      ir.CreateStore(ir.CreateAdd(ir.CreateLoad(ir.getInt32Ty(), round), ir.getInt32(1)), round);
    } else if (operation.is(Op::Probe)) {
      const abi::ProbeSite& site = table.site(operation.detail());
      if (settled.contains(operation.detail())) {
        replace(operation, nullptr);
      } else if (abi::isAccess(site.kind) ? site.space != abi::Space::Local : site.kind == abi::ProbeKind::WarpSynced) {
        ProbeOp{.value = ir.CreateLoad(ir.getInt32Ty(), round), .filter = ProbeOp::Filter::Round}.write(ir, roundSite);
      }
    }
  }
  llvm::DominatorTree dominators(kernel);
  llvm::PromoteMemToReg({round}, dominators);
}

}  // namespace heddle::ir
