// The steps that make clang's bitcode of OpenCL C like that of CUDA, after which both go the same way.
#pragma once

#include "toolchain/lower/steps.h"

namespace heddle::compiler::opencl {

/// Which ranges the code serves. See src/api/opencl/builtins/work_items.cl.
enum class Ranges { Plain, Any };

/// All the steps. Gives the table of kernels that toolchain/opencl.h describes.
Result<std::string> prepare(llvm::Module& module, Ranges ranges);

std::string describeKernels(const llvm::Module& module);

/// Gives each kernel the arguments that toolchain/opencl.h describes, and defines the functions that read the range.
Status makeEntries(llvm::Module& module, const Backend& backend, Ranges ranges);

/// Makes calls of CUDA's vprintf, which knows no vectors.
///   printf("%v2hlf", v)  =>  vprintf("%f,%f", &{(double)v.x, (double)v.y})
Status lowerPrintf(llvm::Module& module);

/// Retypes each pointer to constant memory as one to global memory. PTX's constant space cannot hold a buffer.
void moveConstantsToGlobal(llvm::Module& module);

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kLocalSpace = 3;
inline constexpr unsigned kConstantSpace = 4;

}  // namespace heddle::compiler::opencl
