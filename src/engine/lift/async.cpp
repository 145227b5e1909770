// Barriers in shared memory, and asynchronous copies. A copy is made at once, so waiting for one takes no time.
#include "engine/lift/address.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using abi::Space;

/// The 64 bits of an mbarrier, whose layout PTX leaves open. Each change to it is one atomic addition:
///   bits 0-19 pending arrivals | 20-39 expected arrivals | 40 phase | 41-63 outstanding bytes, which may be negative
class Mbarrier {
 public:
  static constexpr unsigned kExpectedShift = 20;
  static constexpr unsigned kPhaseShift = 40;
  static constexpr unsigned kBytesShift = 41;
  static constexpr uint64_t kCountMask = (1 << kExpectedShift) - 1;

  Mbarrier(Lifter& lifter, const Operand& operand, Space space)
      : lifter_(lifter), address_(readAddress(lifter, operand, space)) {}

  static Value phaseOf(Value state) { return state.field(kPhaseShift, 1); }

  void initialize(Value count) const { store(address_, {count | count << kExpectedShift}); }

  Value read() const {
    return load(address_, lifter_.builder().getInt64Ty(), 1,
                {.order = ir::Order::Acquire, .scope = ir::Scope::Block})[0];
  }

  /// Adds to the state, and starts the next phase if nothing is outstanding then. Gives the state before.
  Value change(Value amount) const {
    const Value before = add(amount);
    const Value after = before + amount;
    lifter_.onlyIf(equal(after & kCountMask, 0) & equal(after >> kBytesShift, 0), [&] {
      const Value phase = after.like(uint64_t{1} << kPhaseShift);
      add(select(phaseOf(after), -phase, phase) + ((after >> kExpectedShift) & kCountMask));
    });
    return before;
  }

 private:
  Value add(Value amount) const {
    return atomic(address_, {amount},
                  {.order = ir::Order::AcquireRelease, .scope = ir::Scope::Block, .atomic = ir::AtomicKind::Add});
  }

  Lifter& lifter_;
  Address address_;
};

Value readAmount(Lifter& lifter, const Instruction& inst, size_t index) {
  return lifter.read(inst, index, Type::U32).resized(64);
}

void arrive(Lifter& lifter, const Instruction& inst, Space space) {
  inst.take({"noComplete"});
  const bool expectsBytes = inst.has("expect_tx");
  const Value count = inst.operandCount() > 2 && !expectsBytes ? readAmount(lifter, inst, 2) : lifter.integer(64, 1);
  Value amount = -count;
  if (expectsBytes) amount = amount + (readAmount(lifter, inst, 2) << Mbarrier::kBytesShift);
  if (inst.has("arrive_drop")) amount = amount - (count << Mbarrier::kExpectedShift);
  lifter.write(inst.operand(0), Mbarrier(lifter, inst.operand(1), space).change(amount));
}

void testPhase(Lifter& lifter, const Instruction& inst, Space space) {
  const Value operand = lifter.read(inst, 2, Type::B64);
  const Value phase = inst.has("parity") ? operand.resized(1) : Mbarrier::phaseOf(operand);
  lifter.write(inst.operand(0), Mbarrier::phaseOf(Mbarrier(lifter, inst.operand(1), space).read()) ^ phase);
}

void copyWords(Lifter& lifter, Address target, Address source, unsigned bytes) {
  store(target, load(source, lifter.builder().getInt32Ty(), bytes / 4));
}

