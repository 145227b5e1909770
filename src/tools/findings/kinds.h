// What the checker can find. A kind is the name that users see; a problem is one way in which a kind comes about.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace heddle::findings {

enum class Severity : uint8_t { Error, Warning };

enum class Kind : uint8_t {
#define HEDDLE_KIND(id, name, summary) id,
#include "tools/findings/kinds.def"
};

enum class Problem : uint8_t {
#define HEDDLE_PROBLEM(id, kind, severity) id,
#include "tools/findings/kinds.def"
};

struct KindRow {
  Kind kind;
  std::string_view name;  ///< Such as "out-of-bounds".
  std::string_view summary;
};

struct ProblemRow {
  Problem problem;
  std::string_view name;
  Kind kind;
  Severity severity;
};

std::span<const KindRow> allKinds();
const KindRow& rowOf(Kind kind);
const ProblemRow& rowOf(Problem problem);
std::optional<Kind> kindNamed(std::string_view name);
std::optional<Problem> problemNamed(std::string_view name);

/// "error" or "warning".
std::string_view nameOf(Severity severity);

}  // namespace heddle::findings
