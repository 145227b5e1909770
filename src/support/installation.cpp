#include "support/installation.h"

#include <sstream>

#include "os/files.h"
#include "os/library.h"
#include "os/this_process.h"

namespace heddle {
namespace {

std::filesystem::path findHome() {
  std::error_code ignored;
  const std::optional<os::LoadedFile> own = os::fileHolding(reinterpret_cast<void*>(&findHome));
  for (auto folder = std::filesystem::path(own ? own->path() : "").parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (std::filesystem::is_directory(folder / "lib/heddle/lib64", ignored)) return folder;
  }
  const std::string named = os::variable("HEDDLE_HOME");
  return named.empty() ? "/usr" : named;
}

}  // namespace

std::string_view version() { return HEDDLE_VERSION; }

std::filesystem::path homeFolder() {
  // Never destroyed, because programs call the driver from their own destructors.
  static const auto* const home = new std::filesystem::path(findHome());
  return *home;
}

std::filesystem::path toolkitFolder() { return homeFolder() / "lib/heddle"; }

std::optional<std::filesystem::path> findNvidiaProgram(const std::string& name, const std::string& folders) {
  std::istringstream list(folders);
  for (std::string folder; std::getline(list, folder, ':');) {
    std::error_code ignored;
    std::filesystem::path program = std::filesystem::path(folder) / name;
    // A stand-in is a link to the command, or in a wheel a copy of it.
    const std::filesystem::path file = std::filesystem::canonical(program, ignored);
    const bool isOurs = file.filename() == "heddle" || os::exists(file.parent_path() / "heddle-lower");
    if (os::canExecute(program) && !isOurs) return program;
  }
  return std::nullopt;
}

}  // namespace heddle
