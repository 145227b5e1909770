// The warnings of nvcc that clang has too.
#pragma once

#include <array>
#include <string_view>

namespace heddle::compiler {

struct Warning {
  /// Either of these names it in -diag-suppress, `#pragma nv_diag_suppress` and their kin.
  std::string_view number;
  std::string_view name;
  /// As in clang's -Wgroup.
  std::string_view group;
  /// Whether -Werror all-warnings makes it an error. It does not where clang finds much that nvcc lets pass.
  bool mayFailBuild = true;
  bool isOffInClang = false;
};

/// The plugin's warning of a call of a host function from one of both sides.
inline constexpr std::string_view kHostCallWarning = "user-defined-warnings";

/// All are on by default.
inline constexpr std::array kWarnings = std::to_array<Warning>({
    {"39", "divide_by_zero", "division-by-zero"},
    {"63", "shift_count_too_large", "shift-count-overflow"},
    {"174", "expr_has_no_effect", "unused-value"},
    {"175", "subscript_out_of_range", "array-bounds", false},
    {"177", "declared_but_not_referenced", "unused-variable", true, true},
    {"181", "printf_arg_mismatch", "format", false},
    {"187", "assign_where_compare_meant", "parentheses", false},
    {"549", "used_before_set", "uninitialized", false, true},
    {"550", "set_but_not_used", "unused-but-set-variable", false, true},
    {"940", "implicit_return_from_non_void_function", "return-type"},
    {"1215", "deprecated_entity", "deprecated-declarations"},
    {"1444", "deprecated_entity_with_custom_message", "deprecated-declarations"},
    {"20011", "", kHostCallWarning},
    {"20014", "", kHostCallWarning},
});

/// Empty if clang has no such warning.
constexpr std::string_view groupOfWarning(std::string_view numberOrName) {
  for (const Warning& warning : kWarnings) {
    if (!numberOrName.empty() && (warning.number == numberOrName || warning.name == numberOrName)) return warning.group;
  }
  return {};
}

}  // namespace heddle::compiler
