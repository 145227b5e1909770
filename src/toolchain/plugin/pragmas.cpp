#include "toolchain/plugin/pragmas.h"

#include <clang/Lex/Preprocessor.h>

#include "toolchain/warnings.h"

namespace heddle::compiler {
namespace {

/// Calls its action for each word after the name, and with an empty one at the end.
class WordsPragma : public clang::PragmaHandler {
 public:
  using Action = std::function<void(const std::string& word, clang::SourceLocation place)>;
  WordsPragma(llvm::StringRef name, Action action) : PragmaHandler(name), action_(std::move(action)) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer, clang::Token& token) override {
    const clang::SourceLocation place = token.getLocation();
    for (preprocessor.LexUnexpandedToken(token); token.isNot(clang::tok::eod); preprocessor.LexUnexpandedToken(token))
      action_(preprocessor.getSpelling(token), place);
    action_("", place);
  }

 private:
  Action action_;
};

}  // namespace

void handleNvccPragmas(clang::Preprocessor& preprocessor, const std::function<void()>& onExecutionCheckDisable) {
  using clang::diag::Severity;
  clang::DiagnosticsEngine& engine = preprocessor.getDiagnostics();
  const auto handle = [&](const std::string& name, WordsPragma::Action action) {
    preprocessor.AddPragmaHandler(new WordsPragma(name, std::move(action)));
  };
  for (const auto& [name, severity] : {std::pair{"diag_suppress", Severity::Ignored},
                                       {"diag_default", Severity::Warning},
                                       {"diag_warning", Severity::Warning},
                                       {"diag_error", Severity::Error}}) {
    const auto set = [&engine, severity](const std::string& word, clang::SourceLocation place) {
      if (const std::string_view group = groupOfWarning(word); !group.empty())
        engine.setSeverityForGroup(clang::diag::Flavor::WarningOrError, group, severity, place);
    };
    handle(name, set);
    handle(std::string("nv_") + name, set);
  }
  handle("nv_diagnostic", [&engine](const std::string& word, clang::SourceLocation place) {
    if (word == "push") engine.pushMappings(place);
    if (word == "pop") engine.popMappings(place);
  });
  for (const char* name : {"nv_exec_check_disable", "hd_warning_disable"})
    handle(name, [=](const std::string&, clang::SourceLocation) { onExecutionCheckDisable(); });
}

}  // namespace heddle::compiler
