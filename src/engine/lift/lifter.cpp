// The walk over a function's instructions, and its control flow. See operands.cpp for the rest of the Lifter.
#include "engine/lift/lifter.h"

#include <fmt/core.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/probe_op.h"
#include "engine/lift/families.h"
#include "engine/lift/float_cleanup.h"
#include "engine/lift/nans.h"

namespace heddle::lift {
namespace {

struct Meaning {
  Family* family;
  std::string_view missingFeature;
};

constexpr Meaning kMeanings[] = {
#define LIFTED(opcode, name, family, kind) {lift##family, {}},
#define REFUSED(opcode, name, feature) {nullptr, feature},
#include "ptx/opcodes.inc"
};

void liftUnguarded(Lifter& lifter, const Instruction& inst) {
  const Meaning& meaning = kMeanings[static_cast<size_t>(inst.opcode())];
  if (meaning.family == nullptr) refuse(meaning.missingFeature);
  meaning.family(lifter, inst);
  if (meaning.family != liftHint) inst.checkModifiers();
}

bool endsBlock(const ptx::Instruction& syntax) {
  return llvm::is_contained({Opcode::Bra, Opcode::Brx, Opcode::Ret, Opcode::Exit}, syntax.opcode);
}

}  // namespace

Lifter::Lifter(Program& program, uint32_t functionIndex, const ptx::Body& body)
    : program_(program),
      function_(program.module.functions[functionIndex]),
      body_(body),
      output_(*program.functions[functionIndex]),
      builder_(output_.getContext(), llvm::InstSimplifyFolder(output_.getDataLayout())),
      registers_(builder_),
      firstHidden_(registers_.add(2)),
      parameters_(*this, registers_) {}

Status Lifter::run() {
  const std::vector<llvm::DebugLoc> locations = program_.lines.describe(output_, body_);
  std::string_view place = function_.name;
  try {
    builder_.SetInsertPoint(newBlock());
    builder_.SetCurrentDebugLocation(locations.back());
    createBlocks();
    parameters_.receive(output_);
    for (const auto& [index, syntax] : llvm::enumerate(body_.instructions)) {
      place = syntax.mnemonic;
      if (blocks_[index] != nullptr) continueIn(blocks_[index]);
      builder_.SetCurrentDebugLocation(locations[syntax.location.value_or(locations.size() - 1)]);
      if (program_.marksInstructions) {
        const bool starts = index == 0 || blocks_[index] != nullptr || endsBlock(body_.instructions[index - 1]);
        const size_t offset = syntax.mnemonic.data() - program_.module.text->data();
        if (starts || !ptx::isPure(syntax.opcode)) ir::markInstruction(builder_, offset, starts);
      }
      liftInstruction(syntax);
    }
    if (blocks_.back() != nullptr) continueIn(blocks_.back());
    leave(false);
  } catch (const Failure& failure) {
    return Error{fmt::format("PTX line {}: '{}': {}", program_.module.lineOf(place), place, failure.cause),
                 failure.code};
  }
  builder_.CreateUnreachable();
  registers_.promote(output_);
  llvm::EliminateUnreachableBlocks(output_);
  cleanUpFloats(output_);
  canonicalizeShownNans(output_);
  return {};
}

void Lifter::createBlocks() {
  blocks_.resize(body_.instructions.size() + 1);
  for (const ptx::Instruction& syntax : body_.instructions) {
    if (syntax.opcode != Opcode::Bra && syntax.opcode != Opcode::BranchTargets) continue;
    for (const Operand& label : syntax.operands) {
      if (blocks_[label.index] == nullptr) blocks_[label.index] = newBlock();
    }
  }
}

bool Lifter::hasOneUse(const Operand& operand) {
  const auto count = [&](const Operand& leaf) {
    if (leaf.kind == Operand::Kind::Register) ++mentions_[leaf.index];
  };
  if (mentions_.empty()) {
    for (const ptx::Instruction& each : body_.instructions) {
      for (const Operand& its : each.operands) ptx::forEachLeaf(its, count);
    }
  }
  return mentions_.lookup(operand.index) == 2;
}

void Lifter::liftInstruction(const ptx::Instruction& syntax) {
  const Instruction inst(syntax);
  if (!syntax.guard) return liftUnguarded(*this, inst);
  const Value guard = read(*syntax.guard, Type::Pred);
  if (inst.is(Opcode::Bra)) {
    llvm::BasicBlock* next = newBlock();
    builder_.CreateCondBr(guard.get(), blockAt(inst.operand(0)), next);
    continueIn(next);
  } else if (ptx::isPure(inst.opcode())) {
    guard_ = guard;
    liftUnguarded(*this, inst);
    guard_.reset();
  } else {
    onlyIf(guard, [&] { liftUnguarded(*this, inst); });
  }
}

llvm::BasicBlock* Lifter::newBlock() { return llvm::BasicBlock::Create(output_.getContext(), "", &output_); }

llvm::BasicBlock* Lifter::blockAt(const Operand& label) {
  if (!label.is(Operand::Kind::Label) || blocks_[label.index] == nullptr) fail("its target is not a label");
  return blocks_[label.index];
}

/// Keeps the blocks in the order of the text, which is the order in which a GPU runs divergent paths.
void Lifter::continueIn(llvm::BasicBlock* block) {
  llvm::BasicBlock* current = builder_.GetInsertBlock();
  if (current->getTerminator() == nullptr) builder_.CreateBr(block);
  block->moveAfter(current);
  builder_.SetInsertPoint(block);
}

void Lifter::onlyIf(Value condition, llvm::function_ref<void()> body) {
  if (const std::optional<uint64_t> known = condition.constant()) {
    if (*known != 0) body();
    return;
  }
  llvm::BasicBlock* taken = newBlock();
  llvm::BasicBlock* next = newBlock();
  builder_.CreateCondBr(condition.get(), taken, next);
  continueIn(taken);
  body();
  continueIn(next);
}

void Lifter::repeat(Value end, uint32_t step, llvm::function_ref<void(Value)> body) {
  const Registers::Id counter = registers_.add();
  registers_.write(counter, end.like(0));
  llvm::BasicBlock* head = newBlock();
  continueIn(head);
  const Value position = registers_.read(counter, end.type());
  onlyIf(position < end, [&] {
    body(position);
    registers_.write(counter, position + step);
    builder_.CreateBr(head);
  });
}

void Lifter::fault(abi::Fault fault) {
  ir::fault(builder_, fault);
  continueIn(newBlock());
}

void Lifter::leave(bool exits) {
  Values results = function_.isKernel ? Values() : parameters_.results();
  if (!function_.isKernel && program_.calleesExit) results.push_back(integer(1, exits ? 1 : 0));
  if (results.empty()) {
    builder_.CreateRetVoid();
  } else {
    llvm::Value* all = llvm::Constant::getNullValue(output_.getReturnType());
    for (const auto& [index, result] : llvm::enumerate(results)) {
      all = builder_.CreateInsertValue(all, result.get(), static_cast<unsigned>(index));
    }
    builder_.CreateRet(all);
  }
  continueIn(newBlock());
}

}  // namespace heddle::lift
