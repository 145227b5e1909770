// Barriers, and operations across a warp.
#include "engine/lift/collective.h"

#include "engine/lift/address.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using abi::Sync;

Value exchange(ir::Builder& builder, Sync sync, llvm::ArrayRef<Value> operands) {
  return {builder, ir::sync(builder, sync, unwrap(operands), {builder.getInt32Ty()})[0]};
}

/// The forms without .sync, from before Volta, work on the lanes that are here together.
Value readMembers(Lifter& lifter, const Instruction& inst, size_t index) {
  return inst.has("sync") ? lifter.read(inst, index, Type::B32) : exchange(lifter.builder(), Sync::ActiveMask, {});
}

/// Writes a destination such as `d|p`, whose predicate may be left out.
void defineWithPredicate(Lifter& lifter, const Instruction& inst, Value value, llvm::function_ref<Value()> predicate) {
  if (!inst.operand(0).is(Operand::Kind::Pair)) return lifter.write(inst.operand(0), value);
  lifter.writeAll(inst.operand(0), {value, predicate()});
}

struct BarrierOperands {
  Value id;
  Value threads;

  /// They are the operands from `first` up to `end`.
  BarrierOperands(Lifter& lifter, const Instruction& inst, size_t first, size_t end)
      : id(lifter.read(inst, first, Type::U32) & 15),
        threads(first + 1 < end ? lifter.read(inst, first + 1, Type::U32) : lifter.word(0)) {}

  bool isDefault() const { return id.constant() == 0 && threads.constant() == 0; }
};

void liftClusterBarrier(Lifter& lifter, const Instruction& inst) {
  const ir::Order order = takeOrdering(inst, ir::Order::Release, ir::Scope::Cluster).order;
  if (inst.require({"arrive", "wait"}) == 0)
    return lifter.serve(abi::Service::ClusterArrive, {lifter.word(static_cast<uint32_t>(order))});
  ir::sync(lifter.builder(), Sync::ClusterWait);
}

void reduceAtBarrier(Lifter& lifter, const Instruction& inst) {
  enum Operation : uint8_t { Count, And, Or };
  const size_t operation = inst.require({"popc", "and", "or"});
  const BarrierOperands barrier(lifter, inst, 1, inst.operandCount() - 1);
  Value predicate = lifter.read(inst, inst.operandCount() - 1, Type::Pred);
  if (operation == And) predicate = ~predicate;
  const Value count = barrier.isDefault()
                          ? exchange(lifter.builder(), Sync::BarrierCount, {predicate})
                          : exchange(lifter.builder(), Sync::NamedBarrier, {barrier.id, barrier.threads, predicate});
  if (operation == Count) return lifter.define(inst, count);
  lifter.define(inst, operation == And ? equal(count, 0) : differs(count, 0));
}

}  // namespace

Value shuffle(Value members, Value value, Value sourceLane) {
  return exchange(members.builder(), Sync::Shuffle, {members, value, sourceLane});
}

Value ballot(Value members, Value predicate) { return exchange(members.builder(), Sync::Ballot, {members, predicate}); }

void syncWarp(Lifter& lifter) { ir::sync(lifter.builder(), Sync::Warp, {wholeWarp(lifter).get()}); }

void liftBarrier(Lifter& lifter, const Instruction& inst) {
  if (inst.has("cluster")) return liftClusterBarrier(lifter, inst);
  inst.take({"cta"});
  inst.take({"sync"});
  if (inst.has("red")) return reduceAtBarrier(lifter, inst);
  ir::Builder& builder = lifter.builder();
  if (inst.has("warp")) {
    ir::sync(builder, Sync::Warp, {lifter.read(inst, 0, Type::B32).get()});
    return;
  }
  const BarrierOperands barrier(lifter, inst, 0, inst.operandCount());
  if (inst.has("arrive")) {
    ir::sync(builder, Sync::NamedArrive, unwrap({barrier.id, barrier.threads}));
  } else if (barrier.isDefault()) {
    ir::sync(builder, Sync::Barrier);
  } else {
    exchange(builder, Sync::NamedBarrier, {barrier.id, barrier.threads, lifter.integer(1, 0)});
  }
}

