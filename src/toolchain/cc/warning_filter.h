// Clang reads a source once for each side and architecture, and would give most warnings that often.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace heddle::compiler {

class WarningFilter {
 public:
  /// Clang's output without the warnings that were seen before, their notes, and the line that counts warnings.
  std::string newPart(std::string_view diagnostics);

 private:
  std::set<std::string, std::less<>> seen_;
};

}  // namespace heddle::compiler
