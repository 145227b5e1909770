#include "tools/report/check/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/report/sources.h"
#include "tools/report/text.h"

namespace heddle::report {

using findings::Severity;

uint64_t CheckReport::countOf(Severity severity) const {
  return std::ranges::count(diagnostics, severity, &Diagnostic::severity);
}

std::vector<std::string> CheckReport::omissions() const {
  std::vector<std::string> all = gaps;
  if (!interruption.empty())
    all.push_back(interruption + (lastPlace.empty() ? "" : " ") + lastPlace + "; nothing after that was checked");
  return all;
}

std::string CheckReport::summary() const {
  const std::string cause =
      interruption.empty() ? "not everything was checked" : interruption + (lastPlace.empty() ? "" : " ") + lastPlace;
  const std::string prefix = isComplete() ? "" : "incomplete: " + cause + "; ";
  if (processes == 0) return prefix + "nothing was checked: the program never used the device";
  const uint64_t errors = countOf(Severity::Error);
  const uint64_t warnings = countOf(Severity::Warning);
  std::string text = prefix + (errors != 0    ? counted(errors, "error")
                               : isComplete() ? "no errors"
                                              : "nothing found so far");
  if (warnings != 0) text += " and " + counted(warnings, "warning");
  text += launches == 0 ? "; no kernel ran" : " in " + counted(launches, "launch");
  if (processes > 1 && launches != 0) text += " by " + counted(processes, "process");
  return hidden == 0 ? text : text + fmt::format(" ({} hidden)", counted(hidden, "more finding"));
}

std::string headline(const Diagnostic& diagnostic) {
  const bool needsNoCount =
      diagnostic.count == 1 || diagnostic.kind == findings::Kind::Leak || diagnostic.kind == findings::Kind::Deadlock;
  return needsNoCount ? diagnostic.message : fmt::format("{} ({} times)", diagnostic.message, diagnostic.count);
}

std::string placeText(const SourcePlace& place) {
  return fmt::format("{}:{}", displayPath(place.file), place.line) +
         (place.column != 0 ? fmt::format(":{}", place.column) : "");
}

std::vector<std::string> allNotes(const Diagnostic& diagnostic) {
  std::vector<std::string> notes = diagnostic.notes;
  std::string programs;
  for (const std::string& program : diagnostic.programs) programs += (programs.empty() ? "`" : ", `") + program + "`";
  if (!programs.empty()) notes.push_back("seen in " + programs);
  return notes;
}

std::string callerText(const Caller& caller) {
  return (caller.function.empty() ? "" : "`" + caller.function + "` at ") + placeText(caller.place);
}

}  // namespace heddle::report
