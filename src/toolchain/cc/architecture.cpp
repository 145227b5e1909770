#include "toolchain/cc/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

#include "support/installation.h"
#include "support/process.h"

namespace heddle::compiler {
namespace {

constexpr std::array kNamed = {10U, 11U, 12U, 13U, 20U, 21U, 30U, 32U, 35U, 37U,  50U,  52U,  53U,  60U,  61U, 62U,
                               70U, 72U, 75U, 80U, 86U, 87U, 88U, 89U, 90U, 100U, 101U, 103U, 110U, 120U, 121U};
constexpr unsigned kOldest = 35;
constexpr unsigned kNewestInClang = 90;
constexpr unsigned kUnknownToClang = 88;

Error unsupported(std::string_view name) {
  return {fmt::format("Unsupported gpu architecture '{}'; use native, all, all-major or one of sm_{}", name,
                      fmt::join(kNamed, ", sm_"))};
}

}  // namespace

std::string Architecture::version() const {
  return std::to_string(number) + (features == Features::Specific ? "a" : features == Features::Family ? "f" : "");
}

Architecture Architecture::forClang() const { return number > kNewestInClang ? Architecture{kNewestInClang} : *this; }

std::vector<std::string> Architecture::macros() const {
  std::vector<std::string> flags = {"-U__CUDA_ARCH__", fmt::format("-D__CUDA_ARCH__={}0", number)};
  if (features != Features::Portable) flags.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", number));
  if (features == Features::Specific) {
    flags.push_back(fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", number));
    flags.push_back(fmt::format("-D__CUDA_ARCH_FEAT_SM{}_ALL", number));
  }
  return flags;
}

Result<std::vector<Architecture>> parseArchitectures(std::string_view name) {
  if (name == "native") {
    // Only the command may load a driver.
    HEDDLE_LET(answer, runProcess({toolkitFolder() / "bin/__nvcc_device_query"}));
    if (!answer.succeeded()) return Error{"cannot find the native architecture: " + answer.err};
    return parseArchitectures("sm_" + answer.out.substr(0, answer.out.find('\n')));
  }
  // The driver compiles PTX for newer GPUs, so one image for each set of instructions covers them all.
  if (name == "all" || name == "all-major") return std::vector<Architecture>{{75}, {80}, {90}};
  if (!name.starts_with("sm_") && !name.starts_with("compute_") && !name.starts_with("lto_")) return unsupported(name);

  unsigned number = 0;
  const char* end = name.data() + name.size();
  const std::string_view suffix(std::from_chars(name.data() + name.find('_') + 1, end, number).ptr, end);
  const bool suffixExists = suffix.empty() || (suffix == "a" && number >= 90) || (suffix == "f" && number >= 100);
  if (!suffixExists || std::ranges::count(kNamed, number) == 0) return unsupported(name);
  if (number == kUnknownToClang) --number;
  const Features features = suffix == "a" ? Features::Specific : suffix == "f" ? Features::Family : Features::Portable;
  return std::vector<Architecture>{{std::max(number, kOldest), features}};
}

unsigned nearestArchitecture(unsigned capability) {
  return *std::prev(std::ranges::upper_bound(kNamed, std::max(capability, kOldest)));
}

std::vector<unsigned> currentArchitectures() {
  std::vector<unsigned> numbers;
  std::ranges::copy_if(kNamed, std::back_inserter(numbers), [](unsigned n) { return n >= Architecture{}.number; });
  return numbers;
}

}  // namespace heddle::compiler
