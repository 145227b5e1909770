// The web pages. Each tool has a folder page/, with a page.html and the files that it names.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/error.h"

namespace heddle::report {

/// The tool's page.html, with each {{NAME}} replaced by the part of that name, or else by the file. What is put in is
/// not searched again. Fails if the installation lacks a file.
Result<std::string> fillPage(std::string_view tool, const std::map<std::string_view, std::string>& parts);

}  // namespace heddle::report
