#include <fmt/core.h>

#include "cli/command_line.h"
#include "ptx/fatbin.h"
#include "ptx/literal_image.h"
#include "support/files.h"
#include "toolchain/cc/lower_literal.h"

namespace heddle::cli {
namespace {

using ptx::ImageKind;

const char* describeKind(ImageKind kind) {
  switch (kind) {
    case ImageKind::Ptx:
      return "PTX";
    case ImageKind::MachineCode:
      return "machine code";
    case ImageKind::Literal:
      return "literal bitcode";
    case ImageKind::Relocatable:
      return "relocatable bitcode";
    case ImageKind::Other:
      break;
  }
  return "unknown kind";
}

Status printPtx(const ptx::Image& image) {
  if (image.kind == ImageKind::Ptx) {
    const Result<std::string> text = ptx::imageBytes(image);
    HEDDLE_TRY(text);
    fmt::print("{}\n", *text);
    return {};
  }
  const Result<ptx::LiteralImage> literal = compiler::lowerLiteralImage(image);
  HEDDLE_TRY(literal);
  fmt::print("{}\n", literal->ptx);
  for (size_t id = 0; id < literal->locals.size(); ++id) {
    const ptx::LocalObject& local = literal->locals[id];
    fmt::print("// local {}: {} at {}:{}\n", id, local.name.empty() ? "a temporary" : local.name, local.file,
               local.line);
  }
  return {};
}

}  // namespace

ExitStatus dumpCommand(const Words& words) {
  CommandLine commandLine("dump [options] FILE", "List the device code in a program, and print its PTX.",
                          "FILE is an executable, a library, an object or a fat binary, from heddle or from nvcc.\n\n"
                          "Example:\n  heddle dump a.out");
  bool listOnly = false;
  bool literal = false;
  commandLine.addFlag("--list", listOnly, "Print no PTX");
  commandLine.addFlag("--literal", literal, "Print the unoptimised PTX that `check` and `debug` run");
  const Result<std::optional<Words>> files = commandLine.parse(words);
  HEDDLE_TRY(files);
  if (!*files) return 0;
  if ((*files)->size() != 1) return Error{"name one file: heddle dump [--list] [--literal] FILE"};
  const std::string& file = (*files)->front();
  const Result<std::string> bytes = readFile(file);
  HEDDLE_TRY(bytes);
  const std::vector<std::string_view> containers = ptx::splitFatBinaries(*bytes);
  if (containers.empty()) return Error{file + " holds no device code; `heddle cc -ptx` gives the PTX of a source file"};

  for (size_t index = 0; index < containers.size(); ++index) {
    const Result<std::vector<ptx::Image>> images = ptx::readImages(containers[index]);
    HEDDLE_TRY(images);
    for (const ptx::Image& image : *images) {
      fmt::print("// fat binary {}: {} for sm_{}{}, {} bytes\n", index + 1, describeKind(image.kind),
                 image.architecture, image.isSpecific ? "a" : "", image.stored.size());
      if (!listOnly && image.kind == (literal ? ImageKind::Literal : ImageKind::Ptx)) HEDDLE_TRY(printPtx(image));
    }
  }
  return 0;
}

}  // namespace heddle::cli
