// The toolkit's `ptxas`, for compilers such as Triton's and XLA that run it and hand the result to the driver. The CPU
// device runs PTX, so what this writes in place of machine code is the PTX itself.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "cli/commands.h"
#include "ptx/module.h"
#include "support/files.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

/// Those whose value may be the next word. They, and all flags, concern machine code alone.
constexpr std::array<std::string_view, 22> kPtxasOptionsWithValue = {"-arch",
                                                                     "--gpu-name",
                                                                     "-O",
                                                                     "--opt-level",
                                                                     "-maxrregcount",
                                                                     "--maxrregcount",
                                                                     "-e",
                                                                     "--entry",
                                                                     "-m",
                                                                     "--machine",
                                                                     "-fmad",
                                                                     "--fmad",
                                                                     "-dlcm",
                                                                     "--def-load-cache",
                                                                     "-dscm",
                                                                     "--def-store-cache",
                                                                     "-regUsageLevel",
                                                                     "--register-usage-level",
                                                                     "-Ofc",
                                                                     "--Ofast-compile",
                                                                     "-split-compile",
                                                                     "--split-compile"};

struct PtxasRequest {
  Words inputs;
  std::string output = "elf.o";
};

Result<PtxasRequest> readPtxasWords(const Words& words) {
  PtxasRequest request;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool namesOutput = word == "-o" || word == "--output-file";
    if (namesOutput || std::ranges::count(kPtxasOptionsWithValue, word) != 0) {
      if (++at == words.size()) return Error{"the option " + word + " needs a value"};
      if (namesOutput) request.output = words[at];
    } else if (word.starts_with("-o=") || word.starts_with("--output-file=")) {
      request.output = word.substr(word.find('=') + 1);
    } else if (!word.starts_with('-')) {
      request.inputs.push_back(word);
    }
  }
  if (request.inputs.size() != 1)
    return Error{"heddle's ptxas takes one file of PTX: ptxas kernel.ptx -o kernel.cubin"};
  return request;
}

/// Triton's LLVM numbers the lines of inline assembly onwards from the statement's own, as is right for C. There they
/// lead to later statements, so that each load would be reported some lines too low.
std::string withoutLinesInAssembly(const std::string& text) {
  std::string kept;
  bool isInside = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view code = std::string_view(line).substr(std::min(line.find_first_not_of(" \t"), line.size()));
    isInside = code == "// begin inline asm" || (isInside && code != "// end inline asm");
    if (!isInside || !(code.starts_with(".loc\t") || code.starts_with(".loc "))) kept += line;
    kept += '\n';
  }
  return kept;
}

}  // namespace

ExitStatus ptxasCommand(const Words& words) {
  const auto has = [&](const char* word) { return std::ranges::count(words, word) != 0; };
  if (has("--version") || has("-V") || has("--help") || has("-h")) {
    fmt::print(
        "ptxas: heddle {0}'s stand-in. It makes no machine code, and writes the PTX in a form that drivers load.\n"
        "Cuda compilation tools, release {1}.{2}, V{1}.{2}.0\n",
        version(), compiler::kCudaMajor, compiler::kCudaMinor);
    return 0;
  }
  HEDDLE_LET(request, readPtxasWords(words));
  HEDDLE_LET(text, readFile(request.inputs[0]));
  if (const Result<ptx::Module> module = ptx::parse(text); !module) {
    return Error{request.inputs[0] + ": " + module.error().message};
  }
  HEDDLE_TRY(writeFile(request.output, withoutLinesInAssembly(text) + '\0'));
  return 0;
}

}  // namespace heddle::cli
