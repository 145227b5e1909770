// The part of `heddle info` that examines the installation.
#pragma once

#include <string>
#include <string_view>

#include "support/error.h"

namespace heddle::cli {

void printInfoRow(std::string_view label, const std::string& value);

/// Tried in another process, since loading a library that is cut short kills this one.
Status probeDriver();

/// Looks at the files, starts the programs, runs a kernel, and prints a row for each. An error holds the cures.
Status diagnoseInstallation();

}  // namespace heddle::cli
