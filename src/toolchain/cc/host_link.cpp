#include "toolchain/cc/host_link.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/cpu.h"
#include "os/library.h"
#include "support/files.h"
#include "support/installation.h"
#include "toolchain/cc/device_link.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

/// Clang's code needs LLVM's OpenMP runtime. That serves GCC's code too, and a program must not have both.
void useOneOpenMpRuntime(Command& command) {
  const auto asksForOpenMp = [](const std::string& word) { return word == "-fopenmp" || word == "-lgomp"; };
  if (std::erase_if(command, asksForOpenMp) == 0) return;
  append(command, {llvmFile("lib/libomp.so"), "-Xlinker", "-rpath", "-Xlinker", llvmFile("lib")});
}

/// Clang's counters for coverage need LLVM's runtime beside GCC's.
Status addCoverageRuntime(Command& command, const Options& options, Words files) {
  const auto asksForCoverage = [](const std::string& word) {
    return word == "--coverage" || word == "-coverage" || word == "-fprofile-arcs" || word == "-lgcov";
  };
  if (std::ranges::none_of(command, asksForCoverage)) return {};
  const auto hasClangsCounters = [](const std::string& file) {
    const Result<std::string> bytes = readFile(file);
    return bytes && bytes->find("llvm_gcov_init") != std::string::npos;
  };
  append(files, staticLibraries(options));
  if (std::ranges::none_of(files, hasClangsCounters)) return {};
  const fs::path runtime = llvmFile(fmt::format("lib/clang/19/lib/linux/libclang_rt.profile-{}.a", os::kArchitecture));
  std::error_code ignored;
  if (!fs::exists(runtime, ignored))
    return Error{"coverage of .cu files needs " + runtime.string() + "; install the package libclang-rt-19-dev"};
  command.push_back(runtime);
  return {};
}

/// lld links several times faster. Objects from elsewhere may need the host compiler's own linker, as for GCC's -flto.
bool mayUseLld(const Options& options) {
  std::error_code ignored;
  const auto isCuda = [](const Input& input) { return input.language == Language::Cuda; };
  return options.hostCompiler.empty() && options.linkerFlags.empty() && staticLibraries(options).empty() &&
         std::ranges::all_of(options.inputs, isCuda) && fs::exists(llvmFile("bin/ld.lld"), ignored);
}

Words runPathFlags(bool linksDriver) {
  Words flags = {"-Xlinker", "-rpath", "-Xlinker", toolkitFolder() / "lib64"};
  if (linksDriver) {
    // The CPU device serves only where NVIDIA's driver is absent.
    std::string folders;
    for (const std::string& folder : os::systemLibraryFolders()) folders += folder + ":";
    append(flags, {"-Xlinker", "-rpath", "-Xlinker", folders + (toolkitFolder() / "lib64/cpu").string()});
  }
  return flags;
}

Words libraryFlags(const Options& options) {
  Words flags = {toolkitLibraryFlag(), toolkitLibraryFlag() + "/stubs"};
  for (const std::string& folder : options.libraryFolders) flags.push_back("-L" + folder);
  for (const std::string& library : options.libraries) flags.push_back("-l" + library);
  const bool namesRuntime = std::ranges::count(options.libraries, "cudart") != 0;
  if (options.runtime != "none" && !namesRuntime) {
    flags.emplace_back(options.runtime == "shared" ? "-lcudart" : "-lcudart_static");
  }
  append(flags, {"-lrt", "-lpthread", "-ldl", "-lstdc++", "-lm"});
  append(flags, runPathFlags(/*linksDriver=*/std::ranges::count(options.libraries, "cuda") != 0));
  return flags;
}

}  // namespace

Words staticLibraries(const Options& options) {
  Words found;
  std::error_code ignored;
  for (const std::string& library : options.libraries) {
    if (fs::exists(toolkitFolder() / "lib64" / ("lib" + library + ".a"), ignored)) continue;
    for (const fs::path folder : options.libraryFolders) {
      if (fs::exists(folder / ("lib" + library + ".so"), ignored)) break;
      if (const fs::path file = folder / ("lib" + library + ".a"); fs::exists(file, ignored)) {
        found.push_back(file);
        break;
      }
    }
  }
  return found;
}

std::string toolkitLibraryFlag() { return "-L" + (toolkitFolder() / "lib64").string(); }

Status linkProgram(Session& session, Words files, const std::string& output) {
  const Options& options = session.options();
  if (!options.skipDeviceLink) {
    Words searched = files;
    std::erase_if(searched, [](const std::string& file) {
      return !file.ends_with(".o") && !file.ends_with(".obj") && !file.ends_with(".a");
    });
    append(searched, staticLibraries(options));
    const std::string object = session.newStem("a_dlink") + ".o";
    const Result<bool> linked = linkDeviceCode(session, searched, object, /*always=*/false);
    HEDDLE_TRY(linked);
    if (*linked) files.insert(files.begin(), object);
  }

  Command command = {hostCompiler(options, Language::Cxx), "-o", output};
  if (options.partialLink) {
    append(command, {"-r", "-nostdlib"});
    append(command, files);
    return session.run(command);
  }
  if (options.verbose && options.hostCompiler.empty()) command[0] = toolkitFolder() / "bin/heddle-link";
  if (mayUseLld(options)) append(command, {"-fuse-ld=lld", "-B" + llvmFile("bin").string()});
  if (options.shared) command.emplace_back("-shared");
  append(command, options.hostFlags);
  for (const std::string& flag : options.linkerFlags) {
    append(command, flag.starts_with("-Wl,") ? Words{flag} : Words{"-Xlinker", flag});
  }
  // As with nvcc, the order of objects and libraries does not matter.
  command.emplace_back("-Wl,--start-group");
  append(command, files);
  append(command, libraryFlags(options));
  command.emplace_back("-Wl,--end-group");
  useOneOpenMpRuntime(command);
  HEDDLE_TRY(addCoverageRuntime(command, options, files));
  return session.run(command);
}

Command linkerForBuildTools(const Words& arguments) {
  Words expanded = arguments;
  for (const std::string& word : arguments) {
    if (!word.starts_with('@')) continue;
    if (const Result<std::string> text = readFile(word.substr(1))) append(expanded, splitWords(*text));
  }
  const auto isDriver = [](const std::string& word) { return word == "-lcuda" || word.ends_with("/libcuda.so"); };
  Command command = {hostCompiler({}, Language::Cxx)};
  append(command, arguments);
  append(command, {toolkitLibraryFlag() + "/stubs"});
  append(command, runPathFlags(std::ranges::any_of(expanded, isDriver)));
  useOneOpenMpRuntime(command);
  return command;
}

}  // namespace heddle::compiler
