#include "tools/profile/code/operands.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace heddle::profile {
Mnemonic::Mnemonic(const ptx::Instruction& instruction) {
  std::string_view rest = instruction.mnemonic;
  for (size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
    rest.remove_prefix(dot + 1);
    modifiers_.push_back(rest.substr(0, rest.find_first_of(".:")));
    if (const auto type = ptx::typeNamed(modifiers_.back())) types_.push_back(*type);
  }
}

bool Mnemonic::has(std::string_view modifier) const { return std::ranges::count(modifiers_, modifier) != 0; }

uint32_t Mnemonic::bytes() const {
  return ptx::bitWidth(type()) / 8 * (has("v2") ? 2 : has("v4") ? 4 : has("v8") ? 8 : 1);
}

uint32_t Mnemonic::volume() const {
  for (const std::string_view shape : modifiers_) {
    if (shape.size() < 2 || shape[0] != 'm' || std::isdigit(shape[1]) == 0) continue;
    uint32_t product = 1;
    for (const char *letter = shape.data(), *end = letter + shape.size(); letter < end;) {
      uint32_t size = 1;
      letter = std::from_chars(letter + 1, end, size).ptr;
      product *= size;
    }
    return product;
  }
  return 0;
}

}  // namespace heddle::profile
