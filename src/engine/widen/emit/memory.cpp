#include "engine/widen/emit/memory.h"

#include <llvm/Analysis/VectorUtils.h>

#include "engine/ir/atomics.h"
#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/helper.h"
#include "engine/widen/emit/patterned.h"
#include "engine/widen/emit/rows.h"
#include "engine/widen/emit/slow_path.h"
#include "engine/widen/plan/marks.h"

namespace heddle::widen {
namespace {

using llvm::Value;

/// Whether a store may go past the caches, when the launch's data would not fit in them anyway.
enum class Streaming : bool { Never, IfLarge };

/// Moves the elements of one load or store between vectors and memory, by the quickest way that its addresses allow.
class Mover {
 public:
  Mover(Group& group, const ir::Operation& access)
      : group_(group),
        ir_(group.ir()),
        access_(access),
        locator_(group, access),
        type_(access.elementType()),
        count_(access.elementCount()),
        elementBytes_(access.bytes() / count_),
        align_(elementBytes_) {}

  ir::Values load() {
    if (const std::optional<Runs> runs = locator_.proven()) {
      if (runs->stride == 0) return loadOne(locateOne(group_, locator_, *runs, access_.bytes()));
      return tested(runs->valid, *runs, {}, [&] { return loadAhead(*runs); });
    }
    const auto scattered = [&] {
      const Scatter places = locator_.scatter();
      return tested(group_.allActive(places.inside), places, {}, [&] { return gather(places); });
    };
    if (const std::optional<Ladder> ladder = locator_.ladder()) return loadLadder(*ladder, scattered);
    if (!locator_.mayBeRegular()) return scattered();
    const auto tryRuns = [&](int64_t stride, Group::Arm otherwise) {
      const Runs runs = locator_.guess(stride);
      return group_.choose(runs.valid, Odds::Even, [&] { return loadAhead(runs); }, otherwise);
    };
    return tryRuns(access_.bytes(), [&] { return group_.savesCode() ? scattered() : tryRuns(0, scattered); });
  }

  void store() {
    const Streaming streaming = isMarked(*access_.call(), Mark::Streams) ? Streaming::IfLarge : Streaming::Never;
    const std::optional<Runs> proven = locator_.proven();
    if (proven && proven->stride == 0) return storeOne(locateOne(group_, locator_, *proven, access_.bytes()));
    ir::Values values;
    for (Value* value : access_.operands(1)) values.push_back(group_.lanes(value));
    const auto scattered = [&] {
      const Scatter places = locator_.scatter();
      return tested(group_.allActive(places.inside), places, values, [&] { return scatter(places, values); });
    };
    if (proven) {
      tested(proven->valid, *proven, values, [&] { return storeRuns(*proven, values, streaming); });
    } else if (const std::optional<Ladder> ladder = locator_.ladder()) {
      const auto inRun = [&] {
        return storeRuns({.starts = {ladder->start}, .stride = access_.bytes()}, values, streaming);
      };
      const auto apart = [&] {
        if (count_ > 1) return scattered();
        return group_.choose(
            ir_.CreateAnd(ladder->valid, group_.isFull()), Odds::Even,
            [&] { return storeLadder(*ladder, values.front()); }, scattered);
      };
      group_.choose(isSolid(*ladder), Odds::Even, inRun, apart);
    } else if (locator_.mayBeRegular()) {
      const Runs runs = locator_.guess(access_.bytes());
      group_.choose(runs.valid, Odds::Even, [&] { return storeRuns(runs, values, streaming); }, scattered);
    } else {
      scattered();
    }
  }

 private:
  ir::Values tested(Value* valid, const auto& places, llvm::ArrayRef<Value*> stored, Group::Arm quickly) {
    return group_.choose(valid, Odds::Likely, quickly, [&] {
      if (!locator_.failsForGood()) return transferSlowly(group_, locator_, access_, stored);
      locator_.fail(places);
      return ir::Values{};
    });
  }

  ir::Values loadAhead(const Runs& runs) {
    locator_.prefetch(runs, /*forStore=*/false);
    return loadRuns(runs, locator_.scope());
  }

