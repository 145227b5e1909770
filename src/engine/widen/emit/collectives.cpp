#include "engine/widen/emit/collectives.h"

#include "engine/widen/emit/legalise.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// `members` where it is uniform, and otherwise its vector.
Value* membersOf(Group& group, const ir::Operation& sync) {
  return group.shape(sync.operand(0)).isUniform() ? group.held(sync.operand(0)) : group.lanes(sync.operand(0));
}

Value* amongMembers(Group& group, Value* bits, Value* members) {
  return group.ir().CreateAnd(members->getType()->isVectorTy() ? group.splat(bits) : bits, members);
}

Value* shuffle(Group& group, const ir::Operation& sync) {
  llvm::IRBuilder<>& ir = group.ir();
  Value* members = membersOf(group, sync);
  Value* present = amongMembers(group, group.mask(), members);
  Value* values = group.lanes(sync.operand(1));
  const auto orZero = [&](Value* takesPart, Value* value) {
    return ir.CreateSelect(takesPart, value, llvm::Constant::getNullValue(value->getType()));
  };
  const auto bit = [&](Value* bits, Value* lane) {
    return ir.CreateIsNotNull(ir.CreateAnd(ir.CreateLShr(bits, lane), 1));
  };
  if (members->getType()->isVectorTy()) {
    Value* sources = ir.CreateAnd(group.lanes(sync.operand(2)), abi::kWarpSize - 1);
    return orZero(bit(present, sources), permute(group, values, sources));
  }
  if (!group.shape(sync.operand(2)).isUniform())
    return permute(group, orZero(group.toLanes(present), values), group.lanes(sync.operand(2)));
  Value* source = ir.CreateAnd(group.held(sync.operand(2)), abi::kWarpSize - 1);
  return orZero(bit(present, source), ir.CreateExtractElement(values, source));
}

/// For one set of members, and a reduction that is known. As on an H100, active lanes outside the set count too.
Value* reduce(Group& group, const ir::Operation& sync) {
  namespace Intrinsic = llvm::Intrinsic;
  static constexpr std::pair<Intrinsic::ID, uint32_t> kReductions[] = {{Intrinsic::vector_reduce_add, 0},
                                                                       {Intrinsic::vector_reduce_smin, INT32_MAX},
                                                                       {Intrinsic::vector_reduce_umin, UINT32_MAX},
                                                                       {Intrinsic::vector_reduce_smax, 1U << 31},
                                                                       {Intrinsic::vector_reduce_umax, 0},
                                                                       {Intrinsic::vector_reduce_and, UINT32_MAX},
                                                                       {Intrinsic::vector_reduce_or, 0},
                                                                       {Intrinsic::vector_reduce_xor, 0}};
  static_assert(std::size(kReductions) == static_cast<size_t>(abi::Reduction::Xor) + 1);
  llvm::IRBuilder<>& ir = group.ir();
  const auto [how, neutral] = kReductions[llvm::cast<llvm::ConstantInt>(sync.operand(1))->getZExtValue()];
  return ir.CreateUnaryIntrinsic(
      how, ir.CreateSelect(group.maskLanes(), group.lanes(sync.operand(2)), group.splat(ir.getInt32(neutral))));
}

ir::Values resultsOf(Group& group, Exchange& exchange, const ir::Operation& sync) {
  switch (sync.detailAs<abi::Sync>()) {
    case abi::Sync::Yield:
    case abi::Sync::Sleep:
    case abi::Sync::Step:
    case abi::Sync::Warp:
      return {};
    case abi::Sync::ActiveMask:
      return {group.mask()};
    case abi::Sync::Shuffle:
      return {shuffle(group, sync)};
    case abi::Sync::Ballot:
      return {amongMembers(group, group.activeWhere(group.lanes(sync.operand(1))), membersOf(group, sync))};
    case abi::Sync::Reduce:
      if (group.shape(sync.operand(0)).isUniform()) return {reduce(group, sync)};
      [[fallthrough]];
    default:
      return exchange.call(sync);
  }
}

}  // namespace

void emitCollective(Group& group, Exchange& exchange, const ir::Operation& sync) {
  group.defineFields(*sync.call(), resultsOf(group, exchange, sync));
}

}  // namespace heddle::widen
