// Casts of an array's elements to float4 and its like.
#pragma once

namespace clang {
class FunctionDecl;
}

namespace heddle::compiler {

/// nvcc takes such a cast as a promise of alignment, and makes one wide access. Clang remembers the alignment of what
/// was cast and makes several, unless the pointer has been a `void*`.
///   reinterpret_cast<float4&>(a[i])  =>  *(float4*)(void*)&a[i]
/// If `a` is a variable of the function, it also gets the alignment.
void trustVectorCasts(clang::FunctionDecl& function);

}  // namespace heddle::compiler
