// How both sides' bitcode shows that a variable is __managed__.
#pragma once

namespace heddle::compiler {

/// host_defines.h puts it in this section, which unlike an annotation reaches extern declarations too.
inline constexpr const char* kManagedSection = "heddle.managed";

}  // namespace heddle::compiler
