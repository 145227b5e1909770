#include "toolchain/cc/device_images.h"

#include <fmt/core.h>

#include <list>

#include "os/this_process.h"
#include "support/files.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {
namespace {

/// Machine code only saves the driver some time, so when ptxas declines (as it does old architectures) the PTX serves.
bool assemble(Session& session, Architecture architecture, const std::string& text, const std::string& output) {
  const Options& options = session.options();
  const std::optional<std::filesystem::path> assembler = findNvidiaProgram("ptxas", os::variable("PATH"));
  if (!assembler) return false;
  Command command = {*assembler, "-arch=" + architecture.name(), text, "-o", output};
  if (!options.math.fuseMultiplyAdd) command.emplace_back("--fmad=false");
  append(command, options.assemblerFlags);
  session.announce(shellText(command));
  if (options.dryRun) return true;
  const Result<ProcessResult> result = runProcess(command);
  if (!result) return false;
  const bool findsFault = result->err.find("; error ") != std::string::npos && !options.silenceWarnings;
  if (findsFault) session.print("heddle: warning: ptxas refuses this device code, and so will a GPU\n");
  if (findsFault || options.verbose || !options.assemblerFlags.empty()) session.print(result->out + result->err);
  return result->succeeded();
}

}  // namespace

std::string stagePath(const std::string& stem, Architecture architecture, std::string_view extension) {
  return fmt::format("{}.compute_{}{}", stem, architecture.version(), extension);
}

Status lowerToPtx(Session& session, Architecture architecture, const std::string& bitcode, const std::string& text) {
  const Options& options = session.options();
  const bool reports = wantsResourceUsage(options);
  const bool reportsItself = reports && !findNvidiaProgram("ptxas", os::variable("PATH"));
  HEDDLE_TRY(session.run({lowerProgram(), reportsItself ? "fast-with-usage" : "fast", text, bitcode}));
  const bool makesMachineCode =
      options.realArchitectures.contains(architecture) && options.goal != Goal::Ptx && options.goal != Goal::Cubin;
  if (reports && !makesMachineCode) assemble(session, architecture, text, "/dev/null");
  return {};
}

Result<std::vector<ImageFile>> lowerImages(Session& session, const std::string& stem, Architecture architecture,
                                           const std::string& bitcode) {
  const std::string text = stagePath(stem, architecture, ".ptx");
  const std::string machineCode = stagePath(stem, architecture, ".cubin");
  HEDDLE_TRY(lowerToPtx(session, architecture, bitcode, text));
  std::vector<ImageFile> files = {{ptx::ImageKind::Ptx, architecture, text},
                                  {ptx::ImageKind::Literal, architecture, bitcode}};
  if (session.options().realArchitectures.contains(architecture) &&
      assemble(session, architecture, text, machineCode)) {
    files.push_back({ptx::ImageKind::MachineCode, architecture, machineCode});
  }
  return files;
}

Status packImages(Session& session, const std::vector<ImageFile>& files, const std::string& output,
                  const std::string& unit) {
  std::string stage = "# heddle packs " + shellText({output}) + " from";
  for (const ImageFile& file : files) stage += " " + shellText({file.path});
  // CMake reads the default architecture from these words.
  session.announce(fmt::format("{} for -arch compute_{}", stage, files.front().architecture.number));
  if (session.options().dryRun) return {};
  std::list<std::string> contents;
  std::vector<ptx::Image> images;
  for (const ImageFile& file : files) {
    const Result<std::string> bytes = readFile(file.path);
    HEDDLE_TRY(bytes);
    contents.push_back(file.kind == ptx::ImageKind::Relocatable ? unit + *bytes : *bytes);
    images.push_back({file.kind, file.architecture.number, contents.back()});
    images.back().isSpecific = file.architecture.features == Features::Specific;
  }
  return writeFile(output, ptx::writeFatBinary(images));
}

}  // namespace heddle::compiler
