// nvcc's command line, parsed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "support/error.h"
#include "toolchain/cc/architecture.h"

namespace heddle::compiler {

using Words = std::vector<std::string>;

/// The last stage to run.
enum class Goal : uint8_t {
  Preprocessed,
  Dependencies,
  Ptx,
  Cubin,
  FatBinary,
  Object,
  DeviceLink,
  Library,
  Program,
  Run,
  /// Such as -Xcompiler --version, which build tools ask through nvcc.
  HostCompilerQuery,
  Help,
  Version,
  ListVirtualArchitectures,
  ListRealArchitectures,
};

enum class Language : uint8_t { Cuda, Cxx, C, Ptx, Linkable };

struct Input {
  std::filesystem::path path;
  Language language = Language::Linkable;
};

struct DependencyOptions {
  bool wanted = false;
  bool withSystemHeaders = true;
  bool phonyTargets = false;
  std::string file;
  std::string target;
};

struct MathOptions {
  bool fastFunctions = false;
  bool flushToZero = false;
  bool preciseDivision = true;
  bool preciseSquareRoot = true;
  bool fuseMultiplyAdd = true;
};

struct Options {
  Goal goal = Goal::Program;
  std::vector<Input> inputs;
  std::string output;
  std::string outputFolder;
  /// The value of -x, which applies to every source file.
  std::string language;

  /// -D and -U, in order, each as one word.
  Words macros;
  /// -I, -isystem and -include, each followed by its value.
  Words includes;
  std::string standard;
  DependencyOptions dependencies;

  /// Never empty.
  std::set<Architecture> architectures;
  /// Those that were asked for as machine code too.
  std::set<Architecture> realArchitectures;
  MathOptions math;
  /// Those that have an option of their own, which wins over --use_fast_math wherever it stands.
  std::vector<std::pair<bool MathOptions::*, bool>> explicitMath;
  bool relocatable = false;
  bool deviceDebug = false;
  Words assemblerFlags;
  /// Further options for clang: for both sides, and for the device side alone.
  Words frontEndFlags;
  Words deviceFlags;

  std::string hostCompiler;
  /// -O, -g and the values of -Xcompiler.
  Words hostFlags;
  bool silenceWarnings = false;

  Words libraryFolders;
  Words libraries;
  Words linkerFlags;
  std::string runtime = "static";
  bool shared = false;
  bool skipDeviceLink = false;
  /// Links objects into an object.
  bool partialLink = false;
  std::string archiver;
  Words archiverFlags;
  Words runArguments;

  bool keep = false;
  std::string keepFolder;
  bool dryRun = false;
  /// Removes what the same command would make.
  bool clean = false;
  bool verbose = false;
  bool forwardUnknown = false;
};

/// Reads options files and NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN too.
Result<Options> parseOptions(const Words& arguments);
/// The same without those variables.
Result<Options> parseOptionsAlone(const Words& words);

/// Whether the word is this option, in either of its spellings and with any value.
bool isOption(const std::string& word, std::string_view longName);

/// How many words the option that opens with this one takes up: 1 or 2, or 0 if there is no such option.
size_t wordsOfOption(const std::string& word);

/// By the file's extension, or by `forced`, the value of -x, if that is not empty.
Result<Language> languageOf(const std::filesystem::path& path, const std::string& forced);

/// Finds the language of each input, and checks that it exists.
Status classifyInputs(Options& options);

/// Whether ptxas is asked what each kernel uses.
bool wantsResourceUsage(const Options& options);

/// A line for each option.
std::string optionsHelp();

/// Splits at white space, with the quotes and backslashes of a shell.
Words splitWords(std::string_view text);

inline void append(Words& to, const Words& more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace heddle::compiler
