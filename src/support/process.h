// Running other programs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/process.h"

namespace heddle {

using os::Command;
using os::Output;
using os::Process;
using os::ProcessResult;

/// Starts the command and waits for it. An Error means that it could not be started.
Result<ProcessResult> runProcess(const Command& command, Output output = Output::Captured,
                                 const std::vector<std::string>& environment = {});

std::optional<std::filesystem::path> findOnPath(const std::string& name);

/// The command as it would be typed into a shell.
std::string shellText(const Command& command);

}  // namespace heddle
