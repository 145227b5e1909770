#include "toolchain/cc/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "support/files.h"
#include "support/process.h"
#include "toolchain/cc/option_table.h"

namespace heddle::compiler {
namespace {

constexpr unsigned kDeepestOptionsFile = 16;

struct Match {
  const OptionRow* row = nullptr;
  std::optional<std::string> value;
};

Match findOption(const std::string& word) {
  const size_t dashes = word.starts_with("--") ? 2 : 1;
  const size_t equals = word.find('=');
  const std::string name = word.substr(dashes, equals - dashes);
  for (const OptionRow& row : optionTable()) {
    if (name != row.longName && name != row.shortName) continue;
    // With one dash, -link is an option but -library asks for libibrary.
    if (dashes == 1 && name != row.shortName && name.starts_with('l')) continue;
    if (equals == std::string::npos) return {&row};
    if (row.takes != Takes::Nothing) return {&row, word.substr(equals + 1)};
  }
  const bool joins = dashes == 1 && (std::string_view("DUILlOo").find(word[1]) != std::string_view::npos ||
                                     (word[1] == 't' && std::isdigit(static_cast<unsigned char>(word[2])) != 0));
  if (joins) return {findOption(word.substr(0, 2)).row, word.substr(2)};
  if (word.starts_with("-isystem")) return {findOption("-isystem").row, word.substr(std::size("-isystem") - 1)};
  return {};
}

/// Splits at the commas that are not quoted, bracketed or behind a backslash.
Words splitList(std::string_view text) {
  Words items(1);
  bool quoted = false;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    quoted ^= c == '"';
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (text.substr(at).starts_with("\\,")) {
      items.back() += text[++at];
    } else if (c == ',' && !quoted && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

Status parseWords(const Words& words, Options& options, unsigned depth);

Status applyOption(const OptionRow& row, const std::string& value, Options& options, unsigned depth) {
  if (row.longName != kOptionsFile) return row.apply != nullptr ? row.apply(options, value) : Status{};
  if (depth == kDeepestOptionsFile) return Error{value + " includes itself"};
  const Result<std::string> text = readText(value);
  HEDDLE_TRY(text);
  return parseWords(splitWords(*text), options, depth + 1);
}

Status parseWords(const Words& words, Options& options, unsigned depth) {
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word.empty()) continue;
    if (word.starts_with('@')) {
      HEDDLE_TRY(applyOption({kOptionsFile}, word.substr(1), options, depth));
      continue;
    }
    if (!word.starts_with('-')) {
      options.inputs.push_back({word});
      continue;
    }
    auto [row, value] = findOption(word);
    const bool nextIsValue = at + 1 < words.size() && !words[at + 1].starts_with('-');
    if (row == nullptr || (word == "-Werror" && !nextIsValue)) {
      const bool isForHost = word.starts_with("-W") || word.starts_with("-f") || word == "-pthread";
      if (!options.forwardUnknown && !isForHost) return Error{"Unknown option '" + word + "'; --help lists them"};
      options.hostFlags.push_back(word);
      continue;
    }
    if (word == "-O" && !(nextIsValue && words[at + 1].size() == 1)) value = "1";
    if (row->takes != Takes::Nothing && !value) {
      if (++at == words.size()) return Error{"the option " + word + " needs a value"};
      value = words[at];
    }
    const bool isList = row->takes == Takes::List && !value->starts_with("-Wl,");
    for (const std::string& item : isList ? splitList(*value) : Words{value.value_or("")}) {
      const Status applied = applyOption(*row, item, options, depth);
      if (!applied) return Error{fmt::format("-{}: {}", row->shortName, applied.error().message)};
    }
  }
  return {};
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// GCC answers these and compiles nothing.
bool isQuery(const std::string& flag) {
  const Words queries = {"--version", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs", "--help"};
  return std::ranges::count(queries, flag) != 0 || flag.starts_with("-print-") || flag.starts_with("--print-");
}

/// With `-ccbin mpicxx`, the wrapper never sees a .cu file, so clang has to be told of the folders that it would add.
void addMpiHeaders(Options& options) {
  if (!std::filesystem::path(options.hostCompiler).filename().string().starts_with("mpi")) return;
  const Result<ProcessResult> shown = runProcess({options.hostCompiler, "-show"});
  if (!shown || !shown->succeeded()) return;
  for (const std::string& word : splitWords(shown->out)) {
    if (word.starts_with("-I")) append(options.includes, {"-isystem", word.substr(2)});
  }
}

}  // namespace

Result<Language> languageOf(const std::filesystem::path& path, const std::string& forced) {
  const std::string name = path.filename();
  const std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  const auto isAmong = [&](const Words& extensions) { return std::ranges::count(extensions, extension) != 0; };
  if (isAmong({".o", ".obj", ".a", ".lib", ".so", ".lo"}) || name.find(".so.") != std::string::npos) {
    return Language::Linkable;
  }
  if (!forced.empty()) return forced == "cu" ? Language::Cuda : forced == "c" ? Language::C : Language::Cxx;
  if (isAmong({".cu", ".CU"})) return Language::Cuda;
  if (extension == ".ptx") return Language::Ptx;
  if (extension == ".c") return Language::C;
  if (isAmong({".cpp", ".cc", ".cxx", ".C", ".c++"})) return Language::Cxx;
  return Error{"don't know what to do with '" + path.string() + "'; name its language with -x cu, -x c++ or -x c"};
}

size_t wordsOfOption(const std::string& word) {
  const Match match = findOption(word);
  if (match.row == nullptr) return 0;
  return match.row->takes == Takes::Nothing || match.value ? 1 : 2;
}

Words splitWords(std::string_view text) {
  Words words;
  bool inWord = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (c == '\\' && quote != '\'' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

Result<Options> parseOptions(const Words& arguments) {
  Words words = splitWords(variable("NVCC_PREPEND_FLAGS"));
  append(words, arguments);
  append(words, splitWords(variable("NVCC_APPEND_FLAGS")));

  if (const std::string named = variable("NVCC_CCBIN"); !named.empty()) words.insert(words.begin(), {"-ccbin", named});
  return parseOptionsAlone(words);
}

Result<Options> parseOptionsAlone(const Words& words) {
  Options options;
  options.forwardUnknown = std::ranges::any_of(
      words, [](const std::string& word) { return word.find("-forward-unknown") != std::string::npos; });
  HEDDLE_TRY(parseWords(words, options, 0));
  if (options.architectures.empty()) options.architectures = {Architecture{}};
  for (const auto& [setting, value] : options.explicitMath) options.math.*setting = value;
  if (options.goal < Goal::HostCompilerQuery && std::ranges::any_of(options.hostFlags, isQuery))
    options.goal = Goal::HostCompilerQuery;
  addMpiHeaders(options);
  return options;
}

bool isOption(const std::string& word, std::string_view longName) {
  const OptionRow* row = word.size() > 1 && word[0] == '-' ? findOption(word).row : nullptr;
  return row != nullptr && row->longName == longName;
}

bool wantsResourceUsage(const Options& options) {
  return std::ranges::any_of(options.assemblerFlags,
                             [](const std::string& flag) { return flag == "-v" || flag == "--verbose"; });
}

Status classifyInputs(Options& options) {
  if (options.inputs.empty()) return Error{"no input files; --help lists the options"};
  for (Input& input : options.inputs) {
    const Result<Language> language = languageOf(input.path, options.language);
    HEDDLE_TRY(language);
    input.language = *language;
    std::error_code ignored;
    if (std::filesystem::is_directory(input.path, ignored)) return Error{input.path.string() + " is a folder"};
    if (!options.dryRun && !std::filesystem::exists(input.path, ignored)) {
      return Error{input.path.string() + ": No such file or directory"};
    }
  }
  return {};
}

std::string optionsHelp() {
  std::string help;
  std::string accepted;
  for (const OptionRow& row : optionTable()) {
    const std::string names =
        fmt::format("-{}, --{}{}", row.shortName, row.longName, row.takes == Takes::Nothing ? "" : " X");
    if (!row.help.empty()) {
      help += fmt::format("  {}\n        {}\n", names, row.help);
    } else if (row.apply == nullptr) {
      accepted += "  " + names + "\n";
    }
  }
  return help + "\nAccepted, with no effect:\n" + accepted;
}

}  // namespace heddle::compiler