  llvm::Type* vectorOf(unsigned elements) const { return llvm::FixedVectorType::get(type_, elements); }
  Value* at(Value* pointer, int64_t bytes) {
    return bytes == 0 ? pointer : ir_.CreatePtrAdd(pointer, ir_.getInt64(bytes));
  }
  Value* read(llvm::Type* type, Value* pointer, AliasScope scope) {
    llvm::LoadInst* load = group_.within({scope}, ir_.CreateAlignedLoad(type, pointer, align_));
    load->setVolatile(scope != AliasScope::Scratch && access_.isIndivisible());
    const abi::Space space = access_.access().space;
    if (scope != AliasScope::Scratch && (space == abi::Space::Parameter || space == abi::Space::Constant)) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir_.getContext(), {}));
    }
    return load;
  }
  llvm::StoreInst* write(Value* value, Value* pointer, AliasScope scope) {
    return group_.within({scope}, ir_.CreateAlignedStore(value, pointer, align_, access_.isIndivisible()));
  }

  ir::Values loadOne(Value* pointer) {
    Value* whole = access_.isIndivisible() && count_ > 1 ? read(vectorOf(count_), pointer, locator_.scope()) : nullptr;
    ir::Values values;
    for (unsigned k = 0; k < count_; ++k)
      values.push_back(whole != nullptr ? ir_.CreateExtractElement(whole, k)
                                        : read(type_, at(pointer, k * elementBytes_), locator_.scope()));
    return values;
  }

  /// Of lanes that store to one address, the highest wins.
  void storeOne(Value* pointer) {
    ir::Values winners;
    for (Value* value : access_.operands(1)) {
      Value*& winner = winners.emplace_back(group_.held(value));
      if (!group_.shape(value).isUniform()) {
        Value* above = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, ir_.CreateZExt(group_.mask(), ir_.getInt32Ty()),
                                                 ir_.getTrue());
        winner = ir_.CreateExtractElement(group_.lanes(value), ir_.CreateSub(ir_.getInt32(31), above));
      }
    }
    if (access_.isIndivisible() && count_ > 1)
      return void(write(ir::vectorOf(ir_, winners), pointer, locator_.scope()));
    for (const auto& [k, winner] : llvm::enumerate(winners))
      write(winner, at(pointer, k * elementBytes_), locator_.scope());
  }

  /// The elements that one run covers, from its lowest address on.
  struct Span {
    unsigned lanes;
    int pitch;  ///< From a lane to the next, in elements.
    unsigned size() const { return lanes * std::abs(pitch); }
    int place(unsigned lane) const { return pitch > 0 ? lane * pitch : (lanes - 1 - lane) * -pitch; }
  };
  Span spanOf(const Runs& runs) const {
    return {static_cast<unsigned>(group_.width() / runs.starts.size()), static_cast<int>(runs.stride / elementBytes_)};
  }
  Value* lowest(Value* start, Span span) { return at(start, -int64_t{span.place(0)} * elementBytes_); }

  bool isOfRows(Span span) const {
    return count_ == 4 && elementBytes_ == 4 && span.pitch == 4 && span.lanes == group_.width() &&
           span.lanes % 16 == 0 && group_.target().registerLanes() == 16;
  }

  /// Idle lanes are read too: the whole run is known to be readable.
  ir::Values loadRuns(const Runs& runs, AliasScope scope) {
    const Span span = spanOf(runs);
    llvm::SmallVector<ir::Values, 4> parts(count_);
    for (Value* start : runs.starts) {
      if (span.pitch == 0) {
        for (const auto& [k, value] : llvm::enumerate(loadOne(start)))
          parts[k].push_back(ir_.CreateVectorSplat(span.lanes, value));
        continue;
      }
      Value* whole = read(vectorOf(span.size()), lowest(start, span), scope);
      if (isOfRows(span)) return splitRows(ir_, whole);
      for (unsigned k = 0; k < count_; ++k) {
        llvm::SmallVector<int, abi::kWarpSize> picks;
        for (unsigned lane = 0; lane < span.lanes; ++lane) picks.push_back(span.place(lane) + k);
        parts[k].push_back(span.pitch == 1 ? whole : ir_.CreateShuffleVector(whole, picks));
      }
    }
    return llvm::to_vector<4>(llvm::map_range(parts, [&](const ir::Values& part) { return joinVectors(ir_, part); }));
  }

  /// For each element of the span, `lane + perElement * k`, or `gap` where no lane has one.
  llvm::SmallVector<int, 128> spread(Span span, unsigned firstLane, unsigned perElement, int gap) const {
    llvm::SmallVector<int, 128> picks(span.size(), gap);
    for (unsigned lane = 0; lane < span.lanes; ++lane) {
      for (unsigned k = 0; k < count_; ++k) picks[span.place(lane) + k] = firstLane + lane + perElement * k;
    }
    return picks;
  }

  Value* interleave(llvm::ArrayRef<Value*> values, Span span, unsigned firstLane) {
    if (isOfRows(span)) return mergeRows(ir_, values);
    return ir_.CreateShuffleVector(joinVectors(ir_, values),
                                   spread(span, firstLane, group_.width(), llvm::PoisonMaskElem));
  }

  ir::Values storeRuns(const Runs& runs, llvm::ArrayRef<Value*> values, Streaming streaming) {
    const Span span = spanOf(runs);
    const auto forEachRun = [&](llvm::function_ref<void(Value*, Value*, unsigned)> put) {
      for (const auto& [run, start] : llvm::enumerate(runs.starts))
        put(interleave(values, span, run * span.lanes), lowest(start, span), run * span.lanes);
      return ir::Values{};
    };
    const auto masked = [&] {
      if (!group_.target().hasMaskedStore(elementBytes_)) return storeLanesOfRuns(runs, values);
      Value* active = group_.maskLanes();
      return forEachRun([&](Value* data, Value* pointer, unsigned firstLane) {
        Value* written = ir_.CreateShuffleVector(active, llvm::Constant::getNullValue(active->getType()),
                                                 spread(span, firstLane, 0, group_.width()));
        group_.within({locator_.scope()}, ir_.CreateMaskedStore(data, pointer, align_, written));
      });
    };
    const bool solid = std::abs(runs.stride) == access_.bytes();
    const bool mayStream = streaming == Streaming::IfLarge && span.size() * elementBytes_ % 64 == 0;
    if (!mayStream) locator_.prefetch(runs, /*forStore=*/true);
    // With mask registers a full mask costs nothing, except to a load that soon follows, as those of shared memory do.
    if (!solid || (group_.target().hasMaskRegisters() && !mayStream && count_ == 1)) return masked();
    const auto whole = [&] {
      return forEachRun([&](Value* data, Value* pointer, unsigned) {
        mayStream ? stream(data, pointer) : void(write(data, pointer, locator_.scope()));
      });
    };
    return group_.choose(group_.isFull(), Odds::Even, whole, masked);
  }

  void stream(Value* data, Value* pointer) {
    Value* large =
        ir_.CreateIsNotNull(group_.frame().launchField(ir_.getInt32Ty(), offsetof(abi::Launch, exceedsCache)));
    Value* onLine = ir_.CreateIsNull(ir_.CreateAnd(ir_.CreatePtrToInt(pointer, ir_.getInt64Ty()), 63));
    const auto bypass = [&] {
      llvm::StoreInst* store = write(data, pointer, AliasScope::Global);
      store->setAlignment(llvm::Align(64));
      store->setVolatile(true);  // LLVM would merge the two stores into a plain one.
      store->setMetadata(llvm::LLVMContext::MD_nontemporal,
                         llvm::MDNode::get(ir_.getContext(), llvm::ConstantAsMetadata::get(ir_.getInt32(1))));
      return ir::Values{};
    };
    group_.choose(ir_.CreateAnd(large, onLine), Odds::Even, bypass, [&] {
      write(data, pointer, AliasScope::Global);
      return ir::Values{};
    });
  }

  Value* isSolid(const Ladder& ladder) {
    Value* touches = ir_.CreateICmpEQ(ladder.stride, ir_.getInt64(access_.bytes()));
    return touches == ir_.getFalse() ? touches : ir_.CreateAnd(touches, ladder.valid);
  }

  ir::Values loadLadder(const Ladder& ladder, Group::Arm scattered) {
    const auto inRun = [&] { return loadAhead({.starts = {ladder.start}, .stride = access_.bytes()}); };
    const auto oneByOne = [&] {
      Value* lanes = llvm::PoisonValue::get(group_.vectorOf(type_));
      Value* pointer = ladder.start;
      for (unsigned lane = 0; lane < group_.width(); ++lane, pointer = ir_.CreatePtrAdd(pointer, ladder.stride)) {
        lanes = ir_.CreateInsertElement(lanes, read(type_, pointer, locator_.scope()), lane);
      }
      return ir::Values{lanes};
    };
    return group_.choose(isSolid(ladder), Odds::Even, inRun, [&] {
      if (count_ > 1 || (group_.target().gathersQuickly() && group_.target().hasGather(elementBytes_)))
        return scattered();
      return group_.choose(ladder.valid, Odds::Likely, oneByOne, scattered);
    });
  }

  ir::Values storeLadder(const Ladder& ladder, Value* lanes) {
    Value* pointer = ladder.start;
    for (unsigned lane = 0; lane < group_.width(); ++lane, pointer = ir_.CreatePtrAdd(pointer, ladder.stride)) {
      write(ir_.CreateExtractElement(lanes, lane), pointer, locator_.scope());
    }
    return {};
  }

  // Lane by lane, through a buffer in which each lane's elements stand together.

  Span packed() const { return {group_.width(), static_cast<int>(count_)}; }

  ir::Values storeLanesOfRuns(const Runs& runs, llvm::ArrayRef<Value*> values) {
    const unsigned lanes = spanOf(runs).lanes;
    ir::Values parts;
    for (Value* start : runs.starts) {
      parts.push_back(ir_.CreateVectorSplat(lanes, ir_.CreatePtrDiff(ir_.getInt8Ty(), start, runs.starts.front())));
    }
    Value* offsets = ir_.CreateAdd(joinVectors(ir_, parts), group_.steps(ir_.getInt64Ty(), runs.stride, lanes));
    return scatter({.base = runs.starts.front(), .indices = offsets, .scale = 1}, values);
  }

  Value* pointersOf(const Scatter& places) {
    return ir_.CreateGEP(llvm::ArrayType::get(ir_.getInt8Ty(), places.scale), places.base, places.indices);
  }

  ir::Values gather(const Scatter& places) {
    if (count_ == 1 && group_.target().hasGather(elementBytes_)) {
      llvm::Type* type = group_.vectorOf(type_);
      return {
          group_.within({locator_.scope()}, ir_.CreateMaskedGather(type, pointersOf(places), align_, group_.maskLanes(),
                                                                   llvm::Constant::getNullValue(type)))};
    }
    Value* buffer = group_.buffer();
    const bool isOfTile =
        !locator_.isWindowed() && access_.bytes() == kRowBytes && !followsData(access_.operand(0), group_.divergence());
    moveLanes(group_, {places.base, places.indices, places.scale, buffer, access_.bytes(), /*isStore=*/false, isOfTile},
              locator_.scope());
    return loadRuns({.starts = {buffer}, .stride = access_.bytes()}, AliasScope::Scratch);
  }

  ir::Values scatter(const Scatter& places, llvm::ArrayRef<Value*> values) {
    if (count_ == 1 && group_.target().scattersQuickly(elementBytes_)) {
      group_.within({locator_.scope()},
                    ir_.CreateMaskedScatter(values.front(), pointersOf(places), align_, group_.maskLanes()));
      return {};
    }
    Value* buffer = group_.spill(interleave(values, packed(), 0));
    moveLanes(group_, {places.base, places.indices, places.scale, buffer, access_.bytes(), /*isStore=*/true},
              locator_.scope());
    return {};
  }

  Group& group_;
  llvm::IRBuilder<>& ir_;
  ir::Operation access_;
  Locator locator_;
  llvm::Type* type_;
  unsigned count_;
  unsigned elementBytes_;
  llvm::Align align_;
};

