// Thread IR: what one thread does, in LLVM's scalar instructions and the operations of ops.def.
//
// Values are integers of up to 128 bits, floats, doubles, and halves (as operands of conversions alone). There are no
// vectors, and no pointers but those of allocas that SROA can remove: addresses are integers, and memory is reached
// only through `load`, `store` and `atomic`. Nothing in it may give poison or trap, whatever its operands.
//
// An operation is a call to `heddle.NAME.TYPES`, whose first argument is a constant that holds its details.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <cstdint>
#include <optional>

#include "abi/atomic_kind.h"
#include "abi/frame.h"
#include "abi/ordering.h"
#include "abi/tiles.h"

namespace heddle::ir {

using Builder = llvm::IRBuilderBase;
using Values = llvm::SmallVector<llvm::Value*, 4>;

using abi::AtomicKind;
using abi::Order;
using abi::Scope;

enum class Op : uint8_t {
#define OP(op, ...) op,
#include "engine/ir/ops.def"
  None,
};

/// What LLVM may move, merge and delete.
enum class Effect : uint8_t {
  None,        ///< It only computes, and may be speculated.
  Pinned,      ///< It only computes, and stays where it is.
  ByAccess,    ///< A plain load only reads, and one of the parameters not even that. Any other is as Memory.
  Memory,      ///< It may read and write anything.
  Convergent,  ///< As Memory, and it matters which threads do it together.
  TellsTool,   ///< It is convergent and keeps its order, but touches nothing that the kernel sees.
  ReadsTile,
  WritesTile,
  EndsKernel,
};

/// Whether the threads of a group get the same result.
enum class Lanes : uint8_t { ByOperands, ByDetail, Varying };

/// When an operation may stand in the IR. See `Invariant`.
enum class Lifetime : uint8_t { Always, UntilResolved, UntilProbed, UntilPlaced, UntilTiled, OnceDecomposed };

struct OpFacts {
  std::string_view name;
  abi::Signature signature;
  Effect effect;
  Lanes lanes;
  Lifetime lifetime;
};

const OpFacts& factsOf(Op op);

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
  ClusterSizeX,
  ClusterSizeY,
  ClusterSizeZ,
  ClusterRank,
  IsExplicitCluster,
  Lane,
  Warp,
  DynamicSharedBytes,
  Multiprocessors,
  GridId,
  GridWorkspace,
};

/// The x, y and z of one extent.
using Axes = std::array<Special, 3>;
inline constexpr Axes kThreadIndex = {Special::ThreadX, Special::ThreadY, Special::ThreadZ};
inline constexpr Axes kBlockSize = {Special::BlockSizeX, Special::BlockSizeY, Special::BlockSizeZ};
inline constexpr Axes kBlockIndex = {Special::BlockX, Special::BlockY, Special::BlockZ};
inline constexpr Axes kGridSize = {Special::GridSizeX, Special::GridSizeY, Special::GridSizeZ};
inline constexpr Axes kClusterSize = {Special::ClusterSizeX, Special::ClusterSizeY, Special::ClusterSizeZ};

/// Which of the axes `which` is, if any.
std::optional<unsigned> axisOf(Special which, const Axes& axes);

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
  bool accessesMemory() const { return *this && factsOf(op_).effect == Effect::ByAccess; }
  bool is(abi::Sync sync) const { return is(Op::Sync) && detailAs<abi::Sync>() == sync; }
  bool is(abi::SyncKind kind) const { return is(Op::Sync) && abi::kindOf(detailAs<abi::Sync>()) == kind; }
  bool is(abi::ServiceEffect effect) const {
    return is(Op::Service) && abi::effectOf(detailAs<abi::Service>()) == effect;
  }
  bool is(abi::Service service) const { return is(Op::Service) && detailAs<abi::Service>() == service; }
  bool is(abi::Server server) const { return is(Op::Service) && abi::serverOf(detailAs<abi::Service>()) == server; }
  /// Whether its operands and results pass through the block's exchange words.
  bool usesExchange() const { return is(Op::Sync) || is(Op::Service); }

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
  /// An operand that is a constant integer.
  uint64_t constant(unsigned index) const { return llvm::cast<llvm::ConstantInt>(operand(index))->getZExtValue(); }
  /// The instruction after the operation and the extraction of its results.
  llvm::Instruction* next() const;

  /// For an access: what it moves. It must be aligned to `bytes()`.
  llvm::Type* elementType() const;
  unsigned elementCount() const;
  unsigned bytes() const { return elementCount() * elementType()->getScalarSizeInBits() / 8; }
  /// Whether other workers must see all its bytes together. PTX does not promise that of a strong vector
  /// access, but GPUs do it, and CUB's scans keep a flag and a sum in one.
  bool isIndivisible() const;

 private:
  llvm::CallInst* call_ = nullptr;
  Op op_ = Op::None;
};

llvm::Value* vectorOf(Builder& ir, llvm::ArrayRef<llvm::Value*> elements);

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
Values tile(Builder& ir, abi::TileOp op, uint64_t form, llvm::ArrayRef<llvm::Value*> words);
/// What an Op::Table becomes.
llvm::Constant* defineTable(const Operation& table);

/// Ends the current basic block.
void fault(Builder& ir, abi::Fault fault);
llvm::Value* rsqrt(Builder& ir, llvm::Value* value);

}  // namespace heddle::ir