/// Operand 3 holds the bound within a segment in its low byte, and in the next the bits that number the segments.
void liftShuffle(Lifter& lifter, const Instruction& inst) {
  enum Mode : uint8_t { Up, Down, Butterfly, Index };
  const size_t mode = inst.require({"up", "down", "bfly", "idx"});
  const Value lane = lifter.lane();
  const Value operand = lifter.read(inst, 2, Type::B32) & 31;
  const Value limits = lifter.read(inst, 3, Type::B32);
  const Value segmentBits = (limits >> 8) & 31;
  const Value segment = lane & segmentBits;
  const Value bound = segment | (limits & 31 & ~segmentBits);
  const Value sources[] = {lane - operand, lane + operand, lane ^ operand, segment | (operand & ~segmentBits)};
  const Value source = sources[mode];
  const bool staysInWarp = mode >= Butterfly && bound.constant() == abi::kWarpSize - 1;
  const Value isInRange = staysInWarp
                              ? lifter.integer(1, 1)
                              : compare(mode == Up ? llvm::CmpInst::ICMP_SGE : llvm::CmpInst::ICMP_SLE, source, bound);
  const Value result =
      shuffle(readMembers(lifter, inst, 4), lifter.read(inst, 1, Type::B32), select(isInRange, source, lane));
  defineWithPredicate(lifter, inst, result, [&] { return isInRange; });
}

void liftVote(Lifter& lifter, const Instruction& inst) {
  const Value members = readMembers(lifter, inst, 2);
  const Value predicate = lifter.read(inst, 1, Type::Pred);
  if (inst.has("all")) return lifter.define(inst, equal(ballot(members, ~predicate), 0));
  const Value yes = ballot(members, predicate);
  if (inst.has("ballot")) return lifter.define(inst, yes);
  if (inst.has("any")) return lifter.define(inst, differs(yes, 0));
  inst.require({"uni"});
  lifter.define(inst, equal(yes, 0) | equal(ballot(members, ~predicate), 0));
}

void liftMatch(Lifter& lifter, const Instruction& inst) {
  const Value members = readMembers(lifter, inst, 2);
  const Value alike = exchange(lifter.builder(), Sync::MatchAny, {members, lifter.read(inst, 1).resized(64)});
  if (inst.require({"any", "all"}) == 0) return lifter.define(inst, alike);
  const Value allAgree = equal(alike, ballot(members, lifter.integer(1, 1)));
  defineWithPredicate(lifter, inst, select(allAgree, alike, 0), [&] { return allAgree; });
}

void liftReduce(Lifter& lifter, const Instruction& inst) {
  using enum abi::Reduction;
  if (isFloat(inst.type())) refuse("warp reductions of floats");
  const bool sign = isSigned(inst.type());
  const abi::Reduction all[] = {Add, sign ? MinSigned : MinUnsigned, sign ? MaxSigned : MaxUnsigned, And, Or, Xor};
  const Value reduction =
      lifter.word(static_cast<uint32_t>(all[inst.require({"add", "min", "max", "and", "or", "xor"})]));
  lifter.define(inst, exchange(lifter.builder(), Sync::Reduce,
                               {readMembers(lifter, inst, 2), reduction, lifter.read(inst, 1, Type::B32)}));
}

void liftElect(Lifter& lifter, const Instruction& inst) {
  const Value leader = trailingZeros(ballot(readMembers(lifter, inst, 1), lifter.integer(1, 1)));
  lifter.writeAll(inst.operand(0), {leader, equal(leader, lifter.lane())});
}

void liftActiveMask(Lifter& lifter, const Instruction& inst) {
  lifter.define(inst, exchange(lifter.builder(), Sync::ActiveMask, {}));
}

}  // namespace heddle::lift
