#include "api/nvrtc/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.h"
#include "toolchain/cc/compile.h"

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

/// The options that NVRTC has beyond nvcc's, and that change nothing here.
bool isWithoutEffect(std::string_view name) {
  return name.starts_with("pch") || name.starts_with("builtin-") || name.starts_with("device-int") ||
         name.starts_with("device-float") || name == "minimal" || name == "no-source-include" || name == "no-cache";
}

Result<Request> parseRequest(const Words& given) {
  Request request;
  Words words;
  for (const std::string& option : given) {
    const std::string name = option.substr(std::min(option.find_first_not_of('-'), option.size()));
    const size_t space = option.find(' ');
    if (name == "default-device" || name == "device-as-default-execution-space") {
      request.deviceByDefault = true;
    } else if (option.starts_with('-') && space != std::string::npos &&
               compiler::wordsOfOption(option.substr(0, space)) == 2) {
      compiler::append(words, {option.substr(0, space), option.substr(space + 1)});
    } else if (!isWithoutEffect(name)) {
      words.push_back(option);
    }
  }
  Result<compiler::Options> options = compiler::parseOptions(words);
  HEDDLE_TRY(options);
  if (!options->inputs.empty()) return Error{"'" + options->inputs[0].path.string() + "' is not an option"};
  request.options = std::move(*options);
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

Status writeHeaders(const Program& program, const fs::path& folder) {
  for (const auto& [name, text] : program.headers) {
    const fs::path relative = fs::path(name).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") {
      return Error{"the name of a header in memory must be a relative path without '..', which '" + name + "' is not"};
    }
    std::error_code ignored;
    fs::create_directories((folder / relative).parent_path(), ignored);
    HEDDLE_TRY(writeFile(folder / relative, lineDirective(name) + text));
  }
  return {};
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
  HEDDLE_TRY(writeHeaders(program, scratch->path() / "headers"));

  compiler::Options& options = request.options;
  options.goal = compiler::Goal::Ptx;
  options.inputs = {{source}};
  options.output = scratch->path() / "program.ptx";
  options.includes.insert(options.includes.begin(), {"-I", scratch->path() / "headers"});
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
  return {};
}

}  // namespace

nvrtcResult compileProgram(Program& program, const Words& options) {
  program.log.clear();
  program.ptx.clear();
  Result<Request> request = parseRequest(options);
  const Status status = request ? makePtx(program, std::move(*request)) : request.error();
  program.compiled = static_cast<bool>(status);
  if (status) return NVRTC_SUCCESS;
  program.log += "nvrtc: error: " + status.error().message + "\n";
  return request ? NVRTC_ERROR_COMPILATION : NVRTC_ERROR_INVALID_OPTION;
}

}  // namespace heddle::nvrtc
