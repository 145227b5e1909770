// Folders that do not outlive their use, even if Ctrl-C ends the process.
#pragma once

#include <optional>
#include <string>

namespace heddle::os {

/// Makes a folder that only this user can enter. Its path is the prefix, which must be absolute, and some letters. On
/// failure, errno has the cause.
///
/// While there are such folders, a signal that asks the process to end removes them first. That holds only for signals
/// which the program leaves to the system: one that handles them goes on, and removes the folder in the ordinary way.
std::optional<std::string> createTemporaryFolder(const std::string& prefix);

/// Removes it with all that it holds.
void removeTemporaryFolder(const std::string& path);

}  // namespace heddle::os
