#include "api/libs/matrix/openblas.h"

#include <dlfcn.h>

#include <cctype>
#include <stdexcept>

#include "api/libs/common/entry.h"

namespace heddle::libs {
namespace {

void* openBlas() {
  static void* const library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL);
  return library;
}

}  // namespace

Status loadOpenBlas() {
  if (openBlas() != nullptr) return {};
  return Error{"libopenblas.so.0 cannot be loaded; install the package libopenblas0", kLibrary.unavailable};
}

Routine::Routine(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  function_ = dlsym(openBlas(), (name + "_").c_str());
  if (function_ == nullptr) throw std::runtime_error("this build of OpenBLAS lacks " + name);
}

}  // namespace heddle::libs
