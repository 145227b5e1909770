// Whether a graph may stand in for the one that an executable was made of.
#pragma once

#include "api/driver/graph/executable.h"

namespace heddle::driver {

class Update {
 public:
  /// `flags` are those of the executable. A failure is described in `info` too.
  Update(uint64_t flags, CUgraphExecUpdateResultInfo& info) : flags_(flags), info_(info) {}

  /// These check `next`, and give it what an update keeps of `old`.
  Status adopt(Plan& next, const Plan& old);
  Status adopt(Plan::Step& next, const Plan::Step& old);

 private:
  Result<std::vector<size_t>> pair(const Plan& next, const Plan& old);
  Status checkParameters(const Plan::Step& next, const Operation& old);
  Error refuse(CUgraphExecUpdateResult result, const char* why, CUgraphNode node, CUgraphNode from = nullptr);

  uint64_t flags_;
  CUgraphExecUpdateResultInfo& info_;
};

}  // namespace heddle::driver
