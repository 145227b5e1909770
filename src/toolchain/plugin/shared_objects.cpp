#include "toolchain/plugin/shared_objects.h"

#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include "toolchain/plugin/annotations.h"

namespace heddle::compiler {
namespace {

constexpr const char* kSharedAnnotation = "heddle.shared";

/// Clang has the switch for HIP alone, and a precompiled header insists on finding it off, so it is turned on late.
void allowDeviceConstructors(const clang::Sema& sema) {
  const_cast<clang::LangOptions&>(sema.getLangOpts()).GPUAllowDeviceInit = 1;
}

/// nvcc ignores the constructor of a __shared__ object, where clang refuses the object. So this attribute, which
/// follows `shared` in the macro, has such an object pass for a __device__ one until `restoreVariable` gives it back
/// its kind.
struct SharedObjectAttribute : clang::ParsedAttrInfo {
  static constexpr Spelling kSpellings[] = {{clang::ParsedAttr::AS_GNU, "heddle_shared"}};

  SharedObjectAttribute() { Spellings = kSpellings; }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr) return AttributeApplied;
    // Clang leaves its own attribute off one that is no array of unknown size.
    if (variable->hasExternalStorage()) variable->addAttr(clang::CUDASharedAttr::CreateImplicit(sema.Context));
    if (!variable->hasAttr<clang::CUDASharedAttr>() || variable->hasExternalStorage()) return AttributeApplied;
    const clang::Type* element = variable->getType()->getBaseElementTypeUnsafe();
    const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
    const bool isPlain = record != nullptr && record->hasDefinition() ? record->isTrivial() : record == nullptr;
    if (isPlain && !element->isDependentType()) return AttributeApplied;
    variable->dropAttr<clang::CUDASharedAttr>();
    variable->addAttr(clang::CUDADeviceAttr::CreateImplicit(sema.Context));
    annotate(*variable, kSharedAnnotation);
    allowDeviceConstructors(sema);
    if (variable->isLocalVarDecl()) variable->setStorageClass(clang::SC_Static);
    return AttributeApplied;
  }
};

const clang::ParsedAttrInfoRegistry::Add<SharedObjectAttribute> kSharedObject("heddle_shared", "");

/// Clang gives the device a copy of each constant of the host that it could have, which with constructors allowed is
/// every one. Says whether this is one that needs its constructor or destructor run.
bool isMistakenForConstant(const clang::Decl& declaration) {
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  const auto* constant = declaration.getAttr<clang::CUDAConstantAttr>();
  if (variable == nullptr || constant == nullptr || !constant->isImplicit() || variable->isConstexpr()) return false;
  return variable->getASTContext().getLangOpts().GPUAllowDeviceInit && variable->hasInit() &&
         (!variable->hasConstantInitialization() ||
          variable->needsDestruction(variable->getASTContext()) != clang::QualType::DK_none);
}

}  // namespace

void allowSizedSharedExterns(clang::Sema& sema) {
  sema.Diags.setSeverity(clang::diag::err_cuda_extern_shared, clang::diag::Severity::Ignored, {});
}

void restoreVariable(clang::VarDecl& variable) {
  if (isMistakenForConstant(variable)) variable.dropAttr<clang::CUDAConstantAttr>();
  // Clang copies each constant of the host to the device. Inline ones take room there only if they are used.
  const auto* constant = variable.getAttr<clang::CUDAConstantAttr>();
  if (variable.getASTContext().getLangOpts().CUDAIsDevice && variable.isFileVarDecl() && constant != nullptr &&
      constant->isImplicit() && !variable.hasAttr<clang::CUDADeviceAttr>())
    variable.setImplicitlyInline();
  if (!takeAnnotation(variable, kSharedAnnotation)) return;
  variable.dropAttr<clang::CUDADeviceAttr>();
  variable.addAttr(clang::CUDASharedAttr::CreateImplicit(variable.getASTContext()));
}

}  // namespace heddle::compiler
