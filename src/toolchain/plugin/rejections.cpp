#include "toolchain/plugin/rejections.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace heddle::compiler {
namespace {

namespace diag = clang::diag;
using Target = clang::CUDAFunctionTarget;

/// nvcc parses a template and looks up its names, but checks types only in an instantiation.
bool nvccFindsInTemplates(unsigned error) {
  constexpr unsigned kOfNames[] = {diag::err_undeclared_var_use,
                                   diag::err_undeclared_var_use_suggest,
                                   diag::err_undeclared_use,
                                   diag::err_undeclared_use_suggest,
                                   diag::err_unknown_typename,
                                   diag::err_unknown_typename_suggest,
                                   diag::err_no_template,
                                   diag::err_no_template_suggest,
                                   diag::err_typename_missing,
                                   diag::err_redefinition,
                                   diag::err_redefinition_different_type,
                                   diag::err_template_param_shadow,
                                   diag::err_static_assert_failed};
  const bool isSemantic = error >= diag::DIAG_START_SEMA && error < diag::DIAG_START_ANALYSIS;
  return !isSemantic || llvm::is_contained(kOfNames, error);
}

/// The outermost template that the function is, or is local to.
const clang::FunctionDecl* enclosingTemplate(const clang::FunctionDecl* function) {
  const clang::FunctionDecl* found = nullptr;
  for (const clang::DeclContext* scope = function; scope != nullptr; scope = scope->getParent()) {
    if (scope->isFunctionOrMethod() && scope->isDependentContext()) found = llvm::dyn_cast<clang::FunctionDecl>(scope);
  }
  return found;
}

/// The places in files that a token comes from: for one in a macro, the definition and each use on the way.
llvm::SmallSetVector<clang::SourceLocation, 8> origins(const clang::SourceManager& sources,
                                                       clang::SourceLocation place) {
  llvm::SmallSetVector<clang::SourceLocation, 8> all;
  all.insert(place);
  for (size_t next = 0; next < all.size(); ++next) {
    if (all[next].isFileID()) continue;
    all.insert(sources.getImmediateSpellingLoc(all[next]));
    all.insert(sources.getImmediateExpansionRange(all[next]).getBegin());
  }
  all.remove_if([](clang::SourceLocation origin) { return origin.isMacroID(); });
  return all;
}

}  // namespace

void Rejections::noteTemplate(const clang::FunctionDecl& function) { templates_[function.getLocation()] = &function; }

void Rejections::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
  if (level == clang::DiagnosticsEngine::Note) return handleNote(diagnostic);
  const bool isError = level == clang::DiagnosticsEngine::Error && diagnostic.getLocation().isValid();
  const bool isOwnOrWarning = diagnostic.getID() >= diag::DIAG_UPPER_LIMIT ||
                              !clang::DiagnosticIDs::isDefaultMappingAsError(diagnostic.getID());
  error_ = isError && !isOwnOrWarning ? diagnostic.getID() : 0;
  place_ = diagnostic.getLocation();
  if (error_ != 0) handleError(diagnostic);
}

void Rejections::reject(clang::SourceLocation place, Rejection rejection) {
  const clang::SourceManager& sources = sema_.getSourceManager();
  for (const clang::SourceLocation origin : origins(sources, place)) {
    rejection.offset = sources.getFileOffset(origin);
    byFile_[sources.getFileID(origin)].push_back(rejection);
  }
}