void keepInPlace(Group& group) {
  group.ir().CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

}  // namespace

void emitLoad(Group& group, const ir::Operation& load) {
  const ir::Access access = load.access();
  // An earlier load may have brought it along.
  if (!load.call()->use_empty() && group.isAtHand(load.call()->user_back())) return;
  if (load.isIndivisible()) keepInPlace(group);
  if (!loadByPattern(group, load)) group.defineFields(*load.call(), Mover(group, load).load());
  if (load.isIndivisible() && abi::acquires(access.order)) group.ir().CreateFence(llvm::AtomicOrdering::Acquire);
}

void emitStore(Group& group, const ir::Operation& store) {
  const ir::Access access = store.access();
  if (store.isIndivisible() && abi::releases(access.order)) group.ir().CreateFence(llvm::AtomicOrdering::Release);
  storeByPattern(group, store, [&](const ir::Operation& each) { Mover(group, each).store(); });
  if (store.isIndivisible()) keepInPlace(group);
}

void emitPut(Group& group, const ir::Operation& put) {
  Value* word = group.frame().tileWord(group.kernel(), group.parameter(Parameter::Group), put.detail());
  group.blendInto(word, group.lanes(put.operand(0)), AliasScope::Tiles);
}

void emitGet(Group& group, const ir::Operation& get) {
  Value* word = group.frame().tileWord(group.kernel(), group.parameter(Parameter::Group), get.detail());
  llvm::LoadInst* lanes = group.ir().CreateAlignedLoad(group.heldType(get.call()), word, llvm::Align(32));
  group.define(*get.call(), group.within({AliasScope::Tiles}, lanes));
}

void emitFence(Group& group, const ir::Operation& fence) {
  const ir::Access access = fence.access();
  if (abi::isWithinCluster(access.scope) || !abi::synchronises(access.order)) return;
  group.ir().CreateFence(ir::orderingOf(access.order));
}

}  // namespace heddle::widen
