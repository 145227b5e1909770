// The last stage of compiling a literal image, which runs only when a tool asks for that image.
#pragma once

#include "ptx/fatbin.h"
#include "ptx/literal_image.h"

namespace heddle::compiler {

/// Runs heddle-lower on an image of the kind Literal.
Result<ptx::LiteralImage> lowerLiteralImage(const ptx::Image& image);

}  // namespace heddle::compiler
