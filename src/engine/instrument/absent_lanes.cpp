// A warp reduction often reads absent lanes in threads whose result nobody wants, so the read alone is no mistake.
// Each value that depends on a shuffle gets a companion, its taint: 0, or the site of a shuffle that it is garbage
// from.
//   v = shuffle(m, x, lane); store p, v + 1   =>   t = shuffle(m, present, lane) ? 0 : site;  if (t) probe(t);  ...
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// Sites count from 1 in a taint, and a shuffle gives 0 from an absent lane.
constexpr uint32_t kPresentBit = 1U << 31;

class Taints {
 public:
  Taints(const llvm::MapVector<llvm::Instruction*, uint32_t>& shuffles, SiteTable& table)
      : shuffles_(shuffles), table_(table) {}

  void run(llvm::Function& function) {
    for (const auto& [shuffle, site] : shuffles_) reached_.insert(shuffle);
    for (size_t next = 0; next < reached_.size(); ++next) {
      if (!carries(*reached_[next])) continue;
      for (llvm::User* user : reached_[next]->users()) reached_.insert(llvm::cast<llvm::Instruction>(user));
    }
    std::vector<llvm::Instruction*> ordered;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      for (llvm::Instruction& instruction : *block) {
        if (reached_.contains(&instruction)) ordered.push_back(&instruction);
      }
    }
    for (llvm::Instruction* instruction : ordered) {
      llvm::IRBuilder<> ir(instruction);
      if (carries(*instruction)) {
        llvm::Value* taint = derive(ir, *instruction);
        taints_[instruction] = taint;
      } else if (isUse(*instruction)) {
        probe(ir, *instruction);
      }
    }
    for (llvm::Instruction* instruction : ordered) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr) continue;
      for (const llvm::Use& value : phi->incoming_values()) {
        llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(value), phi->getIncomingBlock(value));
      }
    }
  }

 private:
  bool carries(llvm::Instruction& instruction) const {
    if (!llvm::isa<llvm::CallInst>(instruction)) return !instruction.getType()->isVoidTy();
    return shuffles_.contains(&instruction) || llvm::isa<llvm::IntrinsicInst>(instruction) ||
           Operation(&instruction).is(Op::Rsqrt) || Operation(&instruction).is(Op::Exp2) ||
           Operation(&instruction).is(Op::DotBytes);
  }

  static bool isUse(const llvm::Instruction& instruction) {
    const Operation operation(&instruction);
    if (operation.accessesMemory()) return operation.access().space != abi::Space::Local;
    return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction);
  }

  llvm::Value* of(llvm::Value* value) const {
    llvm::Value* known = taints_.lookup(value);
    return known != nullptr ? known : llvm::ConstantInt::get(llvm::Type::getInt32Ty(value->getContext()), 0);
  }

  static llvm::Value* either(Builder& ir, llvm::Value* left, llvm::Value* right) {
    if (left == ir.getInt32(0) || left == right) return right;
    return right == ir.getInt32(0) ? left : ir.CreateBinaryIntrinsic(llvm::Intrinsic::umax, left, right);
  }

  llvm::Value* ofOperands(Builder& ir, const llvm::Instruction& instruction) const {
    llvm::Value* all = ir.getInt32(0);
    for (llvm::Value* operand : instruction.operands()) all = either(ir, all, of(operand));
    return all;
  }

  llvm::Value* derive(Builder& ir, llvm::Instruction& instruction) const {
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (llvm::isa<llvm::PHINode>(instruction)) return ir.CreatePHI(ir.getInt32Ty(), instruction.getNumOperands());
    if (const auto* site = shuffles_.find(&instruction); site != shuffles_.end()) {
      const Operation shuffle(&instruction);
      llvm::Value* sent = ir.CreateOr(of(shuffle.operand(1)), kPresentBit);
      llvm::Value* got =
          sync(ir, abi::Sync::Shuffle, {shuffle.operand(0), sent, shuffle.operand(2)}, {ir.getInt32Ty()})[0];
      llvm::Value* own = ir.CreateOr(ir.CreateAnd(shuffle.operand(2), abi::kWarpSize - 1), (site->second + 1) << 5);
      return ir.CreateSelect(ir.CreateIsNull(got), own, ir.CreateAnd(got, ~kPresentBit));
    }
    if (llvm::isa<llvm::SelectInst>(instruction)) {
      return either(ir, of(operand(0)), ir.CreateSelect(operand(0), of(operand(1)), of(operand(2))));
    }
    llvm::Value* all = ofOperands(ir, instruction);
    const unsigned opcode = instruction.getOpcode();
    const bool isOr = opcode == llvm::Instruction::Or;
    if (!isOr && opcode != llvm::Instruction::And && opcode != llvm::Instruction::Mul) return all;
    // A good operand may decide the result alone.
    llvm::Value* deciding = llvm::ConstantInt::getSigned(instruction.getType(), isOr ? -1 : 0);
    for (const unsigned index : {0, 1}) {
      llvm::Value* decides =
          ir.CreateAnd(ir.CreateICmpEQ(operand(index), deciding), ir.CreateIsNull(of(operand(index))));
      all = ir.CreateSelect(decides, ir.getInt32(0), all);
    }
    return all;
  }

  void probe(Builder& ir, const llvm::Instruction& use) {
    llvm::Value* taint = ofOperands(ir, use);
    const ProbeOp probe = {.value = ir.CreateSub(taint, ir.getInt32(1 << 5)), .condition = ir.CreateIsNotNull(taint)};
    probe.write(ir, table_.add(siteOf(abi::ProbeKind::AbsentLane), use));
  }

  const llvm::MapVector<llvm::Instruction*, uint32_t>& shuffles_;
  SiteTable& table_;
  llvm::SetVector<llvm::Instruction*> reached_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> taints_;
};

}  // namespace

void probeAbsentLanes(llvm::Function& function, SiteTable& table) {
  llvm::MapVector<llvm::Instruction*, uint32_t> sites;
  for (const Operation& operation : operationsOf(function)) {
    if (kShuffleNote.isOn(*operation.call())) sites[operation.call()] = kShuffleNote.of(*operation.call());
  }
  if (!sites.empty()) Taints(sites, table).run(function);
}

}  // namespace heddle::ir
