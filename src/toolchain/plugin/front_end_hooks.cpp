// Puts the source step before clang's lexer, and lifts rules of clang's that nvcc does not have.
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "toolchain/plugin/assembly.h"
#include "toolchain/plugin/foreign_headers.h"
#include "toolchain/plugin/redeclarations.h"
#include "toolchain/plugin/source_step.h"
#include "toolchain/plugin/vector_casts.h"

namespace heddle::compiler {
namespace {

constexpr const char* kSharedAnnotation = "heddle.shared";

/// Says whether the file was changed.
bool respellFile(clang::SourceManager& sources, clang::FileEntryRef file) {
  const std::optional<llvm::MemoryBufferRef> contents = sources.getMemoryBufferForFileOrNone(file);
  if (!contents) return false;
  const std::optional<std::string> respelt = respellForClang(contents->getBuffer());
  if (respelt) sources.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy(*respelt, file.getName()));
  return respelt.has_value();
}

class RespellHeaders : public clang::PPCallbacks {
 public:
  explicit RespellHeaders(clang::SourceManager& sources) : sources_(sources) {}

  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef, const clang::Module*,
                          bool, clang::SrcMgr::CharacteristicKind kind) override {
    if (!file || kind != clang::SrcMgr::C_User || !seen_.insert(&file->getFileEntry()).second) return;
    if (sources_.getFileEntryForID(sources_.getMainFileID()) != &file->getFileEntry()) respellFile(sources_, *file);
  }

 private:
  clang::SourceManager& sources_;
  llvm::DenseSet<const clang::FileEntry*> seen_;
};

/// Clang has the switch for HIP alone, and a precompiled header insists on finding it off, so it is turned on late.
void allowDeviceConstructors(const clang::Sema& sema) {
  const_cast<clang::LangOptions&>(sema.getLangOpts()).GPUAllowDeviceInit = 1;
}

/// nvcc ignores the constructor of a __shared__ object, where clang refuses the object. So this attribute, which
/// follows `shared` in the macro, has such an object pass for a __device__ one until `Amendments` gives it back its
/// kind.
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
    variable->addAttr(clang::AnnotateAttr::CreateImplicit(sema.Context, kSharedAnnotation, nullptr, 0));
    allowDeviceConstructors(sema);
    if (variable->isLocalVarDecl()) variable->setStorageClass(clang::SC_Static);
    return AttributeApplied;
  }
};

bool takeAnnotation(clang::Decl& declaration, llvm::StringRef annotation) {
  const auto* attribute = declaration.getAttr<clang::AnnotateAttr>();
  if (attribute == nullptr || attribute->getAnnotation() != annotation) return false;
  declaration.dropAttr<clang::AnnotateAttr>();
  return true;
}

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

/// Sees each declaration and each instantiation after clang has checked it, and before code is generated for it.
class Amendments : public clang::SemaConsumer {
 public:
  explicit Amendments(clang::CompilerInstance& compiler) : compiler_(compiler) {}

  void InitializeSema(clang::Sema& sema) override {
    mergeExecutionSpaces(sema);
    postponeAssemblyErrors(sema);
    sema.Diags.setSeverity(clang::diag::err_cuda_extern_shared, clang::diag::Severity::Ignored, {});
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) amend(*declaration);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override { amend(*variable); }

 private:
  void amend(clang::Decl& declaration) {
    if (declaration.isTemplated()) return;
    if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      trustVectorCasts(*function);
      amendAssembly(compiler_.getSema(), *function);
    }
    if (isMistakenForConstant(declaration)) declaration.dropAttr<clang::CUDAConstantAttr>();
    if (takeAnnotation(declaration, kSharedAnnotation)) {
      declaration.dropAttr<clang::CUDADeviceAttr>();
      declaration.addAttr(clang::CUDASharedAttr::CreateImplicit(compiler_.getASTContext()));
    }
    // A function of both sides may name a kernel. The complaint that it is on the wrong side waits for the end.
    if (takeAnnotation(declaration, kLauncherAnnotation)) {
      compiler_.getSema().DeviceDeferredDiags.erase(declaration.getAsFunction());
    }
    if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
      for (clang::Decl* member : scope->noload_decls()) amend(*member);
    }
  }

  clang::CompilerInstance& compiler_;
};

class SourceStepAction : public clang::PluginASTAction {
 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    clang::FileManager& files = compiler.getFileManager();
    files.setVirtualFileSystem(withoutForeignHeaders(files.getVirtualFileSystemPtr()));
    clang::SourceManager& sources = compiler.getSourceManager();
    const clang::OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID());
    if (main && respellFile(sources, *main))
      sources.setMainFileID(sources.createFileID(*main, {}, clang::SrcMgr::C_User));
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<RespellHeaders>(sources));
    return std::make_unique<Amendments>(compiler);
  }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<SourceStepAction> kSourceStep("heddle", "accept CUDA as nvcc does");
const clang::ParsedAttrInfoRegistry::Add<SharedObjectAttribute> kSharedObject("heddle_shared", "");

}  // namespace
}  // namespace heddle::compiler
