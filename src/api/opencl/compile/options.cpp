#include "api/opencl/compile/options.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "toolchain/marks.h"

namespace heddle::opencl {
namespace {

/// Clang has these under the same names.
constexpr std::array kClangOptions = {"-w",
                                      "-cl-std=CL1.0",
                                      "-cl-std=CL1.1",
                                      "-cl-std=CL1.2",
                                      "-cl-std=CL2.0",
                                      "-cl-std=CL3.0",
                                      "-cl-single-precision-constant",
                                      "-cl-mad-enable",
                                      "-cl-no-signed-zeros",
                                      "-cl-unsafe-math-optimizations",
                                      "-cl-finite-math-only",
                                      "-cl-fast-relaxed-math"};

/// What these allow heddle has no use for, and what they ask for it does anyway.
constexpr std::array kIdleOptions = {"-cl-denorms-are-zero",
                                     "-cl-fp32-correctly-rounded-divide-sqrt",
                                     "-cl-opt-disable",
                                     "-cl-strict-aliasing",
                                     "-cl-kernel-arg-info",
                                     "-cl-uniform-work-group-size",
                                     "-cl-no-subgroup-ifp",
                                     "-O0",
                                     "-O1",
                                     "-O2",
                                     "-O3"};

constexpr std::array kLinkerHints = {"-cl-denorms-are-zero", "-cl-no-signed-zeros",   "-cl-unsafe-math-optimizations",
                                     "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp"};

bool isAmong(const std::string& word, const auto& names) { return std::ranges::find(names, word) != names.end(); }

/// Double quotes hold a word together. They stay in the value of a macro, as in -DNAME="text", unless there is a space
/// between them.
std::vector<std::string> splitWords(const std::string& text) {
  std::vector<std::string> words;
  const auto isSpace = [](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; };
  bool isInWord = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!isSpace(text[at]) && !isInWord) words.emplace_back();
    isInWord = !isSpace(text[at]);
    if (!isInWord) continue;
    const size_t close = text[at] == '"' ? text.find('"', at + 1) : std::string::npos;
    if (close != std::string::npos) {
      const std::string inner = text.substr(at + 1, close - at - 1);
      const bool isString = words.back().ends_with('=') && std::ranges::none_of(inner, isSpace);
      words.back() += isString ? '"' + inner + '"' : inner;
      at = close;
    } else {
      if (text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == '"' || text[at + 1] == ' ')) ++at;
      words.back() += text[at];
    }
  }
  return words;
}

}  // namespace

Result<BuildOptions> parseCompilerOptions(const std::string& text, cl_int invalid) {
  BuildOptions options;
  const std::vector<std::string> words = splitWords(text);
  for (size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    if (word == "-D" || word == "-U" || word == "-I") {
      if (++at == words.size()) return failure(invalid, "the option " + word + " needs a value");
      word += words[at];
    }
    if (word.starts_with("-I")) options.includeFolders.push_back(word.substr(2));
    if (word == "-cl-fast-relaxed-math") {
      for (const char* mark : {compiler::kFastFunctions, compiler::kApproximateDivision}) {
        options.flags.insert(options.flags.end(), {"-default-function-attr", mark});
      }
    }
    const bool hasKnownPrefix = word.size() > 2 && isAmong(word.substr(0, 2), std::array{"-D", "-U", "-I", "-W"});
    if (hasKnownPrefix || isAmong(word, kClangOptions)) {
      options.flags.push_back(word);
    } else if (word == "-g") {
      options.flags.emplace_back("-debug-info-kind=standalone");
    } else if (!isAmong(word, kIdleOptions) && !word.starts_with("-cl-nv-")) {
      return failure(invalid, "there is no compiler option '" + word + "'");
    }
  }
  return options;
}

Result<BuildOptions> parseLinkerOptions(const std::string& text) {
  const std::vector<std::string> words = splitWords(text);
  const bool createsLibrary = isAmong("-create-library", words);
  for (const std::string& word : words) {
    if (word == "-enable-link-options" && !createsLibrary) {
      return failure(CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
    }
    if (word != "-create-library" && word != "-enable-link-options" && !isAmong(word, kLinkerHints)) {
      return failure(CL_INVALID_LINKER_OPTIONS, "there is no linker option '" + word + "'");
    }
  }
  return BuildOptions{.createsLibrary = createsLibrary};
}

}  // namespace heddle::opencl
