// Declarations of variables, registers and parameters. Private to this folder.
#pragma once

#include <optional>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace heddle::ptx {

/// What the names of one declaration share, as in `.shared .align 16 .v4 .f32`.
struct Specifiers {
  StateSpace space = StateSpace::Register;
  Type type = Type::B8;
  uint32_t alignment = 0;
  uint32_t lanes = 1;
  bool isManaged = false;
};

std::optional<StateSpace> stateSpaceAt(const Lexer& lexer);

/// Takes .visible, .weak, .common or .extern, if one is next.
Linkage parseLinkage(Lexer& lexer);

Specifiers parseSpecifiers(Lexer& lexer);

/// Reads one name with its dimensions.
class Declarator {
 public:
  Declarator(Lexer& lexer, const Specifiers& specifiers);

  Variable& variable() { return variable_; }

  /// Reads `= ...` if that is next, and marks the functions whose address it takes. `budget` is what the module has
  /// left of kMaxInitialBytes.
  void parseInitializer(Module& module, uint64_t& budget);

 private:
  void parseElements(Module& module, size_t depth, uint64_t& offset, uint64_t limit);
  void parseValue(Module& module, uint64_t offset);
  void parseAddress(Module& module, Relocation place);
  void write(uint64_t offset, uint64_t bits, unsigned bytes);

  Lexer& lexer_;
  Variable variable_;
  /// The bytes that a pair of braces spans at each depth, and last those of one value. 0 where no size is stated.
  std::vector<uint64_t> spans_;
};

}  // namespace heddle::ptx
