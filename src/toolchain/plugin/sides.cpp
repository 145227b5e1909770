#include "toolchain/plugin/sides.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

using Side = clang::CUDAFunctionTarget;

template <class Qualifier>
bool hasWritten(const clang::Decl& declaration) {
  return declaration.hasAttr<Qualifier>() && !declaration.getAttr<Qualifier>()->isImplicit();
}

/// To nvcc, a lambda without qualifiers has those of the function around it.
Side sideToNvcc(clang::Sema& sema, const clang::FunctionDecl* function) {
  while (clang::isLambdaCallOperator(function) && !hasWritten<clang::CUDADeviceAttr>(*function)) {
    const auto* outer = llvm::dyn_cast_or_null<clang::FunctionDecl>(function->getParentFunctionOrMethod());
    if (outer == nullptr) break;
    function = outer;
  }
  return sema.CUDA().IdentifyTarget(function);
}

/// The function that the complaint is about, or null if it is of another kind.
clang::FunctionDecl* functionOnWrongSide(const clang::PartialDiagnostic& complaint) {
  constexpr unsigned kNamed = 2;
  if (complaint.getDiagID() != clang::diag::err_ref_bad_target) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): clang keeps the arguments of a diagnostic as integers.
  auto* named = reinterpret_cast<clang::NamedDecl*>(complaint.getStorage()->DiagArgumentsVal[kNamed]);
  return llvm::dyn_cast<clang::FunctionDecl>(named);
}

/// Whether the function is named at this place of the body, other than in a call.
bool isOnlyNamed(const clang::FunctionDecl& caller, clang::SourceLocation place) {
  for (llvm::SmallVector<const clang::Stmt*, 64> pending = {caller.getBody()}; !pending.empty();) {
    const clang::Stmt* statement = pending.pop_back_val();
    if (statement == nullptr) continue;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    const auto* name =
        llvm::dyn_cast<clang::DeclRefExpr>(call != nullptr ? call->getCallee()->IgnoreParenImpCasts() : statement);
    if (name != nullptr && name->getLocation() == place) return call == nullptr;
    llvm::append_range(pending, statement->children());
  }
  return false;
}

void markAsOfOtherSide(clang::FunctionDecl& function) {
  for (clang::FunctionDecl* declaration : function.redecls()) {
    declaration->dropAttr<clang::SectionAttr>();
    declaration->addAttr(clang::SectionAttr::CreateImplicit(function.getASTContext(), kOtherSideSection));
  }
}

}  // namespace

bool isLeftToDevice(clang::Sema& sema, const clang::FunctionDecl& function) {
  if (sema.getLangOpts().CUDAIsDevice) return false;
  const Side side = sema.CUDA().IdentifyTarget(&function);
  if (side == Side::Global) return !function.getLexicalDeclContext()->isRecord();
  // Whether these are empty decides whether their class may have __device__ objects.
  return side == Side::Device && !llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function);
}

void restoreKernelBody(clang::FunctionDecl& function) {
  if (!function.hasSkippedBody() || !function.hasAttr<clang::CUDAGlobalAttr>()) return;
  function.setHasSkippedBody(false);
  function.setBody(
      clang::CompoundStmt::Create(function.getASTContext(), {}, {}, function.getLocation(), function.getLocation()));
}

// Clang complains at once, and drops the expression, only in a function that it knows to have a definition.
void deferComplaints(clang::FunctionDecl& function) {
  if (!function.isInlined() && !function.isTemplated()) function.setWillHaveBody(false);
}

