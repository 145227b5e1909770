#include "engine/widen/emit/locator.h"

#include <bit>

#include "engine/widen/address_sum.h"
#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/slow_path.h"
#include "engine/widen/emit/spacing.h"
#include "engine/widen/plan/marks.h"

namespace heddle::widen {

using llvm::Value;

Locator::Locator(Group& group, const ir::Operation& access)
    : group_(group),
      ir_(group.ir()),
      space_(access.access().space),
      bytes_(access.bytes()),
      elementBytes_(access.bytes() / access.elementCount()),
      followsData_(followsData(access.operand(0), group.divergence())),
      isInArena_(isMarked(*access.call(), Mark::InArena)) {
  if (isWindowed()) {
    readWindowed(access.operand(0));
  } else {
    readGlobal(access.operand(0));
  }
}

AliasScope Locator::scope() const {
  return space_ == abi::Space::Shared  ? AliasScope::Shared
         : space_ == abi::Space::Local ? AliasScope::Local
                                       : AliasScope::Global;
}

void Locator::readWindowed(Value* address) {
  index_ = {.held = group_.held(address), .shape = group_.shape(address)};
  if (space_ != abi::Space::Local || group_.geometry().isScalar()) return;
  const bool uniform = index_.shape.isUniform();
  Value* offset = uniform ? index_.held : group_.lanes(address);
  Value* word = ir_.CreateMul(ir_.CreateAnd(offset, ~3U), llvm::ConstantInt::get(offset->getType(), group_.width()));
  Value* first = ir_.CreateOr(word, ir_.CreateAnd(offset, 3));
  followsData_ = true;
  index_ = uniform ? Term{first, Shape::linear(4)}
                   : Term{ir_.CreateOr(first, group_.steps(ir_.getInt32Ty(), 4)), Shape::varying()};
}

void Locator::readGlobal(Value* address) {
  const AddressSum sum = AddressSum::read(address);
  offset_ = sum.offset;
  if (sum.ahead != ir_.getInt64(0) && group_.shape(sum.ahead).isUniform()) ahead_ = group_.held(sum.ahead);
  llvm::SmallVector<Term, 2> moving;
  for (const AddressSum::Term& term : sum.terms) {
    const Shape shape = group_.shape(term.index);
    (shape.isUniform() ? static_cast<llvm::SmallVectorImpl<Term>&>(uniform_) : moving)
        .push_back({group_.held(term.index), shape, term.scale, term.isSigned});
  }
  const Term pointer = {group_.held(sum.pointer), group_.shape(sum.pointer)};
  if (pointer.shape.isVarying()) {
    moving.push_back(pointer);
  } else {
    pointer_ = pointer.held;
    if (!pointer.shape.isUniform()) moving.push_back({ir_.getInt64(0), pointer.shape});
  }
  if (moving.size() == 1 && pointer_ != nullptr) {
    index_ = moving.front();
  } else if (!moving.empty()) {
    collapse(moving);
  }
}

/// Leaves the whole address in the index, and no pointer.
void Locator::collapse(llvm::ArrayRef<Term> moving) {
  Value* total = group_.splat(uniformPart(pointer_ != nullptr ? pointer_ : ir_.getInt64(0)));
  for (const Term& term : moving) total = ir_.CreateAdd(total, scaled(vectorOf(term), term, term.scale));
  pointer_ = nullptr;
  offset_ = 0;
  uniform_.clear();
  index_ = {total, Shape::varying()};
}

Value* Locator::vectorOf(const Term& term) {
  if (term.shape.isVarying()) return term.held;
  return ir_.CreateAdd(group_.splat(term.held), group_.steps(term.held->getType(), term.shape.stride()));
}

Value* Locator::scaled(Value* index, const Term& term, int64_t scale) {
  Value* wide = ir_.CreateIntCast(index, index->getType()->getWithNewBitWidth(64), term.isSigned);
  return scale == 1 ? wide : ir_.CreateMul(wide, llvm::ConstantInt::get(wide->getType(), scale));
}

Value* Locator::uniformPart(Value* pointer) {
  for (const Term& term : uniform_) pointer = ir_.CreateAdd(pointer, scaled(term.held, term, term.scale));
  return offset_ == 0 ? pointer : ir_.CreateAdd(pointer, ir_.getInt64(offset_));
}

Value* Locator::arenaBase() { return group_.frame().launchField(ir_.getInt64Ty(), offsetof(abi::Launch, arenaBase)); }

Value* Locator::withoutDeviceBit(Value* address) {
  Value* others = ir_.CreateNot(group_.frame().launchField(ir_.getInt64Ty(), offsetof(abi::Launch, deviceBit)));
  return ir_.CreateAnd(address, address->getType()->isVectorTy() ? group_.splat(others) : others);
}

/// A rotation, so that a misaligned value becomes a huge one and fails the test of its range.
Value* Locator::inUnits(Value* bytes) {
  if (bytes_ == 1) return bytes;
  Value* count = llvm::ConstantInt::get(bytes->getType(), llvm::Log2_32(bytes_));
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(bytes))
    return ir_.getInt(known->getValue().rotr(llvm::Log2_32(bytes_)));
  return ir_.CreateIntrinsic(llvm::Intrinsic::fshr, {bytes->getType()}, {bytes, bytes, count});
}

