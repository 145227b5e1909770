#include "api/opencl/executable.h"

namespace heddle::opencl {

Executable::~Executable() {
  for (const auto& [where, loaded] : loaded_) {
    if (loaded.module == nullptr) continue;
    std::ignore = where.first->run([&] {
      HEDDLE_DRIVER_FUNCTION(cuCtxSynchronize)();  // A program may be released while its kernels run.
      HEDDLE_DRIVER_FUNCTION(cuModuleUnload)(loaded.module);
      return Status();
    });
  }
}

Result<Executable::Code> Executable::code(const Signature& kernel, Device& device, Ranges ranges) {
  const std::scoped_lock lock(mutex_);
  Loaded& loaded = loaded_[{&device, ranges}];
  if (!loaded.kernels.contains(&kernel)) HEDDLE_TRY(device.run([&] { return load(loaded, kernel, ranges); }));
  return loaded.kernels.at(&kernel);
}

Status Executable::load(Loaded& loaded, const Signature& kernel, Ranges ranges) {
  if (loaded.module == nullptr && ranges == Ranges::Plain) {
    HEDDLE_TRY(DRIVER(cuModuleLoadData, &loaded.module, binary_->image.data()));
  } else if (loaded.module == nullptr) {
    HEDDLE_LET(general, makeExecutable(*binary_, ranges));
    HEDDLE_TRY(DRIVER(cuModuleLoadData, &loaded.module, general.image.data()));
  }
  CUfunction function = nullptr;
  HEDDLE_TRY(DRIVER(cuModuleGetFunction, &function, loaded.module, kernel.name.c_str()));
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    HEDDLE_DRIVER_FUNCTION(cuFuncGetAttribute)(&value, which, function);
    return static_cast<size_t>(value);
  };
  loaded.kernels[&kernel] = {.function = function,
                             .workGroupItems = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                             .localBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                             .privateBytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
  return {};
}

}  // namespace heddle::opencl
