// To nvcc, the declarations of a function share their __host__, __device__ and __global__. To clang, declarations that
// differ in these are overloads.
#pragma once

#include <functional>

namespace clang {
class Decl;
class FunctionDecl;
class Sema;
}  // namespace clang

namespace heddle::compiler {

/// Shows `watcher` each function and each global variable, before clang compares it with earlier declarations.
void watchDeclarations(clang::Sema& sema, std::function<void(clang::Decl&)> watcher);
/// Clang complains unless this comes before the end of the source.
void stopWatchingDeclarations(clang::Sema& sema);

/// Written, and not in a system header.
bool isUsersOwn(const clang::Decl& declaration);

/// Gives a function that is declared again the qualifiers of all its declarations.
void mergeExecutionSpaces(clang::Sema& sema, clang::FunctionDecl& function);

}  // namespace heddle::compiler
