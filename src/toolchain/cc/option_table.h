// Every option of nvcc that heddle knows, and what it does to the Options.
#pragma once

#include <span>
#include <string_view>

#include "toolchain/cc/options.h"

namespace heddle::compiler {

enum class Takes : uint8_t {
  Nothing,
  Value,  ///< After `=`, or as the next word; after a name of one letter, also at once.
  List,   ///< The same, with commas between the items. The option applies once for each.
};

struct OptionRow {
  std::string_view longName;
  std::string_view shortName;
  Takes takes = Takes::Nothing;
  /// Null for an option that is accepted and changes nothing.
  Status (*apply)(Options& options, const std::string& value) = nullptr;
  std::string_view help;
};

std::span<const OptionRow> optionTable();

/// The parser expands this option itself.
inline constexpr std::string_view kOptionsFile = "options-file";

}  // namespace heddle::compiler
