// From an object file to an image (see abi/image.h), by LLVM's own linker.
#pragma once

#include <string>

#include "support/error.h"

namespace heddle::jit {

enum class KeepObject : bool { No, ForDebugger };

Result<std::string> linkImage(const std::string& object, KeepObject keep);

}  // namespace heddle::jit
