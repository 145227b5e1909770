// The plugin's entry: joins its parts to the points at which clang lets it in.
#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/SemaConsumer.h>

#include "toolchain/plugin/annotations.h"
#include "toolchain/plugin/assembly.h"
#include "toolchain/plugin/foreign_headers.h"
#include "toolchain/plugin/pragmas.h"
#include "toolchain/plugin/redeclarations.h"
#include "toolchain/plugin/rejections.h"
#include "toolchain/plugin/shared_objects.h"
#include "toolchain/plugin/sides.h"
#include "toolchain/plugin/tensor_maps.h"
#include "toolchain/plugin/vector_casts.h"
#include "toolchain/plugin_arguments.h"

namespace heddle::compiler {
namespace {

constexpr const char* kBorrowsDevice = "heddle.borrows_device";

/// What a declaration without qualifiers is.
enum class Unqualified : uint8_t { Host, Refused, Device };

class SubstituteHeaders : public clang::PPCallbacks {
 public:
  SubstituteHeaders(clang::SourceManager& sources, Remedies remedies)
      : sources_(sources), remedies_(std::move(remedies)) {}

  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef, const clang::Module*,
                          bool, clang::SrcMgr::CharacteristicKind) override {
    if (file) remedies_.substitute(sources_, *file);
  }

 private:
  clang::SourceManager& sources_;
  Remedies remedies_;
};

/// Sees each declaration and each instantiation after clang has checked it, and before code is generated for it.
class Amendments : public clang::SemaConsumer {
 public:
  Amendments(Remedies remedies, Unqualified unqualified) : remedies_(std::move(remedies)), unqualified_(unqualified) {}

