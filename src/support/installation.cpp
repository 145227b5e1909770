#include "support/installation.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

namespace heddle {
namespace {

const char* nonEmptyVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

/// The executable or shared library that holds this function.
std::filesystem::path ownFile() {
  Dl_info info;
  void* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&ownFile), &info, &map, RTLD_DL_LINKMAP);
  const char* name = map != nullptr ? static_cast<link_map*>(map)->l_name : "";
  std::error_code ignored;
  return std::filesystem::canonical(*name != '\0' ? name : "/proc/self/exe", ignored);
}

std::filesystem::path findHome() {
  std::error_code ignored;
  for (auto folder = ownFile().parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::is_directory(folder / "lib/heddle/lib64", ignored)) return folder;
  }
  const char* named = nonEmptyVariable("HEDDLE_HOME");
  return named != nullptr ? named : "/usr";
}

}  // namespace

std::string_view version() { return HEDDLE_VERSION; }

std::filesystem::path homeFolder() {
  // Never destroyed, because programs call the driver from their own destructors.
  static const auto* const home = new std::filesystem::path(findHome());
  return *home;
}

std::filesystem::path toolkitFolder() { return homeFolder() / "lib/heddle"; }

std::filesystem::path cacheFolder() {
  if (const char* own = nonEmptyVariable("HEDDLE_CACHE_DIR")) return own;
  if (const char* cache = nonEmptyVariable("XDG_CACHE_HOME")) return std::filesystem::path(cache) / "heddle";
  const char* home = nonEmptyVariable("HOME");
  return std::filesystem::path(home != nullptr ? home : "/nonexistent") / ".cache/heddle";
}

}  // namespace heddle
