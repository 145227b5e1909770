// __shared__ variables that clang would refuse: those with a constructor, and externs that have a size.
#pragma once

namespace clang {
class Sema;
class VarDecl;
}  // namespace clang

namespace heddle::compiler {

void allowSizedSharedExterns(clang::Sema& sema);

/// Once clang has checked a variable: undoes the disguise in which a __shared__ object got past it.
void restoreVariable(clang::VarDecl& variable);

}  // namespace heddle::compiler
