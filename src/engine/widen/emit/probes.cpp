#include "engine/widen/emit/probes.h"

#include "engine/ir/probe_op.h"
#include "engine/widen/address_sum.h"

namespace heddle::widen {
namespace {

using llvm::Value;
using Filter = ir::ProbeOp::Filter;

class ProbeEmitter {
 public:
  ProbeEmitter(Group& group, const ir::Operation& operation)
      : group_(group), ir_(group.ir()), site_(operation.detail()), probe_(ir::ProbeOp::read(operation)) {
    if (ir::Operation(probe_.value).is(ir::Op::Address)) {
      const AddressSum sum = AddressSum::read(probe_.value);
      offset_ = sum.offset;
      terms_ = sum.terms;
      terms_.insert(terms_.begin(), {sum.pointer, 1, false});
    } else {
      terms_.push_back({probe_.value, 1, false});
    }
    for (const AddressSum::Term& term : terms_) {
      const Shape shape = group_.shape(term.index);
      isLinear_ &= !shape.isVarying();
      stride_ += static_cast<uint64_t>(shape.stride()) * term.scale;
    }
    isLinear_ &= stride_ + kLongestStride < 2 * kLongestStride;
  }

  void emit() {
    if (probe_.condition == ir_.getFalse()) return;
    if (probe_.filter == Filter::Round && group_.shape(probe_.value).isUniform()) {
      Value* field = fieldOf(sink(), offsetof(abi::ProbeSink, round));
      group_.within({AliasScope::Scratch}, ir_.CreateStore(group_.held(probe_.value), field));
      return;
    }
    Value* lanes = group_.mask();
    Value* skips = nullptr;
    if (probe_.condition != ir_.getTrue()) {
      lanes = group_.activeWhere(group_.lanes(probe_.condition));
      skips = ir_.CreateIsNull(lanes);
    } else if (probe_.range != abi::kNoIndex) {
      skips = liesInRange();
    } else if (probe_.filter == Filter::Mask && group_.shape(probe_.value).isUniform()) {
      skips = ir_.CreateICmpEQ(group_.held(probe_.value), group_.mask());
    } else if (probe_.filter == Filter::Arrival) {
      skips = arriveQuietly();
    } else if (probe_.filter == Filter::Departure) {
      skips = ir_.CreateIsNull(ir_.CreateAnd(loadScratch(ir_.getInt32Ty(), arrived()), lanes));
    }
    if (skips == nullptr) return call(lanes);
    llvm::BasicBlock* tells = group_.newBlock("probe");
    llvm::BasicBlock* after = group_.newBlock();
    group_.branch(skips, Odds::Likely, after, tells);
    ir_.SetInsertPoint(tells);
    call(lanes);
    ir_.CreateBr(after);
    ir_.SetInsertPoint(after);
  }

 private:
  static constexpr uint64_t kLongestStride = uint64_t{1} << 40;

  Value* sink() { return group_.frame().blockField(ir_.getPtrTy(), offsetof(abi::Block, sink)); }
  Value* fieldOf(Value* base, size_t offset) { return ir_.CreateConstInBoundsGEP1_64(ir_.getInt8Ty(), base, offset); }

  Value* loadScratch(llvm::Type* type, Value* field) {
    return group_.within({AliasScope::Scratch}, ir_.CreateLoad(type, field));
  }
  Value* arrived() {
    return ir_.CreateGEP(ir_.getInt32Ty(), fieldOf(sink(), offsetof(abi::ProbeSink, arrived)),
                         group_.parameter(Parameter::Group));
  }

  /// Gives whether it could.
  Value* arriveQuietly() {
    Value* expected = loadScratch(ir_.getInt32Ty(), fieldOf(sink(), offsetof(abi::ProbeSink, barrier)));
    Value* isExpected = ir_.CreateICmpEQ(expected, ir_.getInt32(site_));
    Value* more = ir_.CreateSelect(isExpected, group_.mask(), ir_.getInt32(0));
    Value* lanes = arrived();
    group_.within({AliasScope::Scratch},
                  ir_.CreateStore(ir_.CreateOr(loadScratch(ir_.getInt32Ty(), lanes), more), lanes));
    return isExpected;
  }

