// Copies of a tensor's boxes, and the changes that a kernel makes to a tensor map.
#include "abi/async.h"
#include "abi/tensor_map.h"
#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using abi::TensorMap;

/// A member of a TensorMap, or an array of them.
struct MapField {
  uint32_t offset, bits, count;
  bool isLessOne;
};

constexpr Choice<MapField> kMapFields[] = {
    {"global_address", {offsetof(TensorMap, address), 64, 1, false}},
    {"rank", {offsetof(TensorMap, rankLessOne), 8, 1, false}},
    {"elemtype", {offsetof(TensorMap, element), 8, 1, false}},
    {"interleave_layout", {offsetof(TensorMap, interleave), 8, 1, false}},
    {"swizzle_mode", {offsetof(TensorMap, swizzle), 8, 1, false}},
    {"fill_mode", {offsetof(TensorMap, fillsWithNan), 8, 1, false}},
    {"global_stride", {offsetof(TensorMap, strides), 64, abi::kMostTensorRank - 1, false}},
    {"global_dim", {offsetof(TensorMap, sizesLessOne), 32, abi::kMostTensorRank, true}},
    {"box_dim", {offsetof(TensorMap, boxLessOne), 8, abi::kMostTensorRank, true}},
    {"element_stride", {offsetof(TensorMap, stepsLessOne), 8, abi::kMostTensorRank, true}},
};

void replaceField(Lifter& lifter, const Instruction& inst) {
  inst.require({"tile"});
  inst.require({"b1024"});
  const std::optional<MapField> field = inst.choose(kMapFields);
  if (!field) refuse("this field of a tensor map");
  const uint64_t index = field->count > 1 ? lifter.read(inst, 1, Type::U32).constant().value_or(UINT32_MAX) : 0;
  if (index >= abi::kMostTensorRank && field->count > 1) fail("it needs a dimension from 0 to 4");
  const Value value = lifter.read(inst, inst.operandCount() - 1) - (field->isLessOne ? 1 : 0);
  const Address map = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst));
  if (index < field->count) store(map.plus(field->offset + index * field->bits / 8), {value.resized(field->bits)});
}

/// Each lane copies a word.
void publishMap(Lifter& lifter, const Instruction& inst) {
  const Address target = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst));
  const Address source = readAddress(lifter, inst.operand(1), takeSpace(lifter, inst));
  takeOrdering(inst, ir::Order::Release, ir::Scope::Device);
  for (const std::string_view modifier : {"tensormap::generic", "sync"}) inst.require({modifier});
  syncWarp(lifter);
  const Value offset = lifter.lane() * 4;
  store(target.plus(offset), load(source.plus(offset), lifter.builder().getInt32Ty(), 1));
  syncWarp(lifter);
  lifter.serve(abi::Service::ProxyFence, {lifter.form(abi::ProxyFence::TensorMapRelease)});
}

}  // namespace

void liftTensorMap(Lifter& lifter, const Instruction& inst) {
  inst.require({"replace", "cp_fenceproxy"}) == 0 ? replaceField(lifter, inst) : publishMap(lifter, inst);
}

void liftTensorCopy(Lifter& lifter, const Instruction& inst) {
  using enum abi::TensorReduction;
  static constexpr Choice<abi::TensorReduction> kReductions[] = {{"add", Add},       {"min", Min},       {"max", Max},
                                                                 {"inc", Increment}, {"dec", Decrement}, {"and", And},
                                                                 {"or", Or},         {"xor", Xor}};
  const uint8_t rank = 1 + inst.require({"1d", "2d", "3d", "4d", "5d"});
  const bool hasOffsets = inst.has("im2col");
  const bool isLoad = takeSpace(lifter, inst) == abi::Space::Shared;
  abi::CopyForm form = {.direction = isLoad ? abi::Direction::GlobalToShared : abi::Direction::SharedToGlobal,
                        .reduces = inst.has("reduce"),
                        .isMulticast = inst.has("multicast::cluster"),
                        .isIm2col = hasOffsets || inst.has("im2col_no_offs"),
                        .rank = rank};
  inst.take({"tile"});
  inst.take({"cta_group::1"});
  if (inst.has("prefetch")) return;
  takeSpace(lifter, inst);
  inst.require({isLoad ? "mbarrier::complete_tx::bytes" : "bulk_group"});
  if (form.reduces) {
    const std::optional<abi::TensorReduction> reduction = inst.choose(kReductions);
    if (!reduction) fail("it needs an operation such as .add");
    form.tensorReduction = *reduction;
  }
  const Operand& box = inst.operand(isLoad ? 1 : 0);
  if (!box.is(Operand::Kind::Address) || box.elements.size() != 2) fail("it needs [map, {coordinates}]");
  if (form.isIm2col && rank < 3) fail("im2col needs at least 3 dimensions");
  Values operands = {lifter.form(form), readSharedAddress(lifter, inst.operand(isLoad ? 0 : 1)),
                     toGeneric(readAddress(lifter, box, abi::Space::Generic)),
                     isLoad ? readSharedAddress(lifter, inst.operand(2)) : lifter.word(0),
                     form.isMulticast ? lifter.read(inst, hasOffsets ? 4 : 3, Type::U16).resized(32) : lifter.word(0)};
  operands.append(lifter.readAll(box.elements[1], Type::B32, rank));
  for (const Value offset : hasOffsets ? lifter.readAll(inst.operand(3), Type::U16, rank - 2) : Values())
    operands.push_back(offset.resized(32));
  lifter.serve(abi::Service::TensorCopy, operands);
}

}  // namespace heddle::lift
