#include "api/nvrtc/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.h"
#include "toolchain/cc/compile.h"
#include "toolchain/plugin_arguments.h"

namespace heddle::nvrtc {
namespace {

namespace fs = std::filesystem;
using compiler::Words;

/// Each name expression becomes a variable of this name and a number, which PTX initialises with the symbol.
constexpr std::string_view kNameVariable = "__heddle_name_";

struct Request {
  compiler::Options options;
  bool deviceByDefault = false;
};

/// The options of nvcc that NVRTC has too, by their long names.
constexpr std::string_view kSharedOptions[] = {"define-macro",
                                               "undefine-macro",
                                               "include-path",
                                               "pre-include",
                                               "std",
                                               "gpu-architecture",
                                               "device-c",
                                               "device-w",
                                               "relocatable-device-code",
                                               "extensible-whole-program",
                                               "device-debug",
                                               "generate-line-info",
                                               "dopt",
                                               "Ofast-compile",
                                               "ptxas-options",
                                               "maxrregcount",
                                               "ftz",
                                               "prec-sqrt",
                                               "prec-div",
                                               "fmad",
                                               "use_fast_math",
                                               "extra-device-vectorization",
                                               "dlink-time-opt",
                                               "gen-opt-lto",
                                               "optix-ir",
                                               "jump-table-density",
                                               "disable-warnings",
                                               "restrict",
                                               "optimization-info",
                                               "display-error-number",
                                               "no-display-error-number",
                                               "diag-error",
                                               "diag-suppress",
                                               "diag-warn",
                                               "brief-diagnostics",
                                               "time",
                                               "split-compile",
                                               "fdevice-syntax-only",
                                               "fdevice-time-trace",
                                               "device-stack-protector",
                                               "frandom-seed",
                                               "Werror",
                                               "Wreorder",
                                               "Wno-deprecated-declarations",
                                               "Wno-deprecated-gpu-targets",
                                               "ftemplate-depth",
                                               "ftemplate-backtrace-limit",
                                               "machine",
                                               "m64",
                                               "source-in-ptx"};

/// The starts of the names of NVRTC's own options that change nothing here.
constexpr std::string_view kOptionsWithoutEffect[] = {"pch",
                                                      "create-pch",
                                                      "use-pch",
                                                      "instantiate-templates-in-pch",
                                                      "builtin-",
                                                      "device-int",
                                                      "device-float",
                                                      "minimal",
                                                      "no-source-include",
                                                      "no-cache",
                                                      "modify-stack-limit",
                                                      "version-ident",
                                                      "dQ"};

Result<Request> parseRequest(const Words& given) {
  Request request;
  Words words = {"-D__CUDACC_RTC__"};
  bool isValue = false;
  for (const std::string& option : given) {
    const std::string name = option.substr(std::min(option.find_first_not_of('-'), option.size()));
    const std::string first = option.substr(0, option.find(' '));
    const bool isShared =
        std::ranges::any_of(kSharedOptions, [&](auto known) { return compiler::isOption(first, known); });
    if (std::exchange(isValue, false)) {
      words.push_back(option);
    } else if (name == "default-device" || name == "device-as-default-execution-space") {
      request.deviceByDefault = true;
    } else if (name == "builtin-initializer-list=false") {
      words.emplace_back("-D__HEDDLE_NO_INITIALIZER_LIST");
    } else if (name.starts_with("warning-as-error=")) {
      words.push_back("-Werror" + name.substr(name.find('=')));
    } else if (isShared && compiler::wordsOfOption(first) == 2) {
      words.push_back(first);
      isValue = first == option;
      if (!isValue) words.push_back(option.substr(first.size() + 1));
    } else if (isShared) {
      words.push_back(option);
    } else if (std::ranges::none_of(kOptionsWithoutEffect, [&](auto start) { return name.starts_with(start); })) {
      return Error{"'" + option + "' is not an option of NVRTC"};
    }
  }
  HEDDLE_LET(options, compiler::parseOptionsAlone(words));
  request.options = std::move(options);
  const std::string_view unqualified =
      request.deviceByDefault ? compiler::kDefaultDeviceArgument : compiler::kRefuseHostArgument;
  compiler::append(request.options.deviceFlags, {"-Xclang", "-plugin-arg-heddle", "-Xclang", std::string(unqualified)});
  return request;
}

std::string lineDirective(const std::string& name) {
  std::string directive = "#line 1 \"";
  for (const char c : name) directive += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return directive + "\"\n";
}

std::string mainText(const Program& program, bool deviceByDefault) {
  std::string text = lineDirective(program.name) + program.source + "\n\n";
  if (deviceByDefault)
    text = "#pragma clang force_cuda_host_device begin\n" + text + "#pragma clang force_cuda_host_device end\n";
  text += lineDirective("name expressions");
  size_t number = 0;
  for (const auto& [expression, symbol] : program.loweredNames) {
    text += fmt::format("__device__ const void* {}{} = (const void*)({});\n", kNameVariable, number++, expression);
  }
  return text;
}

/// Gives the folder to search for them.
Result<fs::path> writeHeaders(const Program& program, const fs::path& scratch, compiler::Options& options) {
  // It lies so deep that no name leads out of the scratch folder.
  fs::path folder = scratch / "headers";
  ptrdiff_t depth = 0;
  for (const auto& [name, text] : program.headers) {
    const fs::path path = fs::path(name).lexically_normal();
    for (; depth < std::count(path.begin(), path.end(), ".."); ++depth) folder /= "_";
  }
  std::error_code ignored;
  for (const auto& [name, text] : program.headers) {
    const fs::path path = fs::path(name).lexically_normal();
    if (!path.has_filename()) return Error{"'" + name + "' is not the name of a header"};
    const fs::path file = ((path.is_absolute() ? scratch / "root" : folder) / path.relative_path()).lexically_normal();
    fs::create_directories(file.parent_path(), ignored);
    HEDDLE_TRY(writeFile(file, lineDirective(name) + text));
    if (path.is_absolute())
      compiler::append(options.deviceFlags, {"-Xclang", "-remap-file", "-Xclang", name + ";" + file.string()});
  }
  fs::create_directories(folder, ignored);
  return folder;
}

/// Takes out of the PTX the line `.global .u64 __heddle_name_0 = SYMBOL;`, or `= generic(SYMBOL);`, and gives SYMBOL.
std::string takeSymbol(std::string& ptx, size_t number) {
  const std::string opening = fmt::format(" {}{} = ", kNameVariable, number);
  const size_t found = ptx.find(opening);
  if (found == std::string::npos) return {};
  const size_t end = ptx.find(';', found);
  std::string symbol = ptx.substr(found + opening.size(), end - found - opening.size());
  const size_t line = ptx.rfind('\n', found);
  ptx.erase(line, end + 1 - line);
  const size_t bracket = symbol.find('(');
  return bracket == std::string::npos ? symbol : symbol.substr(bracket + 1, symbol.find(')') - bracket - 1);
}

Status makePtx(Program& program, Request request) {
  const Result<ScratchFolder> scratch = ScratchFolder::create();
  HEDDLE_TRY(scratch);
  const fs::path source = scratch->path() / "program.cu";
  HEDDLE_TRY(writeFile(source, mainText(program, request.deviceByDefault)));
  compiler::Options& options = request.options;
  HEDDLE_LET(headers, writeHeaders(program, scratch->path(), options));

  options.goal = compiler::Goal::Ptx;
  options.inputs = {{source}};
  options.output = scratch->path() / "program.ptx";
  options.includes.insert(options.includes.begin(), {"-I", headers});
  compiler::append(options.includes, {"-I", (fs::path(".") / program.name).parent_path()});
  HEDDLE_TRY(compiler::compile(options, {[&](std::string_view text) { program.log += text; }}));
  Result<std::string> ptx = readFile(options.output);
  HEDDLE_TRY(ptx);

  size_t number = 0;
  for (auto& [expression, symbol] : program.loweredNames) {
    symbol = takeSymbol(*ptx, number++);
    if (symbol.empty()) return Error{"'" + expression + "' is neither a kernel nor the address of a variable"};
  }
  program.ptx = std::move(*ptx);
  if (!options.realArchitectures.empty()) program.cubin = program.ptx;
  return {};
}

}  // namespace

nvrtcResult compileProgram(Program& program, const Words& options) {
  program.log.clear();
  program.ptx.clear();
  program.cubin.clear();
  Result<Request> request = parseRequest(options);
  const Status status = request ? makePtx(program, std::move(*request)) : request.error();
  program.compiled = static_cast<bool>(status);
  if (status) return NVRTC_SUCCESS;
  program.log += "nvrtc: error: " + status.error().message + "\n";
  return request ? NVRTC_ERROR_COMPILATION : NVRTC_ERROR_INVALID_OPTION;
}

}  // namespace heddle::nvrtc
