// Other programs. Starting one is safe in a process that has threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "support/error.h"

namespace heddle::os {

/// A program (a path, or a name to look up in PATH) followed by its arguments.
using Command = std::vector<std::string>;

enum class Output {
  Captured,   ///< stdout and stderr are collected, and stdin is empty.
  Inherited,  ///< All three streams are this process's.
};

struct ProcessResult {
  /// As a shell reports it: the exit status, or 128 plus the signal.
  int status = 0;
  /// The signal that ended it, or 0.
  int signal = 0;
  std::string out;
  std::string err;

  bool succeeded() const { return status == 0; }
  /// Such as "Segmentation fault".
  std::string signalName() const;
};

/// A running program. It is killed if the object dies before `wait`.
class Process {
 public:
  /// `environment` has NAME=VALUE to set a variable and NAME to remove one; the rest are inherited.
  /// With captured output, `input` may be a descriptor for its stdin.
  static Result<Process> start(const Command& command, Output output = Output::Captured,
                               const std::vector<std::string>& environment = {}, int input = -1);

  Process(Process&& other) noexcept;
  Process& operator=(Process&&) = delete;
  ~Process();

  /// Collects output for at most `limit`, and says whether it has ended. For captured output only.
  bool endsWithin(std::chrono::milliseconds limit);

  ProcessResult wait();
  /// Meanwhile, the signals that ask this process to end go to that one.
  ProcessResult waitInForeground();

 private:
  Process() = default;
  bool collect(int timeoutMs);

  int32_t id_ = 0;
  int pipes_[2] = {-1, -1};
  ProcessResult result_;
};

/// Becomes the program, which sees `name` as its own. It returns only if that fails.
Error becomeProgram(Command command, const std::string& name);

}  // namespace heddle::os
