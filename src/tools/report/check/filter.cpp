#include "tools/report/check/filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "os/files.h"
#include "support/files.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

/// A template may be named without its arguments, and any kernel without its namespace.
bool kernelFits(const std::string& pattern, const std::string& kernel) {
  const std::string plain = kernel.substr(0, kernel.find('<'));
  return !kernel.empty() && (os::matchesPattern(pattern, kernel) || os::matchesPattern(pattern, plain) ||
                             os::matchesPattern("*::" + pattern, plain));
}

Error unknownKind(const std::string& word) {
  std::string kinds;
  for (const findings::KindRow& row : findings::allKinds()) kinds += fmt::format("{}, ", row.name);
  return {fmt::format("there is no kind '{}'; the kinds are {}and warnings", printable(word), kinds)};
}

}  // namespace

bool Filter::Rule::matches(const Diagnostic& diagnostic) const {
  const auto isAt = [&](const SourcePlace& place) {
    return (line == 0 || line == place.line) &&
           (os::matchesPattern(file, place.file) || os::matchesPattern("*/" + file, place.file));
  };
  const auto isOn = [&](const Label& label) {
    return label.isPrimary && (isAt(label.place) || std::ranges::any_of(label.callers, isAt, &Caller::place));
  };
  return (!kind || *kind == diagnostic.kind) && (!warningsOnly || diagnostic.severity == findings::Severity::Warning) &&
         (kernel.empty() || kernelFits(kernel, diagnostic.kernel)) &&
         (file.empty() || std::ranges::any_of(diagnostic.labels, isOn)) &&
         (function.empty() ||
          std::ranges::any_of(diagnostic.functions,
                              [&](const std::string& name) { return kernelFits(function, name); })) &&
         (trait.empty() || std::ranges::count(diagnostic.traits, trait) != 0);
}

Result<std::vector<Filter::Rule>> Filter::parseList(const std::string& list) {
  std::vector<Rule> rules;
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) {
    Rule rule{.kind = findings::kindNamed(word), .warningsOnly = word == "warnings"};
    if (word.starts_with("kernel:")) {
      rule.kernel = word.substr(word.find(':') + 1);
    } else if (!rule.kind && !rule.warningsOnly) {
      if (word.substr(0, word.find_first_of("<[")).find('-') != std::string::npos) return unknownKind(word);
      rule.kernel = word;
    }
    if (!rule.kind && !rule.warningsOnly && rule.kernel.empty()) return Error{"'" + list + "' has an empty name in it"};
    rules.push_back(std::move(rule));
  }
  return rules;
}

Status Filter::addOnly(const std::string& list) {
  const Result<std::vector<Rule>> rules = parseList(list);
  HEDDLE_TRY(rules);
  for (const Rule& rule : *rules) (rule.kernel.empty() ? onlyKinds_ : onlyKernels_).push_back(rule);
  return {};
}

Status Filter::addSkip(const std::string& list) {
  const Result<std::vector<Rule>> rules = parseList(list);
  HEDDLE_TRY(rules);
  hidden_.insert(hidden_.end(), rules->begin(), rules->end());
  return {};
}

Result<Filter::Rule> Filter::parseSuppression(const std::string& line) {
  std::istringstream words(line);
  std::string word;
  words >> word;
  Rule rule{.kind = findings::kindNamed(word), .warningsOnly = word == "warnings"};
  if (!rule.kind && !rule.warningsOnly && word != "*") return unknownKind(word);
  while (words >> std::quoted(word) && !word.starts_with('#')) {
    const std::string value = word.substr(word.find(':') + 1);
    const size_t colon = value.find_last_not_of("0123456789");
    const bool hasLine = colon != std::string::npos && colon != 0 && value[colon] == ':' && colon + 1 < value.size();
    if (word.starts_with("kernel:") && !value.empty()) {
      rule.kernel = value;
    } else if (word.starts_with("file:") && !value.empty()) {
      rule.file = hasLine ? value.substr(0, colon) : value;
      rule.line = hasLine ? std::strtoul(value.c_str() + colon + 1, nullptr, 10) : 0;
    } else if (word.starts_with("function:") && !value.empty()) {
      rule.function = value;
    } else if (word.starts_with("trait:") && std::ranges::count(kTraits, value) != 0) {
      rule.trait = value;
    } else {
      return Error{"'" + printable(word) +
                   "' is neither kernel:PATTERN nor file:PATTERN[:LINE], function:PATTERN, or trait: with shared, "
                   "variable or after-flag"};
    }
  }
  return rule;
}

Status Filter::addSuppressions(const std::string& file) {
  const Result<std::string> text = readText(file);
  HEDDLE_TRY(text);
  std::istringstream lines(*text);
  uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string::npos || line[start] == '#') continue;
    Result<Rule> rule = parseSuppression(line);
    if (!rule) return Error{fmt::format("{}:{}: {}", file, number, rule.error().message)};
    hidden_.push_back(std::move(*rule));
  }
  return {};
}

bool Filter::shows(const Diagnostic& diagnostic) const {
  const auto anyMatches = [&](const std::vector<Rule>& rules) {
    return std::ranges::any_of(rules, [&](const Rule& rule) { return rule.matches(diagnostic); });
  };
  return (onlyKinds_.empty() || anyMatches(onlyKinds_)) && (onlyKernels_.empty() || anyMatches(onlyKernels_)) &&
         !anyMatches(hidden_);
}

Status Filter::checkKernels(const std::vector<std::string>& kernels) const {
  for (const Rule& rule : onlyKernels_) {
    if (std::ranges::any_of(kernels, [&](const std::string& kernel) { return kernelFits(rule.kernel, kernel); }))
      return {};
  }
  if (onlyKernels_.empty()) return {};
  return Error{"--only names '" + onlyKernels_[0].kernel + "', which is neither a kind nor a kernel that was launched"};
}

}  // namespace heddle::report
