#include "toolchain/cc/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

namespace heddle::compiler {
namespace {

constexpr std::array kNamed = {10U, 11U, 12U, 13U, 20U, 21U, 30U, 32U, 35U, 37U,  50U,  52U,  53U,  60U,  61U, 62U,
                               70U, 72U, 75U, 80U, 86U, 87U, 88U, 89U, 90U, 100U, 101U, 103U, 110U, 120U, 121U};
constexpr unsigned kOldest = 35;
constexpr unsigned kNewest = 90;
constexpr unsigned kUnknownToClang = 88;

Error unsupported(std::string_view name) {
  return {fmt::format("Unsupported gpu architecture '{}'; use native, all, all-major or one of sm_{}", name,
                      fmt::join(kNamed, ", sm_"))};
}

}  // namespace

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, specific ? "a" : ""); }

Result<std::vector<Architecture>> parseArchitectures(std::string_view name) {
  if (name == "native") return std::vector<Architecture>{{kNewest}};
  // The driver compiles PTX for newer GPUs, so one image for each set of instructions covers them all.
  if (name == "all" || name == "all-major") return std::vector<Architecture>{{75}, {80}, {kNewest}};
  if (!name.starts_with("sm_") && !name.starts_with("compute_") && !name.starts_with("lto_")) return unsupported(name);

  unsigned number = 0;
  const char* end = name.data() + name.size();
  const std::string_view suffix(std::from_chars(name.data() + name.find('_') + 1, end, number).ptr, end);
  const bool suffixExists =
      suffix.empty() || (suffix == "a" && number >= kNewest) || (suffix == "f" && number > kNewest);
  if (!suffixExists || std::ranges::count(kNamed, number) == 0) return unsupported(name);
  if (number == kUnknownToClang) --number;
  return std::vector<Architecture>{{std::clamp(number, kOldest, kNewest), number == kNewest && suffix == "a"}};
}

std::vector<unsigned> currentArchitectures() {
  std::vector<unsigned> numbers;
  std::ranges::copy_if(kNamed, std::back_inserter(numbers), [](unsigned n) { return n >= Architecture{}.number; });
  return numbers;
}

}  // namespace heddle::compiler
