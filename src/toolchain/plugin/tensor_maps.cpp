#include "toolchain/plugin/tensor_maps.h"

#include <clang/AST/DeclCXX.h>

#include "toolchain/marks.h"
#include "toolchain/plugin/annotations.h"

namespace heddle::compiler {
namespace {

bool holdsTensorMap(const clang::CXXRecordDecl& record) {
  const auto isOrHolds = [](const auto& part) {
    const clang::CXXRecordDecl* inner = part.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return inner != nullptr && (inner->getName() == "CUtensorMap_st" || holdsTensorMap(*inner));
  };
  return llvm::any_of(record.bases(), isOrHolds) || llvm::any_of(llvm::make_pointee_range(record.fields()), isOrHolds);
}

}  // namespace

void keepTensorMapsInPlace(clang::FunctionDecl& function) {
  if (!function.hasAttr<clang::CUDAGlobalAttr>() || !function.doesThisDeclarationHaveABody() ||
      function.isInvalidDecl())
    return;
  for (clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::CXXRecordDecl* record = parameter->getType()->getAsCXXRecordDecl();
    if (record != nullptr && record->hasDefinition() && parameter->getType().isConstQualified() &&
        !record->hasMutableFields() && holdsTensorMap(*record))
      annotate(*parameter, kGridConstant);
  }
}

}  // namespace heddle::compiler
