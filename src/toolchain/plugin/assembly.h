// Inline assembly in device code, as nvcc reads it.
#pragma once

namespace clang {
class FunctionDecl;
class Sema;
}  // namespace clang

namespace heddle::compiler {

/// Keeps clang from complaining of what `amendAssembly` looks at again.
void postponeAssemblyErrors(clang::Sema& sema);

/// For a function that is no template. What is still wrong afterwards is an error only if the function is compiled.
///   asm("mov.u32 %0, %laneid;" : "=r"(x))          =>  %%laneid
///   asm("add%1 %0, 2, 3;" : "=r"(x) : "C"(".s32"))  =>  add.s32
void amendAssembly(clang::Sema& sema, clang::FunctionDecl& function);

}  // namespace heddle::compiler
