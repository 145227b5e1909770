// Finds NVIDIA's own library. Ours has its soname and is loaded already, so theirs has to be opened by its path.
#include <dlfcn.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "api/libs/common/driver.h"
#include "api/libs/common/entry.h"

/// Tells heddle's libraries from NVIDIA's.
extern "C" __attribute__((visibility("default"))) const int heddleLibrary = 1;

namespace heddle::libs {
namespace {

std::vector<std::string> vendorFolders() {
  std::vector<std::string> folders;
  const char* searchPath = std::getenv("LD_LIBRARY_PATH");
  std::istringstream list(searchPath != nullptr ? searchPath : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  // After `heddle env`, this variable names heddle's own toolkit.
  if (const char* toolkit = std::getenv("CUDA_HOME")) folders.push_back(std::string(toolkit) + "/lib64");
  folders.emplace_back("/usr/local/cuda/lib64");
  folders.insert(folders.end(), {"/usr/lib/" HEDDLE_MULTIARCH, "/usr/lib64", "/usr/lib/wsl/lib"});
  return folders;
}

void* openVendor(const std::string& path, int scope) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | scope);
  if (library == nullptr) return nullptr;
  // dlsym also searches what the library depends on, which may be ours, so the file that has the mark decides.
  Dl_info marked{};
  if (dladdr(dlsym(library, "heddleLibrary"), &marked) == 0) return library;
  void* owner = dlopen(marked.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return owner == library ? nullptr : library;
}

void* findVendorLibrary() {
  if (extension() != nullptr || driverFunction("cuInit") == nullptr) return nullptr;
  for (const std::string& folder : vendorFolders()) {
    // If the program links ours of that name, the loader takes it for theirs, and it lacks their private functions.
    if (kLibrary.prerequisite != nullptr) openVendor(folder + "/" + kLibrary.prerequisite, RTLD_GLOBAL);
    if (void* library = openVendor(folder + "/" + kLibrary.soname, RTLD_LOCAL)) return library;
  }
  return nullptr;
}

}  // namespace

void* vendorFunction(const char* name) {
  static void* const library = findVendorLibrary();
  return library != nullptr ? dlsym(library, name) : nullptr;
}

}  // namespace heddle::libs
