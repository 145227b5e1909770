// The steps between the bitcode that clang's device side leaves and PTX.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/error.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

struct LinkInput {
  std::unique_ptr<llvm::Module> module;
  /// A member of a static library, whose definitions give way to earlier ones.
  bool isMember = false;
};

/// The device link. The first module receives the others.
Result<std::unique_ptr<llvm::Module>> linkModules(std::vector<LinkInput> inputs);

/// Whether the front end marked the module with this one of compiler/math_attributes.h.
bool hasMathAttribute(const llvm::Module& module, const char* attribute);

/// Defines the math functions that the module calls, privately.
Status linkMathLibrary(llvm::Module& module);

/// Defines as traps the functions that a virtual table has in the place of pure and deleted ones.
void defineVirtualStandIns(llvm::Module& module);

std::vector<llvm::Function*> kernelsOf(const llvm::Module& module);

/// Makes private all functions but the kernels, so that those with no use go.
void hideDeviceFunctions(llvm::Module& module);

/// Fails on a use of something that neither the module nor a driver defines.
Status checkReferences(const llvm::Module& module);

/// Has the variables in the section of __managed__ come out as `.attribute(.managed)`.
void markManagedVariables(llvm::Module& module);

/// Clang compiles a launch in device code as it would on the host. This makes it the device runtime's.
///   __cudaPushCallConfiguration(grid, block, bytes, stream);  kernel(a, b)
///   =>  p = cudaGetParameterBufferV2(kernel, grid, block, bytes);  if (p) { *p = {a, b}; cudaLaunchDeviceV2(p, stream)
///   }
Status lowerDeviceLaunches(llvm::Module& module);

/// Keeps the copy of a float4 or its like one access. LLVM would split it by the members, or in 64-bit halves.
///   memcpy(align 16 to, align 16 from, 16)  =>  store (load <4 x i32> from), to
void keepVectorCopies(llvm::Module& module);

/// Replaces each local object by a call of __heddle_local, and gives their table. See ptx/literal_image.h.
std::string nameLocalObjects(llvm::Module& module);

/// Whether the module was compiled with -G.
bool hasFullDebugInfo(const llvm::Module& module);

/// Leaves of the debug information what becomes .file and .loc.
void keepOnlyLines(llvm::Module& module);

class Backend {
 public:
  /// For the architecture and the math options that the module was compiled with.
  static Result<Backend> create(const llvm::Module& module, bool optimise);

  /// `pipeline` is as `opt --passes` takes it.
  Status runPasses(llvm::Module& module, const char* pipeline) const;
  Status writePtx(llvm::Module& module, const std::string& path) const;

 private:
  std::shared_ptr<llvm::TargetMachine> machine_;
};

}  // namespace heddle::compiler
