#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "engine/ir/ops.h"
#include "engine/prepare/passes.h"

namespace heddle::ir {
namespace {

/// One more than the greatest value, or 0 for no bound.
uint32_t limitOf(Special which, std::optional<abi::Extent> block) {
  const abi::Extent threads = block.value_or(abi::Extent{1024, 1024, 64});
  switch (which) {
    case Special::ThreadX:
      return threads.x;
    case Special::ThreadY:
      return threads.y;
    case Special::ThreadZ:
      return threads.z;
    case Special::BlockX:
      return abi::kMostThreadsAlongX / (block ? block->x : 1);
    case Special::BlockY:
    case Special::BlockZ:
    case Special::GridSizeY:
    case Special::GridSizeZ:
      return 1 << 16;
    case Special::Lane:
    case Special::Warp:
      return abi::kWarpSize;
    default:
      return 0;
  }
}

}  // namespace

void boundIndices(llvm::Function& kernel, std::optional<abi::Extent> block) {
  llvm::MDBuilder metadata(kernel.getContext());
  for (llvm::Instruction& inst : llvm::instructions(kernel)) {
    const Operation operation(&inst);
    if (!operation.is(Op::Special)) continue;
    if (const uint32_t limit = limitOf(operation.detailAs<Special>(), block); limit != 0) {
      inst.setMetadata(llvm::LLVMContext::MD_range, metadata.createRange(llvm::APInt(32, 0), llvm::APInt(32, limit)));
    }
  }
}

}  // namespace heddle::ir
