#include "toolchain/cc/compile.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/files.h"
#include "support/installation.h"
#include "toolchain/cc/bundle.h"
#include "toolchain/cc/clang_flags.h"
#include "toolchain/cc/cuda_source.h"
#include "toolchain/cc/device_link.h"
#include "toolchain/cc/host_link.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {
namespace {

namespace fs = std::filesystem;

/// The extension of the file that each source becomes, or null if the goal is one file for all of them.
const char* extensionOf(Goal goal) {
  switch (goal) {
    case Goal::Ptx:
      return ".ptx";
    case Goal::Cubin:
      return ".cubin";
    case Goal::FatBinary:
      return ".fatbin";
    case Goal::Object:
      return ".o";
    default:
      return nullptr;
  }
}

bool makesHostCode(Goal goal) {
  return goal == Goal::Object || goal == Goal::DeviceLink || goal == Goal::Library || goal == Goal::Program ||
         goal == Goal::Run;
}

const char* usualNameOf(Goal goal) {
  return goal == Goal::DeviceLink ? "a_dlink.o" : goal == Goal::Library ? "a.a" : "a.out";
}

/// Build tools learn the toolkit's layout from these lines.
void announceToolkit(Session& session) {
  const std::string top = toolkitFolder();
  const char* path = std::getenv("PATH");
  session.announce("TOP=" + top);
  session.announce("NVVMIR_LIBRARY_DIR=" + top + "/nvvm/libdevice");
  session.announce("PATH=" + top + "/bin:" + (path != nullptr ? path : ""));
  session.announce("INCLUDES=\"-I" + top + "/include\" \"-I" + top + "/cccl\"");
  session.announce("LIBRARIES= " + shellText({toolkitLibraryFlag()}));
}

class Build {
 public:
  explicit Build(Session& session) : session_(session), options_(session.options()) {}

  Result<Compiled> run() {
    const bool isText = options_.goal == Goal::Preprocessed || options_.goal == Goal::Dependencies;
    if (options_.clean) {
      if (!isText || !options_.output.empty()) removeOutputs();
      return compiled_;
    }
    HEDDLE_TRY(isText ? preprocessAll() : extensionOf(options_.goal) != nullptr ? translateEach() : combineAll());
    return compiled_;
  }

 private:
  std::string outputOr(const fs::path& usual) const {
    return fs::path(options_.outputFolder) / (options_.output.empty() ? usual : fs::path(options_.output));
  }

  std::string outputFor(const Input& input) const {
    return outputOr(input.path.filename().replace_extension(extensionOf(options_.goal)));
  }

  /// To stdout if `file` is empty.
  Status emit(const std::string& file, const std::string& text) const {
    if (options_.dryRun) return {};
    if (!file.empty()) return writeFile(file, text);
    std::fwrite(text.data(), 1, text.size(), stdout);
    return {};
  }

  Status preprocessAll() {
    std::string text;
    for (const Input& input : options_.inputs) {
      const Result<std::string> part = preprocess(input);
      HEDDLE_TRY(part);
      text += *part;
    }
    const bool hasOwnFile = options_.goal == Goal::Dependencies && !options_.dependencies.file.empty();
    return emit(hasOwnFile ? options_.dependencies.file : options_.output, text);
  }

  /// nvcc's -E shows the device side, and its -M the files of both.
  std::vector<Command> preprocessors(Language language) {
    if (language != Language::Cuda) return {plainSourceFlags(options_, language)};
    const Architecture architecture = *options_.architectures.rbegin();
    std::vector<ClangFlags> sides = {deviceFlags(session_, architecture)};
    if (options_.goal == Goal::Dependencies) sides.push_back(hostFlags(session_, architecture));
    std::vector<Command> commands;
    for (ClangFlags& side : sides) append(commands.emplace_back(std::move(side.language)), side.particular);
    return commands;
  }

  Result<std::string> preprocess(const Input& input) {
    const std::string stem = session_.newStem(input.path);
    const std::string target = fs::path(options_.outputFolder) / input.path.filename().replace_extension(".o");
    const bool wantsRule = options_.goal == Goal::Dependencies;
    MakeRule rule;
    for (Command& command : preprocessors(input.language)) {
      append(command, {"-E", input.path, "-o", stem + ".ii"});
      if (wantsRule) append(command, dependencyFlags(options_.dependencies, target, stem + ".d"));
      HEDDLE_TRY(session_.run(command));
      if (options_.dryRun) continue;
      Result<std::string> text = readFile(stem + (wantsRule ? ".d" : ".ii"));
      if (!text || !wantsRule) return text;
      rule.merge(*text);
    }
    return rule.text(options_.dependencies.phonyTargets);
  }

  Status translateEach() {
    if (options_.inputs.size() > 1 && !options_.output.empty()) {
      return Error{"-o names one file, but each of the inputs makes its own; leave it out, or compile one at a time"};
    }
    for (const Input& input : options_.inputs) {
      compiled_.output = outputFor(input);
      const Result<MakeRule> rule = translate(input, compiled_.output);
      HEDDLE_TRY(rule);
      if (!options_.dependencies.wanted) continue;
      const std::string& named = options_.dependencies.file;
      HEDDLE_TRY(emit(named.empty() ? fs::path(compiled_.output).replace_extension(".d").string() : named,
                      rule->text(options_.dependencies.phonyTargets)));
    }
    return {};
  }

