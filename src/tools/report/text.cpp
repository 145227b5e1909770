#include "tools/report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>

#include "support/symbols.h"

namespace heddle::report {
namespace {

constexpr char32_t kMalformed = 0x110000;

/// Takes one character from the front; or one byte, if that starts none.
char32_t takeCharacter(std::string_view& text) {
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const std::string_view whole = text;
  const auto lead = static_cast<unsigned char>(whole[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  text.remove_prefix(1);
  if (length == 0) return lead;
  if (length == 1 || length > 4 || length > whole.size()) return kMalformed;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : whole.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return kMalformed;
    code = code << 6 | (next & 0x3f);
  }
  if (code < kLeastOfLength[length] || code >= kMalformed || (code >= 0xd800 && code < 0xe000)) return kMalformed;
  text.remove_prefix(length - 1);
  return code;
}

bool isUnsafe(char32_t code) {
  const bool isControl = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool changesDirection = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code == kMalformed || isControl || changesDirection;
}

bool isWide(char32_t code) {
  return (code >= 0x2e80 && code < 0xa4d0) || (code >= 0xac00 && code < 0xd7a4) || (code >= 0xff00 && code <= 0xff60) ||
         (code >= 0x1f300 && code < 0x40000);
}

/// The last place of `what` that is outside all brackets.
size_t lastOutsideBrackets(std::string_view name, std::string_view what) {
  size_t found = std::string_view::npos;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (depth == 0 && name.substr(at).starts_with(what)) found = at;
    if (std::string_view("<({[").find(name[at]) != std::string_view::npos) ++depth;
    if (std::string_view(">)}]").find(name[at]) != std::string_view::npos) --depth;
  }
  return found;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t code = takeCharacter(text);
    safe += code == '\t' ? " " : isUnsafe(code) ? "\ufffd" : before.substr(0, before.size() - text.size());
  }
  return safe;
}

std::string escapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

size_t widthOf(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += isWide(takeCharacter(text)) ? 2 : 1;
  return width;
}

bool isNumbaSymbol(std::string_view symbol) {
  // The first tag is the function's number: v1, v23 and so on, after its length.
  for (size_t at = 0; symbol.starts_with("_ZN") && (at = symbol.find('B', at + 1)) != std::string_view::npos;) {
    const std::string_view tag = symbol.substr(at + 1);
    const size_t length = tag.size() > 2 ? tag[0] - '0' : 0;
    if (length >= 2 && length <= 9 && tag[1] == 'v' && tag.find_first_not_of("0123456789", 2) == length + 1 &&
        tag[length + 1] == 'B') {
      return true;
    }
  }
  return false;
}

std::string demangle(const std::string& symbol) {
  const std::optional<std::string> signature = signatureOf(withoutUniqueSuffix(symbol));
  if (!signature) return symbol;
  std::string name = *signature;
  if (isNumbaSymbol(symbol)) {
    name.erase(std::min(name.find("[abi:"), name.size()));
    return name.substr(name.rfind(':') + 1);
  }
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(kUnnamed)) != std::string::npos;) name.erase(at, kUnnamed.size());
  if (name.ends_with(')')) {
    name = name.substr(0, lastOutsideBrackets(name, "("));
    return name.substr(lastOutsideBrackets(name, " ") + 1);
  }
  const size_t scope = lastOutsideBrackets(name, "::");
  return symbol.starts_with("_ZZ") && scope != std::string::npos ? name.substr(scope + 2) : name;
}

std::string counted(uint64_t count, std::string_view noun) {
  const bool hisses = noun.ends_with("ch") || noun.ends_with('s');
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : hisses ? "es" : "s");
}

}  // namespace heddle::report
