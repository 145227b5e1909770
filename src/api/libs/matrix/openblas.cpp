#include "api/libs/matrix/openblas.h"

#include <cctype>
#include <stdexcept>

#include "api/libs/common/entry.h"
#include "os/library.h"

namespace heddle::libs {
namespace {

os::Library openBlas() {
  static const os::Library library = os::Library::open("libopenblas.so.0");
  return library;
}

}  // namespace

Status loadOpenBlas() {
  if (openBlas()) return {};
  return Error{"libopenblas.so.0 cannot be loaded; install the package libopenblas0", kLibrary.unavailable};
}

Routine::Routine(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  function_ = openBlas().find((name + "_").c_str());
  if (function_ == nullptr) throw std::runtime_error("this build of OpenBLAS lacks " + name);
}

}  // namespace heddle::libs
