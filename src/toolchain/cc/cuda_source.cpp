#include "toolchain/cc/cuda_source.h"

#include <deque>
#include <future>
#include <thread>

#include "os/files.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "toolchain/cc/front_end.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {

namespace fs = std::filesystem;

CudaSource::CudaSource(Session& session, const fs::path& source, std::string output)
    : session_(session), source_(source), output_(std::move(output)), stem_(session.newStem(source)) {
  std::error_code ignored;
  const Options& options = session.options();
  unit_ = hashOf({fs::absolute(source, ignored).native(), options.output, shellText(options.macros)});
}

Words CudaSource::actionFlags(const std::string& output) {
  // Clang's driver hands the name on to the device side alone, where it would otherwise make up its own.
  Words flags = {"-c", source_, "-o", output, "-cuid=" + unit_, "-Xclang", "-cuid=" + unit_};
  if (session_.options().dependencies.wanted) {
    ruleFiles_.push_back(stem_ + "." + std::to_string(ruleFiles_.size()) + ".d");
    append(flags, dependencyFlags(session_.options().dependencies, output_, ruleFiles_.back()));
  }
  return flags;
}

Status CudaSource::makeBitcode(Architecture architecture, const Words& action) {
  Words flags = {"-emit-llvm", "-Xclang", "-disable-llvm-passes"};
  append(flags, action);
  FrontEnd device(session_, deviceFlags(session_, architecture), flags, stagePath(stem_, architecture, ".remedies"));
  HEDDLE_TRY(device.start());
  return device.finish();
}

Result<std::vector<ImageFile>> CudaSource::makeImages(Architecture architecture, const Words& action) {
  HEDDLE_TRY(makeBitcode(architecture, action));
  const std::string bitcode = stagePath(stem_, architecture, ".bc");
  if (session_.options().relocatable && session_.options().goal != Goal::FatBinary) {
    return std::vector<ImageFile>{{ptx::ImageKind::Relocatable, architecture, bitcode}};
  }
  return lowerImages(session_, stem_, architecture, bitcode);
}

Status CudaSource::packAllArchitectures(const std::string& fatBinary) {
  std::vector<ImageFile> files;
  std::deque<std::future<Result<std::vector<ImageFile>>>> running;
  const auto collectWhileOver = [&](size_t count) -> Status {
    for (; running.size() > count; running.pop_front()) {
      const Result<std::vector<ImageFile>> made = running.front().get();
      HEDDLE_TRY(made);
      files.insert(files.end(), made->begin(), made->end());
    }
    return {};
  };
  const size_t others = session_.options().dryRun ? 0 : std::max(std::thread::hardware_concurrency(), 1U) - 1;
  for (const Architecture& architecture : session_.options().architectures) {
    running.push_back(std::async(std::launch::async, &CudaSource::makeImages, this, architecture,
                                 actionFlags(stagePath(stem_, architecture, ".bc"))));
    // The first goes alone, so that an error in the source is printed once.
    HEDDLE_TRY(collectWhileOver(files.empty() ? 0 : others));
  }
  HEDDLE_TRY(collectWhileOver(0));
  return packImages(session_, files, fatBinary, unit_);
}

Status CudaSource::makeObject() {
  const Options& options = session_.options();
  const std::string fatBinary = stem_ + ".fatbin";
  // The host side is given an empty fat binary, which the plugin replaces.
  Words action = {"-Xclang",
                  "-fcuda-include-gpubinary",
                  "-Xclang",
                  "/dev/null",
                  "-fpass-plugin=" + pluginFile().string(),
                  "-mllvm",
                  "-heddle-fat-binary=" + fatBinary,
                  "-mllvm",
                  "-heddle-unit=" + unit_,
                  "-mllvm",
                  "-heddle-home=" + homeFolder().string()};
  append(action, actionFlags(output_));

  // The plugin waits for it.
  const os::UnfinishedFile unfinished(options.dryRun ? "" : fatBinary);
  FrontEnd host(session_, hostFlags(session_, *options.architectures.rbegin()), action, stem_ + ".host.remedies");
  std::future<Status> started =
      std::async(unfinished.locked() ? std::launch::async : std::launch::deferred, &FrontEnd::start, &host);
  HEDDLE_TRY(packAllArchitectures(fatBinary));
  unfinished.finish();
  HEDDLE_TRY(started.get());
  return host.finish();
}

Status CudaSource::makeFatBinary() { return packAllArchitectures(output_); }

Status CudaSource::makePtx() {
  const std::set<Architecture>& architectures = session_.options().architectures;
  if (architectures.size() > 1) return Error{"-ptx and -cubin are for one architecture; use -fatbin for several"};
  const std::string bitcode = stagePath(stem_, *architectures.begin(), ".bc");
  HEDDLE_TRY(makeBitcode(*architectures.begin(), actionFlags(bitcode)));
  if (session_.options().relocatable) return session_.run({lowerProgram(), "relocatable", output_, bitcode});
  return lowerToPtx(session_, *architectures.begin(), bitcode, output_);
}

Result<MakeRule> CudaSource::dependencies() const {
  MakeRule rule;
  rule.prerequisites = {source_};
  for (const std::string& file : ruleFiles_) {
    const Result<std::string> text = readFile(file);
    HEDDLE_TRY(text);
    rule.merge(*text);
  }
  std::erase(rule.prerequisites, "/dev/null");
  return rule;
}

}  // namespace heddle::compiler
