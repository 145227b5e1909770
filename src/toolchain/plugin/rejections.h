// Listens to clang's errors, and finds the remedies for those that nvcc would not have raised.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/ADT/DenseMap.h>

#include <map>

#include "toolchain/plugin/remedies.h"
#include "toolchain/plugin/respelling.h"

namespace clang {
class FunctionDecl;
class Sema;
}  // namespace clang

namespace heddle::compiler {

class Rejections : public clang::DiagnosticConsumer {
 public:
  explicit Rejections(clang::Sema& sema) : sema_(sema) {}

  /// A note of clang's gives only the place of a template.
  void noteTemplate(const clang::FunctionDecl& function);
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;
  /// At the end of the source.
  void leaveRemedies(Remedies& remedies) const;

 private:
  struct Wish {
    Leniency leniency;
    const clang::FunctionDecl* function;
    clang::SourceLocation place;
  };

  void handleError(const clang::Diagnostic& error);
  void handleNote(const clang::Diagnostic& note);
  void reject(clang::SourceLocation place, Rejection rejection);

  clang::Sema& sema_;
  llvm::DenseMap<clang::SourceLocation, const clang::FunctionDecl*> templates_;
  std::map<clang::FileID, std::vector<Rejection>> byFile_;
  std::vector<Wish> wishes_;
  /// Of the error that notes belong to.
  unsigned error_ = 0;
  clang::SourceLocation place_;
};

}  // namespace heddle::compiler
