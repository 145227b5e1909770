// How a tool's results leave the program. `heddle check` and its kin make a folder and name it in the environment,
// which child processes inherit. Each process appends lines to a file of its own there, as it goes, so that a crash
// loses nothing. The command reads the folder when the program has ended.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace heddle::findings {

/// The tool that watches the process: "check", "profile" or "trace".
inline constexpr const char* kToolVariable = "HEDDLE_TOOL";
/// The folder.
inline constexpr const char* kResultsVariable = "HEDDLE_RESULTS";
/// In it, a run-time compiler may leave each source that has no file, under the last part of the name that it gave it.
inline constexpr const char* kSourcesFolder = "sources";
/// A decimal seed: blocks and warps run in a random order.
inline constexpr const char* kShuffleVariable = "HEDDLE_SHUFFLE";
/// Set under `heddle debug`.
inline constexpr const char* kDebugVariable = "HEDDLE_DEBUG";

/// Whether HEDDLE_TOOL names this tool, and there is a folder for its results.
bool isWatchedBy(std::string_view tool);

/// This process's file. Any thread may append to it.
class ResultsFile {
 public:
  /// Makes the file, with a first line that describes the process. Do so as soon as the driver starts: a run that
  /// leaves no file is reported as one that never used the device.
  static Result<ResultsFile> create(std::string_view tool);

  /// Adds a line, which holds no newline, with one write. A failure is told on stderr, once.
  void append(std::string line) const;
  /// The same for whole lines, without allocating, as the handler of a crash must.
  void appendAtCrash(std::string_view lines) const;

 private:
  explicit ResultsFile(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

struct ProcessResults {
  uint64_t id = 0;
  std::string program;
  /// Its rank in an MPI or Slurm job.
  std::optional<uint32_t> rank;
  /// Without one that a crash cut short.
  std::vector<std::string> lines;
  /// Some could not be written.
  bool lacksLines = false;
};

/// The files that `tool` left in the folder: by rank, and then in the order in which the processes started.
Result<std::vector<ProcessResults>> readResults(const std::filesystem::path& folder, std::string_view tool);

/// This process's rank, by the variables that MPI's launchers and Slurm set.
std::optional<uint32_t> rankFromEnvironment();

}  // namespace heddle::findings
