#include "engine/widen/analysis/cost.h"

#include <cmath>

#include "engine/widen/address_sum.h"

namespace heddle::widen {
namespace {

using llvm::Value;

bool anyOperation(const BlockOrder& order, llvm::function_ref<bool(const ir::Operation&)> test) {
  return llvm::any_of(order.blocks(), [&](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [&](const llvm::Instruction& inst) {
      const ir::Operation operation(&inst);
      return operation && test(operation);
    });
  });
}

bool tellsWarpsApart(const ir::Operation& operation) {
  switch (operation.op()) {
    case ir::Op::Special:
      return operation.detailAs<ir::Special>() == ir::Special::Lane ||
             operation.detailAs<ir::Special>() == ir::Special::Warp;
    case ir::Op::Sync:
      return !operation.is(abi::SyncKind::BlockBarrier) && !operation.is(abi::SyncKind::HandOver);
    case ir::Op::Put:
    case ir::Op::Get:
    case ir::Op::Service:
    case ir::Op::Probe:
      return true;
    case ir::Op::Load:
    case ir::Op::Store:
      return operation.access().order == ir::Order::Volatile;  // Old code counts on lockstep.
    default:
      return false;
  }
}

/// The distance between neighbouring lanes, if it is fixed.
std::optional<int64_t> strideOf(const ir::Operation& access, const Divergence& divergence) {
  if (abi::isWindowed(access.access().space)) {
    const Shape shape = divergence.shape(access.operand(0));
    return shape.isVarying() ? std::nullopt : std::optional(shape.stride());
  }
  AddressSum sum = AddressSum::read(access.operand(0));
  sum.terms.push_back({.index = sum.pointer, .scale = 1});
  uint64_t stride = 0;
  for (const AddressSum::Term& term : sum.terms) {
    const Shape shape = divergence.shape(term.index);
    if (shape.isVarying()) return std::nullopt;
    stride += static_cast<uint64_t>(shape.stride()) * term.scale;
  }
  return stride;
}

bool isDenseAccess(const ir::Operation& access, const Divergence& divergence) {
  const std::optional<int64_t> stride = strideOf(access, divergence);
  return stride && isDense(*stride, access.bytes(), access.bytes() / access.elementCount());
}

/// Roughly in the instructions that it leaves once the group's index is a constant.
unsigned sizeOf(const llvm::Instruction& inst, const Divergence& divergence) {
  const ir::Operation operation(&inst);
  if (operation.is(ir::Op::Atomic) || operation.is(ir::Op::Service) || operation.is(ir::Op::Probe)) return 64;
  if (operation.accessesMemory()) {
    return (abi::isWindowed(operation.access().space) ? 2 : 16) * (isDenseAccess(operation, divergence) ? 1 : 8);
  }
  if (operation.is(ir::Op::Exp2) || operation.is(ir::Op::DotBytes)) return divergence.shape(&inst).isVarying() ? 12 : 0;
  const bool isFree = operation || llvm::isa<llvm::ExtractValueInst, llvm::PHINode>(inst);
  return !isFree && divergence.shape(&inst).isVarying() ? 1 : 0;
}

/// Whether straight code only reads shared memory, and mostly waits for one result after another, as a dot product
/// does.
bool isOneLongChain(llvm::ArrayRef<const llvm::BasicBlock*> blocks, const Divergence& divergence) {
  constexpr unsigned kShortestChain = 8;
  llvm::DenseMap<const Value*, unsigned> depths;
  unsigned longest = 0;
  for (const llvm::BasicBlock* block : blocks) {
    if (block->getTerminator()->getNumSuccessors() > 1) return false;
    for (const llvm::Instruction& inst : *block) {
      const ir::Operation operation(&inst);
      if (operation.accessesMemory() && (!operation.is(ir::Op::Load) || !abi::isWindowed(operation.access().space)))
        return false;
      if (operation || llvm::isa<llvm::ExtractValueInst>(inst) || !divergence.shape(&inst).isVarying()) continue;
      unsigned depth = 0;
      for (const Value* operand : inst.operand_values()) depth = std::max(depth, depths.lookup(operand));
      longest = std::max(longest, depths[&inst] = depth + 1);
    }
  }
  return longest >= kShortestChain && 3 * longest >= depths.size();
}

/// Roughly in cycles.
class Estimate {
 public:
  Estimate(const BlockOrder& order, const Geometry& geometry, const Target& target)
      : divergence_(order, geometry, Among::Group),
        geometry_(geometry),
        registers_(llvm::divideCeil(geometry.width, target.registerLanes())) {}

