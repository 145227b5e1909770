#include "tools/profile/registers.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"

namespace heddle::profile {
namespace {

namespace fs = std::filesystem;

std::string variableOr(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// Empty if there is none.
fs::path findPtxas() {
  if (const std::string chosen = variableOr(kPtxasVariable, ""); !chosen.empty()) return chosen == "none" ? "" : chosen;
  std::istringstream folders(variableOr("PATH", "") + ":" + variableOr("CUDA_HOME", "/usr/local/cuda") + "/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty() && access((folder + "/ptxas").c_str(), X_OK) == 0) return folder + "/ptxas";
  }
  return {};
}

std::string askPtxas(const fs::path& ptxas, const std::string& architecture, const device::Function& function) {
  const Result<ScratchFolder> folder = ScratchFolder::create();
  if (!folder || !writeFile(folder->path() / "kernel.ptx", function.module().text())) return {};
  const Result<ProcessResult> run =
      runProcess({ptxas, "--verbose", "--gpu-name", architecture, "--entry", function.facts().name,
                  folder->path() / "kernel.ptx", "-o", folder->path() / "kernel.cubin"});
  return run && run->succeeded() ? run->out + run->err : "";
}

}  // namespace

std::optional<uint32_t> registersByPtxas(const device::Function& function, const device::Model& model) {
  const fs::path ptxas = findPtxas();
  std::error_code error;
  const std::string age = std::to_string(fs::last_write_time(ptxas, error).time_since_epoch().count());
  if (error) return std::nullopt;
  const std::string architecture = fmt::format("sm_{}{}", model.major, model.minor);
  const fs::path kept = cacheFolder() / "registers" /
                        hashOf({ptxas.string(), age, architecture, function.module().digest(), function.facts().name});
  Result<std::string> answer = readFile(kept);
  if (!answer) {
    answer = askPtxas(ptxas, architecture, function);
    fs::create_directories(kept.parent_path(), error);
    if (!answer->empty()) (void)replaceFile(kept, *answer);
  }
  constexpr std::string_view kMark = "Used ";
  const size_t mark = answer->rfind(kMark);
  uint32_t registers = 0;
  if (mark != std::string::npos)
    std::from_chars(&(*answer)[mark + kMark.size()], answer->data() + answer->size(), registers);
  return registers != 0 ? std::optional(registers) : std::nullopt;
}

}  // namespace heddle::profile
