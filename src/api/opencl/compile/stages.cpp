#include "api/opencl/compile/stages.h"

#include <algorithm>

#include "api/opencl/features.h"
#include "ptx/fatbin.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/tools.h"

namespace heddle::opencl {
namespace {

namespace fs = std::filesystem;
using compiler::append;

/// As for CUDA by default. A GPU's driver compiles such PTX for whatever is newer.
constexpr unsigned kArchitecture = 75;
constexpr const char* kHeaderFolder = "/<headers>";

template <class Make>
Result<Binary> cached(const std::string& key, Make make) {
  HEDDLE_LET(folder, CacheFolder::open("opencl"));
  if (Result<Binary> binary = Binary::read(folder.read(key).value_or(""))) return binary;
  HEDDLE_LET(binary, make());
  folder.store(key, binary.write());
  return binary;
}

Result<ProcessResult> runStage(const Command& command) {
  HEDDLE_LET(result, runProcess(command));
  if (result.succeeded()) return result;
  return Error{result.err.empty() ? command[0] + " ended with status " + std::to_string(result.status) : result.err};
}

Command frontEndCommand(const BuildOptions& options) {
  Command command = {compiler::llvmFile("bin/clang"),
                     "-cc1",
                     "-triple",
                     "nvptx64-nvidia-cuda",
                     "-target-cpu",
                     "sm_" + std::to_string(kArchitecture),
                     "-target-feature",
                     "+ptx85",
                     "-x",
                     "cl",
                     "-cl-std=CL1.2",
                     "-finclude-default-header",
                     "-fdeclare-opencl-builtins",
                     "-cl-kernel-arg-info",
                     "-O3",
                     "-disable-llvm-passes",
                     "-relaxed-aliasing",
                     "-fno-delete-null-pointer-checks",
                     "-fno-finite-loops",
                     "-ffp-contract=fast-honor-pragmas",
                     "-debug-info-kind=line-directives-only",
                     "-dwarf-version=2",
                     "-fdebug-compilation-dir=.",
                     "-ferror-limit",
                     "20",
                     "-emit-llvm-bc",
                     "-U__CUDA_ARCH__",
                     "-D__OPENCL_VERSION__=300",
                     "-I",
                     kHeaderFolder};
  std::string enabled = "-cl-ext=-all";
  // Clang leaves some of the macros to the implementation.
  const auto enable = [&](const std::string& name, bool withMacro) {
    enabled += ",+" + name;
    if (withMacro) command.push_back("-D" + name);
  };
  const bool hasFeatures = std::ranges::count(options.flags, "-cl-std=CL3.0") != 0;
  for (const char* name : kLanguageExtensions) enable(name, true);
  for (const char* name : kLanguageFeatures) enable(name, hasFeatures);
  command.push_back(enabled);
  append(command, options.flags);
  return command;
}

Result<Binary> runFrontEnd(Command command, const Source& source, const std::vector<Source>& headers) {
  HEDDLE_LET(scratch, ScratchFolder::create());
  // Clang sees each text under its own name, so nothing of the scratch folder reaches the log or the bitcode.
  const auto supply = [&](const std::string& name, const std::string& text) {
    const fs::path file = scratch.path() / std::to_string(command.size());
    append(command, {"-remap-file", name + ";" + file.string()});
    return writeFile(file, text);
  };
  HEDDLE_TRY(supply(source.name, source.text));
  for (auto header = headers.rbegin(); header != headers.rend(); ++header) {  // The first of a name wins.
    HEDDLE_TRY(supply(std::string(kHeaderFolder) + "/" + header->name, header->text));
  }
  const fs::path output = scratch.path() / "program.bc";
  append(command, {source.name, "-o", output});
  HEDDLE_LET(result, runStage(command));
  HEDDLE_LET(bitcode, readFile(output));
  return Binary{.type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, .bitcode = bitcode, .log = result.err};
}

Result<Binary> runBackEnd(const std::string& bitcode, const char* stage) {
  HEDDLE_LET(scratch, ScratchFolder::create());
  const fs::path input = scratch.path() / "program.bc";
  const fs::path output = scratch.path() / "program.ptx";
  HEDDLE_TRY(writeFile(input, bitcode));
  HEDDLE_LET(result, runStage({compiler::lowerProgram(), stage, output, input}));
  HEDDLE_LET(fast, readFile(output));
  HEDDLE_LET(literal, readFile(output.string() + ".bc"));
  const std::array<ptx::Image, 2> images = {
      {{ptx::ImageKind::Ptx, kArchitecture, fast}, {ptx::ImageKind::Literal, kArchitecture, literal}}};
  return Binary{.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE, .table = result.out, .image = ptx::writeFatBinary(images)};
}

}  // namespace

Result<Binary> compileSource(const Source& source, const std::vector<Source>& headers, const BuildOptions& options) {
  const Command command = frontEndCommand(options);
  const auto run = [&] { return runFrontEnd(command, source, headers); };
  // Clang takes little time here, so a source that may read other files is simply compiled again.
  if (source.text.find("include") != std::string::npos) return run();
  return cached(hashOf({source.name, source.text, shellText(command), fileStamp(command[0])}), run);
}

Result<Binary> linkBinaries(const std::vector<Shared<const Binary>>& inputs) {
  HEDDLE_LET(scratch, ScratchFolder::create());
  const fs::path output = scratch.path() / "library.bc";
  Command command = {compiler::lowerProgram(), "link", output};
  for (const Shared<const Binary>& input : inputs) {
    command.push_back(scratch.path() / (std::to_string(command.size()) + ".bc"));
    HEDDLE_TRY(writeFile(command.back(), input->bitcode));
  }
  HEDDLE_TRY(runStage(command));
  HEDDLE_LET(bitcode, readFile(output));
  return Binary{.type = CL_PROGRAM_BINARY_TYPE_LIBRARY, .bitcode = bitcode};
}

Result<Binary> makeExecutable(const Binary& input, Ranges ranges) {
  const char* stage = ranges == Ranges::Plain ? "opencl" : "opencl-any-range";
  const std::string key = hashOf({input.bitcode, stage, fileStamp(compiler::lowerProgram()),
                                  fileStamp(toolkitFolder() / compiler::opencl::kBuiltins),
                                  fileStamp(toolkitFolder() / compiler::opencl::kLibclc)});
  HEDDLE_LET(executable, cached(key, [&] { return runBackEnd(input.bitcode, stage); }));
  executable.bitcode = input.bitcode;
  executable.log = input.log;
  return executable;
}

}  // namespace heddle::opencl
