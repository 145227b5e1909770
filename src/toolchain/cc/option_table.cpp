#include "toolchain/cc/option_table.h"

#include "toolchain/warnings.h"

#include <algorithm>

namespace heddle::compiler {
namespace {

using Text = const std::string&;

Status oneOf(Text value, const Words& allowed) {
  if (std::ranges::count(allowed, value) != 0) return {};
  std::string list;
  for (Text word : allowed) list += (list.empty() ? "" : ", ") + word;
  return Error{"'" + value + "' is not one of " + list};
}

template <Goal goal>
Status stopAt(Options& options, Text) {
  // `-c -ptx` and `-dlink -c` mean the more particular of the two.
  if (goal != Goal::Object || options.goal == Goal::Program) options.goal = goal;
  return {};
}

template <bool Options::* flag>
Status enable(Options& options, Text) {
  options.*flag = true;
  return {};
}

template <std::string Options::* member>
Status store(Options& options, Text value) {
  options.*member = value;
  return {};
}

Status add(Words& to, const Words& words) {
  append(to, words);
  return {};
}

template <Words Options::* member>
Status addWords(Options& options, Text value) {
  return add(options.*member, splitWords(value));
}

Status setBoolean(bool& flag, Text value) {
  flag = value == "true" || value == "1";
  return oneOf(value, {"true", "false", "1", "0"});
}

template <bool MathOptions::* flag>
Status setMath(Options& options, Text value) {
  return setBoolean(options.explicitMath.emplace_back(flag, false).second, value);
}

Status useFastMath(Options& options, Text) {
  options.math = {.fastFunctions = true, .flushToZero = true, .preciseDivision = false, .preciseSquareRoot = false};
  return {};
}

template <bool withSystemHeaders, bool only>
Status wantDependencies(Options& options, Text) {
  options.dependencies.wanted = true;
  options.dependencies.withSystemHeaders = withSystemHeaders;
  if (only) options.goal = Goal::Dependencies;
  return {};
}

template <std::string DependencyOptions::* member>
Status storeDependency(Options& options, Text value) {
  options.dependencies.*member = value;
  return {};
}

Status wantPhonyTargets(Options& options, Text) {
  options.dependencies.phonyTargets = true;
  return {};
}

template <bool relocatable>
Status compileDevice(Options& options, Text value) {
  options.relocatable = relocatable;
  return stopAt<Goal::Object>(options, value);
}

Status addCode(Options& options, Text value) {
  const auto named = parseArchitectures(value);
  HEDDLE_TRY(named);
  if (!value.starts_with("compute_")) options.realArchitectures.insert(named->begin(), named->end());
  return {};
}

Status addArchitecture(Options& options, Text value) {
  const auto named = parseArchitectures(value);
  HEDDLE_TRY(named);
  options.architectures.insert(named->begin(), named->end());
  return addCode(options, value);
}

/// arch=compute_80,code=[compute_80,sm_86], where quotes may stand for the brackets.
Status generateCode(Options& options, Text value) {
  std::string text = value;
  std::ranges::replace_if(text, [](char c) { return std::string_view("=,[]\"'\\").find(c) != std::string::npos; }, ' ');
  const Words words = splitWords(text);
  if (std::ranges::count(words, "arch") == 0) return Error{"'" + value + "' is not of the form arch=ARCH,code=CODE"};
  bool isCode = false;
  for (Text word : words) {
    if (word == "arch" || word == "code") {
      isCode = word == "code";
    } else {
      HEDDLE_TRY(isCode ? addCode(options, word) : addArchitecture(options, word));
    }
  }
  return {};
}

Status setStandard(Options& options, Text value) {
  options.standard = value;
  const std::string year = value.substr(value.rfind('+') + 1);
  if (oneOf(year, {"98", "03", "0x", "11", "14", "17", "20", "23"})) return {};
  return oneOf(value, {"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"});
}

Status setLanguage(Options& options, Text value) {
  options.language = value;
  return oneOf(value, {"cu", "c++", "c"});
}

Status setRuntime(Options& options, Text value) {
  options.runtime = value;
  return oneOf(value, {"static", "shared", "none"});
}

Status setDefaultStream(Options& options, Text value) {
  if (value == "per-thread") options.macros.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  return oneOf(value, {"legacy", "null", "per-thread"});
}

enum class Treatment : uint8_t { Suppress, Warn, Fail };

template <Treatment treatment>
Status treatWarning(Options& options, Text numberOrName) {
  const std::string group(groupOfWarning(numberOrName));
  if (group.empty()) return {};
  if (treatment == Treatment::Warn) return add(options.frontEndFlags, {"-W" + group, "-Wno-error=" + group});
  return add(options.frontEndFlags, {(treatment == Treatment::Suppress ? "-Wno-" : "-Werror=") + group});
}

/// Of the options of nvcc's own front end, only --diag_suppress=177,550 means anything here.
Status addFrontEndOption(Options& options, Text value) {
  std::string text = value;
  std::ranges::replace_if(text, [](char c) { return c == '=' || c == ','; }, ' ');
  bool suppresses = false;
  for (Text word : splitWords(text)) {
    if (word.starts_with('-')) suppresses = word == "--diag_suppress";
    if (suppresses) HEDDLE_TRY(treatWarning<Treatment::Suppress>(options, word));
  }
  return {};
}

Status failOnWarnings(Options& options, Text kind) {
  Words errors;
  for (const Warning& warning : kWarnings) {
    if (kind == "all-warnings" && warning.mayFailBuild) errors.push_back("-Werror=" + std::string(warning.group));
  }
  if (kind == "cross-execution-space-call") errors = {"-Werror=" + std::string(kHostCallWarning)};
  if (kind == "reorder" || kind == "deprecated-declarations") errors = {"-Werror=" + kind};
  // Before the options that suppress a warning, which hold in any order.
  options.frontEndFlags.insert(options.frontEndFlags.begin(), errors.begin(), errors.end());
  return oneOf(kind, {"all-warnings", "cross-execution-space-call", "reorder", "deprecated-declarations",
                      "default-stream-launch", "missing-launch-bounds", "ext-lambda-captures-this"});
}

Status traceDeviceTime(Options& options, Text file) {
  if (file == "-") return Error{"name the file to write"};
  return add(options.deviceFlags, {"-Xclang", "-ftime-trace=" + file + (file.ends_with(".json") ? "" : ".json")});
}

Status useLinkerScript(Options&, Text value) {
  if (value == "gen-lcs") return Error{"heddle's objects need no linker script; leave the option out"};
  return oneOf(value, {"use-lcs", "gen-lcs"});
}

Status refuse(Options&, Text) { return Error{"heddle does not make this form of code; use -ptx, -fatbin or -c"}; }

using enum Takes;

// clang-format off
constexpr OptionRow kOptions[] = {
    {"compile", "c", Nothing, stopAt<Goal::Object>, "Compile each source file to an object"},
    {"device-c", "dc", Nothing, compileDevice<true>, "The same as -rdc=true -c"},
    {"device-w", "dw", Nothing, compileDevice<false>, "The same as -rdc=false -c"},
    {"device-link", "dlink", Nothing, stopAt<Goal::DeviceLink>, "Link relocatable device code into an object"},
    {"no-device-link", "nodlink", Nothing, enable<&Options::skipDeviceLink>, "Link without a device link"},
    {"lib", "lib", Nothing, stopAt<Goal::Library>, "Make a static library"},
    {"link", "link", Nothing, stopAt<Goal::Program>, "Compile and link (the default)"},
    {"relocatable-link", "r", Nothing, enable<&Options::partialLink>, "Link objects into one object"},
    {"shared", "shared", Nothing, enable<&Options::shared>, "Make a shared library"},
    {"run", "run", Nothing, stopAt<Goal::Run>, "Compile, link and run"},
    {"run-args", "run-args", List, addWords<&Options::runArguments>, "The arguments for -run"},
    {"ptx", "ptx", Nothing, stopAt<Goal::Ptx>, "Write the device code as PTX"},
    {"cubin", "cubin", Nothing, stopAt<Goal::Cubin>, "Write PTX under a cubin's name; every driver loads it"},
    {"fatbin", "fatbin", Nothing, stopAt<Goal::FatBinary>, "Write the device code as a fat binary"},
    {"preprocess", "E", Nothing, stopAt<Goal::Preprocessed>, "Preprocess only"},
    {"generate-dependencies", "M", Nothing, wantDependencies<true, true>, "Write a rule for make"},
    {"generate-nonsystem-dependencies", "MM", Nothing, wantDependencies<false, true>, "The same, without system headers"},
    {"generate-dependencies-with-compile", "MD", Nothing, wantDependencies<true, false>, "Compile, and write a rule for make"},
    {"generate-nonsystem-dependencies-with-compile", "MMD", Nothing, wantDependencies<false, false>, "The same, without system headers"},
    {"dependency-output", "MF", Value, storeDependency<&DependencyOptions::file>, "The file for that rule"},
    {"dependency-target-name", "MT", Value, storeDependency<&DependencyOptions::target>, "The target of that rule"},
    {"generate-dependency-targets", "MP", Nothing, wantPhonyTargets, "Add an empty rule for each header"},
    {"output-file", "o", Value, store<&Options::output>, "The file to write"},
    {"output-directory", "odir", Value, store<&Options::outputFolder>, "The folder to write in"},
    {"x", "x", Value, setLanguage, "The language of the source files: cu, c++ or c"},
    {"std", "std", Value, setStandard, "The C++ standard; the default is c++17"},
    {"define-macro", "D", List, [](Options& o, Text v) { return add(o.macros, {"-D" + v}); }, "Define a macro"},
    {"undefine-macro", "U", List, [](Options& o, Text v) { return add(o.macros, {"-U" + v}); }, "Undefine a macro"},
    {"include-path", "I", List, [](Options& o, Text v) { return add(o.includes, {"-I", v}); }, "Search a folder for headers"},
    {"system-include", "isystem", List, [](Options& o, Text v) { return add(o.includes, {"-isystem", v}); }, "Search a folder for system headers"},
    {"pre-include", "include", List, [](Options& o, Text v) { return add(o.includes, {"-include", v}); }, "Include a header first"},
    {"library", "l", List, [](Options& o, Text v) { return add(o.libraries, {v}); }, "Link a library"},
    {"library-path", "L", List, [](Options& o, Text v) { return add(o.libraryFolders, {v}); }, "Search a folder for libraries"},
    {"cudart", "cudart", Value, setRuntime, "Link the runtime as static (the default), shared or none"},
    {"compiler-bindir", "ccbin", Value, store<&Options::hostCompiler>, "The compiler of C and C++ files, which also links"},
    {"archiver-binary", "arbin", Value, store<&Options::archiver>, "The program that makes a static library"},
    {"archive-options", "Xarchive", List, addWords<&Options::archiverFlags>, "Options for that program"},
    {"compiler-options", "Xcompiler", List, addWords<&Options::hostFlags>, "Options for host code"},
    {"linker-options", "Xlinker", List, addWords<&Options::linkerFlags>, "Options for the linker"},
    {"ptxas-options", "Xptxas", List, addWords<&Options::assemblerFlags>, "Options for ptxas, where it is installed"},
    {"maxrregcount", "maxrregcount", Value, [](Options& o, Text v) { return add(o.assemblerFlags, {"-maxrregcount=" + v}); }, "Limit the registers that ptxas uses"},
    {"resource-usage", "res-usage", Nothing, [](Options& o, Text) { return add(o.assemblerFlags, {"-v"}); }, "Print what each kernel uses"},
    {"optimize", "O", Value, [](Options& o, Text v) { return add(o.hostFlags, {"-O" + v}); }, "Optimise host code; device code always is"},
    {"debug", "g", Nothing, [](Options& o, Text) { return add(o.hostFlags, {"-g"}); }, "Debug information for host code"},
    {"profile", "pg", Nothing, [](Options& o, Text) { return add(o.hostFlags, {"-pg"}); }, "Instrument host code for gprof"},
    {"device-debug", "G", Nothing, enable<&Options::deviceDebug>, "Debug information for device code"},
    {"gpu-architecture", "arch", Value, addArchitecture, "The GPU to compile for; the default is sm_75"},
    {"gpu-code", "code", List, addCode, "The GPUs to assemble for"},
    {"generate-code", "gencode", Value, generateCode, "Add an image: arch=compute_80,code=sm_80"},
    {"relocatable-device-code", "rdc", Value, [](Options& o, Text v) { return setBoolean(o.relocatable, v); }, "Let device code refer to other files"},
    {"use_fast_math", "use_fast_math", Nothing, useFastMath, "Fast and less exact float functions, division and square root"},
    {"ftz", "ftz", Value, setMath<&MathOptions::flushToZero>, "Flush subnormal floats to zero"},
    {"prec-div", "prec-div", Value, setMath<&MathOptions::preciseDivision>, "Round float division correctly"},
    {"prec-sqrt", "prec-sqrt", Value, setMath<&MathOptions::preciseSquareRoot>, "Round float square roots correctly"},
    {"fmad", "fmad", Value, setMath<&MathOptions::fuseMultiplyAdd>, "Fuse multiplications and additions"},
    {"default-stream", "default-stream", Value, setDefaultStream, "legacy or per-thread"},
    {"disable-warnings", "w", Nothing, enable<&Options::silenceWarnings>, "Print no warnings"},
    {"Werror", "Werror", List, failOnWarnings, "Make errors of all-warnings, cross-execution-space-call, reorder or deprecated-declarations"},
    {"diag-suppress", "diag-suppress", List, treatWarning<Treatment::Suppress>, "Leave out the warning that has this number in nvcc"},
    {"diag-warn", "diag-warn", List, treatWarning<Treatment::Warn>, "Keep it a warning"},
    {"diag-error", "diag-error", List, treatWarning<Treatment::Fail>, "Make it an error"},
    {"cudafe-options", "Xcudafe", Value, addFrontEndOption, "Takes --diag_suppress=NUMBER, and ignores the rest"},
    {"Wreorder", "Wreorder", Nothing, [](Options& o, Text) { return add(o.frontEndFlags, {"-Wreorder"}); }, "Warn of members that are initialised out of order"},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing, [](Options& o, Text) { return treatWarning<Treatment::Suppress>(o, "deprecated_entity"); }, "Do not warn of deprecated names"},
    {"ftemplate-depth", "ftemplate-depth", Value, [](Options& o, Text v) { return add(o.frontEndFlags, {"-ftemplate-depth=" + v}); }, "Limit the nesting of instantiations"},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Value, [](Options& o, Text v) { return add(o.frontEndFlags, {"-ftemplate-backtrace-limit=" + v}); }, "Limit the instantiations that an error lists"},
    {"fdevice-time-trace", "fdevice-time-trace", Value, traceDeviceTime, "Write a trace of where the device side's front end spends its time"},
    {"clean-targets", "clean", Nothing, enable<&Options::clean>, "Remove what the same command would make"},
    {"keep", "keep", Nothing, enable<&Options::keep>, "Keep the file of each stage"},
    {"save-temps", "save-temps", Nothing, enable<&Options::keep>, "The same as --keep"},
    {"keep-dir", "keep-dir", Value, store<&Options::keepFolder>, "The folder for those files"},
    {"dryrun", "dryrun", Nothing, enable<&Options::dryRun>, "Print the stages, and run none"},
    {"verbose", "v", Nothing, enable<&Options::verbose>, "Print the stages as they run"},
    {kOptionsFile, "optf", List, nullptr, "Read options from a file"},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing, enable<&Options::forwardUnknown>, "Treat unknown options as -Xcompiler's"},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, enable<&Options::forwardUnknown>, "The same"},
    {"forward-unknown-opts", "forward-unknown-opts", Nothing, enable<&Options::forwardUnknown>, "The same"},
    {"list-gpu-arch", "arch-ls", Nothing, stopAt<Goal::ListVirtualArchitectures>, "List the compute_ architectures"},
    {"list-gpu-code", "code-ls", Nothing, stopAt<Goal::ListRealArchitectures>, "List the sm_ architectures"},
    {"version", "V", Nothing, stopAt<Goal::Version>, "Print the version"},
    {"help", "h", Nothing, stopAt<Goal::Help>, "Print this list"},
    {"extended-lambda", "extended-lambda", Nothing, [](Options& o, Text) { return add(o.macros, {"-D__CUDACC_EXTENDED_LAMBDA__=1"}); }, "Define __CUDACC_EXTENDED_LAMBDA__; such lambdas always work"},
    {"expt-extended-lambda", "expt-extended-lambda", Nothing, [](Options& o, Text) { return add(o.macros, {"-D__CUDACC_EXTENDED_LAMBDA__=1"}); }, "The same"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, [](Options& o, Text) { return add(o.macros, {"-D__CUDACC_RELAXED_CONSTEXPR__=1"}); }, "Define __CUDACC_RELAXED_CONSTEXPR__; such calls always work"},
    {"cuda", "cuda", Nothing, refuse},
    {"optix-ir", "optix-ir", Nothing, refuse},
    {"ltoir", "ltoir", Nothing, refuse},
    {"compile-as-tools-patch", "astoolspatch", Nothing, refuse},
    {"host-linker-script", "hls", Value, useLinkerScript},

    // What heddle always does, and what tunes only NVIDIA's own tools.
    {"generate-line-info", "lineinfo"}, {"dlink-time-opt", "dlto"}, {"lto", "lto"}, {"gen-opt-lto", "gen-opt-lto"},
    {"m64", "m64"}, {"restrict", "restrict"}, {"source-in-ptx", "src-in-ptx"}, {"keep-device-functions", "keep-device-functions"},
    {"extra-device-vectorization", "extra-device-vectorization"}, {"extensible-whole-program", "ewp"},
    {"allow-unsupported-compiler", "allow-unsupported-compiler"}, {"no-compress", "no-compress"},
    {"no-host-device-initializer-list", "nohdinitlist"}, {"no-host-device-move-forward", "nohdmoveforward"},
    {"no-exceptions", "noeh"}, {"no-align-double", "no-align-double"}, {"use-local-env", "use-local-env"},
    {"dont-use-profile", "noprof"}, {"objdir-as-tempdir", "objtemp"}, {"display-error-number", "err-no"},
    {"no-display-error-number", "no-err-no"}, {"augment-host-linker-script", "aug-hls"},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets"},
    {"Wdefault-stream-launch", "Wdefault-stream-launch"}, {"Wmissing-launch-bounds", "Wmissing-launch-bounds"},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this"}, {"ptxas-warn-on-spills", "warn-spills"},
    {"machine", "m", Value}, {"threads", "t", Value}, {"split-compile", "split-compile", Value},
    {"split-compile-extended", "split-compile-extended", Value}, {"dopt", "dopt", Value},
    {"Ofast-compile", "Ofc", Value}, {"cudadevrt", "cudadevrt", Value}, {"compress-mode", "compress-mode", Value},
    {"nvlink-options", "Xnvlink", Value},
    {"fatbin-options", "Xfatbin", Value}, {"cicc-options", "Xcicc", Value},
    {"brief-diagnostics", "brief-diag", Value},
    {"target-directory", "target-dir", Value}, {"libdevice-directory", "ldir", Value}, {"time", "time", Value},
    {"fdevice-syntax-only", "fdevice-syntax-only"}, {"relocatable-ptx", "reloc-ptx"}, {"jobserver", "jobserver"},
    {"device-stack-protector", "device-stack-protector", Value}, {"sanitize", "sanitize", Value},
    {"force-cl-env-setup", "force-cl-env-setup"}, {"qpp-config", "qpp-config", Value}, {"drive-prefix", "dp", Value},
    {"input-drive-prefix", "idp", Value}, {"dependency-drive-prefix", "ddp", Value},
    {"optimization-info", "opt-info", Value}, {"jump-table-density", "jtd", Value}, {"frandom-seed", "frandom-seed", Value},
    {"static-global-template-stub", "static-global-template-stub", Value}, {"entries", "e", Value},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Value},
};
// clang-format on

}  // namespace

std::span<const OptionRow> optionTable() { return kOptions; }

}  // namespace heddle::compiler
