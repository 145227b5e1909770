// Mutable registers, on their way to SSA values.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <vector>

#include "engine/lift/value.h"

namespace heddle::lift {

/// Within a basic block, a read gives the value that was written, so constants stay in sight. Only a register that
/// lives across blocks gets an alloca, until `promote`. A register that was never written holds 0.
class Registers {
 public:
  /// PTX's own registers keep their index.
  using Id = uint64_t;

  explicit Registers(ir::Builder& builder) : builder_(builder) {}

  /// The first of `count` new registers.
  Id add(uint32_t count = 1) { return std::exchange(nextId_, nextId_ + count); }

  /// All reads and writes of a register have one type.
  Value read(Id id, llvm::Type* type);
  void write(Id id, Value value);

  /// Call it when every block has its terminator.
  void promote(llvm::Function& function);

 private:
  struct Write {
    Id id;
    llvm::BasicBlock* block;
    llvm::Value* value;
  };

  void followBuilder();

  ir::Builder& builder_;
  Id nextId_ = Id{1} << 32;
  llvm::BasicBlock* block_ = nullptr;
  llvm::DenseMap<Id, llvm::Value*> known_;
  std::vector<Write> writes_;
  llvm::MapVector<Id, llvm::AllocaInst*> slots_;
};

}  // namespace heddle::lift
