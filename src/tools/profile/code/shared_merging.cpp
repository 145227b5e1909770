#include "tools/profile/code/shared_merging.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "tools/profile/code/operands.h"

namespace heddle::profile {
namespace {

using Residue = SharedAddresses::Residue;
using Kind = ptx::Operand::Kind;

constexpr uint32_t kWidest = 16;

Residue residue(uint32_t modulus, uint64_t value, bool isSharedAddress = false) {
  modulus = std::min(modulus, kWidest);
  return {modulus, static_cast<uint32_t>(value) & (modulus - 1), isSharedAddress};
}

/// The largest power of two that is known to divide it.
uint32_t divisor(Residue value) { return 1U << std::countr_zero(value.modulus | value.remainder); }

Residue sum(Residue a, Residue b, int sign = 1) {
  return residue(std::min(a.modulus, b.modulus), a.remainder + sign * b.remainder,
                 a.isSharedAddress || b.isSharedAddress);
}

Residue product(Residue a, Residue b) {
  return residue(std::min(a.modulus * divisor(b), b.modulus * divisor(a)), a.remainder * b.remainder);
}

Residue either(Residue a, Residue b) {
  const uint32_t agreed = 1U << std::countr_zero(a.modulus | b.modulus | (a.remainder ^ b.remainder));
  return residue(agreed, a.remainder, a.isSharedAddress && b.isSharedAddress);
}

/// The accesses of one kind, from one base, that fall in one aligned piece of 16 bytes or less.
struct Piece {
  struct Member {
    uint32_t step, offset, bytes;
  };
  std::vector<Member> members;
};

/// Merges the members that lie in [start, start + bytes), or tries each half.
void mergeWithin(const Piece& piece, uint32_t start, uint32_t bytes, bool isLoad, std::span<Step> steps) {
  if (bytes < 8) return;
  std::vector<Piece::Member> inside;
  uint32_t covered = 0;
  for (const Piece::Member& member : piece.members) {
    if (member.offset < start || member.offset + member.bytes > start + bytes) continue;
    inside.push_back(member);
    covered |= ((1U << member.bytes) - 1) << member.offset;
  }
  if (inside.size() < 2) return;
  // A load may fetch one word that nothing uses.
  if (static_cast<uint32_t>(std::popcount(covered)) < (isLoad && bytes == kWidest ? 12 : bytes)) {
    mergeWithin(piece, start, bytes / 2, isLoad, steps);
    mergeWithin(piece, start + bytes / 2, bytes / 2, isLoad, steps);
    return;
  }
  Step& leader = steps[inside[0].step];
  leader.mergedBytes = bytes;
  leader.mergedShift = inside[0].offset - start;
  for (const Piece::Member& member : std::span(inside).subspan(1)) {
    steps[member.step].isAbsorbed = true;
    steps[member.step].cost = {};
  }
}

/// Collects the accesses that nothing has come between.
class Merger {
 public:
  Merger(const SharedAddresses& addresses, std::span<Step> steps) : addresses_(addresses), steps_(steps) {}

  void visit(const ptx::Instruction& instruction, uint32_t at) {
    const Step& step = steps_[at];
    if (at > 0 && step.stretch != steps_[at - 1].stretch) {
      flush();
      values_.clear();
    }
    const bool isLoad = step.ordering == Ordering::SharedLoad;
    if (isLoad || step.ordering == Ordering::SharedStore) {
      if (isLoad != holdsLoads_) flush();
      holdsLoads_ = isLoad;
      add(instruction, at);
    } else if (step.ordering == Ordering::Barrier || instruction.opcode == ptx::Opcode::Call) {
      flush();
    }
    const bool addsConstant = instruction.opcode == ptx::Opcode::Add && !instruction.guard &&
                              instruction.operands.size() == 3 && instruction.operands[2].is(Kind::Integer);
    for (const uint32_t written : writtenBy(instruction)) {
      Value value = addsConstant ? valueOf(instruction.operands[1]) : Value{.base = {Kind::Label, at}};
      if (addsConstant) value.offset += instruction.operands[2].value;
      values_[written] = value;
    }
  }

  void flush() {
    for (const auto& [key, piece] : pieces_) mergeWithin(piece, 0, std::get<2>(key), holdsLoads_, steps_);
    pieces_.clear();
  }

 private:
  /// A variable, a register as it was when the stretch began, or (as a label) the result of an instruction.
  using Base = std::pair<Kind, uint32_t>;
  struct Value {
    Base base;
    int64_t offset = 0;
  };

  Value valueOf(const ptx::Operand& operand) const {
    const auto found = operand.is(Kind::Register) ? values_.find(operand.index) : values_.end();
    Value value = found != values_.end() ? found->second : Value{.base = {operand.kind, operand.index}};
    value.offset += operand.value;
    return value;
  }

