// Notes that the plugin leaves on a declaration for itself. Unlike a list of its own, they follow into instantiations.
#pragma once

#include <clang/AST/Attr.h>

namespace heddle::compiler {

inline void annotate(clang::Decl& declaration, llvm::StringRef annotation) {
  declaration.addAttr(clang::AnnotateAttr::CreateImplicit(declaration.getASTContext(), annotation, nullptr, 0));
}

/// Removes it, and says whether it was there.
inline bool takeAnnotation(clang::Decl& declaration, llvm::StringRef annotation) {
  const auto isIt = [&](const clang::Attr* attribute) {
    const auto* note = llvm::dyn_cast<clang::AnnotateAttr>(attribute);
    return note != nullptr && note->getAnnotation() == annotation;
  };
  if (llvm::none_of(declaration.attrs(), isIt)) return false;
  llvm::erase_if(declaration.getAttrs(), isIt);
  if (declaration.getAttrs().empty()) declaration.dropAttrs();
  return true;
}

}  // namespace heddle::compiler
