// The link of relocatable device code.
//
// An object made with -rdc carries its bitcode, and at start-up calls __heddle_link_UNIT with the function that
// registers its kernels and variables. The device link joins the bitcode into one fat binary, and makes an ordinary
// object that holds it and defines those functions.
#pragma once

#include "toolchain/cc/session.h"

namespace heddle::compiler {

/// Links what `files` (objects and static libraries) hold, apart from what one of them has already linked.
/// When that is nothing, it writes `output` only if `always` is set. It says whether it wrote.
Result<bool> linkDeviceCode(Session& session, const Words& files, const std::string& output, bool always);

}  // namespace heddle::compiler
