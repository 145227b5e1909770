#include "tools/report/sources.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/files.h"
#include "support/installation.h"

namespace heddle::report {
namespace {

constexpr uintmax_t kLargestSourceBytes = 64 << 20;

}  // namespace

std::span<const std::string> Sources::lines(const std::string& file) {
  if (!files_.contains(file)) {
    // Only a regular file has a size: debug information may name a pipe or a device.
    std::error_code error;
    std::filesystem::path path = file;
    if (!spares_.empty() && !std::filesystem::exists(path, error)) path = spares_ / path.filename();
    const bool isSource = std::filesystem::file_size(path, error) <= kLargestSourceBytes && !error;
    const Result<std::string> text = isSource ? readFile(path) : std::string();
    supply(file, text ? *text : "");
  }
  return files_[file];
}

std::string_view Sources::line(const std::string& file, uint32_t number) {
  const std::span<const std::string> all = lines(file);
  return number >= 1 && number <= all.size() ? all[number - 1] : std::string_view();
}

void Sources::supply(const std::string& file, std::string_view text) {
  std::vector<std::string>& all = files_[file] = {};
  while (!text.empty()) {
    const std::string_view next = text.substr(0, text.find('\n'));
    all.emplace_back(next.substr(0, next.size() - (next.ends_with('\r') ? 1 : 0)));
    text.remove_prefix(std::min(text.size(), next.size() + 1));
  }
}

std::string displayPath(const std::string& file) {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  const std::filesystem::path relative = path.lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

bool isLibraryFile(const std::string& file) {
  constexpr std::array<std::string_view, 9> kFolders = {"/usr/include/",   "/usr/lib/",    "/usr/local/cuda",
                                                        "/include/c++/",   "/lib/heddle/", "/site-packages/",
                                                        "/dist-packages/", "/lib/python3", "<frozen "};
  std::error_code ignored;
  static const std::string headers = std::filesystem::weakly_canonical(toolkitFolder() / "include", ignored) / "";
  const auto isIn = [&](std::string_view folder) { return file.find(folder) != std::string::npos; };
  return std::ranges::any_of(kFolders, isIn) || (!headers.empty() && file.starts_with(headers));
}

}  // namespace heddle::report
