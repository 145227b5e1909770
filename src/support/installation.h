// Where heddle's own files are. The build tree and an installation have the same layout.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Such as "0.1.0".
std::string_view version();

/// The folder that holds bin/heddle, found from the file that this code was loaded from.
std::filesystem::path homeFolder();

/// lib/heddle in the home folder, laid out as a CUDA toolkit is: bin, include and lib64.
std::filesystem::path toolkitFolder();

/// The first program of this name in a list of folders such as PATH's, but for the stand-ins of any heddle's toolkit.
std::optional<std::filesystem::path> findNvidiaProgram(const std::string& name, const std::string& folders);

}  // namespace heddle
