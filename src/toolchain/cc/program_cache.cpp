// The cache has a list for each command line. Its first line names the executable; each further line has the stamp and
// the path of a file that went into it, or of the executable itself.
#include "toolchain/cc/program_cache.h"

#include <cstdlib>
#include <sstream>

#include "os/files.h"
#include "support/cache.h"
#include "support/hash.h"
#include "support/installation.h"
#include "toolchain/cc/compile.h"
#include "toolchain/cc/tools.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

/// The program's own files are read, since an edit may keep their size and time.
std::string contentStamp(const std::string& file) {
  static const std::string toolkit = toolkitFolder();
  if (file.starts_with("/usr/") || file.starts_with(toolkit)) return fileStamp(file);
  const Result<std::string> bytes = readFile(file);
  return bytes ? hashOf({*bytes}) : "";
}

std::string commandKey(const Words& arguments) {
  Words facts = arguments;
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const char* value = std::getenv(name);
    facts.emplace_back(value != nullptr ? value : "");
  }
  for (const fs::path& part : {homeFolder() / "bin/heddle", pluginFile(), lowerProgram(),
                               toolkitFolder() / kMathLibrary, toolkitFolder() / "lib64/libcudart_static.a"}) {
    facts.push_back(fileStamp(part));
  }
  std::error_code ignored;
  return hashOf({shellText(facts), fs::current_path(ignored).native(), headersStamp()});
}

std::optional<fs::path> findCurrent(const CacheFolder& folder, const std::string& listName) {
  const std::optional<std::string> list = folder.read(listName);
  if (!list) return std::nullopt;
  std::istringstream lines(*list);
  std::string name;
  std::string stamp;
  std::getline(lines, name);
  std::getline(lines, stamp);
  std::optional<fs::path> executable = folder.findPublished(name);
  if (!executable || fileStamp(*executable) != stamp) return std::nullopt;
  for (std::string file; lines >> stamp && lines.ignore() && std::getline(lines, file);) {
    if (contentStamp(file) != stamp) return std::nullopt;
  }
  return executable;
}

/// Gives nothing if the cache cannot take the program, or if a file was edited while it was compiled.
std::optional<fs::path> store(const CacheFolder& folder, const std::string& listName, const Compiled& compiled,
                              fs::file_time_type started) {
  std::error_code failure;
  std::string stamps;
  for (const std::string& file : compiled.read) {
    const std::string stamp = contentStamp(file);
    const fs::file_time_type written = fs::last_write_time(file, failure);
    if (stamp.empty() || (written >= started && written <= fs::file_time_type::clock::now())) return std::nullopt;
    stamps.append(stamp).append(" ").append(file).append("\n");
  }
  const std::optional<fs::path> draft = folder.draft();
  if (!draft) return std::nullopt;
  const std::string name = fs::path(compiled.output).filename().string() + "-" + hashOf({listName, stamps});
  fs::copy_file(compiled.output, *draft, fs::copy_options::overwrite_existing, failure);
  const std::string list = name + "\n" + fileStamp(*draft) + "\n" + stamps;
  // A file system that is mounted without the right to execute fails the test of access.
  if (failure || !os::canExecute(*draft)) {
    fs::remove(*draft, failure);
    return std::nullopt;
  }
  std::optional<fs::path> executable = folder.publish(*draft, name);
  if (executable) folder.store(listName, list);
  return executable;
}

}  // namespace

Result<BuiltProgram> buildProgram(const Words& arguments, const Log& log) {
  Result<Options> options = parseOptions(arguments);
  HEDDLE_TRY(options);
  HEDDLE_TRY(classifyInputs(*options));
  HEDDLE_LET(folder, CacheFolder::open("programs"));
  const std::string listName = commandKey(arguments) + ".list";
  if (std::optional<fs::path> current = findCurrent(folder, listName)) return BuiltProgram{std::move(*current)};

  Result<ScratchFolder> scratch = ScratchFolder::create();
  HEDDLE_TRY(scratch);
  constexpr size_t kLongestName = 64;
  options->output = scratch->path() / options->inputs.front().path.stem().string().substr(0, kLongestName);
  options->dependencies.wanted = true;
  const fs::file_time_type started = fs::file_time_type::clock::now();
  const Result<Compiled> compiled = compile(*options, log);
  HEDDLE_TRY(compiled);
  if (std::optional<fs::path> stored = store(folder, listName, *compiled, started))
    return BuiltProgram{std::move(*stored)};
  return BuiltProgram{compiled->output, std::move(*scratch)};
}

}  // namespace heddle::compiler
