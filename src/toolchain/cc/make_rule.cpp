#include "toolchain/cc/make_rule.h"

#include <algorithm>
#include <unordered_set>

namespace heddle::compiler {
namespace {

std::string escapedForMake(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

}  // namespace

void MakeRule::merge(std::string_view text) {
  const size_t colon = std::min(text.find(": "), text.size());
  target = text.substr(0, colon);
  std::unordered_set<std::string> known(prerequisites.begin(), prerequisites.end());
  std::string path;
  for (size_t at = colon + 1; at <= text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      path += text[++at];
    } else if (rest.empty() || rest[0] == ' ' || rest[0] == '\n' || rest.starts_with("\\\n")) {
      if (!path.empty() && known.insert(path).second) prerequisites.push_back(path);
      path.clear();
    } else {
      path += rest[0];
    }
  }
}

std::string MakeRule::text(bool phonyTargets) const {
  std::string rule = target + " :";
  for (const std::string& path : prerequisites) rule += " \\\n    " + escapedForMake(path);
  rule += "\n";
  for (size_t at = 1; phonyTargets && at < prerequisites.size(); ++at) {
    rule += "\n" + escapedForMake(prerequisites[at]) + ":\n";
  }
  return rule;
}

}  // namespace heddle::compiler
