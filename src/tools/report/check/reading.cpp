#include "tools/report/check/reading.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "tools/report/text.h"

namespace heddle::report {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr uint32_t kLinesSearched = 60;

bool isNameCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool isOneOf(char c, std::string_view set) { return set.find(c) != kNowhere; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view codeOf(std::string_view line) { return line.substr(0, std::min(line.find("  //"), line.find("  #"))); }

/// Just after the bracket that closes the one at `at`, or the end of the line.
size_t afterBrackets(std::string_view line, size_t at) {
  for (int depth = 0; at < line.size(); ++at) {
    if (isOneOf(line[at], "([")) ++depth;
    if (isOneOf(line[at], ")]") && --depth == 0) return at + 1;
  }
  return at;
}

/// The end of a chain of names, members, subscripts and calls.
size_t endOfChain(std::string_view line, size_t at) {
  while (at < line.size()) {
    const std::string_view rest = line.substr(at);
    if (isNameCharacter(rest[0]) || rest[0] == '.') {
      ++at;
    } else if (isOneOf(rest[0], "([")) {
      at = afterBrackets(line, at);
    } else if (rest.starts_with("<<<")) {
      at = rest.find(">>>") != kNowhere ? at + rest.find(">>>") + 3 : line.size();
    } else if (rest.starts_with("->") || rest.starts_with("::")) {
      at += 2;
    } else {
      break;
    }
  }
  return at;
}

/// The start of the chain that ends at `end`.
size_t startOfChain(std::string_view line, size_t end) {
  for (int depth = 0; end > 0; --end) {
    const char c = line[end - 1];
    if (depth == 0 && end >= 2 && line.substr(end - 2, 2) == "->") {
      --end;
    } else if (isOneOf(c, ")]")) {
      // As in `if (a)b[i]`.
      if (depth++ == 0 && end < line.size() && isNameCharacter(line[end])) break;
    } else if (isOneOf(c, "([") && depth > 0) {
      --depth;
    } else if (depth == 0 && !isNameCharacter(c) && c != '.') {
      return c == '*' ? end - 1 : end;
    }
  }
  return end;
}

std::string_view nameAt(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && isNameCharacter(text[end])) ++end;
  return text.substr(0, end);
}

bool startsWithUpdate(std::string_view text) {
  return text.starts_with("++") || text.starts_with("--") ||
         (text.size() > 1 && isOneOf(text[0], "+-*/%|&^") && text[1] == '=');
}

/// What the line assigns to the variable, if anything.
std::string_view valueGiven(std::string_view line, std::string_view name) {
  for (size_t at = line.find(name); at != kNowhere; at = line.find(name, at + 1)) {
    const std::string_view rest = trimmed(line.substr(at + name.size()));
    const bool isWhole = at == 0 || (!isNameCharacter(line[at - 1]) && line[at - 1] != '.');
    if (isWhole && rest.starts_with('=') && !rest.starts_with("=="))
      return rest.substr(1, rest.find_first_of(";,") - 1);
  }
  return {};
}

}  // namespace

std::string_view expressionAt(std::string_view line, uint32_t column) {
  if (column == 0 || column > line.size()) return trimmed(codeOf(line));
  const size_t at = column - 1;
  const std::string_view rest = line.substr(at);
  const size_t previous = at == 0 ? 0 : line.find_last_not_of(" \t", at - 1) + 1;
  const bool follows = previous > 0 && (isNameCharacter(line[previous - 1]) || line[previous - 1] == ']');
  size_t start = at;
  size_t end = 0;
  if (rest[0] == '=' || (startsWithUpdate(rest) && (follows || rest[1] == '='))) {
    start = startOfChain(line, previous);
    end = previous;
  } else if (isNameCharacter(rest[0]) || rest.starts_with("<<<")) {
    start = startOfChain(line, at);
    if (line[start] == '*') ++start;
    end = endOfChain(line, at);
  } else {
    end = endOfChain(line, std::min(line.size(), line.find_first_not_of("*+-&", at)));
  }
  return end > start ? line.substr(start, end - start) : line.substr(at, 1);
}

std::string_view arrayIn(std::string_view expression) {
  if (expression.starts_with("atomic")) expression = expression.substr(expression.find('(') + 1);
  expression.remove_prefix(std::min(expression.size(), expression.find_first_not_of("&*+- ")));
  const std::string_view name = nameAt(expression);
  if (name == "asm" || name == "__asm" || name == "__asm__") return {};
  const std::string_view rest = expression.substr(name.size());
  return rest.empty() || isOneOf(rest[0], "[,") ? name : std::string_view();
}

