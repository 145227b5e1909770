// What the standard library does not offer for files. A function that fails leaves the cause in errno.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::os {

/// A folder whose files take no room on a disk.
inline constexpr const char* kMemoryFolder = "/dev/shm";

bool exists(const std::string& path);
bool canRead(const std::string& path);
bool canWrite(const std::string& path);
bool canExecute(const std::string& path);

struct FileFacts {
  uint64_t bytes;
  std::chrono::system_clock::time_point written, used;
};

std::optional<FileFacts> factsOf(const std::string& path);
/// Sets `used` to now, also where the file system does not do so on a read.
void markUsed(const std::string& path);

/// Makes an empty file that only this user can read. Its path is the prefix and some letters.
std::optional<std::string> createUniqueFile(const std::string& prefix);

enum class Appending : uint8_t { ToNewFile, ToExistingFile };
/// The text is not interleaved with what others append.
bool append(const std::string& path, std::string_view text, Appending how);

/// Holds a new, empty file locked until it has been written, for readers in other processes.
class UnfinishedFile {
 public:
  explicit UnfinishedFile(const std::string& path);
  UnfinishedFile(const UnfinishedFile&) = delete;
  ~UnfinishedFile();

  /// Some network file systems have no locks.
  bool locked() const { return locked_; }
  void finish() const;

  /// The reader's side.
  static void waitFor(const std::string& path);

 private:
  int descriptor_;
  bool locked_;
};

/// By the shell's rules, except that `*` matches a slash too.
bool matchesPattern(const std::string& pattern, const std::string& text);

/// In the byte order that its mark gives. Nothing if it is malformed.
std::optional<std::string> utf8FromUtf16(std::string bytes);

bool isTerminal(std::FILE* stream);
/// Past the C library's buffer and lock, so the handler of a fault may call it.
void writeToStandardError(std::string_view text);

}  // namespace heddle::os
