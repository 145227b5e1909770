#include "engine/jit/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <cstdlib>

#include "os/this_process.h"

namespace heddle::jit {
namespace {

constexpr uint32_t kMaxBlockThreads = 1024;

Status setTier(Options& options, llvm::StringRef name) {
  const std::optional<abi::Tier> tier = abi::tierNamed(name);
  if (!tier) return Error{"unknown tier '" + name.str() + "'; use auto, warp or thread"};
  options.code.tier = *tier;
  return {};
}

Status setBlock(Options& options, llvm::StringRef text) {
  std::array<uint16_t, 3> sizes = {1, 1, 1};
  size_t count = 0;
  bool isGood = true;
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    isGood = isGood && count < sizes.size() && !part.getAsInteger(10, sizes[count]);
    ++count;
  }
  const uint64_t threads = uint64_t{sizes[0]} * sizes[1] * sizes[2];
  if (!isGood || threads == 0 || threads > kMaxBlockThreads) {
    return Error{"'" + text.str() + "' is not a block size; write X,Y,Z for 1 to 1024 threads"};
  }
  options.code.block = abi::Extent{sizes[0], sizes[1], sizes[2]};
  return {};
}

void disable(Options& options, llvm::StringRef names) {
  for (const llvm::StringRef name : llvm::split(names, ',')) {
    if (!name.empty()) options.runner.disabled.insert(name);
  }
}

Status applyWithValue(Options& options, llvm::StringRef name, const char* value) {
  if (name == "--tier") return setTier(options, value);
  if (name == "--block") return setBlock(options, value);
  if (name == "--probes" && llvm::StringRef(value).getAsInteger(10, options.code.probes)) {
    return Error{"--probes takes a number: the sum of the families in abi/probe.h"};
  }
  if (name == "-o") options.output = value;
  if (name == "--cpu") options.cpu = value;
  if (name == "--passes") options.passes = value;
  if (name == "--disable") disable(options, value);
  return {};
}

/// Whether there is such a flag.
bool applyFlag(Options& options, llvm::StringRef name) {
  const auto product = llvm::StringSwitch<std::optional<Product>>(name)
                           .Case("--emit-object", Product::Object)
                           .Case("--emit-asm", Product::Assembly)
                           .Case("--emit-llvm", Product::LlvmIr)
                           .Default(std::nullopt);
  bool* flag = llvm::StringSwitch<bool*>(name)
                   .Case("--dump", &options.runner.dump)
                   .Case("--time", &options.runner.time)
                   .Case("--verify", &options.runner.verify)
                   .Case("--serve", &options.serves)
                   .Case("--for-emulator", &options.isForEmulator)
                   .Case("--lead-in", &options.leadsIn)
                   .Case("--list", &options.listsStages)
                   .Case("--for-debugger", &options.code.isForDebugger)
                   .Cases("--help", "-h", &options.wantsHelp)
                   .Default(nullptr);
  if (product) options.product = *product;
  if (flag != nullptr) *flag = true;
  return product || flag != nullptr;
}

}  // namespace

const char* const kCommonOptionsHelp =
    "  --block X,Y,Z     make code for this block size alone\n"
    "  --cpu NAME        native (the default, or $HEDDLE_CPU), avx512, avx2, baseline, aarch64, or LLVM's name\n"
    "  --disable A,B     skip these optimising stages, besides those in $HEDDLE_JIT_DISABLE\n"
    "  --probes SUM      insert probes: 1 accesses, 2 barriers, 4 control flow, 8 checks, 16 values\n"
    "  --dump            print the IR to stderr after each stage\n"
    "  --time            print each stage's time to stderr\n"
    "  --verify          check the IR after each stage\n";

Result<Options> parseOptions(std::span<char*> arguments) {
  Options options;
  if (const char* cpu = std::getenv("HEDDLE_CPU"); cpu != nullptr && *cpu != '\0') options.cpu = cpu;
  if (const char* names = std::getenv("HEDDLE_JIT_DISABLE")) disable(options, names);
  options.runner.verify = os::variable("HEDDLE_JIT_VERIFY") == "1";
  for (size_t next = 1; next < arguments.size(); ++next) {
    const llvm::StringRef word = arguments[next];
    const auto [name, attached] = word.split('=');
    if (!word.starts_with("-")) {
      options.operands.emplace_back(word);
    } else if (llvm::is_contained({"--tier", "--block", "--probes", "-o", "--cpu", "--passes", "--disable"}, name)) {
      if (name == word && ++next == arguments.size()) return Error{"the option '" + word.str() + "' needs a value"};
      HEDDLE_TRY(applyWithValue(options, name, name == word ? arguments[next] : attached.data()));
    } else if (!applyFlag(options, word)) {
      return Error{"unknown option '" + word.str() + "'; --help lists the options"};
    }
  }
  return options;
}

}  // namespace heddle::jit
