#include "tools/profile/registers.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "support/cache.h"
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
  const std::string folders = variableOr("PATH", "") + ":" + variableOr("CUDA_HOME", "/usr/local/cuda") + "/bin";
  return findNvidiaProgram("ptxas", folders).value_or("");
}

std::string askPtxas(const fs::path& ptxas, const std::string& architecture, const device::Function& function) {
  const Result<ScratchFolder> folder = ScratchFolder::create();
  if (!folder || !writeFile(folder->path() / "kernel.ptx", function.source().text())) return {};
  const Result<ProcessResult> run =
      runProcess({ptxas, "--verbose", "--gpu-name", architecture, "--entry", function.facts().name,
                  folder->path() / "kernel.ptx", "-o", folder->path() / "kernel.cubin"});
  return run && run->succeeded() ? run->out + run->err : "";
}

}  // namespace

std::optional<uint32_t> registersByPtxas(const device::Function& function, const device::Model& model) {
  const fs::path ptxas = findPtxas();
  const std::string stamp = fileStamp(ptxas);
  const Result<CacheFolder> folder = CacheFolder::open("registers");
  if (stamp.empty() || !folder) return std::nullopt;
  std::string architecture = fmt::format("sm_{}{}", model.major, model.minor);
  if (function.source().text().find(".target " + architecture + "a") != std::string::npos) architecture += 'a';
  const std::string name =
      hashOf({ptxas.string(), stamp, architecture, function.source().slice.codeDigest, function.facts().name});
  std::optional<std::string> answer = folder->read(name);
  if (!answer) {
    answer = askPtxas(ptxas, architecture, function);
    if (!answer->empty()) folder->store(name, *answer);
  }
  constexpr std::string_view kMark = "Used ";
  const size_t mark = answer->rfind(kMark);
  uint32_t registers = 0;
  if (mark != std::string::npos)
    std::from_chars(&(*answer)[mark + kMark.size()], answer->data() + answer->size(), registers);
  return registers != 0 ? std::optional(registers) : std::nullopt;
}

}  // namespace heddle::profile
