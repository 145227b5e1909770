// The table by which the loader reaches the entry points.
#include <tuple>

#include "api/opencl/enter.h"
#include "api/opencl/object.h"

namespace heddle::opencl {
namespace {

/// The code that the specification gives a device without the feature.
cl_int refusalCode(std::string_view name) {
  if (name.starts_with("clCreateSubDevices") || name.ends_with("BuiltInKernels")) return CL_INVALID_VALUE;
  if (name == "clGetImageInfo" || name == "clGetPipeInfo") return CL_INVALID_MEM_OBJECT;
  return CL_INVALID_OPERATION;
}

template <class Returned, class... Arguments>
Returned refuse(const char* name, Arguments... arguments) {
  const cl_int code = enter([&] { return failure(refusalCode(name), "heddle does not support it"); }, name);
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
#include "api/opencl/entry_points.def"
#undef HEDDLE_SERVE
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
#define HEDDLE_REFUSE(name)                                                             \
  table.name = [](auto... arguments) {                                                  \
    return refuse<decltype(cl_icd_dispatch().name(arguments...))>(#name, arguments...); \
  };
#include "api/opencl/refused.def"
#undef HEDDLE_REFUSE
  return table;
}

}  // namespace

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = makeDispatchTable();
  return table;
}

}  // namespace heddle::opencl
