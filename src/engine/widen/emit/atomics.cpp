#include "engine/ir/atomics.h"

#include "engine/widen/emit/memory.h"
#include "engine/widen/emit/slow_path.h"
#include "engine/widen/emit/tallies.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// Lanes take their turns in ascending order. A block has one worker, so only global memory needs the CPU's atomics.
class AtomicEmitter {
 public:
  AtomicEmitter(Group& group, const ir::Operation& atomic, Value* tallies)
      : group_(group),
        ir_(group.ir()),
        atomic_(atomic),
        locator_(group, atomic),
        type_(atomic.elementType()),
        tallies_(tallies) {}

  Value* emit() {
    const std::optional<Runs> runs = locator_.proven();
    if (!runs || runs->stride != 0) return atManyAddresses(runs);
    Value* pointer = locateOne(group_, locator_, *runs, atomic_.bytes());
    if (group_.geometry().isScalar())
      return apply(pointer, llvm::to_vector<4>(llvm::map_range(atomic_.operands(1),
                                                               [&](Value* value) { return group_.held(value); })));
    if (atomic_.call()->use_empty()) {
      if (Value* total = combined()) return apply(pointer, total);
    }
    return atOneAddress(pointer);
  }

 private:
  Value* apply(Value* pointer, llvm::ArrayRef<Value*> operands) {
    if (tallies_ != nullptr) {
      tally(group_, tallies_, pointer, operands.front());
      return ir_.getInt32(0);
    }
    if (!locator_.isWindowed()) return ir::emitAtomic(ir_, atomic_.access(), pointer, operands);
    Value* old = group_.within({locator_.scope()}, ir_.CreateLoad(type_, pointer));
    group_.within({locator_.scope()}, ir_.CreateStore(ir::applyAtomic(ir_, atomic_.access(), old, operands), pointer));
    return old;
  }

