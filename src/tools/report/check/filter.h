// Which diagnostics are shown: --only, --skip and suppression files.
#pragma once

#include "support/error.h"
#include "tools/report/check/diagnostic.h"

namespace heddle::report {

class Filter {
 public:
  /// A list has kinds, `warnings`, and patterns for kernels, between commas.
  Status addOnly(const std::string& list);
  Status addSkip(const std::string& list);
  Status addSuppressions(const std::string& file);

  bool shows(const Diagnostic& diagnostic) const;

  /// Fails if --only names kernels and none of them ran, since a slip of the pen would else hide every finding.
  Status checkKernels(const std::vector<std::string>& kernels) const;

 private:
  /// It matches what meets all of its terms.
  struct Rule {
    std::optional<findings::Kind> kind;
    bool warningsOnly = false;
    std::string kernel;
    std::string file;
    uint32_t line = 0;
    std::string function;
    std::string trait;

    bool matches(const Diagnostic& diagnostic) const;
  };

  static Result<std::vector<Rule>> parseList(const std::string& list);
  static Result<Rule> parseSuppression(const std::string& line);

  std::vector<Rule> onlyKinds_;
  std::vector<Rule> onlyKernels_;
  std::vector<Rule> hidden_;
};

}  // namespace heddle::report