  void InitializeSema(clang::Sema& sema) override {
    sema_ = &sema;
    auto listener = std::make_unique<Rejections>(sema);
    rejections_ = listener.get();
    sema.Diags.setClient(new clang::ChainedDiagnosticConsumer(sema.Diags.takeClient(), std::move(listener)));
    watchDeclarations(sema, [this](clang::Decl& declaration) { declared(declaration); });
    sema.getPreprocessor().setTokenWatcher([this](const clang::Token& token) { read(token); });
    handleNvccPragmas(sema.getPreprocessor(), [this] { nextFunctionIsQuiet_ = true; });
    postponeAssemblyErrors(sema);
    allowSizedSharedExterns(sema);
    // Clang then drops the pragma.
    ignore(clang::diag::err_pragma_loop_precedes_nonloop, true, {});
    ignore(clang::diag::err_pragma_loop_compatibility, true, {});
    // On the host side, that is all that this switch does.
    if (llvm::is_contained(llvm::map_range(remedies_.leniencies(), std::mem_fn(&Leniency::kind)),
                           Leniency::Kind::HostCalls))
      language().HIPStdPar = 1;
  }

  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    clang::FunctionDecl* function = declaration->getAsFunction();
    if (function == nullptr) return false;
    if (leniencyFor(Leniency::Kind::BothSides, *function) != nullptr &&
        sema_->CUDA().IdentifyTarget(function) == clang::CUDAFunctionTarget::Host) {
      function->addAttr(clang::CUDAHostAttr::CreateImplicit(sema_->Context));
      function->addAttr(clang::CUDADeviceAttr::CreateImplicit(sema_->Context));
      annotate(*function, kBorrowsDevice);
    }
    if (isLeftToDevice(*sema_, *function)) return true;
    deferComplaints(*function);
    return false;
  }

  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    shareEmptySpecialMember(*sema_, *function);
  }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override { answerLambdaTraits(*tag); }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override { amend(*variable); }
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) amend(*declaration);
    return true;
  }
  void HandleTranslationUnit(clang::ASTContext&) override { rejections_->leaveRemedies(remedies_); }

 private:
  clang::LangOptions& language() { return const_cast<clang::LangOptions&>(sema_->getLangOpts()); }

  const Leniency* leniencyFor(Leniency::Kind kind, const clang::Decl& declaration) const {
    return remedies_.find(kind, sema_->getSourceManager(), declaration.getLocation());
  }

  void ignore(unsigned error, bool ignored, clang::SourceLocation from) {
    sema_->Diags.setSeverity(error, ignored ? clang::diag::Severity::Ignored : clang::diag::Severity::Error, from);
  }

  void refuse(clang::SourceLocation place, const std::string& reason) {
    sema_->Diags.Report(place, sema_->Diags.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << reason;
  }

  /// Each token, as the parser first gets it.
  void read(const clang::Token& token) {
    if (token.is(clang::tok::eof) && token.getEofData() == nullptr) stopWatchingDeclarations(*sema_);
    if (remedies_.leniencies().empty() || token.getLocation().isInvalid()) return;
    const clang::SourceManager& sources = sema_->getSourceManager();
    const clang::SourceLocation place = sources.getExpansionLoc(token.getLocation());
    llvm::SmallDenseSet<unsigned> ignored;
    language().DelayedTemplateParsing = 0;
    for (const Leniency& leniency : remedies_.leniencies()) {
      if (!leniency.covers(sources, place)) continue;
      if (leniency.kind == Leniency::Kind::DelayTemplate) language().DelayedTemplateParsing = 1;
      if (leniency.error != 0) ignored.insert(leniency.error);
    }
    for (const unsigned error : llvm::concat<const unsigned>(ignored, ignored_)) {
      if (ignored.contains(error) != ignored_.contains(error)) ignore(error, ignored.contains(error), place);
    }
    ignored_ = std::move(ignored);
  }

  /// A function or a variable, before clang compares it with earlier declarations.
  void declared(clang::Decl& declaration) {
    if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      mergeExecutionSpaces(*sema_, *function);
      if (function->getDescribedFunctionTemplate() != nullptr) rejections_->noteTemplate(*function);
      if (std::exchange(nextFunctionIsQuiet_, false)) quiet_.insert(function->getLocation());
      return;
    }
    auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    // nvcc finds nothing unused in a template until it is instantiated, and clang nothing after that.
    if (variable != nullptr && variable->isLocalVarDecl() && variable->isTemplated())
      variable->addAttr(clang::UnusedAttr::CreateImplicit(sema_->Context));
    if (unqualified_ == Unqualified::Device && variable != nullptr && variable->isFileVarDecl() &&
        !variable->isConstexpr() && !variable->getType().isConstQualified() && isUsersOwn(*variable) &&
        sema_->CUDA().IdentifyTarget(variable) == clang::SemaCUDA::CVT_Host)
      variable->addAttr(clang::CUDADeviceAttr::CreateImplicit(sema_->Context));
  }

  void amendFunction(clang::FunctionDecl& function) {
    const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    if (pattern != nullptr && function.doesThisDeclarationHaveABody()) {
      if (const Leniency* postponed = leniencyFor(Leniency::Kind::PostponeError, *pattern))
        return refuse(pattern->getLocation(), "in this template, which is instantiated: " + postponed->message);
    }
    if (takeAnnotation(function, kBorrowsDevice)) function.dropAttr<clang::CUDADeviceAttr>();
    if (takeAnnotation(function, kLauncherAnnotation)) sema_->DeviceDeferredDiags.erase(&function);
    if (unqualified_ == Unqualified::Refused && function.doesThisDeclarationHaveABody() && isUsersOwn(function) &&
        sema_->CUDA().IdentifyTarget(&function) == clang::CUDAFunctionTarget::Host) {
      refuse(function.getLocation(), "NVRTC compiles no host function; mark it __device__, or pass -default-device");
    }
    restoreKernelBody(function);
    shareEmptySpecialMember(*sema_, function);
    trustVectorCasts(function);
    keepTensorMapsInPlace(function);
    amendAssembly(*sema_, function);
    const bool isQuiet = quiet_.contains((pattern != nullptr ? pattern : &function)->getLocation());
    reviewComplaints(*sema_, function, isQuiet ? HostCalls::Silent : HostCalls::Warn);
  }

  void amend(clang::Decl& declaration) {
    if (declaration.isTemplated()) return;
    if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) restoreVariable(*variable);
    if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) amendFunction(*function);
    if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(&declaration)) {
      if (auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(befriended->getFriendDecl())) amend(*function);
    }
    if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
      for (clang::Decl* member : scope->noload_decls()) amend(*member);
    }
  }

  Remedies remedies_;
  Unqualified unqualified_;
  clang::Sema* sema_ = nullptr;
  Rejections* rejections_ = nullptr;
  /// The errors that leniencies cover at the current token.
  llvm::SmallDenseSet<unsigned> ignored_;
  /// The functions after `#pragma nv_exec_check_disable`.
  llvm::DenseSet<clang::SourceLocation> quiet_;
  bool nextFunctionIsQuiet_ = false;
};

class AcceptAsNvcc : public clang::PluginASTAction {
 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    clang::FileManager& files = compiler.getFileManager();
    files.setVirtualFileSystem(withoutForeignHeaders(files.getVirtualFileSystemPtr()));
    const Remedies remedies(remediesFolder_);
    clang::SourceManager& sources = compiler.getSourceManager();
    const clang::OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID());
    if (main && remedies.substitute(sources, *main))
      sources.setMainFileID(sources.createFileID(*main, {}, clang::SrcMgr::C_User));
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<SubstituteHeaders>(sources, remedies));
    // Clang then asks `shouldSkipFunctionBody` of each.
    compiler.getFrontendOpts().SkipFunctionBodies = 1;
    return std::make_unique<Amendments>(remedies, unqualified_);
  }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>& arguments) override {
    for (const std::string& argument : arguments) {
      if (argument.starts_with(kRemediesArgument)) remediesFolder_ = argument.substr(kRemediesArgument.size());
      if (argument == kRefuseHostArgument) unqualified_ = Unqualified::Refused;
      if (argument == kDefaultDeviceArgument) unqualified_ = Unqualified::Device;
    }
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

 private:
  std::string remediesFolder_;
  Unqualified unqualified_ = Unqualified::Host;
};

const clang::FrontendPluginRegistry::Add<AcceptAsNvcc> kPlugin("heddle", "accept CUDA as nvcc does");

}  // namespace
}  // namespace heddle::compiler