Value* Locator::window() {
  const ir::FrameAccess& frame = group_.frame();
  if (space_ == abi::Space::Shared) return frame.sharedWindow(group_.kernel());
  if (space_ == abi::Space::Parameter) return frame.launchField(ir_.getPtrTy(), offsetof(abi::Launch, parameters));
  Value* share = ir_.CreateMul(ir_.CreateZExt(group_.parameter(Parameter::Group), ir_.getInt64Ty()),
                               ir_.CreateZExt(windowBytes(), ir_.getInt64Ty()));
  return ir_.CreatePtrAdd(frame.blockField(ir_.getPtrTy(), offsetof(abi::Block, local)), share);
}

Value* Locator::windowBytes() {
  const ir::ThreadKernel& kernel = group_.kernel();
  if (space_ == abi::Space::Parameter) return ir_.getInt32(llvm::alignTo(kernel.parameterBytes, 16));
  if (space_ == abi::Space::Local) return ir_.getInt32(kernel.localBytes * group_.width());
  return group_.frame().sharedWindowBytes(kernel);
}

void Locator::addWindowedRun(Runs& runs, Value* first, unsigned lanes) {
  // The bytes from the start of the first lane to that of the last. The window is followed by readable ones.
  const uint32_t length = std::abs(runs.stride) * (lanes - 1);
  Value* lowest = runs.stride < 0 ? ir_.CreateSub(first, ir_.getInt32(length)) : first;
  Value* room = windowBytes();
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(room); known != nullptr && known->getZExtValue() < length) {
    room = ir_.getInt32(length);
  }
  Value* places = ir_.CreateLShr(ir_.CreateSub(room, ir_.getInt32(length)), llvm::Log2_32(bytes_));
  const bool aligned = !index_.shape.isVarying() && index_.shape.zeros() >= llvm::Log2_32(bytes_);
  Value* inside = aligned ? ir_.CreateICmpULT(lowest, ir_.CreateShl(places, llvm::Log2_32(bytes_)))
                          : ir_.CreateICmpULT(inUnits(lowest), places);
  runs.valid = ir_.CreateAnd(inside, runs.valid);
  if (runs.place == nullptr) runs.place = first;
  runs.starts.push_back(ir_.CreatePtrAdd(window(), ir_.CreateZExt(first, ir_.getInt64Ty())));
}

