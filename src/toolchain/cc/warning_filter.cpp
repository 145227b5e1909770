#include "toolchain/cc/warning_filter.h"

#include <utility>

namespace heddle::compiler {

std::string WarningFilter::newPart(std::string_view diagnostics) {
  std::string kept;
  // These lines come before the diagnostic that they belong to.
  std::string inclusions;
  bool keeps = true;
  while (!diagnostics.empty()) {
    const std::string_view line = diagnostics.substr(0, std::min(diagnostics.find('\n'), diagnostics.size() - 1) + 1);
    diagnostics.remove_prefix(line.size());
    // With colours, a line may open with the end of the last line's colour. Quoted source has a margin.
    const std::string_view plain = line.substr(line.starts_with("\x1b[0m") ? 4 : 0);
    const auto says = [&](std::string_view words) { return plain.find(words) < plain.find(" | "); };
    if (plain.starts_with("In file included from ")) {
      inclusions += line;
      continue;
    }
    if (says("warning: ")) keeps = seen_.emplace(plain).second;
    if (says("error: ") || says(" generated when compiling for ")) keeps = says("error");
    if (keeps) kept.append(inclusions).append(line);
    inclusions.clear();
  }
  return kept;
}

}  // namespace heddle::compiler
