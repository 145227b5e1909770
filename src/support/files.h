// Whole files and scratch folders.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/error.h"

namespace heddle {

Result<std::string> readFile(const std::filesystem::path& path);

/// A file that a person has saved, in UTF-8 and without a byte order mark. PowerShell's `>` writes UTF-16.
Result<std::string> readText(const std::filesystem::path& path);

Status writeFile(const std::filesystem::path& path, std::string_view bytes);

/// Writes beside `path` and renames, so that a concurrent reader sees the old file or the whole new one.
Status replaceFile(const std::filesystem::path& path, std::string_view bytes);

/// One word that changes when the file does: its size and its time. Empty if there is no such file.
std::string fileStamp(const std::filesystem::path& file);

/// A new private folder, removed with its contents when the object dies or a signal such as Ctrl-C ends the process.
class ScratchFolder {
 public:
  /// Makes it in the first place that takes it: $TMPDIR, /tmp, os::kMemoryFolder.
  static Result<ScratchFolder> create();
  static Result<ScratchFolder> createIn(const std::filesystem::path& parent);

  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ScratchFolder& operator=(ScratchFolder&&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace heddle