void Locator::addRun(Runs& runs, Value* first, int64_t step, unsigned lanes, bool mayWrap) {
  if (isWindowed()) return addWindowedRun(runs, first, lanes);
  llvm::SmallVector<Term, 4> terms = uniform_;
  if (first != nullptr && pointer_ != nullptr)
    terms.push_back({first, Shape::uniform(index_.shape.zeros()), index_.scale, index_.isSigned});
  if (mayWrap && first->getType()->isIntegerTy(32)) {
    const llvm::APInt end = step > 0
                                ? (index_.isSigned ? llvm::APInt::getSignedMaxValue(32) : llvm::APInt::getMaxValue(32))
                                : (index_.isSigned ? llvm::APInt::getSignedMinValue(32) : llvm::APInt::getZero(32));
    const auto order = step > 0 ? llvm::ICmpInst::ICMP_ULE : llvm::ICmpInst::ICMP_UGE;
    Value* fits = ir_.CreateICmp(index_.isSigned ? llvm::ICmpInst::getSignedPredicate(order) : order, first,
                                 ir_.getInt(end - step * (lanes - 1)));
    runs.valid = ir_.CreateAnd(fits, runs.valid);
  }
  // What keeps the alignment is added after its test, which can then leave loops, and serve neighbouring accesses.
  const unsigned zeros = llvm::Log2_32(bytes_);
  const auto keepsAlignment = [&](const Term& term) {
    return std::countr_zero<uint64_t>(term.scale) + term.shape.zeros() >= zeros;
  };
  // Offsets that lie near each other share one test.
  const int64_t misaligned = offset_ % bytes_ == 0 ? 0 : offset_, aligned = offset_ - misaligned;
  const int64_t near = std::abs(aligned) <= kReach / 2 ? aligned : aligned & (kReach / 2 - 1);
  Value* origin = ir_.CreateAdd(arenaBase(), ir_.getInt64(kReach));
  Value* place = ir_.CreateSub(withoutDeviceBit(pointer_ != nullptr ? pointer_ : first), origin);
  if (misaligned != 0) place = ir_.CreateAdd(place, ir_.getInt64(misaligned));
  for (const Term& term : terms) {
    if (!keepsAlignment(term)) place = ir_.CreateAdd(place, scaled(term.held, term, term.scale));
  }
  // A misaligned place becomes a huge one, and fails the test of its range.
  if (zeros > 0) place = ir_.CreateXor(place, ir_.CreateShl(place, 64 - zeros));
  for (const Term& term : llvm::make_filter_range(terms, keepsAlignment))
    place = ir_.CreateAdd(place, scaled(term.held, term, term.scale));
  if (near != aligned) place = ir_.CreateAdd(place, ir_.getInt64(aligned - near));

  Value* room = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, group_.arenaBytes(), ir_.getInt64(kReach));
  runs.valid = ir_.CreateAnd(ir_.CreateICmpULT(place, room), runs.valid);
  Value* start = ir_.CreatePtrAdd(ir_.CreateIntToPtr(origin, ir_.getPtrTy()), place);
  runs.starts.push_back(near != 0 ? ir_.CreatePtrAdd(start, ir_.getInt64(near)) : start);
  if (runs.place == nullptr) runs.place = ir_.CreateAdd(place, ir_.getInt64(kReach + near));
}

std::optional<Runs> Locator::proven() {
  if (index_.shape.isVarying()) return std::nullopt;
  const int64_t step = index_.shape.stride();
  int64_t stride = 0;
  if (llvm::MulOverflow(step, index_.scale, stride) != 0 || !isDense(stride, bytes_, elementBytes_))
    return std::nullopt;
  Runs runs{.valid = ir_.getTrue(), .stride = stride};
  const std::optional<unsigned> laneBits = index_.shape.laneBits(group_.width());
  const bool mayWrap = step != 0 && !(laneBits && *laneBits < 32);
  if (mayWrap && failsForGood() && !isWindowed() && !index_.isSigned && index_.held->getType()->isIntegerTy(32))
    widenUnsignedIndex();
  addRun(runs, index_.held, step, group_.width(), mayWrap && !failsForGood());
  return runs;
}

