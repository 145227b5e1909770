// Ending a program and all that it has started: on time, and when its supervisor is killed.
#pragma once

#include <chrono>
#include <optional>

#include "os/process.h"

namespace heddle::os {

struct Supervision {
  /// After this long, its processes get the signal that `onEndRequest` hears as a timeout, and later are killed.
  std::optional<std::chrono::duration<double>> limit;
  /// Whether processes that outlive it are killed, even if it ends in time.
  bool leavesNothing = false;
  /// Removed if this process is killed meanwhile. The program's processes are then killed too.
  std::vector<std::string> folders;
  /// Its argv[0], if that is not the file.
  std::string name;
};

struct SupervisedResult {
  ProcessResult ending;
  bool ranOutOfTime = false;
};

/// Runs it on this process's streams. The signals that ask this process to end go to that one. It forks, so no other
/// thread may be running.
Result<SupervisedResult> supervise(Command command, const Supervision& supervision);

enum class EndRequest : uint8_t { Timeout, Interrupt };

/// In the program: has `lastWords` called on a new thread before the request ends the process, unless the program
/// handles or ignores it. The thread that takes the signal stops where it is, and the words have some seconds at most.
void onEndRequest(EndRequest request, void (*lastWords)());

/// For a program that handles Ctrl-C itself: has `listener` called too, on a thread of its own. Call it again whenever
/// the program may have set its handler anew.
void overhearInterrupts(void (*listener)());

}  // namespace heddle::os
