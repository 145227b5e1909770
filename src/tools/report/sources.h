// The program's source files, as far as they can still be read.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::report {

class Sources {
 public:
  Sources() = default;
  /// A file that does not exist is looked for in `spares`, by the last part of its name.
  explicit Sources(std::string spares) : spares_(std::move(spares)) {}

  /// Without their line ends, and not yet made printable. Empty if the file cannot be read.
  std::span<const std::string> lines(const std::string& file);

  /// Counted from 1. Empty if there is no such line.
  std::string_view line(const std::string& file, uint32_t number);

  /// For a file that exists only in the program, such as the source of a run-time compilation.
  void supply(const std::string& file, std::string_view text);

 private:
  std::string spares_;
  std::map<std::string, std::vector<std::string>> files_;
};

/// Relative to the working folder if it lies in or below that.
std::string displayPath(const std::string& file);

/// Whether it is a header of heddle, of the system or of a toolkit, or part of an installed Python package.
bool isLibraryFile(const std::string& file);

}  // namespace heddle::report
