#include "engine/ir/walk.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {

void swapAxes(ir::ThreadKernel& kernel) {
  for (const ir::Operation& operation : ir::operationsOf(*kernel.function)) {
    if (!operation.is(ir::Op::Special)) continue;
    const auto which = operation.detailAs<ir::Special>();
    if (which != ir::Special::ThreadX && which != ir::Special::ThreadY) continue;
    llvm::IRBuilder<> ir(operation.call());
    ir::replace(operation,
                ir::special(ir, which == ir::Special::ThreadX ? ir::Special::ThreadY : ir::Special::ThreadX));
  }
  std::swap(kernel.block->x, kernel.block->y);
}

}  // namespace heddle::widen
