// Asynchronous copies, and the groups and fences that order them.
#include "abi/async.h"

#include "engine/lift/address.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using abi::Service;
using abi::Space;

void copySmall(Lifter& lifter, const Instruction& inst) {
  const Value target = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst)).value.resized(32);
  const Value source = toGeneric(readAddress(lifter, inst.operand(1), takeSpace(lifter, inst)));
  const Value bytes = lifter.read(inst, 2, Type::U32);
  if (bytes.constant() != 4 && bytes.constant() != 8 && bytes.constant() != 16) fail("its size must be 4, 8 or 16");
  Value taken = bytes;
  if (inst.operandCount() > (inst.has("L2::cache_hint") ? 4 : 3)) {
    taken = inst.operand(3).type == Type::Pred ? select(lifter.read(inst, 3, Type::Pred), lifter.word(0), bytes)
                                               : lesser(lifter.read(inst, 3, Type::U32), bytes);
  }
  lifter.serve(Service::Copy, {target, source, bytes, taken});
}

void copyBulk(Lifter& lifter, const Instruction& inst) {
  const Address target = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst));
  const Address source = readAddress(lifter, inst.operand(1), takeSpace(lifter, inst));
  const bool signals = inst.require({"mbarrier::complete_tx::bytes", "bulk_group"}) == 0;
  const bool toShared = target.space == Space::Shared, fromShared = source.space == Space::Shared;
  if (signals != toShared || (!toShared && !fromShared))
    fail("its spaces and its way of completing do not fit each other");
  using enum abi::Direction;
  abi::CopyForm form = {.direction = !toShared    ? SharedToGlobal
                                     : fromShared ? SharedToShared
                                                  : GlobalToShared,
                        .reduces = inst.has("reduce"),
                        .isMulticast = inst.has("multicast::cluster")};
  if (form.reduces) {
    if (bitWidth(inst.type()) < 16 || bitWidth(inst.type()) > 64) fail("it does not take this type");
    form.reduction = takeAtomicKind(inst);
    form.elementBytes = bitWidth(inst.type()) / 8;
  }
  lifter.serve(Service::BulkCopy,
               {lifter.form(form), target.value.resized(64), source.value.resized(64), lifter.read(inst, 2, Type::U32),
                signals ? readSharedAddress(lifter, inst.operand(3)) : lifter.word(0),
                form.isMulticast ? lifter.read(inst, 4, Type::U16).resized(32) : lifter.word(0)});
}

void commitOrWait(Lifter& lifter, const Instruction& inst, abi::GroupKind kind) {
  const bool waitsForAll = inst.has("wait_all");
  if (waitsForAll || inst.has("commit_group")) lifter.serve(Service::Commit, {lifter.form(kind)});
  if (!waitsForAll && !inst.has("wait_group")) return;
  lifter.serve(Service::WaitGroup, {lifter.form(kind), waitsForAll ? lifter.word(0) : lifter.read(inst, 0, Type::U32),
                                    lifter.integer(1, inst.has("read") ? 1 : 0)});
}

}  // namespace

void liftCopy(Lifter& lifter, const Instruction& inst) {
  inst.require({"async"});
  const bool isBulk = inst.has("bulk");
  if (inst.has("tensor")) return liftTensorCopy(lifter, inst);
  if (inst.has("commit_group") || inst.has("wait_group") || inst.has("wait_all"))
    return commitOrWait(lifter, inst, isBulk ? abi::GroupKind::BulkCopies : abi::GroupKind::Copies);
  if (inst.has("prefetch")) return void(inst.take({"global"}));
  if (!inst.has("arrive")) return isBulk ? copyBulk(lifter, inst) : copySmall(lifter, inst);
  inst.require({"mbarrier"});
  takeSpace(lifter, inst);
  lifter.serve(Service::ArriveAfterCopies,
               {readSharedAddress(lifter, inst.operand(0)), lifter.integer(1, inst.has("noinc") ? 1 : 0)});
}

void liftAsyncStore(Lifter& lifter, const Instruction& inst) {
  if (takeSpace(lifter, inst) == Space::Global || !inst.has("mbarrier::complete_tx::bytes"))
    refuse("asynchronous stores to global memory");
  takeOrdering(inst, ir::Order::Weak, ir::Scope::Cluster);
  const Value whole = concatenate(lifter.readAll(inst.operand(1), inst.type(), inst.vectorSize()));
  if (whole.width() < 32 || whole.width() > 128) fail("no access has this size");
  abi::CopyForm form = {.direction = abi::Direction::SharedToShared,
                        .reduces = inst.is(Opcode::Red),
                        .elementBytes = static_cast<uint8_t>(whole.width() / 8)};
  if (form.reduces) form.reduction = takeAtomicKind(inst);
  Values operands = {lifter.form(form), readSharedAddress(lifter, inst.operand(0)),
                     readSharedAddress(lifter, inst.operand(2))};
  operands.append(split(whole, 32));
  lifter.serve(Service::AsyncStore, operands);
}

/// There is only one view of each address here, so a fence between aliases orders nothing.
void liftProxyFence(Lifter& lifter, const Instruction& inst) {
  using enum abi::ProxyFence;
  if (inst.has("alias")) return;
  abi::ProxyFence fence = inst.has("acquire") ? TensorMapAcquire : TensorMapRelease;
  if (!inst.has("tensormap::generic")) {
    inst.require({"async", "async::generic"});
    const Choice<abi::ProxyFence> spaces[] = {{"global", AsyncGlobal},
                                              {"shared::cta", AsyncShared},
                                              {"shared::cluster", AsyncShared},
                                              {"sync_restrict::shared::cta", AsyncShared},
                                              {"sync_restrict::shared::cluster", AsyncShared}};
    fence = inst.choose(spaces).value_or(Async);
  }
  lifter.serve(Service::ProxyFence, {lifter.form(fence)});
}

void liftGridDependency(Lifter& lifter, const Instruction& inst) {
  lifter.serve(inst.require({"wait", "launch_dependents"}) == 0 ? Service::AwaitPrerequisites
                                                                : Service::ReleaseDependents);
}

}  // namespace heddle::lift
