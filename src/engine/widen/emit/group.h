// The state of emission for one group of threads: what each value has become, and which lanes are active.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "engine/ir/frame_access.h"
#include "engine/ir/kernel.h"
#include "engine/target/target.h"
#include "engine/widen/analysis/divergence.h"

namespace heddle::widen {

/// The parameters of the function that runs a group. The first five are those of abi::ResumeWarp.
enum class Parameter : unsigned { Block, Group, Point, Lanes, Live, BlockX, BlockY, BlockZ, Count };

/// Kinds of memory that never overlap.
enum class AliasScope : uint8_t { Global, Shared, Local, Tiles, Saved, Scratch, Frame, Count };

enum class Odds : uint8_t { Even, Likely, Unlikely };

class Group {
 public:
  using Arm = llvm::function_ref<ir::Values()>;

  Group(llvm::Function& output, const ir::ThreadKernel& kernel, const Divergence& divergence, const Geometry& geometry,
        const Target& target);

  llvm::IRBuilder<>& ir() { return ir_; }
  const ir::FrameAccess& frame() const { return frame_; }
  const ir::ThreadKernel& kernel() const { return kernel_; }
  const Divergence& divergence() const { return divergence_; }
  const Geometry& geometry() const { return geometry_; }
  const Target& target() const { return target_; }
  /// Lanes that were suspended apart may resume together, and then an even value is no longer so.
  bool mixesLanes() const { return mixesLanes_; }
  void setMixesLanes(bool mixes) { mixesLanes_ = mixes; }
  /// The kernel has so many irregular accesses that more ways to do each would take too long to compile.
  bool savesCode() const { return savesCode_; }
  /// The arena's size now.
  llvm::Value* arenaBytes();
  unsigned width() const { return geometry_.width; }
  llvm::Value* parameter(Parameter which) const { return output_.getArg(static_cast<unsigned>(which)); }
  Shape shape(const llvm::Value* value) const { return divergence_.shape(value); }

  // Values of the thread. A varying one is held as a vector, and any other as its first lane.

  llvm::Type* heldType(const llvm::Value* value) const;
  llvm::Value* held(llvm::Value* value);
  llvm::Value* lanes(llvm::Value* value);
  void define(llvm::Instruction& inst, llvm::Value* held);
  /// For an instruction with several results. A scalar is spread over the lanes where a vector is due.
  void defineFields(llvm::Instruction& inst, llvm::ArrayRef<llvm::Value*> fields);
  /// Keeps a varying value in memory of the group's own from its definition on, so that no suspension has to save it.
  void house(const llvm::Value* value, llvm::Value* memory) { homes_[value] = memory; }
  bool isHoused(const llvm::Value* value) const { return homes_.contains(value); }
  /// Whether `held` gives the value without reading a variable.
  bool isAtHand(const llvm::Value* value) const;
  bool isConstant(const llvm::Value* value) const { return constants_.contains(value); }
  /// Starts the code for a block of the thread, or for a resumption.
  void begin(llvm::BasicBlock* block, llvm::Value* mask);

  // Masks are integers with a bit for each lane. The current one is never empty.

  llvm::IntegerType* maskType() { return ir_.getIntNTy(width()); }
  llvm::Value* mask() const { return mask_; }
  llvm::Value* maskLanes() { return toLanes(mask_); }
  llvm::Value* isFull() { return ir_.CreateICmpEQ(mask_, llvm::Constant::getAllOnesValue(maskType())); }
  llvm::Value* toLanes(llvm::Value* mask);
  /// The active lanes in which `predicates` hold.
  llvm::Value* activeWhere(llvm::Value* predicates);
  llvm::Value* allActive(llvm::Value* predicates) { return ir_.CreateIsNull(activeWhere(ir_.CreateNot(predicates))); }
  llvm::Value* firstLane(llvm::Value* mask);

  // Building blocks.

  llvm::VectorType* vectorOf(llvm::Type* element) const { return llvm::FixedVectorType::get(element, width()); }
  llvm::Value* splat(llvm::Value* scalar) { return ir_.CreateVectorSplat(width(), scalar); }
  /// `lane % period * stride` in each lane.
  llvm::Constant* steps(llvm::Type* type, int64_t stride = 1, unsigned period = abi::kWarpSize) const;
  llvm::BasicBlock* newBlock(const llvm::Twine& name = "");
  void branch(llvm::Value* condition, Odds odds, llvm::BasicBlock* ifTrue, llvm::BasicBlock* ifFalse);
  /// An if-else whose arms give values. The second may end the kernel instead.
  ir::Values choose(llvm::Value* condition, Odds odds, Arm ifTrue, Arm ifFalse);
  /// A loop over the active lanes in ascending order.
  void forEachLane(llvm::function_ref<void(llvm::Value* lane)> body);
  /// The same for a body of a few instructions. A full mask gets a loop without the search for the next lane.
  void forEachLaneQuickly(llvm::function_ref<void(llvm::Value* lane)> body);
  /// A variable that becomes SSA values later.
  llvm::AllocaInst* variable(llvm::Type* type);
  /// Memory for a group's accesses of 32 bytes each, which is free again after `releaseBuffers`.
  llvm::Value* buffer();
  /// A buffer that holds the lanes of a vector.
  llvm::Value* spill(llvm::Value* vector);
  llvm::Value* loadLane(llvm::Type* type, llvm::Value* buffer, llvm::Value* lane);
  void storeLane(llvm::Value* value, llvm::Value* buffer, llvm::Value* lane);
  /// Stores the active lanes of a vector into memory that no other worker sees.
  void blendInto(llvm::Value* memory, llvm::Value* vector, AliasScope scope);
  void releaseBuffers() { buffersInUse_ = 0; }
  /// The group's abi::Transfer.
  llvm::Value* transfer();

  /// Tells LLVM that an instruction touches only these scopes.
  template <class Instruction>
  Instruction* within(std::initializer_list<AliasScope> scopes, Instruction* inst) {
    setScopes(scopes, *inst);
    return inst;
  }

 private:
  void setScopes(std::initializer_list<AliasScope> scopes, llvm::Instruction& inst);

  llvm::Function& output_;
  llvm::IRBuilder<> ir_;
  ir::FrameAccess frame_;
  const ir::ThreadKernel& kernel_;
  const Divergence& divergence_;
  Geometry geometry_;
  const Target& target_;
  bool seesArenaGrow_;
  bool savesCode_;
  bool mixesLanes_ = false;
  llvm::Value* mask_ = nullptr;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> inBlock_;
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> constants_;
  llvm::DenseMap<const llvm::Value*, llvm::AllocaInst*> variables_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> homes_;
  llvm::SmallVector<llvm::AllocaInst*> buffers_;
  unsigned buffersInUse_ = 0;
  llvm::AllocaInst* transfer_ = nullptr;
  llvm::SmallVector<llvm::Metadata*> scopes_;
};

}  // namespace heddle::widen
