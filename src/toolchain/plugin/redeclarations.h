// To nvcc, the declarations of a function share their __host__, __device__ and __global__. To clang, declarations that
// differ in these are overloads.
#pragma once

namespace clang {
class Sema;
}

namespace heddle::compiler {

/// From now until the end of the source, a function that is declared again gets the qualifiers of all its declarations.
void mergeExecutionSpaces(clang::Sema& sema);

}  // namespace heddle::compiler
