#include "device/code/kernel_cache.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>

#include "abi/jit.h"
#include "abi/result.h"
#include "device/code/module.h"
#include "os/files.h"
#include "os/library.h"
#include "os/machine.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"

namespace heddle::device {
namespace {

std::string describeToolchain(const std::filesystem::path& jit, const Settings& settings) {
  std::string text = fmt::format("{} {} {} {}", version(), fileStamp(jit), settings.tier,
                                 settings.cpu.empty() ? os::cpuIdentity() : settings.cpu);
  if (settings.shuffle) text += " shuffled";
  for (const char* name : abi::kJitVariables) {
    if (const char* value = std::getenv(name)) text += fmt::format("\n{}={}", name, value);
  }
  return text;
}

Result<const abi::Kernel*> loadCode(const std::filesystem::path& file) {
  const void* kernel = os::Library::open(file, os::Library::Mode::Eager).find(abi::kKernelSymbol);
  if (kernel == nullptr)
    return failure(CUDA_ERROR_OPERATING_SYSTEM,
                   fmt::format("cannot load a compiled kernel: {}", os::Library::lastError()));
  return static_cast<const abi::Kernel*>(kernel);
}

const abi::ProbeTable* probesBeside(const abi::Kernel& code) {
  return os::Library::holding(&code).find<const abi::ProbeTable>(abi::kProbeTableSymbol);
}

ProcessResult waitShowingProgress(Process& process, const Function& function) {
  int seconds = 2;
  if (!os::isTerminal(stderr) || process.endsWithin(std::chrono::seconds(seconds))) return process.wait();
  const std::string name = function.displayName();
  do {
    std::fputs(fmt::format("\rheddle: compiling kernel {:.40} ({} s)", name, seconds++).c_str(), stderr);
  } while (!process.endsWithin(std::chrono::seconds(1)));
  std::fputs("\r\033[K", stderr);
  return process.wait();
}

Error jitFailure(const Function& function, ProcessResult result) {
  while (result.err.ends_with('\n')) result.err.pop_back();
  if (result.signal != 0) result.err = fmt::format("heddle-jit ended with signal {}. {}", result.signal, result.err);
  const CUresult code =
      result.status == static_cast<int>(abi::JitStatus::Failed) ? CUDA_ERROR_OPERATING_SYSTEM : CUDA_ERROR_INVALID_PTX;
  return failure(code, fmt::format("cannot compile kernel {}: {}", function.displayName(), result.err));
}

}  // namespace

struct KernelCache::Request {
  const Function& function;
  std::string block;     // As --block takes it, or empty.
  std::string probes;    // As --probes takes it, or empty.
  std::string disabled;  // As --disable takes it, or empty.
  std::string key;
};

KernelCache::KernelCache(const Settings& settings)
    : settings_(settings),
      jit_(toolkitFolder() / "bin/heddle-jit"),
      toolchain_(describeToolchain(jit_, settings)),
      folder_(*settings.kernelFolder) {}

KernelCache::Entry& KernelCache::entryFor(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return entries_[key];
}

Result<CompiledKernel*> KernelCache::get(const Function& function, std::optional<abi::Extent> block, Variant variant) {
  Request request = {function, block ? fmt::format("{},{},{}", block->x, block->y, block->z) : ""};
  if (variant.probes != 0) request.probes = std::to_string(variant.probes);
  if (variant.reachesAnywhere != 0) request.disabled = "assume-arena";
  request.key = hashOf(
      {toolchain_, function.module().digest(), function.facts().name, request.block, request.probes, request.disabled});
  Entry& entry = entryFor(request.key);
  const std::lock_guard lock(entry.mutex);
  if (entry.kernel.code != nullptr) return &entry.kernel;

  const auto file = folder_.find(request.key + ".so");
  Result<const abi::Kernel*> code = file ? loadCode(*file) : Error();
  const bool wasCached = static_cast<bool>(code);
  if (!wasCached) code = compile(request);
  if (!code) return code.error();
  entry.kernel.code = *code;
  if (variant.probes != 0) entry.kernel.probes = probesBeside(**code);

  if (settings_.verbose) {
    const std::string line = fmt::format("heddle: kernel {}, {}: {} tier ({}), {}\n", function.displayName(),
                                         block ? "block " + request.block : "any block",
                                         (*code)->form == abi::Form::Threads ? "thread" : "warp", (*code)->note,
                                         wasCached ? "from the cache" : "compiled");
    std::fputs(line.c_str(), stderr);
  }
  return &entry.kernel;
}

Result<const abi::Kernel*> KernelCache::compile(const Request& request) {
  const auto attempt = [&](const Result<ScratchFolder>& scratch) {
    return scratch ? compileIn(scratch->path(), request)
                   : failure(CUDA_ERROR_OPERATING_SYSTEM, scratch.error().message);
  };
  auto code = attempt(ScratchFolder::create());
  if (code || code.error().code != CUDA_ERROR_OPERATING_SYSTEM) return code;
  // The disk may be full.
  auto inMemory = attempt(ScratchFolder::createIn(os::kMemoryFolder));
  return inMemory ? inMemory : code;
}

Result<const abi::Kernel*> KernelCache::compileIn(const std::filesystem::path& scratch, const Request& request) {
  const auto input = scratch / "module.ptx", output = scratch / (request.key + ".so");
  if (const Status written = writeFile(input, request.function.module().text()); !written) {
    return failure(CUDA_ERROR_OPERATING_SYSTEM, written.error().message);
  }
  Command command = {jit_, input, request.function.facts().name, "--tier", settings_.tier, "-o", output};
  if (!request.block.empty()) command.insert(command.end(), {"--block", request.block});
  if (!request.probes.empty()) command.insert(command.end(), {"--probes", request.probes});
  if (!request.disabled.empty()) command.insert(command.end(), {"--disable", request.disabled});
  if (settings_.shuffle) command.insert(command.end(), {"--disable", "regroup,reduce-to-loops"});
  if (!settings_.cpu.empty()) command.insert(command.end(), {"--cpu", settings_.cpu});

  // What the program preloads, such as a sanitizer or this driver, is not for the compiler.
  const std::vector<std::string> environment = {"LD_PRELOAD", "TMPDIR=" + scratch.string()};
  auto process = Process::start(command, Output::Captured, environment);
  if (!process) return failure(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, process.error().message);
  ProcessResult result = waitShowingProgress(*process, request.function);
  if ((result.crashed() || result.ranOutOfTime()) && settings_.tier == "auto") {
    // LLVM has failed on the vector code, or has not finished in minutes. The thread tier asks much less of it.
    command.insert(command.end(), {"--tier", "thread"});
    if (auto again = Process::start(command, Output::Captured, environment))
      result = waitShowingProgress(*again, request.function);
  }
  auto bytes = readFile(output);
  if (!result.succeeded() || !bytes) return jitFailure(request.function, std::move(result));

  // Debuggers and profilers need a file that stays, so the scratch copy is the second choice.
  folder_.store(request.key + ".so", std::move(*bytes));
  if (const auto file = folder_.find(request.key + ".so")) {
    if (auto code = loadCode(*file)) return code;
  }
  return loadCode(output);
}

}  // namespace heddle::device