void Rejections::handleError(const clang::Diagnostic& error) {
  const clang::SourceManager& sources = sema_.getSourceManager();
  const clang::FunctionDecl* function = sema_.getCurFunctionDecl(/*AllowLambda=*/true);
  const Target side = function != nullptr ? sema_.CUDA().IdentifyTarget(function) : Target::Host;
  const bool isDeviceOnly = side == Target::Device || side == Target::Global;
  if (error_ == diag::err_variable_object_no_init) {
    reject(place_, {.cause = Rejection::Cause::InitialisedVariableArray});
  } else if (error_ == diag::err_typecheck_pointer_arith_void_type) {
    for (const clang::CharSourceRange& pointer : error.getRanges()) {
      clang::CharSourceRange written = clang::Lexer::makeFileCharRange(pointer, sources, sema_.getLangOpts());
      if (written.isInvalid()) {
        written = clang::CharSourceRange::getCharRange(sources.getSpellingLoc(pointer.getBegin()),
                                                       sources.getSpellingLoc(pointer.getEnd()).getLocWithOffset(1));
      }
      if (!sources.isWrittenInSameFile(written.getBegin(), written.getEnd())) continue;
      reject(written.getBegin(), {.cause = Rejection::Cause::ArithmeticOnVoidPointer,
                                  .lastOffset = sources.getFileOffset(written.getEnd()) - 1});
    }
  } else {
    const bool isOnDevice = sema_.getLangOpts().CUDAIsDevice && error_ == diag::err_ref_bad_target;
    reject(place_, {.inDeviceCode = isDeviceOnly || isOnDevice});
  }

  const clang::FunctionDecl* pattern = enclosingTemplate(function);
  if (pattern == nullptr || sema_.inTemplateInstantiation() || nvccFindsInTemplates(error_)) return;
  if (!pattern->isConstexpr() && pattern->getReturnType()->getContainedDeducedType() == nullptr &&
      pattern->getParentFunctionOrMethod() == nullptr) {
    return wishes_.push_back({{Leniency::Kind::DelayTemplate}, pattern, place_});
  }
  llvm::SmallString<0> message;
  error.FormatDiagnostic(message);
  wishes_.push_back({{Leniency::Kind::PostponeError, error_, message.str().str()}, pattern, place_});
}

void Rejections::handleNote(const clang::Diagnostic& note) {
  if (error_ == 0) return;
  if (note.getID() == diag::note_cuda_ovl_candidate_target_mismatch &&
      error_ == diag::err_explicit_instantiation_not_known) {
    const clang::FunctionDecl* pattern = templates_.lookup(note.getLocation());
    if (pattern == nullptr) return;
    const Target side = sema_.CUDA().IdentifyTarget(pattern, /*IgnoreImplicitHDAttr=*/true);
    const char* qualifiers = side == Target::Global   ? "__global__"
                             : side == Target::Device ? "__device__"
                                                      : "__host__ __device__";
    if (side != Target::Host) reject(place_, {.cause = Rejection::Cause::MissingQualifiers, .qualifiers = qualifiers});
    return;
  }
  const clang::FunctionDecl* function = sema_.getCurFunctionDecl(/*AllowLambda=*/true);
  if (function == nullptr) return;
  const Target side = sema_.CUDA().IdentifyTarget(function);
  const bool isDeviceOnly = side == Target::Device || side == Target::Global;
  if (note.getID() == diag::note_ovl_candidate_bad_target) {
    if (side == Target::Host && sema_.isUnevaluatedContext())
      wishes_.push_back({{Leniency::Kind::BothSides}, function, place_});
    if (isDeviceOnly && !sema_.getLangOpts().CUDAIsDevice)
      wishes_.push_back({{Leniency::Kind::HostCalls}, function, place_});
  }
  const bool skipsInitialiser =
      note.getID() == diag::note_protected_by_variable_init || note.getID() == diag::note_protected_by_variable_non_pod;
  if (skipsInitialiser && error_ == diag::err_switch_into_protected_scope && isDeviceOnly)
    wishes_.push_back({{Leniency::Kind::IgnoreError, error_}, function, place_});
}

void Rejections::leaveRemedies(Remedies& remedies) const {
  const clang::SourceManager& sources = sema_.getSourceManager();
  // A header without a guard is read several times.
  llvm::MapVector<const clang::FileEntry*, std::pair<clang::FileID, std::vector<Rejection>>> files;
  for (const auto& [file, rejections] : byFile_) {
    if (sources.getFileEntryForID(file) == nullptr || sources.isLoadedFileID(file)) continue;
    auto& [reading, all] = files[sources.getFileEntryForID(file)];
    reading = file;
    llvm::append_range(all, rejections);
  }
  bool hasRespelt = false;
  for (const auto& [file, rejections] : llvm::make_second_range(files)) {
    const std::optional<std::string> text = respellForClang(sources.getBufferData(file), rejections);
    if (const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file); text && entry)
      remedies.keepText(*entry, *text);
    hasRespelt |= text.has_value();
  }
  for (const Wish& wish : wishes_) {
    // The error may be one that the new text no longer has.
    if (hasRespelt && wish.leniency.kind == Leniency::Kind::PostponeError) continue;
    const clang::SourceLocation end = wish.function->getEndLoc();
    const bool endIsKnown = end.isValid() && sources.isBeforeInTranslationUnit(wish.place, end);
    remedies.keep(wish.leniency, sources, {wish.function->getLocation(), endIsKnown ? end : wish.place});
  }
}

}  // namespace heddle::compiler
