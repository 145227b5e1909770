// Finds NVIDIA's own library. Ours has its soname and is loaded already, so theirs has to be opened by its path.

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "api/libs/common/entry.h"
#include "os/library.h"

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
  for (std::string& folder : os::systemLibraryFolders()) folders.push_back(std::move(folder));
  return folders;
}

os::Library openVendor(const std::string& path, os::Library::Mode mode) {
  const os::Library library = os::Library::open(path, mode);
  // The search goes on to what the library depends on, which may be ours, so the file that has the mark decides.
  return os::Library::holding(library.find("heddleLibrary")) == library ? os::Library() : library;
}

os::Library findVendorLibrary() {
  if (client::extension() != nullptr || !client::processDriver()) return {};
  for (const std::string& folder : vendorFolders()) {
    // If the program links ours of that name, the loader takes it for theirs, and it lacks their private functions.
    std::istringstream needed(kLibrary.prerequisite != nullptr ? kLibrary.prerequisite : "");
    for (std::string name; needed >> name;)
      openVendor(std::string(folder).append("/" + name), os::Library::Mode::Global);
    if (const os::Library library = openVendor(folder + "/" + kLibrary.soname, os::Library::Mode::Lazy)) return library;
  }
  return {};
}

}  // namespace

void* vendorFunction(const char* name) {
  static const os::Library library = findVendorLibrary();
  return library.find(name);
}

}  // namespace heddle::libs
