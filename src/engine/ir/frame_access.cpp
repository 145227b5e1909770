#include "engine/ir/frame_access.h"

#include "abi/probe.h"

namespace heddle::ir {
namespace {

llvm::LoadInst* loadAt(Builder& ir, llvm::Type* type, llvm::Value* base, size_t offset) {
  return ir.CreateLoad(type, ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), base, offset));
}

llvm::LoadInst* loadInvariant(Builder& ir, llvm::Type* type, llvm::Value* base, size_t offset) {
  llvm::LoadInst* load = loadAt(ir, type, base, offset);
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  return load;
}

/// Lets LLVM read `bytes` bytes through a loaded pointer ahead of the branches that guard the read.
llvm::Value* markReadable(Builder& ir, llvm::LoadInst* pointer, uint64_t bytes) {
  const auto number = [&](uint64_t value) {
    return llvm::MDNode::get(ir.getContext(), llvm::ConstantAsMetadata::get(ir.getInt64(value)));
  };
  pointer->setMetadata(llvm::LLVMContext::MD_dereferenceable, number(bytes));
  pointer->setMetadata(llvm::LLVMContext::MD_align, number(alignof(uint64_t)));
  return pointer;
}

/// The offset within an abi::Extent of the component that `which` names.
size_t component(Special which, const Axes& axes) { return sizeof(uint32_t) * *axisOf(which, axes); }

}  // namespace

FrameAccess::FrameAccess(Builder& ir, llvm::Argument* block) : ir_(ir), block_(block) {
  block->addAttr(llvm::Attribute::getWithDereferenceableBytes(ir.getContext(), sizeof(abi::Block)));
  block->addAttr(llvm::Attribute::getWithAlignment(ir.getContext(), llvm::Align(alignof(abi::Block))));
}

llvm::Value* FrameAccess::blockField(llvm::Type* type, size_t offset) const {
  return loadInvariant(ir_, type, block_, offset);
}

llvm::Value* FrameAccess::launchField(llvm::Type* type, size_t offset) const {
  llvm::LoadInst* launch = loadInvariant(ir_, ir_.getPtrTy(), block_, offsetof(abi::Block, launch));
  return loadInvariant(ir_, type, markReadable(ir_, launch, sizeof(abi::Launch)), offset);
}

llvm::Value* FrameAccess::special(Special which) const {
  llvm::Type* word = ir_.getInt32Ty();
  switch (which) {
    case Special::BlockSizeX:
    case Special::BlockSizeY:
    case Special::BlockSizeZ:
      return launchField(word, offsetof(abi::Launch, block) + component(which, kBlockSize));
    case Special::BlockX:
    case Special::BlockY:
    case Special::BlockZ:
      return loadAt(ir_, word, block_, offsetof(abi::Block, index) + component(which, kBlockIndex));
    case Special::GridSizeX:
    case Special::GridSizeY:
    case Special::GridSizeZ:
      return launchField(word, offsetof(abi::Launch, grid) + component(which, kGridSize));
    case Special::ClusterSizeX:
    case Special::ClusterSizeY:
    case Special::ClusterSizeZ:
      return launchField(word, offsetof(abi::Launch, cluster) + component(which, kClusterSize));
    case Special::ClusterRank:
      return blockField(word, offsetof(abi::Block, rank));
    case Special::IsExplicitCluster:
      return launchField(word, offsetof(abi::Launch, isExplicitCluster));
    case Special::DynamicSharedBytes:
      return launchField(word, offsetof(abi::Launch, dynamicSharedBytes));
    case Special::Multiprocessors:
      return launchField(word, offsetof(abi::Launch, multiprocessors));
    case Special::GridId:
      return launchField(ir_.getInt64Ty(), offsetof(abi::Launch, gridId));
    case Special::GridWorkspace:
      return launchField(ir_.getInt64Ty(), offsetof(abi::Launch, gridWorkspace));
    default:
      llvm::report_fatal_error("a special register that tells threads apart is not in the frame");
  }
}

llvm::Value* FrameAccess::variable(uint32_t index) const {
  auto* table = llvm::cast<llvm::LoadInst>(launchField(ir_.getPtrTy(), offsetof(abi::Launch, variables)));
  const size_t offset = size_t{index} * sizeof(uint64_t);
  return loadInvariant(ir_, ir_.getInt64Ty(), markReadable(ir_, table, offset + sizeof(uint64_t)), offset);
}

llvm::Value* FrameAccess::sharedWindow(const ThreadKernel& kernel) const {
  return blockField(ir_.getPtrTy(),
                    kernel.reachesCluster ? offsetof(abi::Block, clusterShared) : offsetof(abi::Block, shared));
}

llvm::Value* FrameAccess::sharedWindowBytes(const ThreadKernel& kernel) const {
  if (kernel.reachesCluster) return launchField(ir_.getInt32Ty(), offsetof(abi::Launch, clusterWindowBytes));
  if (kernel.usesDynamicShared) return launchField(ir_.getInt32Ty(), offsetof(abi::Launch, sharedWindowBytes));
  return ir_.getInt32(abi::sharedWindowBytes(kernel.staticSharedBytes, 0));
}

llvm::Value* FrameAccess::tileWord(const ThreadKernel& kernel, llvm::Value* warp, uint32_t word) const {
  llvm::Value* start = blockField(ir_.getPtrTy(), offsetof(abi::Block, tiles));
  if (word >= abi::kTransientWords) {
    const uint64_t share = uint64_t{kernel.tileWords} * abi::kTileWordBytes;
    start = ir_.CreatePtrAdd(start, ir_.CreateMul(ir_.CreateZExt(warp, ir_.getInt64Ty()), ir_.getInt64(share)));
  }
  return ir_.CreatePtrAdd(start, ir_.getInt64(uint64_t{word} * abi::kTileWordBytes));
}

llvm::CallInst* FrameAccess::callHost(size_t offset, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) const {
  Values all = {block_};
  llvm::append_range(all, arguments);
  llvm::SmallVector<llvm::Type*, 4> types;
  for (llvm::Value* argument : all) types.push_back(argument->getType());
  llvm::Value* callee = launchField(ir_.getPtrTy(), offsetof(abi::Launch, host) + offset);
  llvm::CallInst* call = ir_.CreateCall(llvm::FunctionType::get(result, types, false), callee, all);
  call->setDoesNotThrow();
  return call;
}

void FrameAccess::callSink(llvm::Value* probe) const {
  llvm::Value* sink = blockField(ir_.getPtrTy(), offsetof(abi::Block, sink));
  llvm::Value* receive = loadInvariant(ir_, ir_.getPtrTy(), sink, offsetof(abi::ProbeSink, receive));
  auto* type = llvm::FunctionType::get(ir_.getVoidTy(), {ir_.getPtrTy(), ir_.getPtrTy()}, false);
  ir_.CreateCall(type, receive, {sink, probe})->setDoesNotThrow();
}

void FrameAccess::fault(abi::Fault fault, llvm::Value* address) const {
  llvm::CallInst* call =
      callHost(offsetof(abi::Host, fault), ir_.getVoidTy(), {ir_.getInt32(static_cast<uint32_t>(fault)), address});
  call->setDoesNotReturn();
  call->addFnAttr(llvm::Attribute::Cold);
  ir_.CreateUnreachable();
}

}  // namespace heddle::ir