  Value* scaled(Value* index, const AddressSum::Term& term) {
    Value* wide = ir_.CreateIntCast(index, index->getType()->getWithNewBitWidth(64), term.isSigned);
    return ir_.CreateMul(wide, llvm::ConstantInt::get(wide->getType(), term.scale));
  }

  /// The value of lane 0, worked out from the lane `from`, since a 32-bit index may wrap in an idle lane before that.
  Value* first(Value* from) {
    Value* total = ir_.getInt64(offset_);
    for (const AddressSum::Term& term : terms_) {
      llvm::Type* type = term.index->getType();
      Value* step = llvm::ConstantInt::getSigned(type, group_.shape(term.index).stride());
      Value* index = ir_.CreateAdd(group_.held(term.index), ir_.CreateMul(ir_.CreateZExt(from, type), step));
      total = ir_.CreateAdd(total, scaled(index, term));
    }
    return ir_.CreateSub(total, ir_.CreateMul(ir_.CreateZExt(from, ir_.getInt64Ty()), ir_.getInt64(stride_)));
  }

  Value* values() {
    Value* uniform = ir_.getInt64(offset_);
    Value* varying = group_.splat(ir_.getInt64(0));
    for (const AddressSum::Term& term : terms_) {
      if (group_.shape(term.index).isUniform()) {
        uniform = ir_.CreateAdd(uniform, scaled(group_.held(term.index), term));
      } else {
        varying = ir_.CreateAdd(varying, scaled(group_.lanes(term.index), term));
      }
    }
    return ir_.CreateAdd(varying, group_.splat(uniform));
  }

  Value* rangeField(size_t offset) {
    llvm::LoadInst* ranges = ir_.CreateLoad(ir_.getPtrTy(), fieldOf(sink(), offsetof(abi::ProbeSink, ranges)));
    ranges->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir_.getContext(), {}));
    Value* field = fieldOf(ranges, probe_.range * sizeof(abi::PassRange) + offset);
    return group_.within({AliasScope::Scratch}, ir_.CreateLoad(ir_.getInt64Ty(), field));
  }

