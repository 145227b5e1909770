// Addresses, and the instructions that convert and test them.
#include "engine/lift/address.h"

#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using abi::Space;

/// The windowed space that a name's address is an offset into, if there is one.
std::optional<Space> windowOf(Lifter& lifter, const Operand& operand) {
  if (operand.is(Operand::Kind::Parameter)) return lifter.parameters().space();
  if (!operand.is(Operand::Kind::Variable)) return std::nullopt;
  const ptx::Variable& variable = lifter.program().module.variables[operand.index];
  if (variable.isInDeviceMemory()) return std::nullopt;
  return variable.space == ptx::StateSpace::Shared ? Space::Shared : Space::Local;
}

Value isInWindow(Value generic, Space space) { return equal(generic >> 32, abi::windowBase(space) >> 32); }

/// How many ranks further on the block is that a shared address lies in.
Value ranksAway(Value offset) { return signedShiftRight(offset, std::countr_zero(abi::kClusterStride)); }

/// Constant variables lie among global memory.
Value isInConstantVariable(Lifter& lifter, Value generic) {
  Value inside = lifter.integer(1, 0);
  for (const auto& [index, variable] : llvm::enumerate(lifter.program().module.variables)) {
    if (variable.space != ptx::StateSpace::Constant || variable.linkage == ptx::Linkage::Extern) continue;
    inside = inside | (generic - lifter.wrap(ir::variable(lifter.builder(), index)) < variable.bytes);
  }
  return inside;
}

}  // namespace

Space takeSpace(Lifter& lifter, const Instruction& inst) {
  const Space parameters = lifter.parameters().space();
  const Choice<Space> spaces[] = {
      {"global", Space::Global}, {"const", Space::Constant},         {"local", Space::Local},
      {"shared", Space::Shared}, {"shared::cta", Space::Shared},     {"shared::cluster", Space::Shared},
      {"param", parameters},     {"param::entry", Space::Parameter}, {"param::func", parameters}};
  return inst.choose(spaces).value_or(Space::Generic);
}

ir::Access takeOrdering(const Instruction& inst, ir::Order order, ir::Scope scope) {
  using enum ir::Order;
  using enum ir::Scope;
  static constexpr Choice<ir::Order> kOrders[] = {
      {"weak", Weak},       {"volatile", Volatile},      {"relaxed", Relaxed}, {"acquire", Acquire},
      {"release", Release}, {"acq_rel", AcquireRelease}, {"sc", Sequential}};
  static constexpr Choice<ir::Scope> kScopes[] = {
      {"cta", Block}, {"cluster", Cluster}, {"gpu", Device}, {"gl", Device}, {"sys", System}};
  inst.take({"mmio"});
  return {.order = inst.choose(kOrders).value_or(order), .scope = inst.choose(kScopes).value_or(scope)};
}

Address readAddress(Lifter& lifter, const Operand& operand, Space space) {
  const Operand& base = operand.is(Operand::Kind::Address) ? operand.elements.front() : operand;
  if (abi::isWindowed(space)) return {space, lifter.read(base, Type::B32)};
  if (const std::optional<Space> window = windowOf(lifter, base)) return {*window, lifter.read(base, Type::B32)};
  return {space, lifter.read(base, Type::B64)};
}

Value toGeneric(Address address) {
  if (!abi::isWindowed(address.space)) return address.value;
  return address.value.with(ir::toGeneric(address.value.builder(), address.space, address.value.get()));
}

Value readSharedAddress(Lifter& lifter, const Operand& operand) {
  return readAddress(lifter, operand, Space::Shared).value;
}

Values load(Address address, llvm::Type* element, unsigned count, ir::Access access) {
  access.space = address.space;
  Values elements;
  for (llvm::Value* loaded : ir::load(address.value.builder(), access, address.value.get(), element, count)) {
    elements.push_back(address.value.with(loaded));
  }
  return elements;
}

void store(Address address, llvm::ArrayRef<Value> elements, ir::Access access) {
  if (address.space == Space::Parameter || address.space == Space::Constant) fail("this memory cannot be written");
  access.space = address.space;
  ir::store(address.value.builder(), access, address.value.get(), unwrap(elements));
}

Value atomic(Address address, llvm::ArrayRef<Value> operands, ir::Access access) {
  if (address.space == Space::Parameter || address.space == Space::Constant) fail("this memory cannot be written");
  access.space = address.space;
  return address.value.with(ir::atomic(address.value.builder(), access, address.value.get(), unwrap(operands)));
}

void liftConvertAddress(Lifter& lifter, const Instruction& inst) {
  const Space space = takeSpace(lifter, inst);
  const Address address = readAddress(lifter, inst.operand(1), space);
  lifter.define(inst, inst.has("to") ? address.value : toGeneric(address));
}

void liftMapAddress(Lifter& lifter, const Instruction& inst) {
  lifter.program().reachesCluster = true;
  const Space space = takeSpace(lifter, inst);
  const Value offset = readSharedAddress(lifter, inst.operand(1));
  const Value ranks = lifter.read(inst, 2, Type::U32) - lifter.special(ir::Special::ClusterRank) - ranksAway(offset);
  const Address mapped = {Space::Shared, offset + ranks * abi::kClusterStride};
  lifter.define(inst, space == Space::Shared ? mapped.value : toGeneric(mapped));
}

void liftRankOfAddress(Lifter& lifter, const Instruction& inst) {
  takeSpace(lifter, inst);
  const Value away = ranksAway(readSharedAddress(lifter, inst.operand(1)));
  lifter.write(inst.operand(0), lifter.special(ir::Special::ClusterRank) + away);
}

/// A kernel's parameters count as global memory too.
void liftTestSpace(Lifter& lifter, const Instruction& inst) {
  const bool takesCluster = inst.has("shared::cluster");
  const Space space = takesCluster                           ? Space::Shared
                      : inst.take({"param", "param::entry"}) ? Space::Parameter
                                                             : takeSpace(lifter, inst);
  const Value generic = toGeneric(readAddress(lifter, inst.operand(1), Space::Generic));
  if (space == Space::Shared && !takesCluster)
    return lifter.write(inst.operand(0), generic - abi::windowBase(space) < abi::kClusterStride);
  if (abi::isWindowed(space)) return lifter.write(inst.operand(0), isInWindow(generic, space));
  const Value isConstant = isInConstantVariable(lifter, generic);
  if (space == Space::Constant) return lifter.write(inst.operand(0), isConstant);
  lifter.write(inst.operand(0), ~(isInWindow(generic, Space::Shared) | isInWindow(generic, Space::Local) | isConstant));
}

}  // namespace heddle::lift
