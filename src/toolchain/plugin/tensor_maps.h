// Kernels' parameters that hold a tensor map.
#pragma once

namespace clang {
class FunctionDecl;
}

namespace heddle::compiler {

/// Makes a `const` structure that has a tensor map in it __grid_constant__, since a copy in local memory would be of no
/// use. Libraries leave the qualifier out when they see that the compiler is clang.
void keepTensorMapsInPlace(clang::FunctionDecl& function);

}  // namespace heddle::compiler
