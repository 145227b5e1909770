// Findings in words: what every format of `heddle check` shows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/findings/kinds.h"
#include "tools/findings/place.h"

namespace heddle::report {

using findings::SourcePlace;

/// A call on the host's stack.
struct Caller {
  std::string function;
  SourcePlace place;
};

/// Words about one place. In all text of a diagnostic, code stands between backticks.
struct Label {
  /// Its line is 0 if it is not known. Its column is that of the first byte to underline.
  SourcePlace place;
  uint32_t length = 0;
  std::string text;
  /// Whether the fault is here. The other labels give its background.
  bool isPrimary = false;
  /// For host code: the program's own calls that led here, innermost first.
  std::vector<Caller> callers;
};

struct Diagnostic {
  findings::Kind kind = findings::Kind::OutOfBounds;
  findings::Severity severity = findings::Severity::Error;
  std::string message;
  std::string kernel;
  uint64_t count = 1;
  /// The one to look at first comes first.
  std::vector<Label> labels;
  /// Further facts.
  std::vector<std::string> notes;
  /// The likely cause, and its cure.
  std::string help;
  std::optional<uint32_t> rank;
  /// The programs that showed it, if the run had several.
  std::vector<std::string> programs;
};

struct CheckReport {
  std::string program;
  /// By rank; then errors before warnings; then in the order in which they were found.
  std::vector<Diagnostic> diagnostics;
  /// How many the filter took out.
  uint64_t hidden = 0;
  uint64_t processes = 0;
  uint64_t launches = 0;
  std::vector<std::string> kernels;
  /// What the reader should know about the run as a whole.
  std::vector<std::string> notes;

  uint64_t countOf(findings::Severity severity) const;
  /// Such as "1 error and 2 warnings in 3 launches".
  std::string summary() const;
};

/// The message, with its count where that is more than 1.
std::string headline(const Diagnostic& diagnostic);

/// Such as "add.cu:6:8".
std::string placeText(const SourcePlace& place);

/// The diagnostic's notes, and one that names its programs.
std::vector<std::string> allNotes(const Diagnostic& diagnostic);

/// Such as "`main` at add.cu:30:3".
std::string callerText(const Caller& caller);

}  // namespace heddle::report
