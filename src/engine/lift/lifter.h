// The state of one function while it is lifted: what an instruction family reads its operands from and writes to.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>

#include "engine/lift/instruction.h"
#include "engine/lift/parameters.h"
#include "engine/lift/program.h"
#include "engine/lift/registers.h"
#include "engine/lift/value.h"

namespace heddle::lift {

/// F32 is a float and F64 a double. Every other type is an integer of its width.
llvm::Type* typeOf(ir::Builder& builder, Type type);

class Lifter {
 public:
  /// The registers that PTX does not name.
  enum class Hidden : uint8_t { Carry, StackTop };

  Lifter(Program& program, uint32_t functionIndex, const ptx::Body& body);

  /// Lifts the body, and leaves it in SSA form.
  Status run();

  Program& program() { return program_; }
  const ptx::Function& function() const { return function_; }
  const ptx::Body& body() const { return body_; }
  ir::Builder& builder() { return builder_; }
  Parameters& parameters() { return parameters_; }
  /// Whether the instruction at hand may leave its destination as it was.
  bool isGuarded() const { return guard_.has_value(); }
  /// Whether the function writes the register in one place, and reads it in one other.
  bool hasOneUse(const Operand& operand);
  /// The factors of each product of 16-bit floats that a sum may be fused with, two for each half of it.
  llvm::DenseMap<llvm::Value*, Values>& shortProducts() { return shortProducts_; }

  // Values.
  Value wrap(llvm::Value* value) { return {builder_, value}; }
  Values wrap(llvm::ArrayRef<llvm::Value*> values);
  Value integer(unsigned width, uint64_t value) { return wrap(builder_.getIntN(width, value)); }
  Value word(uint32_t value) { return integer(32, value); }
  Value special(ir::Special which) { return wrap(ir::special(builder_, which)); }
  Value lane() { return special(ir::Special::Lane); }
  /// A packed structure, or an enumerator, as a constant operand.
  template <class Form>
  Value form(Form form) {
    return word(abi::pack(form));
  }
  void serve(abi::Service service, llvm::ArrayRef<Value> operands = {}) {
    ir::service(builder_, service, unwrap(operands));
  }
  /// A new local object's offset.
  Value newLocal(uint32_t bytes, uint32_t alignment);

  // Operands. A register may be wider than the value that it holds.
  Value read(const Operand& operand, Type type);
  Value read(const Instruction& inst, size_t index, Type type) { return read(inst.operand(index), type); }
  Value read(const Instruction& inst, size_t index) { return read(inst.operand(index), inst.type()); }
  /// A list of `count` operands.
  Values readAll(const Operand& list, Type type, size_t count);
  /// `type` says how to extend the value.
  void write(const Operand& operand, Value value, Type type = Type::B64);
  void writeAll(const Operand& list, llvm::ArrayRef<Value> values, Type type = Type::B64);
  /// Writes operand 0.
  void define(const Instruction& inst, Value value) { write(inst.operand(0), value, inst.type()); }
  Value readHidden(Hidden which);
  void writeHidden(Hidden which, Value value);
  /// The local object from which `alloca` takes its memory.
  Value stackArea(uint32_t bytes);

  // Control flow. Code after a fault or a return goes into a block that nothing reaches.
  llvm::BasicBlock* newBlock();
  llvm::BasicBlock* blockAt(const Operand& label);
  /// The current block falls through to `block`, unless it has a terminator.
  void continueIn(llvm::BasicBlock* block);
  void onlyIf(Value condition, llvm::function_ref<void()> body);
  /// Runs `body` for 0, `step`, 2 * `step` ... while that is below `end`.
  void repeat(Value end, uint32_t step, llvm::function_ref<void(Value)> body);
  void fault(abi::Fault fault);
  /// Returns from the function. `exits` ends the thread too.
  void leave(bool exits);

 private:
  void createBlocks();
  void liftInstruction(const ptx::Instruction& syntax);
  Value readName(const Operand& operand);
  Value readLiteral(const Operand& operand, Type type);
  Value addressOfVariable(uint32_t index);
  void assign(Registers::Id id, Value value);

  Program& program_;
  const ptx::Function& function_;
  const ptx::Body& body_;
  llvm::Function& output_;
  llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
  Registers registers_;
  Registers::Id firstHidden_;
  Parameters parameters_;
  /// For each instruction, and for the end, the block that starts there if it is a branch's target.
  std::vector<llvm::BasicBlock*> blocks_;
  /// While a pure instruction with a guard is lifted: whether its writes happen.
  std::optional<Value> guard_;
  std::optional<uint32_t> stackAreaId_;
  llvm::DenseMap<llvm::Value*, Values> shortProducts_;
  llvm::DenseMap<uint32_t, uint32_t> mentions_;  ///< Of each register, once they are counted.
};

}  // namespace heddle::lift
