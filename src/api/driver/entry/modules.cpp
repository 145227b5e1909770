// Modules and libraries.
#include "api/driver/code/image.h"
#include "api/driver/code/library.h"
#include "api/driver/core/enter.h"

namespace heddle::driver {
namespace {

Status loadModule(Context& context, CUmodule* handle, Result<std::string> ptx) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(ptx);
  return handOut(handle, Module::load(context, std::move(*ptx)));
}

Status loadLibrary(CUlibrary* handle, Result<std::string> ptx) {
  HEDDLE_NEED(handle);
  HEDDLE_TRY(ptx);
  return handOut(handle, Library::load(std::move(*ptx)));
}

/// Stores the handles of the first `count` objects in a map.
template <class Handle, class Map>
Status listHandles(Handle* handles, unsigned count, const Map& objects) {
  HEDDLE_NEED(handles);
  for (auto entry = objects.begin(); entry != objects.end() && count > 0; ++entry, --count) {
    *handles++ = entry->second->handle();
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
    return handOut(function, module->function(name));
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    return answer(count, module->functions().size());
  });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(module, Module::find(handle));
    return listHandles(functions, count, module->functions());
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
    const auto found = library->kernels().find(name);
    if (found == library->kernels().end()) return noSuchName("kernel", name);
    return answer(kernel, found->second->handle());
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    return answer(count, library->kernels().size());
  });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(library, Library::find(handle));
    return listHandles(kernels, count, library->kernels());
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
