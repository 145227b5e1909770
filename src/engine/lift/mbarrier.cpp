// Barriers in shared memory. The device keeps their state.
#include "abi/async.h"
#include "engine/lift/address.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using enum abi::MbarrierAction;

/// A token is the state that an arrival found.
void waitForPhase(Lifter& lifter, const Instruction& inst) {
  const Value operand = lifter.read(inst, 2, Type::B64);
  const Value parity = operand.field(inst.has("parity") ? 0 : abi::Mbarrier::kPhaseBit, 1);
  const ir::Values operands = unwrap({readSharedAddress(lifter, inst.operand(1)), parity});
  lifter.write(inst.operand(0), lifter.wrap(ir::sync(lifter.builder(), abi::Sync::Phase, operands, parity.type())[0]));
}

}  // namespace

void liftMbarrier(Lifter& lifter, const Instruction& inst) {
  takeSpace(lifter, inst);
  const ir::Access access = takeOrdering(inst, ir::Order::Release, ir::Scope::Block);
  if (inst.has("pending_count"))
    return lifter.write(inst.operand(0), lifter.read(inst, 1).field(0, abi::Mbarrier::kCountBits));
  if (inst.has("test_wait") || inst.has("try_wait")) return waitForPhase(lifter, inst);

  const auto change = [&](abi::MbarrierAction action, size_t address, Value count, Value bytes) {
    const Values operands = {lifter.form(abi::MbarrierChange{action, access.order, access.scope}),
                             readSharedAddress(lifter, inst.operand(address)), count, bytes};
    return lifter.wrap(
        ir::service(lifter.builder(), abi::Service::Mbarrier, unwrap(operands), lifter.builder().getInt64Ty())[0]);
  };
  const auto number = [&](size_t index) { return lifter.read(inst, index, Type::U32); };
  const Value none = lifter.word(0);
  const bool hasBytes = inst.has("expect_tx");
  if (const bool drops = inst.has("arrive_drop"); drops || inst.has("arrive")) {
    inst.take({"noComplete"});
    const Value count = inst.operandCount() > 2 && !hasBytes ? number(2) : lifter.word(1);
    lifter.write(inst.operand(0), change(drops ? ArriveAndDrop : Arrive, 1, count, hasBytes ? number(2) : none));
  } else if (hasBytes || inst.has("complete_tx")) {
    change(hasBytes ? ExpectBytes : CompleteBytes, 0, none, number(1));
  } else if (inst.require({"init", "inval"}) == 0) {
    change(Initialise, 0, number(1), none);
  } else {
    change(Invalidate, 0, none, none);
  }
}

}  // namespace heddle::lift
