// The limits of a context, with the rounding and the refusals of an H100.
#pragma once

#include "api/driver/core/context.h"

namespace heddle::driver {

Result<size_t> limitOf(Context& context, CUlimit limit);
Status setLimit(Context& context, CUlimit limit, size_t value);

}  // namespace heddle::driver