  /// One operand with the effect of all the lanes', or null. Floats are left alone: their sum depends on the order.
  Value* combined() {
    const unsigned bits = type_->getScalarSizeInBits();
    const auto reduce = [&](llvm::Intrinsic::ID how, const llvm::APInt& neutral) {
      Value* values =
          ir_.CreateSelect(group_.maskLanes(), group_.lanes(atomic_.operand(1)), group_.splat(ir_.getInt(neutral)));
      return ir_.CreateUnaryIntrinsic(how, values);
    };
    switch (atomic_.access().atomic) {
      case ir::AtomicKind::Add:
        if (!group_.shape(atomic_.operand(1)).isUniform())
          return reduce(llvm::Intrinsic::vector_reduce_add, llvm::APInt::getZero(bits));
        return ir_.CreateMul(
            group_.held(atomic_.operand(1)),
            ir_.CreateZExtOrTrunc(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, group_.mask()), type_));
      case ir::AtomicKind::And:
        return reduce(llvm::Intrinsic::vector_reduce_and, llvm::APInt::getAllOnes(bits));
      case ir::AtomicKind::Or:
        return reduce(llvm::Intrinsic::vector_reduce_or, llvm::APInt::getZero(bits));
      case ir::AtomicKind::Xor:
        return reduce(llvm::Intrinsic::vector_reduce_xor, llvm::APInt::getZero(bits));
      case ir::AtomicKind::MinSigned:
        return reduce(llvm::Intrinsic::vector_reduce_smin, llvm::APInt::getSignedMaxValue(bits));
      case ir::AtomicKind::MinUnsigned:
        return reduce(llvm::Intrinsic::vector_reduce_umin, llvm::APInt::getMaxValue(bits));
      case ir::AtomicKind::MaxSigned:
        return reduce(llvm::Intrinsic::vector_reduce_smax, llvm::APInt::getSignedMinValue(bits));
      case ir::AtomicKind::MaxUnsigned:
        return reduce(llvm::Intrinsic::vector_reduce_umax, llvm::APInt::getZero(bits));
      default:
        return nullptr;
    }
  }

  /// Runs `step` for each lane's operands, and collects what it gives.
  Value* byLanes(llvm::function_ref<Value*(Value* lane, llvm::ArrayRef<Value*> operands)> step) {
    const ir::Values operands = atomic_.operands(1);
    ir::Values sources;
    for (Value* value : operands)
      sources.push_back(group_.shape(value).isUniform() ? group_.held(value) : group_.spill(group_.lanes(value)));
    Value* results = atomic_.call()->use_empty() ? nullptr : group_.buffer();
    const auto turn = [&](Value* lane) {
      ir::Values own;
      for (Value* source : sources)
        own.push_back(source->getType()->isPointerTy() ? group_.loadLane(type_, source, lane) : source);
      Value* old = step(lane, own);
      if (results != nullptr) group_.storeLane(old, results, lane);
    };
    locator_.isWindowed() ? group_.forEachLaneQuickly(turn) : group_.forEachLane(turn);
    if (results == nullptr) return llvm::Constant::getNullValue(type_);
    return group_.within({AliasScope::Scratch},
                         ir_.CreateAlignedLoad(group_.vectorOf(type_), results, llvm::Align(64)));
  }

  /// An atomic addition flushes subnormals, at three times the cost. None can arise unless some term is tiny.
  ir::Values sumInOrder(Value* total, Group::Arm takeTurns) {
    const auto isTiny = [&](Value* value) {
      return ir_.CreateAnd(ir_.CreateFCmpOLT(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value),
                                             llvm::ConstantFP::get(value->getType(), 0x1p-100)),
                           ir_.CreateFCmpONE(value, llvm::Constant::getNullValue(value->getType())));
    };
    Value* start = ir_.CreateLoad(type_, total);
    Value* terms = group_.lanes(atomic_.operand(1));
    Value* isPlain = ir_.CreateAnd(ir_.CreateAnd(group_.isFull(), ir_.CreateNot(isTiny(start))),
                                   ir_.CreateIsNull(group_.activeWhere(isTiny(terms))));
    const auto plainly = [&] {
      ir_.CreateStore(ir_.CreateFAddReduce(start, terms), total);
      return ir::Values{llvm::Constant::getNullValue(type_)};
    };
    return group_.choose(isPlain, Odds::Even, plainly, takeTurns);
  }

  /// All the lanes' turns are taken on a copy, which then replaces the value by one compare-and-swap.
  Value* atOneAddress(Value* pointer) {
    if (locator_.isWindowed())
      return byLanes([&](Value*, llvm::ArrayRef<Value*> operands) { return apply(pointer, operands); });
    llvm::Type* bits = ir_.getIntNTy(type_->getScalarSizeInBits());
    llvm::BasicBlock* attempt = group_.newBlock();
    ir_.CreateBr(attempt);
    ir_.SetInsertPoint(attempt);
    llvm::LoadInst* before = ir_.CreateAlignedLoad(bits, pointer, llvm::Align(atomic_.bytes()));
    before->setAtomic(llvm::AtomicOrdering::Monotonic);
    Value* copy = group_.variable(type_);
    ir_.CreateStore(ir_.CreateBitCast(before, type_), copy);
    const auto takeTurns = [&] {
      return ir::Values{byLanes([&](Value*, llvm::ArrayRef<Value*> operands) {
        Value* old = ir_.CreateLoad(type_, copy);
        ir_.CreateStore(ir::applyAtomic(ir_, atomic_.access(), old, operands), copy);
        return old;
      })};
    };
    const bool sumsFloats =
        atomic_.access().atomic == ir::AtomicKind::AddFloat && type_->isFloatTy() && atomic_.call()->use_empty();
    Value* results = (sumsFloats ? sumInOrder(copy, takeTurns) : takeTurns()).front();
    const llvm::AtomicOrdering order = ir::orderingOf(atomic_.access().order);
    Value* swap =
        ir_.CreateAtomicCmpXchg(pointer, before, ir_.CreateBitCast(ir_.CreateLoad(type_, copy), bits),
                                before->getAlign(), order, llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order));
    llvm::BasicBlock* done = group_.newBlock();
    group_.branch(ir_.CreateExtractValue(swap, 1), Odds::Likely, done, attempt);
    ir_.SetInsertPoint(done);
    return results;
  }

  Value* atManyAddresses(const std::optional<Runs>& runs) {
    if (!locator_.isWindowed() && !locator_.failsForGood()) {
      Value* addresses = group_.spill(locator_.addresses());
      return byLanes([&](Value* lane, llvm::ArrayRef<Value*> operands) {
        return apply(locateGlobal(group_, group_.loadLane(ir_.getInt64Ty(), addresses, lane), atomic_.bytes()),
                     operands);
      });
    }
    const Scatter places = locator_.scatter();
    const auto fail = [&] {
      locator_.fail(places);
      return ir::Values{};
    };
    Value* valid = group_.allActive(places.inside);
    group_.choose(
        runs && locator_.isWindowed() ? ir_.CreateOr(runs->valid, valid) : valid, Odds::Likely,
        [] { return ir::Values{}; }, fail);
    Value* offsets = group_.spill(places.indices);
    return byLanes([&](Value* lane, llvm::ArrayRef<Value*> operands) {
      Value* index = group_.loadLane(places.indices->getType()->getScalarType(), offsets, lane);
      return apply(ir_.CreateGEP(llvm::ArrayType::get(ir_.getInt8Ty(), places.scale), places.base, index), operands);
    });
  }

  Group& group_;
  llvm::IRBuilder<>& ir_;
  ir::Operation atomic_;
  Locator locator_;
  llvm::Type* type_;
  Value* tallies_;
};

}  // namespace

void emitAtomic(Group& group, const ir::Operation& atomic, Value* tallies) {
  group.define(*atomic.call(), AtomicEmitter(group, atomic, tallies).emit());
}

}  // namespace heddle::widen
