#include "os/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <tuple>

namespace heddle::os {
namespace {

std::chrono::system_clock::time_point timeOf(const timespec& time) {
  return std::chrono::system_clock::time_point(std::chrono::seconds(time.tv_sec) +
                                               std::chrono::nanoseconds(time.tv_nsec));
}

}  // namespace

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool canRead(const std::string& path) { return access(path.c_str(), R_OK) == 0; }

bool canWrite(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

bool canExecute(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

std::optional<FileFacts> factsOf(const std::string& path) {
  struct stat facts = {};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return FileFacts{static_cast<uint64_t>(facts.st_size), timeOf(facts.st_mtim), timeOf(facts.st_atim)};
}

void markUsed(const std::string& path) {
  const std::array<timespec, 2> accessedNow = {{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
  utimensat(AT_FDCWD, path.c_str(), accessedNow.data(), 0);
}

std::optional<std::string> createUniqueFile(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  close(descriptor);
  return path;
}

bool append(const std::string& path, std::string_view text, Appending how) {
  const int flags = O_WRONLY | O_APPEND | O_CLOEXEC | (how == Appending::ToNewFile ? O_CREAT | O_EXCL : 0);
  const int descriptor = open(path.c_str(), flags, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return false;
  const bool written = write(descriptor, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  return close(descriptor) == 0 && written;
}

UnfinishedFile::UnfinishedFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE)),
      locked_(flock(descriptor_, LOCK_EX) == 0) {}

UnfinishedFile::~UnfinishedFile() {
  finish();
  close(descriptor_);
}

void UnfinishedFile::finish() const { flock(descriptor_, LOCK_UN); }

void UnfinishedFile::waitFor(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  flock(descriptor, LOCK_SH);
  close(descriptor);
}

bool matchesPattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::optional<std::string> utf8FromUtf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(2 * bytes.size(), '\0');
  char *from = bytes.data(), *to = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
}

bool isTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void writeToStandardError(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

}  // namespace heddle::os
