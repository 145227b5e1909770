#include "device/code/kernel_cache.h"

#include <fmt/core.h>

#include "os/machine.h"
#include "os/this_process.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"

namespace heddle::device {
namespace {

std::string describeToolchain(const std::filesystem::path& jit) {
  std::string text = fmt::format("{} {} {}", version(), fileStamp(jit), os::cpuIdentity());
  for (const char* name : abi::kJitVariables) text += fmt::format("\n{}={}", name, os::variable(name));
  return text;
}

}  // namespace

KernelCache::KernelCache(const Settings& settings)
    : settings_(settings), toolchain_(describeToolchain(compiler_.program())) {}

std::string KernelCache::keyOf(const KernelSource& source, const abi::CodeOptions& options) const {
  static_assert(std::has_unique_object_representations_v<abi::CodeOptions>);
  const bool hasLines = options.probes != 0 || options.isForDebugger;
  return hashOf({toolchain_,
                 hasLines ? source.textDigest : source.slice.codeDigest,
                 source.facts.name,
                 {reinterpret_cast<const char*>(&options), sizeof options}});
}

KernelCache::Entry& KernelCache::entryFor(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return entries_[key];
}

void KernelCache::tell(const KernelSource& source, const abi::CodeOptions& options, const abi::Kernel& code,
                       std::string_view why, std::string_view origin) const {
  if (!settings_.verbose) return;
  const auto [x, y, z] = options.block;
  const std::string_view note = code.note;
  const std::string line = fmt::format("heddle: kernel {}, {}: {} tier ({}{}{}), {}\n", source.displayName,
                                       x != 0 ? fmt::format("block {},{},{}", x, y, z) : "any block",
                                       code.form == abi::Form::Threads ? "thread" : "warp", note,
                                       note.empty() || why.empty() ? "" : "; ", why, origin);
  std::fputs(line.c_str(), stderr);
}

bool KernelCache::readFromDisk(Entry& entry, const std::string& key, const KernelSource& source,
                               const abi::CodeOptions& options, std::string_view why) {
  if (entry.kernel.code != nullptr) return true;
  const std::optional<std::string> image = settings_.kernelFolder->read(key);
  const Result<CompiledKernel> kernel = image ? loader_.load(*image, source.displayName) : Error();
  if (!kernel) return false;
  entry.kernel = *kernel;
  tell(source, options, *kernel->code, why, "from the cache");
  return true;
}

const CompiledKernel* KernelCache::find(const KernelSource& source, const abi::CodeOptions& options) {
  const std::string key = keyOf(source, options);
  Entry& entry = entryFor(key);
  const std::unique_lock lock(entry.mutex, std::try_to_lock);
  return lock && readFromDisk(entry, key, source, options, "") ? &entry.kernel : nullptr;
}

Result<const CompiledKernel*> KernelCache::get(const KernelSource& source, const abi::CodeOptions& options,
                                               Compiler::Urgency urgency, std::string_view why) {
  const std::string key = keyOf(source, options);
  Entry& entry = entryFor(key);
  const std::lock_guard lock(entry.mutex);
  if (readFromDisk(entry, key, source, options, why)) return &entry.kernel;
  if (entry.error) return *entry.error;
  Result<Compilation> compiled = compiler_.compile(source, options, urgency);
  if (!compiled) {
    if (compiled.error().code != CUDA_ERROR_JIT_COMPILER_NOT_FOUND) entry.error = compiled.error();
    return compiled.error();
  }
  HEDDLE_LET(kernel, loader_.load(compiled->image, source.displayName));
  entry.kernel = kernel;
  settings_.kernelFolder->store(key, std::move(compiled->image));
  tell(source, options, *kernel.code, why, fmt::format("compiled in {} ms", compiled->cpuTime.count()));
  return &entry.kernel;
}

void KernelCache::noteWanted(const KernelSource& source, const abi::CodeOptions& options) {
  settings_.kernelFolder->store(keyOf(source, options) + ".wanted", "");
}

bool KernelCache::wasWanted(const KernelSource& source, const abi::CodeOptions& options) {
  return settings_.kernelFolder->read(keyOf(source, options) + ".wanted").has_value();
}

}  // namespace heddle::device
