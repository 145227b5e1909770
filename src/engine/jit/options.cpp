#include "engine/jit/options.h"

#include <getopt.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cstdlib>

namespace heddle::jit {
namespace {

constexpr uint32_t kMaxBlockThreads = 1024;

enum Key : int {
  kOutput = 'o',
  kHelp = 'h',
  kTier = 256,
  kBlock,
  kCpu,
  kProbes,
  kPasses,
  kDisable,
  kDump,
  kVerify,
  kAsm,
  kLlvm
};

constexpr std::array kLongOptions = {
    option{"help", no_argument, nullptr, kHelp},
    option{"tier", required_argument, nullptr, kTier},
    option{"block", required_argument, nullptr, kBlock},
    option{"cpu", required_argument, nullptr, kCpu},
    option{"probes", required_argument, nullptr, kProbes},
    option{"passes", required_argument, nullptr, kPasses},
    option{"disable", required_argument, nullptr, kDisable},
    option{"dump", no_argument, nullptr, kDump},
    option{"verify", no_argument, nullptr, kVerify},
    option{"emit-asm", no_argument, nullptr, kAsm},
    option{"emit-llvm", no_argument, nullptr, kLlvm},
    option{},
};

Status setTier(Options& options, llvm::StringRef name) {
  constexpr std::array<llvm::StringLiteral, 3> kNames = {"auto", "warp", "thread"};
  const auto* found = llvm::find(kNames, name);
  if (found == kNames.end()) return Error{"unknown tier '" + name.str() + "'; use auto, warp or thread"};
  options.tier = static_cast<Tier>(found - kNames.begin());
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
  options.block = abi::Extent{sizes[0], sizes[1], sizes[2]};
  return {};
}

void disable(Options& options, llvm::StringRef names) {
  for (const llvm::StringRef name : llvm::split(names, ',')) options.stages.disabled.insert(name);
}

Status applyOption(Options& options, int key, const char* value) {
  if (key == kTier) return setTier(options, value);
  if (key == kBlock) return setBlock(options, value);
  if (key == kProbes && llvm::StringRef(value).getAsInteger(10, options.probes)) {
    return Error{"--probes takes a number: the sum of the families in abi/probe.h"};
  }
  if (key == kOutput) options.output = value;
  if (key == kCpu) options.cpu = value;
  if (key == kPasses) options.passes = value;
  if (key == kDisable) disable(options, value);
  if (key == kAsm) options.product = Product::Assembly;
  if (key == kLlvm) options.product = Product::LlvmIr;
  options.stages.dump |= key == kDump;
  options.stages.verify |= key == kVerify;
  options.wantsHelp |= key == kHelp;
  return {};
}

}  // namespace

const char* const kCommonOptionsHelp =
    "  --block X,Y,Z     make code for this block size alone\n"
    "  --cpu NAME        native (the default, or $HEDDLE_CPU), avx512, avx2, baseline, aarch64, or LLVM's name\n"
    "  --disable A,B     skip these optimising stages, besides those in $HEDDLE_JIT_DISABLE\n"
    "  --probes SUM      insert probes: 1 accesses, 2 barriers, 4 control flow, 8 all that the checker needs\n"
    "  --dump            print the IR to stderr after each stage\n"
    "  --verify          check the IR after each stage\n";

Result<Options> parseOptions(std::span<char*> arguments) {
  Options options;
  if (const char* cpu = std::getenv("HEDDLE_CPU"); cpu != nullptr && *cpu != '\0') options.cpu = cpu;
  if (const char* names = std::getenv("HEDDLE_JIT_DISABLE")) disable(options, names);
  while (true) {
    const int key = getopt_long(arguments.size(), arguments.data(), ":o:h", kLongOptions.data(), nullptr);
    if (key == -1) break;
    const std::string word = arguments[optind - 1];
    if (key == '?') return Error{"unknown option '" + word + "'; --help lists the options"};
    if (key == ':') return Error{"the option '" + word + "' needs a value"};
    HEDDLE_TRY(applyOption(options, key, optarg));
  }
  options.operands.assign(arguments.begin() + optind, arguments.end());
  return options;
}

}  // namespace heddle::jit
