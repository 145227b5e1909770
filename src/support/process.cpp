#include "support/process.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "os/files.h"

namespace heddle {
namespace {

std::string shellWord(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Result<ProcessResult> runProcess(const Command& command, Output output, const std::vector<std::string>& environment) {
  HEDDLE_LET(process, Process::start(command, output, environment));
  return process.wait();
}

std::optional<std::filesystem::path> findOnPath(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::filesystem::path file = std::filesystem::path(folder) / name; os::canExecute(file)) return file;
  }
  return std::nullopt;
}

std::string shellText(const Command& command) {
  std::string text;
  for (const std::string& word : command) text += (text.empty() ? "" : " ") + shellWord(word);
  return text;
}

}  // namespace heddle