/// An index such as `i - 1` may wrap in idle lanes, so the run is worked out from the first active one.
void Locator::widenUnsignedIndex() {
  Value* idle = ir_.CreateMul(group_.firstLane(group_.mask()), ir_.getInt32(index_.shape.stride()));
  Value* active = ir_.CreateZExt(ir_.CreateAdd(index_.held, idle), ir_.getInt64Ty());
  index_.held = ir_.CreateSub(active, ir_.CreateSExt(idle, ir_.getInt64Ty()));
  index_.shape = Shape::linear(index_.shape.stride());
}

void Locator::prefetch(const Runs& runs, bool forStore) {
  constexpr int64_t kLineBytes = 64;
  if (ahead_ == nullptr || runs.stride <= 0) return;
  const int64_t length = runs.stride * (group_.width() / runs.starts.size());
  for (Value* start : runs.starts) {
    for (int64_t at = 0; at < length; at += kLineBytes) {
      Value* line = ir_.CreatePtrAdd(ir_.CreatePtrAdd(start, ahead_), ir_.getInt64(at));
      group_.within({AliasScope::Global},
                    ir_.CreateIntrinsic(llvm::Intrinsic::prefetch, {line->getType()},
                                        {line, ir_.getInt32(forStore ? 1 : 0), ir_.getInt32(3), ir_.getInt32(1)}));
    }
  }
}

void Locator::prefetch(Value* start, const Pattern& pattern) {
  const int64_t stride = llvm::divideCeil(pattern.span() + bytes_, group_.width());
  prefetch({.starts = {ir_.CreatePtrAdd(start, ir_.getInt64(pattern.lowest()))}, .stride = stride}, /*forStore=*/false);
}

Runs Locator::byLane(const Pattern& pattern, Value* lane) const {
  const auto offsetOf = [&](const Offsets& offsets, llvm::Type* type) -> Value* {
    if (offsets != offsetsOfStride(offsets[1], offsets.size()))
      return ir_.CreateExtractElement(constantOf(type, offsets), lane);
    return ir_.CreateMul(ir_.CreateZExtOrTrunc(lane, type), llvm::ConstantInt::getSigned(type, offsets[1]));
  };
  Locator one = *this;
  one.uniform_.clear();
  for (const Pattern::Part& part : pattern.parts) {
    unsigned zeros = group_.shape(part.first).zeros();
    for (const uint64_t offset : part.offsets) zeros = std::min<unsigned>(zeros, std::countr_zero(offset));
    Value* held = ir_.CreateAdd(group_.held(part.first), offsetOf(part.offsets, part.first->getType()));
    one.uniform_.push_back({held, Shape::uniform(zeros), part.scale, part.isSigned});
  }
  const Term base = one.uniform_.front();
  one.uniform_.erase(one.uniform_.begin());
  one.pointer_ = base.held;
  one.offset_ = pattern.constant;
  one.index_.shape = pattern.constant % bytes_ == 0 ? base.shape : Shape::uniform();
  Runs runs{.valid = ir_.getTrue(), .stride = 0};
  one.addRun(runs, isWindowed() ? ir_.CreateAdd(base.held, ir_.getInt32(pattern.constant)) : nullptr, 0, 1, false);
  Value*& start = runs.starts.front();
  start = ir_.CreatePtrAdd(start, ir_.CreateNeg(offsetOf(pattern.offsets, ir_.getInt64Ty())));
  return runs;
}

/// Parameters have no margin in which a run's idle lanes could lie.
bool Locator::failsForGood() const { return space_ != abi::Space::Parameter && (isWindowed() || isInArena_); }

/// `place` is an offset into the window or the arena, with the marks of misalignment or without.
void Locator::failAt(Value* place) {
  if (isWindowed()) {
    if (space_ == abi::Space::Local && !group_.geometry().isScalar()) {
      place = ir_.CreateOr(ir_.CreateAnd(ir_.CreateUDiv(place, ir_.getInt32(group_.width())), ~3U),
                           ir_.CreateAnd(place, 3));
    }
    place = ir_.CreateAdd(ir_.CreateZExt(place, ir_.getInt64Ty()), ir_.getInt64(abi::windowBase(space_)));
  }
  failAccess(group_, place, bytes_, isWindowed() ? Origin::Zero : Origin::Arena);
}

