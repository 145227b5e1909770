#include "engine/lift/instruction.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "engine/lift/lift.h"

namespace heddle::lift {
namespace {

/// Advice to a GPU's caches and schedulers.
bool isHint(std::string_view modifier) {
  constexpr std::string_view kHints[] = {"aligned",
                                         "uni",
                                         "ca",
                                         "cg",
                                         "cs",
                                         "lu",
                                         "wb",
                                         "wt",
                                         "nc",
                                         "L1",
                                         "L2",
                                         "L1::evict_normal",
                                         "L1::evict_unchanged",
                                         "L1::evict_first",
                                         "L1::evict_last",
                                         "L1::no_allocate",
                                         "L2::evict_normal",
                                         "L2::evict_unchanged",
                                         "L2::evict_first",
                                         "L2::evict_last",
                                         "L2::cache_hint",
                                         "L2::64B",
                                         "L2::128B",
                                         "L2::256B"};
  return llvm::is_contained(kHints, modifier);
}

}  // namespace

void fail(std::string cause) { throw Failure{std::move(cause), CUDA_ERROR_INVALID_PTX}; }

void refuse(std::string_view feature) {
  throw Failure{fmt::format("the CPU device does not support {}", feature), CUDA_ERROR_NOT_SUPPORTED};
}

Instruction::Instruction(const ptx::Instruction& syntax) : syntax_(syntax) {
  for (llvm::StringRef rest = llvm::StringRef(syntax.mnemonic).split('.').second; !rest.empty();) {
    const auto [padded, next] = rest.split('.');
    const llvm::StringRef part = padded.trim();
    rest = next;
    if (const std::optional<Type> type = ptx::typeNamed(part)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back({part});
    }
  }
}

Type Instruction::type(size_t index) const {
  if (index >= types_.size()) fail("it lacks a type");
  return types_[index];
}

bool Instruction::has(std::string_view modifier) const {
  bool found = false;
  for (const Modifier& candidate : modifiers_) {
    if (candidate.text == modifier) found = candidate.isTaken = true;
  }
  return found;
}

std::optional<size_t> Instruction::take(llvm::ArrayRef<std::string_view> choices) const {
  for (const Modifier& modifier : modifiers_) {
    const auto* found = llvm::find(choices, modifier.text);
    if (found == choices.end() || modifier.isTaken) continue;
    modifier.isTaken = true;
    return found - choices.begin();
  }
  return std::nullopt;
}

size_t Instruction::require(llvm::ArrayRef<std::string_view> choices) const {
  if (const std::optional<size_t> choice = take(choices)) return *choice;
  std::string names;
  for (const std::string_view choice : choices) names += fmt::format(" .{}", choice);
  fail("it needs one of" + names);
}

std::string_view Instruction::takeNumbered(char prefix) const {
  for (const Modifier& modifier : modifiers_) {
    if (modifier.text.size() < 2 || modifier.text[0] != prefix || !llvm::isDigit(modifier.text[1])) continue;
    modifier.isTaken = true;
    return modifier.text;
  }
  return {};
}

unsigned Instruction::vectorSize() const {
  if (has("v2")) return 2;
  if (has("v4")) return 4;
  return has("v8") ? 8 : 1;
}

void Instruction::checkModifiers() const {
  for (const Modifier& modifier : modifiers_) {
    if (!modifier.isTaken && !isHint(modifier.text)) refuse(fmt::format("the modifier .{} here", modifier.text));
  }
}

const Operand& Instruction::operand(size_t index) const {
  if (index >= operandCount()) fail("it has too few operands");
  return syntax_.operands[index];
}

llvm::ArrayRef<Operand> elementsOf(const Operand& operand) {
  if (operand.is(Operand::Kind::List) || operand.is(Operand::Kind::Pair)) return operand.elements;
  return operand;
}

}  // namespace heddle::lift
