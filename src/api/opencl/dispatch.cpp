// The table by which the loader reaches the entry points.
#include <tuple>

#include "api/opencl/enter.h"
#include "api/opencl/object.h"

namespace heddle::opencl {
namespace {

template <class Returned, class... Arguments>
Returned refuse(const char* name, cl_int refusal, Arguments... arguments) {
  const cl_int code = enter([&] { return failure(refusal, "heddle does not support it"); }, name);
  if constexpr (std::is_pointer_v<Returned>) {
    if (cl_int* place = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...))) *place = code;
    return nullptr;
  } else {
    return code;
  }
}

cl_icd_dispatch makeDispatchTable() {
  cl_icd_dispatch table{};
#define HEDDLE_SERVE(name) table.name = name;
#define HEDDLE_ALIAS(name, other) table.name = other;
#define HEDDLE_REFUSE(name, code)                                                             \
  table.name = [](auto... arguments) {                                                        \
    return refuse<decltype(cl_icd_dispatch().name(arguments...))>(#name, code, arguments...); \
  };
#include "api/opencl/entry_points.def"
#undef HEDDLE_SERVE
#undef HEDDLE_ALIAS
#undef HEDDLE_REFUSE
  return table;
}

}  // namespace

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = makeDispatchTable();
  return table;
}

}  // namespace heddle::opencl