  /// How many addresses from the range's start on leave room for `bytes` bytes.
  Value* placesFor(uint64_t bytes) {
    return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, rangeField(offsetof(abi::PassRange, bytes)),
                                     ir_.getInt64(bytes - 1));
  }

  /// For an address that is uniform but for one 32-bit index: turns the range into bounds on that. Otherwise null.
  Value* indexLiesInRange(Value* start) {
    Value* distance = ir_.CreateSub(start, ir_.getInt64(offset_));
    const AddressSum::Term* moving = nullptr;
    for (const AddressSum::Term& term : terms_) {
      if (group_.shape(term.index).isUniform()) {
        distance = ir_.CreateSub(distance, scaled(group_.held(term.index), term));
      } else if (std::exchange(moving, &term) != nullptr) {
        return nullptr;
      }
    }
    if (moving == nullptr || !moving->index->getType()->isIntegerTy(32)) return nullptr;
    if (moving->scale < probe_.bytes || !llvm::isPowerOf2_64(moving->scale)) return nullptr;
    const auto indexFrom = [&](Value* bytes) {
      Value* index =
          ir_.CreateAShr(ir_.CreateAdd(bytes, ir_.getInt64(moving->scale - 1)), llvm::Log2_64(moving->scale));
      index = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, index, ir_.getInt64(moving->isSigned ? INT32_MIN : 0));
      return ir_.CreateTrunc(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, index, ir_.getInt64(INT32_MAX)),
                             ir_.getInt32Ty());
    };
    Value* lowest = indexFrom(distance);
    Value* count = ir_.CreateSub(indexFrom(ir_.CreateAdd(distance, placesFor(probe_.bytes))), lowest);
    Value* inside =
        ir_.CreateICmpULT(ir_.CreateSub(group_.lanes(moving->index), group_.splat(lowest)), group_.splat(count));
    return ir_.CreateAnd(group_.allActive(inside),
                         ir_.CreateIsNull(ir_.CreateAnd(ir_.CreateSub(start, distance), probe_.bytes - 1)));
  }

  Value* liesInRange() {
    if (probe_.strays == ir_.getFalse()) {
      return ir_.CreateICmpUGE(rangeField(offsetof(abi::PassRange, bytes)), ir_.getInt64(probe_.objectBytes));
    }
    Value* start = rangeField(offsetof(abi::PassRange, start));
    const auto stride = static_cast<int64_t>(stride_);
    if (isLinear_ && stride % probe_.bytes == 0) {
      // Idle lanes count too. That only sends a few warps at the edges to the tool.
      const uint64_t length = std::abs(stride) * (abi::kWarpSize - 1);
      Value* lowest = ir_.CreateSub(first(ir_.getInt32(0)), ir_.getInt64(stride < 0 ? length : 0));
      return ir_.CreateAnd(ir_.CreateICmpULT(ir_.CreateSub(lowest, start), placesFor(length + probe_.bytes)),
                           ir_.CreateIsNull(ir_.CreateAnd(lowest, probe_.bytes - 1)));
    }
    if (Value* inside = probe_.value->getType()->isIntegerTy(64) ? indexLiesInRange(start) : nullptr) return inside;
    Value* addresses = probe_.value->getType()->isIntegerTy(32) ? group_.lanes(probe_.value) : values();
    const auto spread = [&](Value* value) {
      return group_.splat(ir_.CreateTrunc(value, addresses->getType()->getScalarType()));
    };
    Value* inside = ir_.CreateICmpULT(ir_.CreateSub(addresses, spread(start)), spread(placesFor(probe_.bytes)));
    return group_.allActive(ir_.CreateAnd(inside, ir_.CreateIsNull(ir_.CreateAnd(addresses, probe_.bytes - 1))));
  }

  void call(Value* lanes) {
    static_assert(sizeof(abi::Probe) <= abi::kWarpSize * 32);
    Value* event = group_.buffer();
    const auto put = [&](size_t offset, Value* value) {
      const llvm::Align alignment = llvm::commonAlignment(llvm::Align(alignof(abi::Probe)), offset);
      group_.within({AliasScope::Scratch}, ir_.CreateAlignedStore(value, fieldOf(event, offset), alignment));
    };
    if (isLinear_) {
      put(offsetof(abi::Probe, first), first(group_.firstLane(lanes)));
    } else {
      put(offsetof(abi::Probe, values), values());
    }
    if (probe_.stored != nullptr) put(offsetof(abi::Probe, stored), group_.lanes(probe_.stored));
    put(offsetof(abi::Probe, stride), ir_.getInt64(isLinear_ ? stride_ : abi::Probe::kIrregular));
    put(offsetof(abi::Probe, site), ir_.getInt32(site_));
    put(offsetof(abi::Probe, warp), group_.parameter(Parameter::Group));
    put(offsetof(abi::Probe, lanes), lanes);
    group_.frame().callSink(event);
  }

  Group& group_;
  llvm::IRBuilder<>& ir_;
  uint32_t site_;
  ir::ProbeOp probe_;
  int64_t offset_ = 0;
  llvm::SmallVector<AddressSum::Term, 4> terms_;
  bool isLinear_ = true;
  uint64_t stride_ = 0;
};

}  // namespace

void emitProbe(Group& group, const ir::Operation& probe) { ProbeEmitter(group, probe).emit(); }

}  // namespace heddle::widen
