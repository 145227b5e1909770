#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

/// One more than the greatest value, or 0 for no bound.
uint32_t limitOf(ir::Special which, std::optional<abi::Extent> block) {
  const abi::Extent threads = block.value_or(abi::Extent{1024, 1024, 64});
  switch (which) {
    case ir::Special::ThreadX:
      return threads.x;
    case ir::Special::ThreadY:
      return threads.y;
    case ir::Special::ThreadZ:
      return threads.z;
    case ir::Special::BlockX:
      return abi::kMostThreadsAlongX / (block ? block->x : 1);
    case ir::Special::BlockY:
    case ir::Special::BlockZ:
    case ir::Special::GridSizeY:
    case ir::Special::GridSizeZ:
      return 1 << 16;
    case ir::Special::Lane:
    case ir::Special::Warp:
      return abi::kWarpSize;
    default:
      return 0;
  }
}

}  // namespace

void boundIndices(const ir::ThreadKernel& kernel) {
  llvm::MDBuilder metadata(kernel.function->getContext());
  for (llvm::Instruction& inst : llvm::instructions(kernel.function)) {
    const ir::Operation operation(&inst);
    if (!operation.is(ir::Op::Special)) continue;
    if (const uint32_t limit = limitOf(operation.detailAs<ir::Special>(), kernel.block); limit != 0) {
      inst.setMetadata(llvm::LLVMContext::MD_range, metadata.createRange(llvm::APInt(32, 0), llvm::APInt(32, limit)));
    }
  }
}

}  // namespace heddle::widen