std::string_view indexIn(std::string_view expression) {
  const size_t open = expression.find('[');
  const size_t close = expression.rfind(']');
  return open < close && close != kNowhere ? expression.substr(open + 1, close - open - 1) : std::string_view();
}

std::string_view pointerSetIn(std::string_view line, uint32_t column) {
  // A line may hold several statements, and a statement several calls.
  if (column > 1 && column <= line.size()) {
    const bool isCall = nameAt(line.substr(column - 1)).find("lloc") != kNowhere && line.find('&', column) != kNowhere;
    line.remove_prefix(isCall ? column - 1 : line.rfind(';', column - 1) + 1);
  }
  line = trimmed(codeOf(line));
  const size_t call = std::min(line.find("Malloc"), line.find("Alloc"));
  if (call == kNowhere) {
    const size_t assignment = line.find(" = ");
    if (assignment == kNowhere || line.find(',') < assignment) return {};
    const std::string_view name = nameAt(line.substr(line.find_last_of(" *", assignment - 1) + 1));
    return line.substr(0, assignment).ends_with(name) ? name : std::string_view();
  }
  const size_t address = line.find('&', call);
  if (address == kNowhere || address > line.find(',', call)) return {};
  return line.substr(address + 1, endOfChain(line, address + 1) - address - 1);
}

bool updatesInPlace(std::string_view line, std::string_view expression) {
  if (startsWithUpdate(expression)) return true;
  const size_t at = expression.empty() ? kNowhere : line.find(expression);
  if (at == kNowhere) return false;
  const std::string_view rest = trimmed(line.substr(at + expression.size()));
  return startsWithUpdate(rest) || (rest.starts_with('=') && rest.find(expression) != kNowhere);
}

std::string withDefinitions(Sources& sources, const findings::SourcePlace& place, std::string_view expression) {
  std::string text(expression);
  std::set<std::string> seen;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string name(nameAt(std::string_view(text).substr(at)));
    const bool isMember = at > 0 && text[at - 1] == '.';
    at += name.size();
    if (name.empty() || isMember || !seen.insert(name).second) continue;
    for (uint32_t line = place.line; line > 0 && place.line - line < kLinesSearched; --line) {
      const std::string_view value = valueGiven(codeOf(sources.line(place.file, line)), name);
      if (value.empty()) continue;
      text.append(" ").append(value);
      break;
    }
  }
  return text;
}

bool isGuarded(Sources& sources, const findings::SourcePlace& place, std::string_view index) {
  constexpr uint32_t kLinesAbove = 4;
  for (uint32_t number = place.line; !index.empty() && number > 0 && place.line - number <= kLinesAbove; --number) {
    const std::string_view line = codeOf(sources.line(place.file, number));
    for (size_t at = line.find(index, line.find("if")); at != kNowhere && at > 0; at = line.find(index, at + 1)) {
      const std::string_view rest = trimmed(line.substr(at + index.size()));
      if (!isNameCharacter(line[at - 1]) && (rest.starts_with('<') || rest.starts_with('>'))) return true;
    }
    if (number < place.line && line.find("__global__") != kNowhere) break;
  }
  return false;
}

findings::SourcePlace declarationOf(Sources& sources, const findings::Object& object,
                                    const findings::SourcePlace& use) {
  const std::string name = demangle(object.name);
  const auto placeIn = [&](const std::string& file, uint32_t number) {
    const std::string_view line = sources.line(file, number);
    size_t at = name.empty() ? kNowhere : line.find(name);
    while (at != kNowhere && ((at > 0 && isNameCharacter(line[at - 1])) || nameAt(line.substr(at)) != name)) {
      at = line.find(name, at + 1);
    }
    return findings::SourcePlace{file, number, static_cast<uint32_t>(at + 1)};
  };
  if (object.declared.line != 0) {
    return object.declared.column != 0 ? object.declared : placeIn(object.declared.file, object.declared.line);
  }
  const std::string_view keyword = object.storage == findings::Storage::Constant   ? "constant"
                                   : object.storage == findings::Storage::Variable ? "__device__"
                                   : use.file.ends_with(".cl")                     ? "local "
                                                                                   : "shared";
  // A device function that uses a kernel's array may stand above that kernel.
  findings::SourcePlace best;
  const std::span<const std::string> lines = sources.lines(use.file);
  for (uint32_t number = 1; number <= lines.size() && (best.line == 0 || number <= use.line); ++number) {
    if (lines[number - 1].substr(0, lines[number - 1].find("//")).find(keyword) == kNowhere) continue;
    if (findings::SourcePlace place = placeIn(use.file, number); place.column != 0) best = std::move(place);
  }
  return best;
}

}  // namespace heddle::report
