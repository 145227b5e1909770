#include "opencl/compile/source_name.h"

#include <cstdlib>
#include <optional>

#include "opencl/driver.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::opencl {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> fileWithText(const fs::path& folder, const std::string& text) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
    std::error_code ignored;
    const fs::path file = entry->is_symlink(ignored) ? fs::canonical(*entry, ignored) : entry->path();
    if (file.extension() != ".cl" || fs::file_size(file, ignored) != text.size()) continue;
    const Result<std::string> contents = readFile(file);
    if (contents && *contents == text && file.native().find(';') == std::string::npos)
      return fs::absolute(file, ignored);
  }
  return std::nullopt;
}

}  // namespace

Source nameSource(const std::string& text, const BuildOptions& options) {
  if (!isObserved()) return {"program.cl", text};
  std::error_code ignored;
  std::vector<fs::path> folders = {"/proc/self/fd", fs::current_path(ignored),
                                   fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  folders.insert(folders.end(), options.includeFolders.begin(), options.includeFolders.end());
  for (const fs::path& folder : folders) {
    if (const std::optional<fs::path> file = fileWithText(folder, text)) return {file->lexically_normal(), text};
  }
  const std::string name = "program-" + hashOf({text}).substr(0, 6) + ".cl";
  if (const char* results = std::getenv("HEDDLE_RESULTS")) {
    fs::create_directory(fs::path(results) / "sources", ignored);
    std::ignore = replaceFile(fs::path(results) / "sources" / name, text);
  }
  return {name, text};
}

}  // namespace heddle::opencl