  double ofBlock() const {
    const BlockOrder& order = divergence_.order();
    double total = 0;
    for (const llvm::BasicBlock* block : order.blocks()) {
      double turns = 1;
      for (const llvm::Loop* loop = order.loops().getLoopFor(block); loop != nullptr; loop = loop->getParentLoop()) {
        turns *= divergence_.isDivergent(*loop) ? kTurnsOfSlowestLane : kTurns;
      }
      for (const llvm::Instruction& inst : *block) total += turns * ofInstruction(inst);
    }
    return total * geometry_.groups();
  }

  bool hasDivergentLoop() const {
    return llvm::any_of(divergence_.order().loops().getLoopsInPreorder(),
                        [&](const llvm::Loop* loop) { return divergence_.isDivergent(*loop); });
  }

 private:
  static constexpr double kTurns = 16;
  static constexpr double kTurnsOfSlowestLane = 28;
  static constexpr double kScalar = 0.3;

  double ofInstruction(const llvm::Instruction& inst) const {
    const ir::Operation operation(&inst);
    if (operation.accessesMemory()) return ofAccess(operation);
    if (llvm::isa<llvm::ExtractValueInst, llvm::PHINode>(inst) || operation.is(ir::Op::Address)) return 0;
    // A single register waits for the latency of each step.
    return divergence_.shape(&inst).isVarying() ? std::max(0.5 * registers_, 0.8) : kScalar;
  }

  double ofAccess(const ir::Operation& access) const {
    const double lanes = geometry_.width;
    if (access.is(ir::Op::Atomic)) return 2 * lanes;
    if (strideOf(access, divergence_) == 0) return 2 * kScalar;
    if (isDenseAccess(access, divergence_)) return 2 * kScalar + 0.5 * registers_ * access.elementCount();
    // Each line that a store misses holds up the stores behind it.
    if (access.is(ir::Op::Store) && access.access().space == abi::Space::Global) return 6 + 3 * lanes;
    return 6 + (followsData(access.operand(0), divergence_) ? 1.5 : 0.5) * lanes;
  }

  Divergence divergence_;
  Geometry geometry_;
  unsigned registers_;
};

}  // namespace

bool isDense(int64_t stride, unsigned bytes, unsigned elementBytes) {
  const int64_t widest = std::max(bytes, 4 * elementBytes);
  return stride >= -widest && stride <= widest && stride % bytes == 0;
}

bool followsData(const Value* address, const Divergence& divergence) {
  llvm::SmallVector<const Value*> work = {address};
  llvm::SmallPtrSet<const Value*, 16> seen;
  while (!work.empty() && seen.size() < 64) {
    const Value* value = work.pop_back_val();
    if (!divergence.shape(value).isVarying() || !seen.insert(value).second) continue;
    if (ir::Operation(value).is(ir::Op::Load)) return true;
    llvm::append_range(work, llvm::cast<llvm::User>(value)->operand_values());
  }
  return false;
}

bool hasManyIrregularAccesses(const Divergence& divergence) {
  constexpr unsigned kMany = 20;
  unsigned count = 0;
  return anyOperation(divergence.order(), [&](const ir::Operation& operation) {
    return operation.accessesMemory() && !isDenseAccess(operation, divergence) && ++count > kMany;
  });
}