void Locator::fail(const Runs& runs) { failAt(runs.place); }

void Locator::fail(const Scatter& places) {
  Value* lane = group_.firstLane(group_.activeWhere(ir_.CreateNot(places.inside)));
  Value* index = ir_.CreateExtractElement(places.indices, lane);
  if (isWindowed() || index->getType()->isIntegerTy(64)) return failAt(index);
  failAccess(group_, ir_.CreateAdd(places.origin, scaled(index, {.isSigned = true}, index_.scale)), bytes_,
             Origin::Zero);
}

bool Locator::mayBeRegular() const {
  const bool isWorthCode = !group_.savesCode() || !isWindowed();
  return isWorthCode && index_.shape.isVarying() && !followsData_ && index_.scale > 0 && bytes_ % index_.scale == 0;
}

Runs Locator::guess(int64_t stride) {
  const unsigned lanes = group_.geometry().run() >= 8 ? group_.geometry().run() : group_.width();
  const int64_t step = stride / index_.scale;
  llvm::SmallVector<int, abi::kWarpSize> leaders;
  for (unsigned lane = 0; lane < group_.width(); ++lane) leaders.push_back(lane - lane % lanes);
  Value* indices = ir_.CreateFreeze(index_.held);
  Value* expected = ir_.CreateAdd(ir_.CreateShuffleVector(indices, leaders),
                                  group_.steps(indices->getType()->getScalarType(), step, lanes));
  Runs runs{.valid = group_.allActive(ir_.CreateICmpEQ(indices, expected)), .stride = stride};
  for (unsigned lane = 0; lane < group_.width(); lane += lanes)
    addRun(runs, ir_.CreateExtractElement(indices, lane), step, lanes, step != 0);
  return runs;
}

std::optional<Ladder> Locator::ladder() {
  constexpr uint64_t kLongestStride = uint64_t{1} << 40;
  const bool isEven = index_.shape.isVarying();
  if (!index_.shape.isEvenlySpaced() || (isEven && group_.mixesLanes()) || space_ == abi::Space::Local ||
      group_.savesCode())
    return std::nullopt;
  llvm::Type* type = index_.held->getType()->getScalarType();
  Value* first = isEven ? markSpacing(ir_, Spacing::First, index_.held) : index_.held;
  Value* step =
      isEven ? markSpacing(ir_, Spacing::Step, index_.held) : llvm::ConstantInt::getSigned(type, index_.shape.stride());
  step = ir_.CreateSExt(step, ir_.getInt64Ty());
  Value* last = ir_.CreateAdd(scaled(first, index_, 1), ir_.CreateMul(step, ir_.getInt64(group_.width() - 1)));
  Value* stride = ir_.CreateMul(step, ir_.getInt64(index_.scale));

  Value* isNear =
      ir_.CreateICmpULT(ir_.CreateAdd(stride, ir_.getInt64(kLongestStride)), ir_.getInt64(2 * kLongestStride));
  Runs ends{.valid = ir_.CreateAnd(isNear, ir_.CreateIsNull(ir_.CreateAnd(stride, bytes_ - 1))), .stride = 0};
  ends.valid = ir_.CreateAnd(ends.valid, ir_.CreateICmpEQ(scaled(ir_.CreateTrunc(last, type), index_, 1), last));
  addRun(ends, first, 0, 1, false);
  addRun(ends, ir_.CreateTrunc(last, type), 0, 1, false);
  return Ladder{ends.valid, ends.starts.front(), stride};
}

