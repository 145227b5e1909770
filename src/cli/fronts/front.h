// What the stand-ins for NVIDIA's tools share. Each takes that tool's command line, and runs one of heddle's commands.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "cli/reports.h"

namespace heddle::cli {

struct FrontOption {
  std::string_view name, shortName;
  /// Empty for a flag. Otherwise a placeholder in capitals, or the values that are served, between bars.
  std::string_view values;
};

struct Front {
  std::string_view name;
  std::string_view summary;
  std::span<const FrontOption> options;
};

class FrontLine {
 public:
  /// Options end at the first other word. Gives nothing after --help or --version, which it answers.
  static Result<std::optional<FrontLine>> parse(const Front& front, const Words& words);

  bool has(std::string_view name) const { return values_.contains(name); }
  std::string value(std::string_view name, const std::string& otherwise = "") const;
  /// The entries between the commas of all its values.
  Words list(std::string_view name) const;
  Result<uint64_t> count(std::string_view name, uint64_t otherwise) const;

  /// The options for one of heddle's commands, followed by the program and its arguments.
  Result<Words> commandWith(Words options) const;
  /// To the file of --log-file, or else to the stream.
  Status print(const std::string& text, std::FILE* stream) const;

  Words rest;

 private:
  std::string_view front_;
  std::map<std::string_view, Words> values_;
};

/// Fails unless a report may be written there.
Status checkReportFile(const std::string& path, bool mayOverwrite);
/// These files have NVIDIA's suffixes, so that the commands which follow in a tutorial find them, and heddle's format.
Status saveProfile(const std::string& path, const findings::Profile& profile, const report::ProfileSummary& summary);
ExitStatus showSavedProfile(const std::string& path, const ShowProfile& show);

/// Such as "heddle 0.1.0 stands in for ncu: ...", for the first line of a profile.
std::string profilerBanner(std::string_view name, const findings::Profile& profile);

}  // namespace heddle::cli
