#include "cli/search_paths.h"

#include <fmt/format.h>

#include <cstdlib>

#include "cli/devices.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

bool leadsIntoForeignToolkit(const std::string& entry) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(entry, ignored);
  // These hold other packages' files too, and are searched after heddle's in any case.
  const auto isShared = [](const fs::path& top) { return top == "/usr" || top == "/usr/local"; };
  if (folder.empty() || isShared(folder.parent_path())) return false;
  for (const fs::path& top : {folder.parent_path(), folder.parent_path().parent_path()}) {
    if (isShared(top) || fs::equivalent(top, toolkitFolder(), ignored)) return false;
    // A conda environment holds the headers too, among those of other packages.
    if (fs::exists(top / "conda-meta", ignored)) return false;
    if (compiler::isInForeignToolkit(top / "include")) {
      return !fs::equivalent(top / "include", toolkitFolder() / "include", ignored);
    }
  }
  return false;
}

}  // namespace

Words splitList(const std::string& list, char separator) {
  if (list.empty()) return {};
  Words entries(1);
  for (const char letter : list) {
    if (letter == separator) {
      entries.emplace_back();
    } else {
      entries.back() += letter;
    }
  }
  return entries;
}

std::map<std::string, std::string> searchPathsWithoutForeignToolkit() {
  std::map<std::string, std::string> changed;
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    Words entries = splitList(os::variable(name), ':');
    if (std::erase_if(entries, leadsIntoForeignToolkit) != 0) changed[name] = fmt::to_string(fmt::join(entries, ":"));
  }
  return changed;
}

void forgetForeignToolkit() {
  for (const auto& [name, value] : searchPathsWithoutForeignToolkit()) {
    if (value.empty()) {
      os::unsetVariable(name);
    } else {
      os::setVariable(name, value);
    }
  }
}

}  // namespace heddle::cli
