// A plugin sees a declaration before clang compares it with earlier ones only through an attribute. So this file puts
// one on every declaration, as `#pragma clang attribute` would.
#include "toolchain/plugin/redeclarations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

namespace heddle::compiler {
namespace {

constexpr const char* kWatchAttribute = "heddle_watch";

std::function<void(clang::Decl&)> declarationWatcher;

template <class Qualifier>
void copyQualifier(const clang::FunctionDecl& from, clang::FunctionDecl& to) {
  if (from.hasAttr<Qualifier>() && !to.hasAttr<Qualifier>()) {
    to.addAttr(from.getAttr<Qualifier>()->clone(to.getASTContext()));
  }
}

void copyQualifiers(const clang::FunctionDecl& from, clang::FunctionDecl& to) {
  copyQualifier<clang::CUDAHostAttr>(from, to);
  copyQualifier<clang::CUDADeviceAttr>(from, to);
  copyQualifier<clang::CUDAGlobalAttr>(from, to);
}

bool isSpecialisation(const clang::FunctionDecl& function) {
  const unsigned lists = function.getNumTemplateParameterLists();
  return lists > 0 && function.getTemplateParameterList(lists - 1)->empty();
}

bool haveSameQualifiers(const clang::FunctionDecl& a, const clang::FunctionDecl& b) {
  return a.hasAttr<clang::CUDAHostAttr>() == b.hasAttr<clang::CUDAHostAttr>() &&
         a.hasAttr<clang::CUDADeviceAttr>() == b.hasAttr<clang::CUDADeviceAttr>() &&
         a.hasAttr<clang::CUDAGlobalAttr>() == b.hasAttr<clang::CUDAGlobalAttr>();
}

/// Code that is written for clang may have a __host__ function and a __device__ one of the same signature.
bool areForOppositeSides(const clang::FunctionDecl& a, const clang::FunctionDecl& b) {
  return a.hasAttr<clang::CUDAHostAttr>() != b.hasAttr<clang::CUDAHostAttr>() &&
         a.hasAttr<clang::CUDADeviceAttr>() != b.hasAttr<clang::CUDADeviceAttr>() &&
         a.hasAttr<clang::CUDAHostAttr>() != a.hasAttr<clang::CUDADeviceAttr>();
}

void mergeWithEarlier(clang::Sema& sema, clang::FunctionDecl& function) {
  llvm::SmallVector<clang::FunctionDecl*, 2> same;
  llvm::SmallVector<clang::FunctionDecl*, 2> templates;
  for (clang::NamedDecl* named : function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    clang::FunctionDecl* earlier = named->getAsFunction();
    if (earlier == nullptr || !isUsersOwn(*earlier)) continue;
    if (earlier->getDescribedFunctionTemplate() != nullptr) templates.push_back(earlier);
    if (!sema.IsOverload(&function, earlier, false, /*ConsiderCudaAttrs=*/false)) same.push_back(earlier);
  }
  if (same.size() == 1 && !areForOppositeSides(function, *same[0])) {
    copyQualifiers(*same[0], function);
    for (clang::FunctionDecl* earlier : same[0]->redecls()) copyQualifiers(function, *earlier);
  } else if (same.empty() && !templates.empty() && isSpecialisation(function)) {
    const auto agrees = [&](const clang::FunctionDecl* other) { return haveSameQualifiers(*templates[0], *other); };
    if (llvm::all_of(templates, agrees)) copyQualifiers(*templates[0], function);
  }
}

/// To nvcc, a function of the C library is one function for both sides, and libraries declare it again as such. Here
/// the device has an overload of its own, so that declaration must be the host's alone.
void leaveDeviceToOverload(clang::Sema& sema, clang::FunctionDecl& function) {
  if (!function.hasAttr<clang::CUDAHostAttr>() || !function.hasAttr<clang::CUDADeviceAttr>() ||
      !function.getDeclContext()->isExternCContext())
    return;
  for (clang::NamedDecl* named : function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    auto* earlier = llvm::dyn_cast<clang::FunctionDecl>(named);
    if (earlier != nullptr && !isUsersOwn(*earlier) && earlier->hasAttr<clang::CUDADeviceAttr>() &&
        !earlier->hasAttr<clang::CUDAHostAttr>() &&
        !sema.IsOverload(&function, earlier, false, /*ConsiderCudaAttrs=*/false))
      function.dropAttr<clang::CUDADeviceAttr>();
  }
}

struct WatchAttribute : clang::ParsedAttrInfo {
  static constexpr Spelling kSpellings[] = {{clang::ParsedAttr::AS_GNU, kWatchAttribute}};
  WatchAttribute() { Spellings = kSpellings; }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration, const clang::ParsedAttr&) const override {
    if (declarationWatcher && !declaration->isInvalidDecl()) declarationWatcher(*declaration);
    return AttributeApplied;
  }
};

const clang::ParsedAttrInfoRegistry::Add<WatchAttribute> kWatch(kWatchAttribute, "");

}  // namespace

void watchDeclarations(clang::Sema& sema, std::function<void(clang::Decl&)> watcher) {
  static clang::AttributeFactory factory;
  static clang::AttributePool pool(factory);
  declarationWatcher = std::move(watcher);
  clang::IdentifierInfo* name = sema.getPreprocessor().getIdentifierInfo(kWatchAttribute);
  clang::ParsedAttr* attribute = pool.create(name, {}, nullptr, {}, nullptr, 0, clang::ParsedAttr::Form::GNU());
  attribute->setIsPragmaClangAttribute();
  sema.PragmaAttributeStack.push_back(
      {{},
       name,
       {{{},
         attribute,
         {clang::attr::SubjectMatchRule_function, clang::attr::SubjectMatchRule_variable_is_global,
          clang::attr::SubjectMatchRule_variable_is_local},
         true}}});
}

void stopWatchingDeclarations(clang::Sema& sema) {
  const clang::IdentifierInfo* name = sema.getPreprocessor().getIdentifierInfo(kWatchAttribute);
  llvm::erase_if(sema.PragmaAttributeStack, [&](const auto& group) { return group.Namespace == name; });
}

bool isUsersOwn(const clang::Decl& declaration) {
  return !declaration.isImplicit() &&
         !declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

void mergeExecutionSpaces(clang::Sema& sema, clang::FunctionDecl& function) {
  leaveDeviceToOverload(sema, function);
  if (isUsersOwn(function)) mergeWithEarlier(sema, function);
}

}  // namespace heddle::compiler