  void add(const ptx::Instruction& instruction, uint32_t at) {
    const Mnemonic name(instruction);
    const bool isPlain = instruction.opcode == ptx::Opcode::Ld || instruction.opcode == ptx::Opcode::St;
    if (!isPlain || instruction.guard || !name.has("shared") || steps_[at].skipsL1) return flush();
    const ptx::Operand& operand = instruction.operands[holdsLoads_ ? 1 : 0];
    if (operand.elements.size() != 1 || ptx::bitWidth(name.type()) < 32) return;
    const Residue known = addresses_.of(operand.elements[0]).value_or(Residue{});
    const Value value = valueOf(operand.elements[0]);
    if (known.modulus <= name.bytes()) return;
    pieces_[{value.base, value.offset - known.remainder, known.modulus}].members.push_back(
        {at, known.remainder, name.bytes()});
  }

  const SharedAddresses& addresses_;
  std::span<Step> steps_;
  std::unordered_map<uint32_t, Value> values_;
  std::map<std::tuple<Base, int64_t, uint32_t>, Piece> pieces_;
  bool holdsLoads_ = true;
};

}  // namespace

SharedAddresses::SharedAddresses(const ptx::Body& body, const ptx::KernelLayout& layout)
    : body_(body), layout_(layout) {
  for (bool changed = !layout.shared.empty(); std::exchange(changed, false);) {
    for (const ptx::Instruction& instruction : body.instructions) {
      const std::vector<uint32_t> written = writtenBy(instruction);
      const std::optional<Residue> value = written.size() == 1 ? evaluate(instruction) : Residue{};
      if (!value) continue;
      for (const uint32_t index : written) {
        const auto [entry, isNew] = registers_.try_emplace(index, *value);
        const Residue before = std::exchange(entry->second, either(entry->second, *value));
        changed = changed || isNew || before != entry->second;
      }
    }
  }
}

std::optional<Residue> SharedAddresses::of(const ptx::Operand& operand) const {
  const Residue offset = residue(kWidest, operand.value);
  if (operand.is(Kind::Integer)) return offset;
  if (operand.is(Kind::Variable)) {
    const auto slot = std::ranges::find(layout_.shared, operand.index, &ptx::SharedSlot::variable);
    return slot == layout_.shared.end() ? Residue{} : sum(residue(kWidest, slot->offset, true), offset);
  }
  if (!operand.is(Kind::Register)) return Residue{};
  const auto found = registers_.find(operand.index);
  return found == registers_.end() ? std::nullopt : std::optional(sum(found->second, offset));
}

std::optional<Residue> SharedAddresses::evaluate(const ptx::Instruction& instruction) const {
  using enum ptx::Opcode;
  const Mnemonic name(instruction);
  if (!ptx::isPure(instruction.opcode) || ptx::isFloat(name.type()) || ptx::isFloat(name.type(1)) || name.has("hi")) {
    return Residue{};
  }
  std::array<Residue, 3> in;
  for (size_t index = 1; index < std::min<size_t>(instruction.operands.size(), 4); ++index) {
    const std::optional<Residue> value = of(instruction.operands[index]);
    if (!value) return std::nullopt;
    in[index - 1] = *value;
  }
  const ptx::Operand& last = instruction.operands.back();
  switch (instruction.opcode) {
    case Mov:
    case Cvt:
    case Cvta:
      return in[0];
    case Add:
      return sum(in[0], in[1]);
    case Sub:
      return sum(in[0], in[1], -1);
    case Mul:
      return product(in[0], in[1]);
    case Mad:
      return sum(product(in[0], in[1]), in[2]);
    case Shl:
      return product(
          in[0], last.is(Kind::Integer) ? residue(kWidest, 1U << std::clamp<int64_t>(last.value, 0, 4)) : Residue{});
    case Or:
      return residue(std::min(in[0].modulus, in[1].modulus), in[0].remainder | in[1].remainder);
    case Xor:
      return residue(std::min(in[0].modulus, in[1].modulus), in[0].remainder ^ in[1].remainder);
    case And:
      return residue(std::max({std::min(in[0].modulus, in[1].modulus), divisor(in[0]), divisor(in[1])}),
                     in[0].remainder & in[1].remainder);
    case Selp:
      return either(in[0], in[1]);
    default:
      return Residue{};
  }
}

std::vector<bool> SharedAddresses::narrowInstructions() const {
  std::vector<bool> isNarrow;
  for (const ptx::Instruction& instruction : body_.instructions) {
    const bool computes = ptx::isPure(instruction.opcode) && !instruction.operands.empty();
    isNarrow.push_back(computes && of(instruction.operands[0]).value_or(Residue{}).isSharedAddress);
  }
  return isNarrow;
}

void mergeSharedAccesses(const ptx::Body& body, const SharedAddresses& addresses, std::span<Step> steps) {
  Merger merger(addresses, steps);
  for (uint32_t at = 0; at < steps.size(); ++at) merger.visit(body.instructions[at], at);
  merger.flush();
}

}  // namespace heddle::profile
