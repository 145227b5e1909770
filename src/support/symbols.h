// The names of device code's symbols.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace heddle {

/// Takes off what compilers add to keep symbols apart: .1, _$_2, or under -rdc, the hash of a static's file.
inline std::string withoutUniqueSuffix(std::string_view symbol) {
  size_t end = symbol.find('.');
  for (const std::string_view mark : {"_$_", "__intern__", "__static__"}) end = std::min(end, symbol.find(mark));
  return std::string(symbol.substr(0, end));
}

}  // namespace heddle
