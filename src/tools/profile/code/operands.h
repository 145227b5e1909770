// Small questions about a PTX instruction.
#pragma once

#include <string_view>
#include <vector>

#include "ptx/uses.h"

namespace heddle::profile {

/// A mnemonic taken apart.
class Mnemonic {
 public:
  explicit Mnemonic(const ptx::Instruction& instruction);

  /// Without its dot. `shared::cta` counts as "shared".
  bool has(std::string_view modifier) const;
  /// The types in their order. B32 past the last.
  ptx::Type type(size_t index = 0) const { return index < types_.size() ? types_[index] : ptx::Type::B32; }
  /// What a load or a store moves for each lane.
  uint32_t bytes() const;
  /// m times n times k of a matrix product.
  uint32_t volume() const;

 private:
  std::vector<std::string_view> modifiers_;
  std::vector<ptx::Type> types_;
};

}  // namespace heddle::profile
