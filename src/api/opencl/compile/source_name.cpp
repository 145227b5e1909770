#include "api/opencl/compile/source_name.h"

#include <cstdlib>

#include "api/opencl/driver.h"
#include "os/this_process.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".cl";

/// The C strings in this file that end in .cl.
void addNamedFiles(const fs::path& file, std::vector<fs::path>& files) {
  const Result<std::string> bytes = readFile(file);
  if (!bytes) return;
  const std::string ending = std::string(kExtension) + '\0';
  for (size_t at = bytes->find(ending); at != std::string::npos; at = bytes->find(ending, at + 1)) {
    files.emplace_back(bytes->c_str() + (bytes->rfind('\0', at) + 1));
  }
}

std::vector<fs::path> candidateFiles(const BuildOptions& options) {
  std::vector<fs::path> files;
  for (const std::string& word : os::programArguments()) {
    if (word.ends_with(kExtension)) files.emplace_back(word);
  }
  const fs::path executable = os::executablePath();
  addNamedFiles(executable, files);
  std::error_code ignored;
  std::vector<fs::path> folders = {fs::current_path(ignored), executable.parent_path()};
  folders.insert(folders.end(), options.includeFolders.begin(), options.includeFolders.end());
  for (const fs::path& folder : folders) {
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
      if (entry->path().extension() == kExtension) files.push_back(entry->path());
    }
  }
  return files;
}

}  // namespace

Source nameSource(const std::string& text, const BuildOptions& options) {
  if (client::watcher() == nullptr) return {"program.cl", text};
  std::error_code ignored;
  for (const fs::path& file : candidateFiles(options)) {
    const std::string path = fs::absolute(file, ignored).lexically_normal();
    // Clang cannot be given a name with a semicolon.
    if (fs::file_size(file, ignored) != text.size() || path.find(';') != std::string::npos) continue;
    if (const Result<std::string> contents = readFile(file); contents && *contents == text) return {path, text};
  }
  const std::string name = "program-" + hashOf({text}).substr(0, 6) + ".cl";
  if (const char* results = std::getenv("HEDDLE_RESULTS")) {
    fs::create_directory(fs::path(results) / "sources", ignored);
    std::ignore = replaceFile(fs::path(results) / "sources" / name, text);
  }
  return {name, text};
}

}  // namespace heddle::opencl