Scatter Locator::scatter() {
  if (isWindowed()) {
    Value* offsets = vectorOf(index_);
    Value* places = group_.splat(ir_.CreateLShr(windowBytes(), llvm::Log2_32(bytes_)));
    return {ir_.CreateICmpULT(inUnits(offsets), places), window(), offsets, 1};
  }
  if (index_.held->getType()->getScalarSizeInBits() == 32 && index_.scale > 0 && index_.scale % bytes_ == 0)
    return scatterByIndex(vectorOf(index_));
  Value* base = arenaBase();
  Value* fromBase = ir_.CreateSub(withoutDeviceBit(addresses()), group_.splat(base));
  Value* room = group_.splat(ir_.CreateLShr(group_.arenaBytes(), llvm::Log2_32(bytes_)));
  return {ir_.CreateICmpULT(inUnits(fromBase), room), ir_.CreateIntToPtr(base, ir_.getPtrTy()), fromBase, 1};
}

/// Turns the ends of the arena into bounds on the index, so that the vector work stays in 32 bits.
Scatter Locator::scatterByIndex(Value* indices) {
  // A gather takes signed indices, so unsigned ones count from the middle of their range.
  Value* middle = ir_.getInt64(index_.isSigned ? 0 : index_.scale << 31);
  if (!index_.isSigned) indices = ir_.CreateXor(indices, 1U << 31);
  Value* base = ir_.CreateAdd(uniformPart(withoutDeviceBit(pointer_)), middle);
  const auto inSteps = [&](Value* distance, int64_t plus) {
    Value* steps = llvm::isPowerOf2_64(index_.scale) ? ir_.CreateAShr(distance, llvm::Log2_64(index_.scale))
                                                     : ir_.CreateSDiv(distance, ir_.getInt64(index_.scale));
    return ir_.CreateAdd(steps, ir_.getInt64(plus));
  };
  Value* toStart = ir_.CreateSub(arenaBase(), base);
  Value* toEnd = ir_.CreateAdd(toStart, group_.arenaBytes());
  // A misaligned base leaves no index inside.
  toEnd = ir_.CreateSelect(ir_.CreateIsNull(ir_.CreateAnd(base, bytes_ - 1)), toEnd, toStart);
  Value* least = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, inSteps(toStart, 1), ir_.getInt64(INT32_MIN));
  Value* most = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, inSteps(toEnd, -1), ir_.getInt64(INT32_MAX));
  Value* isEmpty = ir_.CreateICmpSGT(least, most);
  const auto bound = [&](Value* wide, int ifEmpty) {
    return group_.splat(ir_.CreateSelect(isEmpty, ir_.getInt32(ifEmpty), ir_.CreateTrunc(wide, ir_.getInt32Ty())));
  };
  Value* inside =
      ir_.CreateAnd(ir_.CreateICmpSGE(indices, bound(least, 1)), ir_.CreateICmpSLE(indices, bound(most, 0)));
  return {inside, ir_.CreateIntToPtr(base, ir_.getPtrTy()), indices, static_cast<uint64_t>(index_.scale),
          ir_.CreateAdd(uniformPart(pointer_), middle)};
}

std::optional<Progression> Locator::progression() {
  if (index_.shape.isVarying()) return std::nullopt;
  Value* start = isWindowed() ? ir_.getInt64(0) : uniformPart(pointer_);
  if (index_.held == nullptr) return Progression{start, ir_.getInt32(0), 0, 0, false};
  if (index_.held->getType()->isIntegerTy(32)) {
    return Progression{start, index_.held, index_.scale, static_cast<int32_t>(index_.shape.stride()), index_.isSigned};
  }
  const auto stride = static_cast<int64_t>(static_cast<uint64_t>(index_.shape.stride()) * index_.scale);
  return Progression{ir_.CreateAdd(start, scaled(index_.held, index_, index_.scale)), ir_.getInt32(0), stride, 1,
                     false};
}

Value* Locator::addresses() {
  if (index_.held == nullptr) return group_.splat(uniformPart(pointer_));
  Value* moving = scaled(vectorOf(index_), index_, index_.scale);
  return pointer_ == nullptr ? moving : ir_.CreateAdd(group_.splat(uniformPart(pointer_)), moving);
}

}  // namespace heddle::widen
