// Modules and libraries.
#include <ranges>

#include "api/driver/code/image.h"
#include "api/driver/code/library.h"
#include "api/driver/core/enter.h"
#include "api/driver/core/system.h"

namespace heddle::driver {
namespace {

Status loadModule(Context& context, CUmodule* handle, Result<std::string> ptx) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(ptx);
  HEDDLE_LET(source, device::ModuleSource::read(std::move(*ptx), platform().model()));
  return handOut(handle, Module::load(context, std::move(source)));
}

Status loadLibrary(CUlibrary* handle, Result<std::string> ptx) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(ptx);
  HEDDLE_LET(source, device::ModuleSource::read(std::move(*ptx), platform().model()));
  return handOut(handle, Library::load(std::move(source)));
}

/// Stores the handles of the first `count` kernels of a module or a library.
template <class Handle, class Holder, class Getter>
Status listKernels(Handle* handles, unsigned count, Holder& holder, Getter named) {
  HEDDLE_NEED(handles);
  for (const std::string_view name : holder.kernelNames() | std::views::take(count)) {
    HEDDLE_TRY(handOut(handles++, (holder.*named)(name)));
  }
  return {};
}

}  // namespace

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return enter([&](Context& context) { return loadModule(context, module, ptxInFile(path)); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return enter([&](Context& context) { return loadModule(context, module, ptxAt(image)); });
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return enter([&](Context& context) { return loadModule(context, module, ptxAt(image)); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* names, void** values) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(options, JitOptions::read(count, names, values));
    return options.report(loadModule(context, module, ptxAt(image)));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    if (module->belongsToLibrary) return failure(CUDA_ERROR_NOT_PERMITTED, "the module is a library's; unload that");
    module->unload();
    return {};
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return enter([&] { return answer(mode, CU_MODULE_LAZY_LOADING); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    HEDDLE_NEED(name);
    return handOut(function, module->function(name));
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    return answer(count, module->kernelNames().size());
  });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    return listKernels(functions, count, *module, &Module::function);
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule handle, const char* name) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    HEDDLE_LET(variable, module->variable(name));
    return describeVariable(*variable, address, bytes);
  });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* names, void** values, unsigned count,
                           CUlibraryOption*, void**, unsigned) {
  return enter([&]() -> Status {
    HEDDLE_LET(options, JitOptions::read(count, names, values));
    return options.report(loadLibrary(library, ptxAt(image)));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* names, void** values, unsigned count,
                               CUlibraryOption*, void**, unsigned) {
  return enter([&]() -> Status {
    HEDDLE_LET(options, JitOptions::read(count, names, values));
    return options.report(loadLibrary(library, ptxInFile(path)));
  });
}

CUresult cuLibraryUnload(CUlibrary handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    library->unload();
    return {};
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return enter([&]() -> Status {
    HEDDLE_NEED(name);
    HEDDLE_LET(library, Library::find(handle));
    return handOut(kernel, library->kernel(name));
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    return answer(count, library->kernelNames().size());
  });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    return listKernels(kernels, count, *library, &Library::kernel);
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary handle) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(library, Library::find(handle));
    return handOut(module, library->moduleIn(context));
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary handle, const char* name) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(library, Library::find(handle));
    HEDDLE_LET(module, library->moduleIn(context));
    HEDDLE_LET(variable, module->variable(name));
    return describeVariable(*variable, address, bytes);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary handle, const char* name) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    HEDDLE_LET(variable, library->managedVariable(name));
    return describeVariable(*variable, address, bytes);
  });
}

}  // extern "C"
}  // namespace heddle::driver
