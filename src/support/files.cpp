#include "support/files.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "os/files.h"
#include "os/temporary_folder.h"
#include "os/threads.h"

namespace heddle {
namespace {

Error fileError(std::string_view verb, const std::filesystem::path& path) {
  return {fmt::format("cannot {} '{}': {}", verb, path.string(), std::strerror(errno))};
}

}  // namespace

Result<std::string> readFile(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return fileError("read", path);
  std::string bytes;
  std::array<char, 16384> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) bytes.append(chunk.data(), count);
  if (std::ferror(file.get())) return fileError("read", path);
  return bytes;
}

Result<std::string> readText(const std::filesystem::path& path) {
  HEDDLE_LET(bytes, readFile(path));
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return std::move(bytes);
  if (std::optional<std::string> text = os::utf8FromUtf16(std::move(bytes))) return std::move(*text);
  return Error{fmt::format("cannot read '{}': it is not well-formed UTF-16; save it as UTF-8", path.string())};
}

Status writeFile(const std::filesystem::path& path, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return fileError("write", path);
  const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !whole) return fileError("write", path);
  return {};
}

Status replaceFile(const std::filesystem::path& path, std::string_view bytes) {
  const std::string draft = fmt::format("{}.{}.draft", path.string(), os::threadId());
  Status status = writeFile(draft, bytes);
  if (status && std::rename(draft.c_str(), path.c_str()) != 0) status = fileError("write", path);
  if (!status) std::remove(draft.c_str());
  return status;
}

std::string fileStamp(const std::filesystem::path& file) {
  const std::optional<os::FileFacts> facts = os::factsOf(file);
  return facts ? fmt::format("{}-{}", facts->bytes, facts->written.time_since_epoch().count()) : "";
}

Result<ScratchFolder> ScratchFolder::create() {
  for (const char* parent : std::array<const char*, 3>{std::getenv("TMPDIR"), "/tmp", os::kMemoryFolder}) {
    if (parent == nullptr || *parent == '\0') continue;
    if (auto folder = createIn(parent)) return folder;
  }
  return Error{fmt::format("cannot make a temporary folder: {}; set TMPDIR to a writable one", std::strerror(errno))};
}

Result<ScratchFolder> ScratchFolder::createIn(const std::filesystem::path& parent) {
  std::error_code ignored;
  const std::optional<std::string> made =
      os::createTemporaryFolder(std::filesystem::absolute(parent / "heddle-", ignored));
  if (!made) return fileError("make a folder in", parent);
  return ScratchFolder(*made);
}

ScratchFolder::~ScratchFolder() {
  if (!path_.empty()) os::removeTemporaryFolder(path_);
}

}  // namespace heddle