/// `cp.async` of 4, 8 or 16 bytes. What it does not take from the source, it fills with zeros.
void copySmall(Lifter& lifter, const Instruction& inst, Address target, Address source) {
  const uint64_t bytes = lifter.read(inst, 2, Type::U32).constant().value_or(0);
  if (bytes != 4 && bytes != 8 && bytes != 16) fail("its size must be 4, 8 or 16");
  if (inst.operandCount() <= (inst.has("L2::cache_hint") ? 4 : 3)) return copyWords(lifter, target, source, bytes);
  const Value taken = inst.operand(3).type == Type::Pred
                          ? select(lifter.read(inst, 3, Type::Pred), lifter.word(0), bytes)
                          : lifter.read(inst, 3, Type::U32);
  lifter.onlyIf(taken >= bytes, [&] { copyWords(lifter, target, source, bytes); });
  lifter.onlyIf(taken < bytes, [&] {
    store(target, Values(bytes / 4, lifter.word(0)));
    lifter.repeat(taken, 1,
                  [&](Value at) { store(target.plus(at), load(source.plus(at), lifter.builder().getInt8Ty(), 1)); });
  });
}

void copyBulk(Lifter& lifter, const Instruction& inst, Address target, Address source) {
  constexpr unsigned kUnit = 16;
  const Value bytes = lifter.read(inst, 2, Type::U32);
  if (inst.has("reduce")) {
    const ir::Access access{.order = ir::Order::Relaxed, .scope = ir::Scope::Device, .atomic = takeAtomicKind(inst)};
    llvm::Type* element = typeOf(lifter.builder(), inst.type());
    if (bitWidth(inst.type()) < 16) fail("it does not take this type");
    lifter.repeat(bytes, bitWidth(inst.type()) / 8,
                  [&](Value at) { atomic(target.plus(at), load(source.plus(at), element, 1), access); });
  } else {
    lifter.repeat(bytes, kUnit, [&](Value at) { copyWords(lifter, target.plus(at), source.plus(at), kUnit); });
  }
  if (inst.require({"mbarrier::complete_tx::bytes", "bulk_group"}) != 0) return;
  Mbarrier(lifter, inst.operand(3), Space::Shared).change(-(bytes.resized(64) << Mbarrier::kBytesShift));
}

}  // namespace

void liftMbarrier(Lifter& lifter, const Instruction& inst) {
  const Space space = takeSpace(lifter, inst);
  takeOrdering(inst, ir::Order::AcquireRelease, ir::Scope::Block);
  if (inst.has("inval")) return;
  if (inst.has("init")) return Mbarrier(lifter, inst.operand(0), space).initialize(readAmount(lifter, inst, 1));
  if (inst.has("pending_count")) return lifter.define(inst, lifter.read(inst, 1) & Mbarrier::kCountMask);
  if (inst.has("arrive") || inst.has("arrive_drop")) return arrive(lifter, inst, space);
  if (inst.has("test_wait") || inst.has("try_wait")) return testPhase(lifter, inst, space);
  const bool expects = inst.require({"expect_tx", "complete_tx"}) == 0;
  const Value bytes = readAmount(lifter, inst, 1) << Mbarrier::kBytesShift;
  Mbarrier(lifter, inst.operand(0), space).change(expects ? bytes : -bytes);
}

void liftCopy(Lifter& lifter, const Instruction& inst) {
  inst.require({"async"});
  if (inst.has("tensor")) refuse("tensor copies");
  if (inst.has("multicast::cluster")) refuse("thread block clusters");
  const bool isBulk = inst.has("bulk");
  if (inst.take({"commit_group", "wait_group", "wait_all", "prefetch"})) {
    inst.take({"read", "global"});
    return;
  }
  if (inst.has("arrive")) {
    // Without .noinc it adds one pending arrival and then arrives, which cancels.
    inst.require({"mbarrier"});
    const Mbarrier barrier(lifter, inst.operand(0), takeSpace(lifter, inst));
    if (inst.has("noinc")) barrier.change(-lifter.integer(64, 1));
    return;
  }
  const Address target = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst));
  const Address source = readAddress(lifter, inst.operand(1), takeSpace(lifter, inst));
  if (isBulk) return copyBulk(lifter, inst, target, source);
  copySmall(lifter, inst, target, source);
}

}  // namespace heddle::lift
