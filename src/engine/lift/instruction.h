// A PTX instruction with its mnemonic taken apart, and the ways in which lifting one fails.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>
#include <string_view>

#include "ptx/body.h"

namespace heddle::lift {

using ptx::Opcode;
using ptx::Operand;
using ptx::Type;

/// Thrown within this folder. `liftKernel` adds the instruction and its line, and makes an Error of it.
struct Failure {
  std::string cause;
  CUresult code;
};

/// For PTX that is wrong.
[[noreturn]] void fail(std::string cause);
/// For PTX that is valid, but needs `feature`.
[[noreturn]] void refuse(std::string_view feature);

template <class Meaning>
struct Choice {
  std::string_view modifier;
  Meaning meaning;
};

/// It notes which modifiers were asked about, so that one whose meaning nothing has stated is an error.
class Instruction {
 public:
  explicit Instruction(const ptx::Instruction& syntax);

  Opcode opcode() const { return syntax_.opcode; }
  bool is(Opcode opcode) const { return syntax_.opcode == opcode; }

  /// The types in the order of the mnemonic.
  Type type(size_t index = 0) const;
  size_t typeCount() const { return types_.size(); }

  /// `modifier` has no dot. A qualifier is part of it, as in "shared::cta".
  bool has(std::string_view modifier) const;
  /// Takes the first modifier that is among `choices` and not yet taken, and gives its position among them.
  std::optional<size_t> take(llvm::ArrayRef<std::string_view> choices) const;
  /// The same, but gives what the choice stands for.
  template <class Meaning, size_t kCount>
  std::optional<Meaning> choose(const Choice<Meaning> (&choices)[kCount]) const {
    std::array<std::string_view, kCount> names;
    std::ranges::transform(choices, names.begin(), &Choice<Meaning>::modifier);
    const std::optional<size_t> position = take(names);
    return position ? std::optional(choices[*position].meaning) : std::nullopt;
  }
  /// As `take`, where there must be one.
  size_t require(llvm::ArrayRef<std::string_view> choices) const;
  /// Takes the first modifier that starts with `prefix` and a digit, or gives an empty string.
  std::string_view takeNumbered(char prefix) const;
  /// From .v2, .v4 or .v8, and otherwise 1.
  unsigned vectorSize() const;
  /// Fails if a modifier that is more than a hint was never asked about.
  void checkModifiers() const;

  /// The destination, where there is one, is operand 0.
  const Operand& operand(size_t index) const;
  size_t operandCount() const { return syntax_.operands.size(); }

 private:
  struct Modifier {
    std::string_view text;
    mutable bool isTaken = false;
  };

  const ptx::Instruction& syntax_;
  llvm::SmallVector<Type, 4> types_;
  llvm::SmallVector<Modifier, 8> modifiers_;
};

/// The elements of a list or a pair, or else the operand itself.
llvm::ArrayRef<Operand> elementsOf(const Operand& operand);

}  // namespace heddle::lift
