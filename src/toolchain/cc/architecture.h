// GPU architectures: the names that nvcc has ever had, and what clang compiles for each.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace heddle::compiler {

/// The suffix of an architecture's name, which trades the GPUs that can run its code for further instructions.
enum class Features : uint8_t {
  Portable,  ///< sm_100: for that architecture and all later ones
  Family,    ///< sm_100f: for later ones of the same major version
  Specific,  ///< sm_100a: for that architecture alone
};

struct Architecture {
  /// 75 for sm_75.
  unsigned number = 75;
  Features features = Features::Portable;

  /// Such as "90a".
  std::string version() const;
  std::string name() const { return "sm_" + version(); }
  /// The nearest that clang has.
  Architecture forClang() const;
  /// The -D options that tell device code of it.
  std::vector<std::string> macros() const;
  auto operator<=>(const Architecture&) const = default;
};

/// What a value of -arch stands for: sm_86, compute_120a, native, all or all-major.
Result<std::vector<Architecture>> parseArchitectures(std::string_view name);

/// The number of the newest architecture whose code runs on a GPU of this compute capability.
unsigned nearestArchitecture(unsigned capability);

/// The numbers of the architectures that today's nvcc lists.
std::vector<unsigned> currentArchitectures();

}  // namespace heddle::compiler
