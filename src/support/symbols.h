// The names of device code's symbols.
#pragma once

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Takes off what compilers add to keep symbols apart: .1, _$_2, or under -rdc, the hash of a static's file.
inline std::string withoutUniqueSuffix(std::string_view symbol) {
  size_t end = symbol.find('.');
  for (const std::string_view mark : {"_$_", "__intern__", "__static__"}) end = std::min(end, symbol.find(mark));
  return std::string(symbol.substr(0, end));
}

/// "add(float*, int)" for "_Z3addPfi". Nothing if the symbol is not mangled as C++'s are.
inline std::optional<std::string> signatureOf(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(
      ::abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

}  // namespace heddle