  /// The rule is empty unless the options ask for it.
  Result<MakeRule> translate(const Input& input, const std::string& output) {
    const bool wantsDeviceCode = extensionOf(options_.goal) != nullptr && options_.goal != Goal::Object;
    if (input.language == Language::Cuda) return translateCuda(input, output);
    if (input.language == Language::Ptx && wantsDeviceCode) return translatePtx(input, output);
    if (wantsDeviceCode || input.language == Language::Linkable || input.language == Language::Ptx) {
      return Error{"cannot make " + fs::path(output).filename().string() + " of " + input.path.string() +
                   "; if it is CUDA source, say -x cu"};
    }
    const std::string ruleFile = session_.newStem(output) + ".d";
    Command command = plainSourceFlags(options_, input.language);
    append(command, {"-c", input.path, "-o", output});
    if (options_.dependencies.wanted) append(command, dependencyFlags(options_.dependencies, output, ruleFile));
    HEDDLE_TRY(session_.run(command));
    MakeRule rule;
    if (const Result<std::string> text = readFile(ruleFile)) rule.merge(*text);
    return rule;
  }

  Result<MakeRule> translateCuda(const Input& input, const std::string& output) {
    CudaSource source(session_, input.path, output);
    const bool wantsPtx = options_.goal == Goal::Ptx || options_.goal == Goal::Cubin;
    HEDDLE_TRY(wantsPtx                           ? source.makePtx()
               : options_.goal == Goal::FatBinary ? source.makeFatBinary()
                                                  : source.makeObject());
    return options_.dryRun ? MakeRule{} : source.dependencies();
  }

  Result<MakeRule> translatePtx(const Input& input, const std::string& output) {
    if (options_.goal == Goal::FatBinary) {
      HEDDLE_TRY(packImages(session_, {{ptx::ImageKind::Ptx, *options_.architectures.begin(), input.path}}, output));
    } else {
      HEDDLE_TRY(session_.run({"cp", "--", input.path, output}));
    }
    return MakeRule{output, {input.path}};
  }

  Result<Words> makeObjects() {
    Words files;
    for (const Input& input : options_.inputs) {
      if (input.language == Language::Linkable) {
        files.push_back(input.path);
        compiled_.read.push_back(input.path);
        continue;
      }
      files.push_back(session_.newStem(input.path.filename().string() + ".o") + ".o");
      const Result<MakeRule> rule = translate(input, files.back());
      HEDDLE_TRY(rule);
      append(compiled_.read, rule->prerequisites);
    }
    return files;
  }

  Status combineAll() {
    Result<Words> files = makeObjects();
    HEDDLE_TRY(files);
    append(compiled_.read, staticLibraries(options_));
    if (options_.goal == Goal::DeviceLink) {
      append(*files, staticLibraries(options_));
      compiled_.output = outputOr(usualNameOf(options_.goal));
      HEDDLE_TRY(linkDeviceCode(session_, *files, compiled_.output, /*always=*/true));
      return {};
    }
    compiled_.output = outputOr(usualNameOf(options_.goal));
    if (options_.goal != Goal::Library) return linkProgram(session_, *files, compiled_.output);
    // ar would keep the members of an older library.
    std::error_code ignored;
    if (!options_.dryRun) fs::remove(compiled_.output, ignored);
    Command command = {options_.archiver};
    if (options_.archiver.empty()) command = {findOnPath("ar").value_or(llvmFile("bin/llvm-ar"))};
    append(command, options_.archiverFlags);
    append(command, {"rcs", compiled_.output});
    append(command, *files);
    return session_.run(command);
  }

  void removeOutputs() const {
    std::error_code ignored;
    if (options_.dryRun) return;
    if (extensionOf(options_.goal) == nullptr) fs::remove(outputOr(usualNameOf(options_.goal)), ignored);
    for (const Input& input : options_.inputs) {
      if (extensionOf(options_.goal) != nullptr && input.language != Language::Linkable)
        fs::remove(outputFor(input), ignored);
    }
  }

  Session& session_;
  const Options& options_;
  Compiled compiled_;
};

Status checkOutput(const Options& options) {
  std::error_code ignored;
  for (const Input& input : options.inputs) {
    if (fs::equivalent(input.path, fs::path(options.outputFolder) / options.output, ignored))
      return Error{"-o would overwrite the input " + options.output};
  }
  return {};
}

}  // namespace

Result<Compiled> compile(Options options, const Log& log) {
  const Result<ScratchFolder> scratch = ScratchFolder::create();
  HEDDLE_TRY(scratch);
  const fs::path keepFolder = options.keepFolder.empty() ? "." : options.keepFolder;
  std::error_code ignored;
  if (options.keep && !options.dryRun) fs::create_directories(keepFolder, ignored);
  Session session(options, log, options.keep ? keepFolder : scratch->path());
  announceToolkit(session);
  HEDDLE_TRY(classifyInputs(options));
  HEDDLE_TRY(checkOutput(options));
  if (makesHostCode(options.goal)) HEDDLE_TRY(requireHostCompiler(options));
  return Build(session).run();
}

}  // namespace heddle::compiler
