// The results of a `wgmma` may be used only after a wait for it. A few of its registers get a companion, the number of
// the product that they came from. The literal image keeps most accumulators in local memory, where the checker follows
// them by their addresses.
//   d = product(..); x = d + 1   =>   n = ++count; d = product(..); probe(n); x = d + 1
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

#include "abi/tiles.h"
#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// Of each accumulator, spread from its first register to its last.
constexpr unsigned kWatchedRegisters = 4;

bool isWarpgroupProduct(const Operation& operation) {
  return operation.is(Op::Tile) && operation.detailAs<abi::TileOp>() == abi::TileOp::Product &&
         abi::unpack<abi::MatrixProduct>(operation.constant(0)).isOfWarpgroup;
}

bool isLocal(const Operation& operation, Op op) {
  return operation.is(op) && operation.access().space == abi::Space::Local;
}

/// These need no instruction on a GPU.
bool renames(const llvm::Value* user) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::BitCastInst, llvm::FreezeInst, llvm::ExtractValueInst>(user);
}

/// Packing and unpacking may be the compiler's way to copy a structure.
bool needsValue(const llvm::Instruction& user) {
  const Operation operation(&user);
  return !renames(&user) && !isWarpgroupProduct(operation) && !isLocal(operation, Op::Store) && !user.isShift() &&
         !user.isBitwiseLogicOp() && !llvm::isa<llvm::TruncInst, llvm::ZExtInst>(user);
}

/// The values, and all that only renames or uses them.
llvm::SetVector<llvm::Instruction*> withUsers(llvm::SetVector<llvm::Instruction*> reached) {
  const size_t sources = reached.size();
  for (size_t next = 0; next < reached.size(); ++next) {
    if (next >= sources && !renames(reached[next])) continue;
    for (llvm::User* user : reached[next]->users()) reached.insert(llvm::cast<llvm::Instruction>(user));
  }
  return reached;
}

class ProductNumbers {
 public:
  ProductNumbers(llvm::Function& kernel, SiteTable& table) : kernel_(kernel), table_(table), ir_(kernel.getContext()) {}

  void run(llvm::ArrayRef<Operation> products) {
    ir_.SetInsertPoint(kernel_.getEntryBlock().begin());
    llvm::AllocaInst* count = ir_.CreateAlloca(ir_.getInt32Ty());
    ir_.CreateStore(ir_.getInt32(0), count);
    for (const Operation& product : products) number(product, count);
    follow();
    probeLoads();
    llvm::DominatorTree dominators(kernel_);
    llvm::PromoteMemToReg(count, dominators);
  }

 private:
  void number(const Operation& product, llvm::AllocaInst* count) {
    ir_.SetInsertPoint(product.call());
    llvm::Value* next = ir_.CreateAdd(ir_.CreateLoad(ir_.getInt32Ty(), count), ir_.getInt32(1));
    ir_.CreateStore(next, count);
    const unsigned last = product.call()->getType()->getStructNumElements() - 1;
    for (llvm::User* user : product.call()->users()) {
      auto* field = llvm::cast<llvm::ExtractValueInst>(user);
      for (unsigned step = 0; step < kWatchedRegisters; ++step) {
        if (field->getIndices().front() != last * step / (kWatchedRegisters - 1)) continue;
        numbers_[field] = next;
        watched_.insert(field);
      }
    }
  }

  llvm::Value* of(llvm::Value* value) { return numbers_.contains(value) ? numbers_[value] : ir_.getInt32(0); }

  void follow() {
    const llvm::SetVector<llvm::Instruction*> reached = withUsers(watched_);
    std::vector<llvm::Instruction*> ordered;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel_)) {
      for (llvm::Instruction& instruction : *block) {
        if (reached.contains(&instruction) && !watched_.contains(&instruction)) ordered.push_back(&instruction);
      }
    }
    for (llvm::Instruction* instruction : ordered) {
      ir_.SetInsertPoint(instruction);
      if (!renames(instruction)) {
        probeUser(*instruction);
        continue;
      }
      const auto operand = [&](unsigned index) { return instruction->getOperand(index); };
      llvm::Value* number = llvm::isa<llvm::PHINode>(instruction) ? ir_.CreatePHI(ir_.getInt32Ty(), 2)
                            : llvm::isa<llvm::SelectInst>(instruction)
                                ? ir_.CreateSelect(operand(0), of(operand(1)), of(operand(2)))
                                : of(operand(0));
      numbers_[instruction] = number;
    }
    for (llvm::Instruction* instruction : ordered) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr) continue;
      for (const llvm::Use& value : phi->incoming_values())
        llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(value), phi->getIncomingBlock(value));
    }
  }

  void probeUser(llvm::Instruction& user) {
    const Operation operation(&user);
    for (const llvm::Use& use : user.operands()) {
      if (!numbers_.contains(use.get())) continue;
      if (needsValue(user))
        ProbeOp{.value = of(use)}.write(ir_, table_.add(siteOf(abi::CheckedValue::ProductUsed), user));
      if (!isLocal(operation, Op::Store)) continue;
      holders_.insert(kObjectNote.of(user));
      llvm::Value* address =
          ir_.CreateAdd(operation.operand(0), ir_.getInt32((use.getOperandNo() - 2) * sizeof(uint32_t)));
      ProbeOp{.value = address, .stored = of(use)}.write(ir_, table_.add(siteOf(abi::CheckedValue::ProductHeld), user));
    }
  }

  void probeLoads() {
    for (const Operation& load : operationsOf(kernel_)) {
      if (!isLocal(load, Op::Load) || !llvm::is_contained(holders_, kObjectNote.of(*load.call()))) continue;
      llvm::SetVector<llvm::Instruction*> source;
      source.insert(load.call());
      const llvm::SetVector<llvm::Instruction*> reached = withUsers(source);
      if (llvm::none_of(llvm::drop_begin(reached), [](llvm::Instruction* user) { return needsValue(*user); })) continue;
      abi::ProbeSite site = siteOf(abi::CheckedValue::LocalUsed);
      site.bytes = load.bytes();
      ir_.SetInsertPoint(load.call());
      ProbeOp{.value = load.operand(0)}.write(ir_, table_.add(site, *load.call()));
    }
  }

  llvm::Function& kernel_;
  SiteTable& table_;
  llvm::IRBuilder<> ir_;
  llvm::SetVector<llvm::Instruction*> watched_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> numbers_;
  std::set<uint32_t> holders_;  // The objects that results are stored in.
};

}  // namespace

void probeAccumulators(llvm::Function& kernel, SiteTable& table) {
  std::vector<Operation> products;
  for (llvm::Function& function : *kernel.getParent()) {
    for (const Operation& operation : operationsOf(function)) {
      if (!isWarpgroupProduct(operation)) continue;
      // The count would leave that one out.
      if (&function != &kernel) return;
      products.push_back(operation);
    }
  }
  if (!products.empty()) ProductNumbers(kernel, table).run(products);
}

}  // namespace heddle::ir
