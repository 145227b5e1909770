#include "engine/prepare/prepare.h"

#include "engine/instrument/passes.h"
#include "engine/ir/local_layout.h"
#include "engine/ir/walk.h"
#include "engine/prepare/inline_calls.h"
#include "engine/prepare/passes.h"
#include "engine/prepare/resolve_spaces.h"
#include "engine/prepare/tiles.h"

namespace heddle::ir {
namespace {

llvm::Value* constantFor(const Operation& operation, uint32_t value) {
  return llvm::ConstantInt::get(operation.call()->getType(), value);
}

std::optional<uint32_t> valueInBlock(Special which, abi::Extent block) {
  if (which == Special::BlockSizeX) return block.x;
  if (which == Special::BlockSizeY) return block.y;
  if (which == Special::BlockSizeZ) return block.z;
  if ((which == Special::ThreadX && block.x == 1) || (which == Special::ThreadY && block.y == 1) ||
      (which == Special::ThreadZ && block.z == 1)) {
    return 0;
  }
  return std::nullopt;
}

void foldBlockSize(llvm::Module& module, abi::Extent block) {
  for (llvm::Function& function : module) {
    for (const Operation& operation : operationsOf(function)) {
      if (!operation.is(Op::Special)) continue;
      if (const auto value = valueInBlock(operation.detailAs<Special>(), block)) {
        replace(operation, constantFor(operation, *value));
      }
    }
  }
}

void placeObjects(ThreadKernel& kernel) {
  LocalLayout locals;
  for (llvm::Function& function : *kernel.function->getParent()) {
    for (const Operation& operation : operationsOf(function)) {
      if (operation.is(Op::Shared)) {
        replace(operation, operation.operand(0));
      } else if (operation.is(Op::Local) && &function == kernel.function) {
        replace(operation, constantFor(operation, locals.offsetOf(operation)));
      }
    }
  }
  // The checker's kernels outlive a small overrun of their last object, and so show their other bugs too.
  constexpr uint32_t kCheckedSlackBytes = 64;
  const bool hasSlack = (kernel.probes & abi::kProbeChecks) != 0 && locals.bytes() != 0;
  kernel.localBytes = locals.bytes() + (hasSlack ? kCheckedSlackBytes : 0);
}

}  // namespace

Pipeline preparation(ThreadKernel& kernel) {
  using enum Stage::Need;
  const auto module = [&]() -> llvm::Module& { return *kernel.function->getParent(); };
  const auto tidy = [=, &kernel] {
    runLlvmPasses(module(), kernel.isDebugged ? "function(dce)" : "function(early-cse,dce)");
  };
  // clang-format off
  Pipeline stages = {
      {"inline", kRequired, [=, &kernel] { kernel.isDebugged ? tidyCalls(module()) : inlineCalls(*kernel.function); },
       kInlined},
      {"promote-locals", kOptional, [&] {
         if ((kernel.probes & abi::kProbeChecks) != 0 && !kernel.isDebugged) promoteLocals(*kernel.function);
       }},
      {"spell-out-copies", kRequired, [=, &kernel] {
         if (kernel.probes == 0 && kernel.shufflesWarps) return;
         for (llvm::Function& each : module()) spellOutCopies(each, kernel.probes != 0 ? Copies::All : Copies::WholeWords);
       }},
      {"resolve-spaces", kRequired, [=] { resolveSpaces(module()); }, kResolved},
  };
  // Each access of the PTX still stands, and Shared and Local still name their objects.
  llvm::append_range(stages, instrumentation(kernel));
  llvm::append_range(stages, Pipeline{
      {"place-objects", kRequired, [&] { placeObjects(kernel); }, kPlaced},
      {"reach-cluster", kRequired, [=, &kernel] { if (kernel.reachesCluster) llvm::for_each(module(), reachCluster); }},
      {"drop-ordering", kOptional, [=, &kernel] {
         if (kernel.probes == 0 && !kernel.shufflesWarps) llvm::for_each(module(), dropOrdering);
       }},
      {"tidy", kRequired, tidy},
      {"order-early-reads", kRequired, [&] { handOverAfterEarlyReads(*kernel.function); }},
      {"fold-block-size", kRequired, [=, &kernel] { if (kernel.block) foldBlockSize(module(), *kernel.block); }},
      {"bound-indices", kOptional, [&] { boundIndices(*kernel.function, kernel.block); }},
      {"keep-in-tiles", kOptional, [&] { keepInTiles(kernel); }},
      {"pass-through-tiles", kRequired, [&] { passThroughTiles(kernel); }, kTiled},
  });
  // clang-format on
  return stages;
}

}  // namespace heddle::ir
