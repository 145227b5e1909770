#include "tools/report/trace/declarations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "support/symbols.h"
#include "tools/report/text.h"

namespace heddle::report::trace {
namespace {

using Items = std::vector<std::string>;
constexpr size_t kAbsent = std::string::npos;

/// Numba passes an array as four words, its address, its shape and its strides.
constexpr size_t kWordsBeforeData = 4;

bool isInName(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

/// The items of the bracketed list that opens at `start`.
Items listAt(std::string_view text, size_t start) {
  Items items(1);
  int depth = 1;
  for (const char c : text.substr(start + 1)) {
    depth += static_cast<int>(std::string_view("(<[{").find(c) != kAbsent);
    depth -= static_cast<int>(std::string_view(")>]}").find(c) != kAbsent);
    if (depth == 0) break;
    if (c == ',' && depth == 1) {
      items.emplace_back();
    } else if (c != ' ' || !items.back().empty()) {
      items.back() += c;
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

/// Empty for an `extern "C"` kernel.
Items typesInSymbol(const std::string& symbol) {
  const std::string text = signatureOf(withoutUniqueSuffix(symbol)).value_or("");
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    if (depth == 0) return text[at] == '(' ? listAt(text, at) : Items();
  }
  return {};
}

/// The name that stands before `end`, and where it starts.
std::pair<std::string, size_t> nameEndingAt(const std::string& text, size_t end) {
  while (end > 0 && text[end - 1] == ' ') --end;
  size_t start = end;
  while (start > 0 && isInName(text[start - 1])) --start;
  return {text.substr(start, end - start), start};
}

/// The name that a declaration ends with, before any `[`, default value or annotation.
std::pair<std::string, size_t> declaredName(const std::string& item, bool isPython) {
  return nameEndingAt(item, std::min(item.find_first_of(isPython ? ":=" : "[="), item.size()));
}

size_t lastWord(const std::string& text, const std::string& word, size_t before) {
  for (size_t at = before; !word.empty() && at > 0 && (at = text.rfind(word, at - 1)) != kAbsent;) {
    if ((at == 0 || !isInName(text[at - 1])) && !isInName(text[at + word.size()])) return at;
  }
  return kAbsent;
}

/// A kernel's text without comments, from the bracket that opens its parameters to the last line that it ran.
class KernelText {
 public:
  KernelText(const findings::TracedLaunch& launch, bool isPython, Sources& sources) : isPython_(isPython) {
    std::string name = demangle(launch.symbol);
    name = name.substr(0, name.find_first_of("<["));
    name = name.substr(name.find_last_of(":.") + 1);
    std::map<std::string, uint32_t> lastLines;
    for (const findings::SourcePlace& place : launch.places) {
      lastLines[place.file] = std::max(lastLines[place.file], place.line);
    }
    for (const auto& [file, lastLine] : lastLines) {
      const std::string text = withoutComments(sources.lines(file), lastLine + 1);
      if (const size_t start = findHeader(text, name); start != kAbsent) text_ = text.substr(start);
    }
  }

  Items parameters() const { return text_.empty() ? Items() : listAt(text_, 0); }

  /// For `__shared__ float tile[32][33]`. Of the shape, only numbers that are spelled out can be read.
  Declaration sharedVariable(const std::string& name, int64_t bytes) const {
    Declaration found{name};
    for (size_t at = text_.size(); (at = lastWord(text_, name, at)) != kAbsent;) {
      const size_t marker = lastWord(text_, "__shared__", at);
      if (marker == kAbsent || text_.find(';', marker) < at) continue;
      const size_t typeStart = marker + std::string_view("__shared__").size();
      const std::string first =
          text_.substr(typeStart, std::min(text_.find(',', typeStart), at + name.size()) - typeStart);
      found.type = elementTypeNamed(first.substr(0, declaredName(first, false).second));
      const size_t second = text_.find(']', at) + 1;
      char* end = nullptr;
      const bool isTable = text_[at + name.size()] == '[' && text_[second] == '[' && found.type.members == 1;
      const int64_t columns = isTable ? std::strtol(text_.c_str() + second + 1, &end, 10) : 0;
      if (columns > 0 && end[0] == ']' && end[1] != '[' && found.type.bytes != 0) {
        found.shape = {bytes / found.type.bytes / columns, columns};
      }
    }
    return found;
  }

  /// The names that `NAME = cuda.shared.array(...)` gives, in order.
  Items pythonSharedArrays() const {
    Items names;
    for (size_t at = 0; (at = text_.find("shared.array(", at + 1)) != kAbsent;) {
      names.push_back(nameEndingAt(text_, std::min(text_.rfind('=', at), at)).first);
    }
    return names;
  }

 private:
  std::string withoutComments(std::span<const std::string> lines, size_t count) const {
    std::string text;
    for (const std::string& line : lines.first(std::min(count, lines.size()))) {
      text += printable(line.substr(0, line.find(isPython_ ? "#" : "//"))) + ' ';
    }
    for (size_t at = 0; !isPython_ && (at = text.find("/*", at)) != kAbsent;) {
      text.replace(at, std::min(text.find("*/", at), text.size()) + 2 - at, " ");
    }
    return text;
  }

  size_t findHeader(const std::string& text, const std::string& name) const {
    for (size_t at = text.size(); (at = lastWord(text, name, at)) != kAbsent;) {
      const size_t bracket = text.find_first_not_of(' ', at + name.size());
      const size_t marker = lastWord(text, isPython_ ? "def" : "__global__", at);
      const bool isHeader = marker != kAbsent && text.find_first_of(isPython_ ? "(" : ";{", marker) > at;
      if (isHeader && bracket != kAbsent && text[bracket] == '(') return bracket;
    }
    return kAbsent;
  }

  bool isPython_;
  std::string text_;
};

/// By the index of the PTX parameter that holds the pointer.
using Pointers = std::map<size_t, Declaration>;

Pointers pointersOfCpp(const Items& types, const Items& declared, size_t count) {
  Pointers pointers;
  for (size_t at = 0; at < count; ++at) {
    const std::string item = declared.size() == count ? declared[at] : "";
    const auto [name, start] = declaredName(item, false);
    const std::string type = types.size() == count ? types[at] : item.substr(0, start);
    pointers[at] = {name.empty() ? fmt::format("arg{}", at + 1) : name, elementTypeNamed(type)};
  }
  return pointers;
}

/// Gives nothing if the words do not add up, as with a tuple among the arguments.
Pointers pointersOfNumba(const Items& types, const Items& declared, const std::vector<uint64_t>& words) {
  Pointers pointers;
  size_t next = 0;
  for (size_t at = 0; at < types.size(); ++at) {
    const Items facts = types[at].starts_with("Array<") ? listAt(types[at], types[at].find('<')) : Items();
    if (facts.size() < 2) {
      next += types[at].starts_with("complex") ? 2 : 1;
      continue;
    }
    const size_t data = next + kWordsBeforeData;
    const size_t rank = std::strtoul(facts[1].c_str(), nullptr, 10);
    next = data + 1 + 2 * rank;
    if (next > words.size()) return {};
    const auto shape = words.begin() + data + 1;
    pointers[data] = {
        declared.size() == types.size() ? declaredName(declared[at], true).first : fmt::format("arg{}", at + 1),
        elementTypeNamed(facts[0]),
        {shape, shape + rank},
        {shape + rank, shape + 2 * rank}};
  }
  return next == words.size() ? pointers : Pointers();
}

}  // namespace

std::optional<std::pair<Declaration, std::string>> parameterOf(const std::string& symbol,
                                                               const findings::SourcePlace& inside, size_t index,
                                                               Sources& sources) {
  const Items types = typesInSymbol(symbol);
  const Items declared = KernelText({.symbol = symbol, .places = {inside}}, false, sources).parameters();
  const size_t count = types.empty() ? declared.size() : types.size();
  if (index >= count) return std::nullopt;
  return std::pair(
      pointersOfCpp(types, declared, count).at(index),
      types.empty() ? declared[index].substr(0, declaredName(declared[index], false).second) : types[index]);
}

std::vector<Declaration> declarationsOf(const findings::TracedLaunch& launch, Sources& sources) {
  const Items types = typesInSymbol(launch.symbol);
  const bool isPython = isNumbaSymbol(launch.symbol);
  const KernelText text(launch, isPython, sources);
  const Pointers pointers = isPython ? pointersOfNumba(types, text.parameters(), launch.parameters)
                                     : pointersOfCpp(types, text.parameters(), launch.parameters.size());
  const Items sharedNames = text.pythonSharedArrays();
  const size_t sharedCount = std::ranges::count_if(launch.regions, &findings::TracedRegion::isShared);
  std::vector<Declaration> declarations;
  size_t shared = 0;
  for (const findings::TracedRegion& region : launch.regions) {
    if (region.isShared && isPython) {
      declarations.push_back(
          {sharedNames.size() == sharedCount ? sharedNames[shared] : fmt::format("shared{}", shared + 1)});
      ++shared;
    } else if (region.isShared) {
      declarations.push_back(text.sharedVariable(demangle(region.symbol), region.end));
    } else if (!region.symbol.empty()) {
      declarations.push_back({demangle(region.symbol)});
    } else if (pointers.contains(region.parameter)) {
      declarations.push_back(pointers.at(region.parameter));
    } else {
      declarations.push_back({fmt::format("memory{}", declarations.size() + 1)});
    }
  }
  return declarations;
}

}  // namespace heddle::report::trace
