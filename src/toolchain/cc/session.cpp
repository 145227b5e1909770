#include "toolchain/cc/session.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "os/files.h"

#include <sstream>

#include "toolchain/cc/tools.h"

namespace heddle::compiler {

Log Log::standardError() {
  return {[](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); },
          os::isTerminal(stderr) && std::getenv("NO_COLOR") == nullptr};
}

std::string Session::newStem(const std::filesystem::path& source) {
  std::string name = source.stem();
  for (unsigned number = 2; !stems_.insert(name).second; ++number) {
    name = fmt::format("{}.{}", source.stem().string(), number);
  }
  return workFolder_ / name;
}

const Words& Session::hostCompilerMacros() const {
  std::call_once(hostCompilerAsked_, [this] {
    const Result<ProcessResult> answer = runProcess({hostCompiler(options_, Language::Cxx), "-dumpfullversion"});
    std::istringstream numbers(answer && answer->succeeded() ? answer->out : "");
    for (const char* part : {"MAJOR", "MINOR", "PATCH"}) {
      unsigned number = 0;
      if (numbers >> number) hostCompilerMacros_.push_back(fmt::format("-D__HEDDLE_GCC_{}={}", part, number));
      numbers.ignore();
    }
  });
  return hostCompilerMacros_;
}

std::string Session::withoutRepeatedWarnings(std::string_view diagnostics) {
  const std::scoped_lock lock(printing_);
  return warnings_.newPart(diagnostics);
}

void Session::print(std::string_view text) {
  const std::scoped_lock lock(printing_);
  if (!text.empty()) log_.write(text);
}

void Session::announce(const std::string& stage) {
  if (options_.verbose || options_.dryRun) print("#$ " + stage + "\n");
}

Status Session::run(const Command& command) {
  announce(shellText(command));
  if (options_.dryRun) return {};
  const Result<ProcessResult> result = runProcess(command);
  HEDDLE_TRY(result);
  return conclude(command, *result);
}

Status Session::conclude(const Command& command, const ProcessResult& result) {
  print(result.out + result.err);
  if (result.succeeded()) return {};
  const std::string program = std::filesystem::path(command[0]).filename();
  if (result.signal != 0) return Error{fmt::format("{} was ended by signal {}", program, result.signal)};
  return Error{fmt::format("{} failed with status {}", program, result.status)};
}

}  // namespace heddle::compiler