Grouping chooseGrouping(const ir::ThreadKernel& kernel, const BlockOrder& order, const Target& target) {
  const Geometry warps = Geometry::warps(kernel.block);
  if (!kernel.block || anyOperation(order, tellsWarpsApart)) return {warps};
  if (!Sites(Divergence(order, warps, Among::Group), warps).reduceToLoops()) return {warps};
  const abi::Extent block = *kernel.block;
  if (block.x * block.y * block.z == 1) return {Geometry::rows(block, 1)};

  // Values of more than two registers would leave too few for the rest.
  const unsigned widest = std::min(2 * target.registerLanes(), abi::kWarpSize);
  const Estimate ofWarps(order, warps, target);
  Geometry best = warps;
  double least = ofWarps.ofBlock() * (widest < abi::kWarpSize ? 1.3 : 1);
  const auto consider = [&](unsigned width) {
    const Geometry rows = Geometry::rows(block, width);
    if (const double cost = Estimate(order, rows, target).ofBlock(); cost < least)
      std::tie(best, least) = std::pair(rows, cost);
  };
  for (unsigned width = widest; width >= 8; width /= 2) {
    if (width < abi::kWarpSize || !warps.byRows) consider(width);
    if (block.x % width == 0) break;
  }
  const auto writesShared = [](const ir::Operation& op) {
    return op.is(ir::Op::Store) && op.access().space == abi::Space::Shared;
  };
  if (ofWarps.hasDivergentLoop() && !anyOperation(order, writesShared)) consider(1);
  return {best, least};
}

llvm::SmallVector<unsigned> groupsPerIteration(const Divergence& divergence, const Sites& sites,
                                               const Geometry& geometry, const Target& target) {
  constexpr unsigned kMostInStretch = 512;
  constexpr unsigned kChainsInFlight = 8;
  constexpr unsigned kMostInAll = 6000;
  llvm::SmallVector<unsigned> counts(sites.size() + 1, 1);
  if (!geometry.block || sites.size() == 0 || !sites.reduceToLoops()) return counts;
  const BlockOrder& order = divergence.order();
  unsigned total = 0;
  for (unsigned point = 0; point <= sites.size(); ++point) {
    const llvm::SmallVector<const llvm::BasicBlock*> blocks = sites.stretchFrom(point);
    unsigned size = 0;
    for (const llvm::BasicBlock* block : blocks) {
      const llvm::Loop* loop = order.loops().getLoopFor(block);
      if (loop != nullptr &&
          llvm::none_of(loop->blocks(), [&](const llvm::BasicBlock* each) { return sites.at(each) != nullptr; }))
        size += kMostInStretch;
      for (const llvm::Instruction& inst : *block) size += sizeOf(inst, divergence);
    }
    const unsigned sideBySide =
        kChainsInFlight * target.registerLanes() / std::max(geometry.width, target.registerLanes());
    unsigned count = 1;
    if (size * geometry.groups() <= kMostInStretch) {
      count = geometry.groups();
    } else if (size < kMostInStretch / 2 && !sites.countsPredicates() && isOneLongChain(blocks, divergence)) {
      count = geometry.groups() > sideBySide && geometry.groups() % sideBySide == 0 ? sideBySide : 1;
    }
    if (count == 1 || total + size * count > kMostInAll) continue;
    total += size * count;
    counts[point] = count;
  }
  return counts;
}

bool prefersRowsOutermost(const Divergence& divergence, const Geometry& geometry) {
  if (!geometry.byRows || geometry.groups() == geometry.groupsPerRow() || !divergence.order().loops().empty())
    return false;
  return !anyOperation(divergence.order(), [&](const ir::Operation& operation) {
    if (operation.usesExchange() || operation.is(ir::Op::Atomic)) return true;
    if (!operation.accessesMemory()) return false;
    const abi::Space space = operation.access().space;
    return space == abi::Space::Shared || (space == abi::Space::Global && !isDenseAccess(operation, divergence));
  });
}

}  // namespace heddle::widen
