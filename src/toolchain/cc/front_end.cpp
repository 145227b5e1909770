#include "toolchain/cc/front_end.h"

#include <array>

#include "support/cache.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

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
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kLibrariesByHeader = {
      {{"cusparse", "cuSPARSE"},
       {"cusolver", "cuSOLVER"},
       {"cudnn", "cuDNN"},
       {"npp", "NPP"},
       {"nvjpeg", "nvJPEG"},
       {"nvJitLink", "nvJitLink"},
       {"nvvm", "libNVVM"},
       {"cupti", "CUPTI"},
       {"cublasXt", "cuBLASXt"},
       {"cublas.h", "cuBLAS's first interface, which cublas_v2.h replaces"}}};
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
  return command;
}

Status FrontEnd::start() {
  if (session_.options().dryRun) return {};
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
  result.err += adviceOnMissingLibrary(result);
  if (result.succeeded() || !precompiled_ || !blamesPrecompiledHeader(result))
    return session_.conclude(command(), result);
  std::error_code ignored;
  fs::remove(*std::exchange(precompiled_, std::nullopt), ignored);
  return session_.run(command());
}

}  // namespace heddle::compiler
