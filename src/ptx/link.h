// Separately compiled modules, joined into one.
#pragma once

#include <span>
#include <string>

#include "support/error.h"

namespace heddle::ptx {

/// The text of one module that defines what `modules` define. Each .extern name meets its .visible or .weak
/// definition. A private name that an earlier module has taken, or that any module exports, gets the suffix `$N`, for
/// the module's position. Two .visible definitions of a name are an error, and so is a name that is used and that
/// neither a module nor the device (vprintf, malloc ...) defines.
Result<std::string> link(std::span<const std::string> modules);

}  // namespace heddle::ptx
