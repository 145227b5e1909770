// compute-sanitizer and cuda-memcheck, on `heddle check`.
#include <fmt/format.h>

#include <algorithm>

#include "cli/fronts/front.h"
#include "cli/search_paths.h"
#include "support/installation.h"
#include "tools/report/check/formats.h"

namespace heddle::cli {
namespace {

constexpr FrontOption kSanitizerOptions[] = {
    {"tool", "", "memcheck|racecheck|initcheck|synccheck"},
    {"leak-check", "", "no|full"},
    {"error-exitcode", "", "STATUS"},
    {"log-file", "", "FILE"},
    {"print-limit", "", "COUNT"},
    {"kernel-name", "", "KNS=PART"},
    {"prefix", "", "TEXT"},
    {"quiet", "-q", ""},
    {"report-api-errors", "", "explicit|all|no"},
    {"racecheck-report", "", "analysis|hazard|all"},
    {"target-processes", "", "all"},
    {"show-backtrace", "", "yes|host|device"},
    {"padding", "", "BYTES"},
    {"require-cuda-init", "", "no"},
};

constexpr Front kSanitizer = {"compute-sanitizer", "It runs `heddle check`, and shows the findings of one tool.",
                              kSanitizerOptions};

/// The kinds of finding that each tool has. All others are memcheck's.
constexpr std::pair<std::string_view, std::string_view> kKindsOfTools[] = {
    {"racecheck", "data-race,stream-race"},
    {"initcheck", "uninitialized-read"},
    {"synccheck", "barrier-divergence,warp-mask,deadlock"},
};

Result<Words> filterOf(const FrontLine& line) {
  Words filter = {"--skip", "block-size"};
  for (const auto& [tool, kinds] : kKindsOfTools) {
    if (line.value("tool", "memcheck") == "memcheck" || line.value("tool") == tool)
      filter.insert(filter.end(), {line.value("tool") == tool ? "--only" : "--skip", std::string(kinds)});
  }
  if (line.value("leak-check") != "full") filter.insert(filter.end(), {"--skip", "leak"});
  if (line.value("report-api-errors") == "no") filter.insert(filter.end(), {"--skip", "api-error"});
  for (const std::string& term : line.list("kernel-name")) {
    if (!term.starts_with("kns=") && !term.starts_with("kernel_substring="))
      return Error{"heddle's compute-sanitizer does not serve --kernel-name " + term + "; write kns=PART"};
    filter.insert(filter.end(), {"--only", "*" + term.substr(term.find('=') + 1) + "*"});
  }
  return filter;
}

std::string sanitizerSummary(const FrontLine& line, uint64_t errors, uint64_t warnings) {
  const auto some = [](uint64_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  if (line.value("tool") != "racecheck") return "ERROR SUMMARY: " + some(errors, "error");
  return fmt::format("RACECHECK SUMMARY: {} displayed ({}, {})", some(errors + warnings, "hazard"),
                     some(errors, "error"), some(warnings, "warning"));
}

}  // namespace

ExitStatus sanitizerCommand(const Words& words) {
  HEDDLE_LET(line, FrontLine::parse(kSanitizer, words));
  if (!line) return 0;
  HEDDLE_LET(statusOfErrors, line->count("error-exitcode", 0));
  HEDDLE_LET(limit, line->count("print-limit", 100));
  HEDDLE_LET(filter, filterOf(*line));
  HEDDLE_LET(command, line->commandWith(filter));
  std::optional<int> status;
  HEDDLE_LET(
      ofCheck, checkAndShow(command, [&](report::CheckReport found, report::Sources& sources, const auto& ending) {
        // Leaks count once they are asked for, whatever their severity.
        const uint64_t errors = std::ranges::count_if(found.diagnostics, [](const report::Diagnostic& one) {
          return one.severity == findings::Severity::Error || one.kind == findings::Kind::Leak;
        });
        const std::string summary = sanitizerSummary(*line, errors, found.diagnostics.size() - errors);
        if (errors != 0) status = statusOfErrors != 0 ? static_cast<int>(statusOfErrors) : ending.status;
        if (line->has("quiet") && found.diagnostics.empty()) return Status();
        if (limit != 0 && found.diagnostics.size() > limit) {
          found.notes.push_back(fmt::format("--print-limit leaves out {} findings", found.diagnostics.size() - limit));
          found.diagnostics.resize(limit);
        }
        const std::string body =
            fmt::format("COMPUTE-SANITIZER (heddle {} stands in for it, on the CPU)\n{}{}{}", version(),
                        checkText(found, sources, report::Colour::Off),
                        ending.status != 0 ? "Target application returned an error\n" : "", summary);
        std::string text;
        for (const std::string& row : splitList(body, '\n'))
          text += line->value("prefix", "=========") + (row.empty() ? "" : " ") + row + '\n';
        return line->print(text, stdout);
      }));
  return status.value_or(ofCheck);
}

}  // namespace heddle::cli
