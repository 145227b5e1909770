// The lines of host code that a run's return addresses stand for.
#pragma once

#include <map>

#include "tools/report/check/diagnostic.h"

namespace heddle::report {

class HostNames {
 public:
  /// Asks for the names of a call's frames.
  void request(const findings::HostCall& call);

  /// Runs llvm-symbolizer once for each module. Without it, the frames stay nameless.
  void resolve(const std::string& symbolizer);

  /// The frames that are the program's own code, innermost first. If none has a line, the result is one frame whose
  /// function says as much as is known. `kernel` is the one that the call launches, whose stub is left out.
  std::vector<Caller> callersOf(const findings::HostCall& call, const std::string& kernel) const;

 private:
  /// An address stands for several calls where functions were inlined.
  std::map<findings::HostFrame, std::vector<Caller>> names_;
};

}  // namespace heddle::report