void reviewComplaints(clang::Sema& sema, clang::FunctionDecl& function, HostCalls hostCalls) {
  const auto found = sema.DeviceDeferredDiags.find(&function);
  if (found == sema.DeviceDeferredDiags.end() || !function.doesThisDeclarationHaveABody()) return;
  const bool onDevice = sema.getLangOpts().CUDAIsDevice;
  const Side side = sideToNvcc(sema, &function);
  std::vector<clang::PartialDiagnosticAt> kept;
  bool keepsNotes = true;
  for (const auto& [place, complaint] : found->second) {
    const bool isNote = clang::DiagnosticIDs::isBuiltinNote(complaint.getDiagID());
    clang::FunctionDecl* named = functionOnWrongSide(complaint);
    const Side other = named != nullptr ? sema.CUDA().IdentifyTarget(named) : Side::InvalidTarget;
    // A launch is respelt once clang has refused it.
    const bool callsHost =
        onDevice && side == Side::HostDevice && other == Side::Host && named != sema.Context.getcudaConfigureCallDecl();
    const bool takesAddress = other == (onDevice ? Side::Global : Side::Device) && isOnlyNamed(function, place);
    if (!isNote) keepsNotes = !callsHost && !takesAddress;
    if (keepsNotes) kept.emplace_back(place, complaint);
    if (callsHost || (takesAddress && !onDevice)) markAsOfOtherSide(*named);
    if (callsHost && hostCalls == HostCalls::Warn && !sema.getSourceManager().isInSystemHeader(place)) {
      kept.emplace_back(place, sema.PDiag(clang::diag::warn_diagnose_if_succeeded));
      kept.back().second << "a __host__ __device__ function calls the __host__ function '" + named->getNameAsString() +
                                "'; a kernel that gets here will stop";
    }
  }
  found->second = std::move(kept);
  // Code is generated for this one next, which a fault in it may not survive.
  if (sema.getEmissionStatus(&function) != clang::Sema::FunctionEmissionStatus::Emitted) return;
  for (const auto& [place, complaint] : std::exchange(found->second, {}))
    complaint.Emit(sema.Diags.Report(place, complaint.getDiagID()));
}

void shareEmptySpecialMember(clang::Sema& sema, clang::FunctionDecl& function) {
  if (!llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function) || function.getNumParams() != 0 ||
      function.hasAttr<clang::CUDAHostAttr>() || function.hasAttr<clang::CUDADeviceAttr>() || function.isDefaulted() ||
      !function.hasTrivialBody() || sema.getSourceManager().isInSystemHeader(function.getLocation()))
    return;
  auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
  auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&function);
  const bool isEmpty = function.isTemplated()   ? constructor == nullptr || constructor->getNumCtorInitializers() == 0
                       : constructor != nullptr ? sema.CUDA().isEmptyConstructor(function.getLocation(), constructor)
                                                : sema.CUDA().isEmptyDestructor(function.getLocation(), destructor);
  if (!isEmpty || llvm::cast<clang::CXXMethodDecl>(function).getParent()->isDynamicClass()) return;
  for (clang::FunctionDecl* declaration : function.redecls()) {
    declaration->addAttr(clang::CUDAHostAttr::CreateImplicit(sema.Context));
    declaration->addAttr(clang::CUDADeviceAttr::CreateImplicit(sema.Context));
  }
}

void answerLambdaTraits(clang::TagDecl& traits) {
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&traits);
  if (instance == nullptr || instance->isDependentType() || instance->getName() != "__heddle_lambda_traits") return;
  const clang::CXXRecordDecl* closure =
      instance->getTemplateArgs()[0].getAsType().getNonReferenceType()->getAsCXXRecordDecl();
  if (closure == nullptr || !closure->isLambda()) return;
  const clang::CXXMethodDecl& call = *closure->getLambdaCallOperator();
  const auto* outer = llvm::dyn_cast_or_null<clang::FunctionDecl>(closure->getParentFunctionOrMethod());
  const bool isInHostCode = outer != nullptr && !outer->hasAttr<clang::CUDAGlobalAttr>() &&
                            (outer->hasAttr<clang::CUDAHostAttr>() || !outer->hasAttr<clang::CUDADeviceAttr>());
  if (!isInHostCode || !hasWritten<clang::CUDADeviceAttr>(call)) return;
  const bool isForBoth = hasWritten<clang::CUDAHostAttr>(call);
  const bool statesResult = call.getDeclaredReturnType()->getContainedDeducedType() == nullptr;
  const auto answer = [&](const char* name, bool value) {
    clang::ASTContext& context = traits.getASTContext();
    if (auto* constant = instance->lookup(&context.Idents.get(name)).find_first<clang::EnumConstantDecl>())
      constant->setInitVal(context, llvm::APSInt(llvm::APInt(constant->getInitVal().getBitWidth(), value ? 1 : 0)));
  };
  answer("__for_device", !isForBoth);
  answer("__for_both", isForBoth);
  answer("__states_result", !isForBoth && statesResult);
}

}  // namespace heddle::compiler
