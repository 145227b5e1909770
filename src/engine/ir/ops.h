// Thread IR: what one thread does, in LLVM's scalar instructions and the few operations below.
//
// Values are integers of up to 128 bits, floats, doubles, and halves (as operands of conversions alone). There are no
// vectors, and no pointers but those of allocas that SROA can remove: addresses are integers, and memory is reached
// only through `load`, `store` and `atomic`. Nothing in it may give poison or trap, whatever its operands.
//
// An operation is a call to `heddle.NAME.TYPES`, whose first argument is a constant that holds its details.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>

#include "abi/frame.h"

namespace heddle::ir {

using Builder = llvm::IRBuilderBase;
using Values = llvm::SmallVector<llvm::Value*, 4>;

enum class Op : uint8_t {
  None,
  Special,    ///< () -> i32, or i64 from GridId on
  Variable,   ///< () -> i64, the address of the module's global or constant variable with the detail as its index
  Shared,     ///< (i32 offset) -> the same: the address of the shared variable with the detail as its index
  Local,      ///< (i32 bytes, i32 alignment) -> i32, the offset of the calling function's local object `detail`
  ToGeneric,  ///< (i32 offset) -> i64; the detail is a windowed space
  Load,       ///< (address) -> {T, ...}
  Store,      ///< (address, T...)
  Atomic,     ///< (address, T value) or (address, T expected, T value) -> T, what was there
  Fence,      ///< ()
  Sync,       ///< (operands...) -> {results...}; the detail is an abi::Sync
  Service,    ///< (operands...) -> {results...}; the detail is an abi::Service
  Fault,      ///< (); the detail is an abi::Fault. `unreachable` follows it.
  Probe,      ///< See probe_op.h.
  Rsqrt,      ///< (float) -> float, 1/sqrt(x) within 2 ulp; exact for zeros, infinities and NaN
  Address,    ///< A sum of scaled terms. It exists only during widening.
};

enum class Special : uint32_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockSizeX,
  BlockSizeY,
  BlockSizeZ,
  BlockX,
  BlockY,
  BlockZ,
  GridSizeX,
  GridSizeY,
  GridSizeZ,
  Lane,
  Warp,
  DynamicSharedBytes,
  Multiprocessors,
  GridId,
  GridWorkspace,
};

enum class Order : uint8_t { Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease, Sequential };
enum class Scope : uint8_t { Block, Device, System };

/// AddFloat is for floats and doubles. The forms with Half or Bfloat work on an i16, or on both halves of an i32.
enum class AtomicKind : uint8_t {
  Exchange,
  CompareExchange,
  Add,
  And,
  Or,
  Xor,
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  Increment,
  Decrement,
  AddFloat,
  AddHalf,
  AddBfloat,
  MinHalf,
  MaxHalf,
  MinBfloat,
  MaxBfloat,
};

/// The detail of Load, Store, Atomic and Fence.
struct Access {
  abi::Space space = abi::Space::Generic;
  Order order = Order::Weak;
  Scope scope = Scope::System;
  AtomicKind atomic = AtomicKind::Exchange;
};

/// A view of an instruction as an operation. For any other value, `op()` is None.
class Operation {
 public:
  explicit Operation(const llvm::Value* value);

  Op op() const { return op_; }
  bool is(Op op) const { return op_ == op; }
  explicit operator bool() const { return op_ != Op::None; }
  bool accessesMemory() const { return is(Op::Load) || is(Op::Store) || is(Op::Atomic); }

  llvm::CallInst* call() const { return call_; }
  uint32_t detail() const;
  template <class Enum>
  Enum detailAs() const {
    return static_cast<Enum>(detail());
  }
  Access access() const;

  /// The operands, without the detail. An access's address is operand 0.
  unsigned operandCount() const { return call_->arg_size() - 1; }
  llvm::Value* operand(unsigned index) const { return call_->getArgOperand(index + 1); }
  void setOperand(unsigned index, llvm::Value* value) const { call_->setArgOperand(index + 1, value); }
  Values operands(unsigned first = 0) const;

  /// For an access: what it moves. It must be aligned to `bytes()`.
  llvm::Type* elementType() const;
  unsigned elementCount() const;
  unsigned bytes() const { return elementCount() * elementType()->getScalarSizeInBits() / 8; }

 private:
  llvm::CallInst* call_ = nullptr;
  Op op_ = Op::None;
};

/// i32 for a windowed space, and otherwise i64.
llvm::IntegerType* addressType(Builder& ir, abi::Space space);

uint32_t pack(Access access);

/// Any operation. The functions below are the usual way to make one.
llvm::CallInst* create(Builder& ir, Op op, uint32_t detail, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);

llvm::Value* special(Builder& ir, Special which);
llvm::Value* variable(Builder& ir, uint32_t index);
llvm::Value* shared(Builder& ir, uint32_t index, uint32_t offset);
/// `id` is unique in the module. The object lives as long as the call of the function that names it.
llvm::Value* local(Builder& ir, uint32_t id, uint32_t bytes, uint32_t alignment);
llvm::Value* toGeneric(Builder& ir, abi::Space space, llvm::Value* offset);

/// Elements are i8, i16, i32, i64, float or double. `count` is 1, 2, 4 or 8, for at most 32 bytes.
Values load(Builder& ir, Access access, llvm::Value* address, llvm::Type* element, unsigned count = 1);
void store(Builder& ir, Access access, llvm::Value* address, llvm::ArrayRef<llvm::Value*> elements);
llvm::Value* atomic(Builder& ir, Access access, llvm::Value* address, llvm::ArrayRef<llvm::Value*> operands);
void fence(Builder& ir, Order order, Scope scope);

/// Operands and results are i32 or i64, except that a predicate is an i1.
Values sync(Builder& ir, abi::Sync sync, llvm::ArrayRef<llvm::Value*> operands = {},
            llvm::ArrayRef<llvm::Type*> results = {});
Values service(Builder& ir, abi::Service service, llvm::ArrayRef<llvm::Value*> operands = {},
               llvm::ArrayRef<llvm::Type*> results = {});
/// Ends the current basic block.
void fault(Builder& ir, abi::Fault fault);
llvm::Value* rsqrt(Builder& ir, llvm::Value* value);

}  // namespace heddle::ir
