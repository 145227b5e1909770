#include "tools/report/check/host_names.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "support/process.h"
#include "tools/report/sources.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

using findings::HostFrame;

constexpr size_t kAddressesInOneCommand = 4000;

/// From FILE:LINE:COLUMN.
SourcePlace parsePlace(std::string text) {
  const auto takeNumber = [&] {
    const size_t colon = text.rfind(':');
    if (colon == std::string::npos) return 0U;
    const auto number = static_cast<uint32_t>(std::strtoul(text.c_str() + colon + 1, nullptr, 10));
    text.resize(colon);
    return number;
  };
  const uint32_t column = takeNumber();
  const uint32_t line = takeNumber();
  return {std::filesystem::path(text).lexically_normal(), line, column};
}

/// The answer for one address is pairs of lines, a function and a place, and then an empty line.
std::vector<Caller> readAnswer(std::istream& answers) {
  std::vector<Caller> callers;
  for (std::string function, place; std::getline(answers, function) && !function.empty();) {
    std::getline(answers, place);
    callers.push_back({demangle(function), parsePlace(place)});
  }
  return callers;
}

std::string_view withoutScopeAndTemplate(std::string_view name) {
  name = name.substr(0, name.find('<'));
  return name.substr(name.rfind(':') + 1);
}

/// A launch goes through host functions that the compiler writes, and places on the kernel's first line.
bool isLaunchStub(const std::string& function, const std::string& kernel) {
  return function.find("__device_stub_") != std::string::npos ||
         (!kernel.empty() && withoutScopeAndTemplate(function) == withoutScopeAndTemplate(kernel));
}

}  // namespace

void HostNames::request(const findings::HostCall& call) {
  for (const HostFrame& frame : call.stack) {
    if (!frame.module.empty() && !isLibraryFile(frame.module) && call.script.empty()) names_.try_emplace(frame);
  }
}

void HostNames::resolve(const std::string& symbolizer) {
  std::map<std::string, std::vector<uint64_t>> modules;
  for (const auto& [frame, names] : names_) modules[frame.module].push_back(frame.address);
  for (const auto& [module, addresses] : modules) {
    for (size_t first = 0; first < addresses.size(); first += kAddressesInOneCommand) {
      const auto batch =
          std::span(addresses).subspan(first, std::min(kAddressesInOneCommand, addresses.size() - first));
      Command command = {symbolizer, "--no-demangle", "--no-debuginfod", "--obj=" + module};
      for (const uint64_t address : batch) command.push_back(fmt::format("{:#x}", address));
      const Result<ProcessResult> result = runProcess(command, Output::Captured, {"LLVM_SYMBOLIZER_OPTS"});
      std::istringstream answers(result ? result->out : "");
      for (const uint64_t address : batch) names_[{address, module}] = readAnswer(answers);
    }
  }
}

std::vector<Caller> HostNames::callersOf(const findings::HostCall& call, const std::string& kernel) const {
  std::vector<Caller> own;
  for (const SourcePlace& place : call.script) {
    if (!isLibraryFile(place.file)) own.push_back({"", place});
  }
  std::optional<Caller> nameless;
  bool inStubs = true;
  for (const HostFrame& frame : call.stack) {
    const auto found = names_.find(frame);
    if (found == names_.end()) continue;
    const std::string module = std::filesystem::path(frame.module).filename();
    const std::string address = fmt::format("{}+{:#x}", module, frame.address);
    if (found->second.empty() && !nameless) nameless = {address};
    for (const Caller& caller : found->second) {
      if (inStubs && isLaunchStub(caller.function, kernel)) continue;
      if (caller.place.line == 0 && !nameless) {
        nameless = {caller.function == "??" ? address : fmt::format("{} ({})", caller.function, address)};
      }
      if (caller.place.line == 0 || isLibraryFile(caller.place.file)) continue;
      inStubs = false;
      own.push_back(caller);
    }
  }
  if (own.empty() && nameless) own.push_back(*nameless);
  return own;
}

}  // namespace heddle::report
