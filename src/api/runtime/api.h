// The work behind each entry point that is more than one driver call. Each function has the name and the signature of
// its entry point, and may assume what entry_points.def says that it needs.
#pragma once

#include "api/runtime/driver.h"
#include "api/runtime/hooks.h"
#include "cuda_profiler_api.h"

namespace heddle::runtime::api {

#define HEDDLE_SERVE(name, ...) decltype(::name) name;
#define HEDDLE_PLAIN(name, ...) decltype(::name) name;
#include "api/runtime/entry_points.def"

}  // namespace heddle::runtime::api
