#include "tools/findings/kinds.h"

#include <array>

namespace heddle::findings {
namespace {

constexpr std::array kKinds = {
#define HEDDLE_KIND(id, name, summary) KindRow{Kind::id, name, summary},
#include "tools/findings/kinds.def"
};

constexpr std::array kProblems = {
#define HEDDLE_PROBLEM(id, kind, severity) ProblemRow{Problem::id, #id, Kind::kind, Severity::severity},
#include "tools/findings/kinds.def"
};

}  // namespace

std::span<const KindRow> allKinds() { return kKinds; }
const KindRow& rowOf(Kind kind) { return kKinds.at(static_cast<size_t>(kind)); }
const ProblemRow& rowOf(Problem problem) { return kProblems.at(static_cast<size_t>(problem)); }

std::optional<Kind> kindNamed(std::string_view name) {
  for (const KindRow& row : kKinds) {
    if (row.name == name) return row.kind;
  }
  return std::nullopt;
}

std::optional<Problem> problemNamed(std::string_view name) {
  for (const ProblemRow& row : kProblems) {
    if (row.name == name) return row.problem;
  }
  return std::nullopt;
}

std::string_view nameOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

}  // namespace heddle::findings
