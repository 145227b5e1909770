#include "toolchain/cc/clang_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/installation.h"
#include "toolchain/cc/bundle.h"
#include "toolchain/cc/tools.h"
#include "toolchain/marks.h"
#include "toolchain/warnings.h"

namespace heddle::compiler {
namespace {

bool startsWithAny(const std::string& word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// Whether heddle's headers or the standard library's may test the macro that this -D or -U names.
bool headersMayTest(const std::string& flag) { return startsWithAny(flag.substr(2), {"_", "CU", "NDEBUG", "HEDDLE"}); }

Words searchFlags(const Options& options) {
  Words flags;
  for (size_t at = 0; at < options.includes.size(); at += 2) {
    if (!isInForeignToolkit(options.includes[at + 1])) append(flags, {options.includes[at], options.includes[at + 1]});
  }
  return flags;
}

Words toolkitMacros(const Options& options) {
  Words macros = {"-D__NVCC__",
                  fmt::format("-D__CUDACC_VER_MAJOR__={}", kCudaMajor),
                  fmt::format("-D__CUDACC_VER_MINOR__={}", kCudaMinor),
                  "-D__CUDACC_VER_BUILD__=0",
                  fmt::format("-D__CUDA_API_VER_MAJOR__={}", kCudaMajor),
                  fmt::format("-D__CUDA_API_VER_MINOR__={}", kCudaMinor),
                  "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1"};
  // Thrust and CUB would otherwise compile every algorithm for launching from a kernel too.
  if (options.relocatable) append(macros, {"-D__CUDACC_RDC__", "-DCUB_DISABLE_CDP"});
  if (options.deviceDebug) macros.emplace_back("-D__CUDACC_DEBUG__");
  return macros;
}

std::string architectureList(const Options& options) {
  std::set<unsigned> numbers;
  for (const Architecture& architecture : options.architectures) numbers.insert(architecture.number);
  std::string list;
  for (const unsigned number : numbers) list += fmt::format("{}{}0", list.empty() ? "" : ",", number);
  return list;
}

/// What nvcc and GCC let pass, and clang by default does not.
const Words kLeniency = {"-Wno-c++11-narrowing",
                         "-Wno-register",
                         "-Wno-reserved-user-defined-literal",
                         "-Wno-invalid-source-encoding",
                         "-Wno-non-pod-varargs",
                         "-Wno-enum-constexpr-conversion",
                         "-Wno-missing-template-arg-list-after-template-kw",
                         "-Wno-address-of-temporary",
                         "-Wno-dynamic-exception-spec",
                         "-Wno-invalid-constexpr",
                         "-Wno-invalid-noreturn",
                         "-Wno-vla-cxx-extension",
                         "-Wno-unknown-pragmas",
                         "-Wno-pass-failed",
                         "-Wno-cuda-compat",
                         "-Wno-unknown-cuda-version",
                         "-Wno-unknown-warning-option",
                         "-Wno-ignored-optimization-argument",
                         "-Wno-linker-warnings"};

/// nvcc's own, and that of a variable which is never set. The second kind of that is usual before a shuffle.
Words defaultWarnings() {
  Words flags;
  for (const Warning& warning : kWarnings) {
    if (warning.isOffInClang) flags.push_back("-W" + std::string(warning.group));
  }
  append(flags, {"-Wno-sometimes-uninitialized", "-Wno-unused-const-variable"});
  return flags;
}

/// What comes after the options of -Xcompiler.
void addWarningFlags(ClangFlags& flags, const Options& options) {
  append(flags.particular, kLeniency);
  append(flags.particular, options.frontEndFlags);
  if (options.silenceWarnings) flags.particular.emplace_back("-w");
}

ClangFlags commonFlags(const Session& session, Architecture architecture) {
  const Options& options = session.options();
  ClangFlags flags;
  flags.language = {llvmFile("bin/clang++"), "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
                    "--cuda-gpu-arch=" + architecture.forClang().name(), "--cuda-feature=+ptx85", "-Qunused-arguments",
                    "-Xclang", "-target-sdk-version=12.0", "-Xclang", "-fcuda-allow-variadic-functions",
                    "-std=" + (options.standard.empty() ? "gnu++17" : options.standard),
                    // Later versions mangle some templates as GCC does not.
                    "-fclang-abi-compat=17", "-fno-strict-return", "-gline-tables-only",
                    "-fplugin=" + pluginFile().string(), "-isystem", toolkitFolder() / "include", "-isystem",
                    toolkitFolder() / "cccl", "-D__CUDACC__", "-D__CUDA_ARCH_LIST__=" + architectureList(options)};
  append(flags.language, toolkitMacros(options));
  append(flags.language, session.hostCompilerMacros());
  append(flags.language, standardHeaderFlags(options));
  // Lanes pass unset variables to a shuffle that reads only one lane's. Clang would take that for unreachable code.
  append(flags.language, {"-Xclang", "-no-enable-noundef-analysis"});
  if (options.relocatable) flags.language.emplace_back("-fgpu-rdc");
  flags.particular = {"-include", toolkitFolder() / "include/cuda_runtime.h"};
  append(flags.particular, searchFlags(options));
  append(flags.particular, defaultWarnings());
  for (const std::string& macro : options.macros) {
    (headersMayTest(macro) ? flags.language : flags.particular).push_back(macro);
  }
  if (session.coloured()) flags.particular.emplace_back("-fcolor-diagnostics");
  return flags;
}

void addHostFlag(ClangFlags& flags, const std::string& flag) {
  const bool isOwnMacro = startsWithAny(flag, {"-D", "-U"}) && flag.size() > 2 && !headersMayTest(flag);
  (isOwnMacro || flag.starts_with("-W") ? flags.particular : flags.language).push_back(flag);
}

Words markFunctions(const std::string& attribute) {
  return {"-Xclang", "-default-function-attr", "-Xclang", attribute};
}

Words mathFlags(const MathOptions& math) {
  // Without errno, clang makes intrinsics of the math functions, which have no instructions.
  Words flags = {"-fmath-errno", math.fuseMultiplyAdd ? "-ffp-contract=fast" : "-ffp-contract=off"};
  const auto mark = [&](const char* attribute) { append(flags, markFunctions(attribute)); };
  if (math.flushToZero) flags.emplace_back("-fgpu-flush-denormals-to-zero");
  if (math.fastFunctions) flags.emplace_back("-D__USE_FAST_MATH__");
  if (math.fastFunctions) mark(kFastFunctions);
  if (!math.preciseDivision) mark(kApproximateDivision);
  if (!math.preciseSquareRoot) mark(kApproximateSquareRoot);
  if (!math.fuseMultiplyAdd) mark(kNoFusion);
  return flags;
}

/// Clang's complaints about the flags. Asking costs a process, so it is not done for the everyday ones.
std::string complaintsAbout(const Words& flags) {
  const auto isEveryday = [](const std::string& flag) {
    return !startsWithAny(flag, {"-f", "-m", "--"}) || flag == "-fPIC" || flag == "-fPIE" || flag == "-fopenmp";
  };
  if (std::ranges::all_of(flags, isEveryday)) return {};
  Command probe = {llvmFile("bin/clang++"), "-###", "-Qunused-arguments", "-c", "-x", "c++", "/dev/null"};
  append(probe, flags);
  const Result<ProcessResult> result = runProcess(probe);
  return result && !result->succeeded() ? result->err : "";
}

}  // namespace

ClangFlags deviceFlags(const Session& session, Architecture architecture) {
  const Options& options = session.options();
  ClangFlags flags = commonFlags(session, architecture);
  append(flags.language, {"--cuda-device-only", "-O3", "-fno-delete-null-pointer-checks", "-fno-strict-aliasing",
                          "-fno-finite-loops", "-fno-builtin-malloc", "-fno-discard-value-names"});
  append(flags.language, architecture.macros());
  append(flags.language, markFunctions(kTarget + ("=" + architecture.name())));
  append(flags.language, mathFlags(options.math));
  if (options.deviceDebug) append(flags.language, {"-g", "-fstandalone-debug", "--cuda-noopt-device-debug"});
  // As with nvcc, the device side is preprocessed with the host's options.
  for (size_t at = 0; at < options.hostFlags.size(); ++at) {
    const std::string& flag = options.hostFlags[at];
    if (flag == "-fopenmp") flags.language.emplace_back("-D_OPENMP=201511");
    // The host side does not read kernels, so their warnings come from here. Under nvcc, GCC never sees them.
    if (flag == "-Wall" || flag.starts_with("-Wno-")) flags.particular.push_back(flag);
    if (!startsWithAny(flag, {"-D", "-U", "-I", "-isystem", "-include", "-std=", "-fsigned-char", "-funsigned-char"}))
      continue;
    addHostFlag(flags, flag);
    const bool valueFollows = flag.size() == 2 || flag == "-isystem" || flag == "-include";
    if (valueFollows && ++at < options.hostFlags.size()) flags.language.push_back(options.hostFlags[at]);
  }
  append(flags.particular, {"-Wno-error=return-mismatch", "-Wno-missing-braces"});
  addWarningFlags(flags, options);
  append(flags.particular, options.deviceFlags);
  return flags;
}

ClangFlags hostFlags(Session& session, Architecture architecture) {
  const Options& options = session.options();
  ClangFlags flags = commonFlags(session, architecture);
  // Programs whose integers overflow work by luck with GCC, and clang would take that luck away.
  append(flags.language, {"--cuda-host-only", "-fwrapv"});
  const std::string complaints = complaintsAbout(options.hostFlags);
  for (const std::string& flag : options.hostFlags) {
    // Code that is clean under GCC's warnings need not be under clang's, and its bitcode would not link with GCC's.
    if (startsWithAny(flag, {"-Werror", "-pedantic-errors", "-flto"})) continue;
    if (complaints.find("'" + flag + "'") == std::string::npos) {
      addHostFlag(flags, flag);
    } else if (!options.silenceWarnings) {
      session.print("heddle: warning: clang, which compiles the host code of .cu files, has no " + flag + "\n");
    }
  }
  addWarningFlags(flags, options);
  // GCC's groups of warnings leave these out.
  append(flags.particular, {"-Wno-missing-braces", "-Wno-c++98-compat-extra-semi"});
  // Kernels may use what looks unused here.
  append(flags.particular, {"-Wno-unused", "-Wno-unneeded-internal-declaration"});
  return flags;
}

Command plainSourceFlags(const Options& options, Language language) {
  Command command = {hostCompiler(options, language), "-x", language == Language::C ? "c" : "c++"};
  if (language == Language::Cxx && !options.standard.empty()) command.push_back("-std=" + options.standard);
  append(command, toolkitMacros(options));
  append(command, options.macros);
  append(command, searchFlags(options));
  append(command, {"-isystem", toolkitFolder() / "include", "-isystem", toolkitFolder() / "cccl"});
  command.emplace_back("-g1");  // Line tables, so that reports name host lines here as they do in .cu files.
  append(command, options.hostFlags);
  if (options.silenceWarnings) command.emplace_back("-w");
  return command;
}

Words dependencyFlags(const DependencyOptions& dependencies, const std::string& target, const std::string& file) {
  Words flags = {dependencies.withSystemHeaders ? "-MD" : "-MMD", "-MF", file};
  append(flags, dependencies.target.empty() ? Words{"-MQ", target} : Words{"-MT", dependencies.target});
  return flags;
}

}  // namespace heddle::compiler
