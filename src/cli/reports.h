// `heddle check` and `heddle profile`, for commands that show their results in a form of their own.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "os/process.h"
#include "tools/report/check/diagnostic.h"
#include "tools/report/profile/summary.h"
#include "tools/report/sources.h"

namespace heddle::cli {

using ShowCheck = std::function<Status(const report::CheckReport&, report::Sources&, const os::ProcessResult&)>;
using ShowProfile = std::function<Status(const findings::Profile&, const report::ProfileSummary&, report::Sources&)>;

/// As the commands, with `show` in place of the text on stderr.
ExitStatus checkAndShow(const Words& words, const ShowCheck& show);
ExitStatus profileAndShow(const Words& words, const ShowProfile& show);

}  // namespace heddle::cli
