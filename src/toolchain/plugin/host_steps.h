// The steps on the bitcode of a .cu file's host side.
#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Sends each use of a __managed__ variable through a pointer, which the runtime sets when the first use asks for it.
///   load @count  =>  load (call @count.managed())
void redirectManagedVariables(llvm::Module& module);

/// Gives the device functions whose addresses host code takes a body that says so and aborts.
void defineDeviceStandIns(llvm::Module& module);

/// Follows each call of the runtime whose result nothing reads with `if (failed) __cudaDiscardError()`, for the
/// checker.
void markDiscardedResults(llvm::Module& module);

/// Has the kernels registered before the file's own constructors run, and names the installation for the runtime.
/// Relocatable code registers through the device link's function for `unit`; see toolchain/cc/device_link.h.
void arrangeRegistration(llvm::Module& module, const std::string& unit, const std::string& home);

/// Puts the file in the place of the empty fat binary, once the compiler has unlocked it.
void embedFatBinary(llvm::Module& module, const std::string& path);

}  // namespace heddle::compiler
