#include "toolchain/cc/front_end.h"

#include <array>

#include "support/cache.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"
#include "toolchain/plugin_arguments.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

/// A remedy often uncovers the next fault that has one, but chains this long are not seen.
constexpr unsigned kMostAttempts = 12;

std::optional<fs::path> precompiledHeaders(const CacheFolder& folder, const Command& language) {
  const std::string name = hashOf({headersStamp(), fileStamp(pluginFile()), shellText(language)}) + ".pch";
  if (std::optional<fs::path> found = folder.findPublished(name)) return found;
  const std::optional<fs::path> draft = folder.draft();
  if (!draft) return std::nullopt;
  Command command = language;
  append(command, {"-w", "-S", "-Xclang", "-emit-pch", "-include", toolkitFolder() / "include/cuda_runtime.h",
                   "/dev/null", "-o", *draft});
  const Result<ProcessResult> made = runProcess(command);
  if (made && made->succeeded()) return folder.publish(*draft, name);
  std::error_code ignored;
  fs::remove(*draft, ignored);
  return std::nullopt;
}

/// The precompiled header is damaged, or a system header has changed since it was made.
bool blamesPrecompiledHeader(const ProcessResult& result) {
  const auto says = [&](const char* words) { return result.err.find(words) != std::string::npos; };
  return says("precompiled header") || says("PCH file") || says("AST file") || says("PLEASE submit a bug report");
}

/// Clang can only say that the header of such a library is not found.
std::string adviceOnMissingLibrary(const ProcessResult& result) {
  constexpr std::pair<std::string_view, std::string_view> kLibrariesByHeader[] = {
      {"cusparseLt", "cuSPARSELt"},
      {"cusolver", "cuSOLVER's parts for sparse matrices and for several GPUs"},
      {"cudnn", "cuDNN"},
      {"npp", "NPP"},
      {"nvjpeg", "nvJPEG"},
      {"nvJitLink", "nvJitLink"},
      {"nvvm", "libNVVM"},
      {"cupti", "CUPTI"},
      {"cufile", "cuFile"},
      {"cufftw", "cuFFT's interface of FFTW"},
      {"cudaEGL", "sharing with EGL"},
      {"cuda_egl", "sharing with EGL"},
      {"cudaVDPAU", "sharing with VDPAU"},
      {"cuda_vdpau", "sharing with VDPAU"}};
  for (const auto& [header, library] : kLibrariesByHeader) {
    if (result.err.find("'" + std::string(header)) == std::string::npos) continue;
    if (result.err.find("' file not found") == std::string::npos) continue;
    return "heddle: note: heddle does not provide " + std::string(library) + "\n";
  }
  return {};
}

}  // namespace

Command FrontEnd::command() const {
  Command command = flags_.language;
  if (precompiled_) append(command, {"-Xclang", "-include-pch", "-Xclang", *precompiled_});
  append(command, flags_.particular);
  append(command, action_);
  append(command, {"-Xclang", "-plugin-arg-heddle", "-Xclang", std::string(kRemediesArgument) + remedies_.string()});
  return command;
}

Status FrontEnd::start() {
  if (session_.options().dryRun) return {};
  std::error_code ignored;
  fs::remove_all(remedies_, ignored);
  HEDDLE_LET(folder, CacheFolder::open("headers"));
  precompiled_ = precompiledHeaders(folder, flags_.language);
  Result<Process> process = Process::start(command());
  HEDDLE_TRY(process);
  process_.emplace(std::move(*process));
  return {};
}

Status FrontEnd::finish() {
  session_.announce(shellText(command()));
  if (!process_) return {};
  ProcessResult result = process_->wait();
  std::error_code ignored;
  for (unsigned attempt = 1; !result.succeeded() && attempt < kMostAttempts; ++attempt) {
    if (precompiled_ && blamesPrecompiledHeader(result)) {
      fs::remove(*std::exchange(precompiled_, std::nullopt), ignored);
    } else if (!fs::remove(remedies_ / kTryAgain, ignored)) {
      break;
    }
    session_.announce(shellText(command()));
    HEDDLE_LET(next, runProcess(command()));
    result = std::move(next);
  }
  fs::remove_all(remedies_, ignored);
  result.err = session_.withoutRepeatedWarnings(result.err) + adviceOnMissingLibrary(result);
  return session_.conclude(command(), result);
}

}  // namespace heddle::compiler
