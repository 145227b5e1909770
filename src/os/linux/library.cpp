#include "os/library.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <utility>

#include "os/cpu.h"

namespace heddle::os {

Library Library::open(const std::string& file, Mode mode) {
  const int binding = mode == Mode::Eager ? RTLD_NOW : RTLD_LAZY;
  return Library(dlopen(file.c_str(), binding | (mode == Mode::Global ? RTLD_GLOBAL : RTLD_LOCAL)));
}

Library Library::ifLoaded(const std::string& file) { return Library(dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD)); }

Library Library::holding(const void* address) {
  const std::optional<LoadedFile> file = fileHolding(address);
  if (!file) return {};
  return Library(dlopen(file->isExecutable ? nullptr : file->name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE));
}

std::string Library::lastError() {
  const char* text = dlerror();
  return text != nullptr ? text : "";
}

void* Library::find(const char* symbol) const { return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr; }

void Library::close() {
  if (handle_ != nullptr) dlclose(std::exchange(handle_, nullptr));
}

void* findGlobalSymbol(const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }

std::string LoadedFile::path() const {
  std::array<char, PATH_MAX> resolved{};
  return realpath(isExecutable ? "/proc/self/exe" : name, resolved.data()) != nullptr ? resolved.data() : "";
}

std::optional<LoadedFile> fileHolding(const void* address) {
  Dl_info info{};
  void* found = nullptr;
  if (dladdr1(address, &info, &found, RTLD_DL_LINKMAP) == 0) return std::nullopt;
  const auto& map = *static_cast<const link_map*>(found);
  return LoadedFile{info.dli_fname != nullptr ? info.dli_fname : "", *map.l_name == '\0', map.l_addr};
}

void* findHelper(const char* symbol) {
  for (const char* name : {"libm.so.6", "libgcc_s.so.1"}) {
    if (void* found = Library::open(name).find(symbol)) return found;
  }
  return nullptr;
}

std::vector<std::string> systemLibraryFolders() {
  return {"/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", std::string("/usr/lib/") + kArchitecture + "-linux-gnu",
          "/usr/lib64", "/usr/lib"};
}

}  // namespace heddle::os
