// Text from the program (source lines, file names, kernel names), made safe for each kind of report.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::report {

/// Valid UTF-8 that cannot steer a terminal. Each control character, stray byte and mark that changes the direction of
/// text becomes one U+FFFD, and a tab becomes a space.
std::string printable(std::string_view text);

/// `printable`, for the content of an element or of a quoted attribute.
std::string escapeHtml(std::string_view text);

/// The columns that printable text takes.
size_t widthOf(std::string_view text);

/// A function or variable as the source names it: `add` for `_Z3addPfi`, `scan<float>`, `tile` for `_ZZ1kE4tile`.
std::string demangle(const std::string& symbol);

/// Whether Numba made the function. Its symbols carry the module's name, and tags for the compiler's options.
bool isNumbaSymbol(std::string_view symbol);

/// "1 thread", "2 threads".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace heddle::report
