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

/// The memory is shared memory; a value that was never given is used; a block overwrites what another has read, after a
/// flag.
inline constexpr std::array<std::string_view, 3> kTraits = {"shared", "variable", "after-flag"};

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
  /// For suppressions: the innermost device function of each event, and those of kTraits that it has.
  std::vector<std::string> functions;
  std::vector<std::string_view> traits;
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

  /// What the checker has left unchecked, in sentences.
  std::vector<std::string> gaps;
  /// Where the program's processes were if they did not exit, such as "at x.cu:3:5" or "while kernel `k` ran".
  std::string lastPlace;
  /// Such as "the program was ended by signal 11 (Segmentation fault)". Empty if it ran to its end.
  std::string interruption;
  /// Not known for a folder of results.
  std::optional<int> exitStatus;
  int signal = 0;

  bool isComplete() const { return gaps.empty() && interruption.empty(); }
  bool isClean() const { return diagnostics.empty() && processes != 0 && isComplete(); }
  /// The gaps and the interruption.
  std::vector<std::string> omissions() const;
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
