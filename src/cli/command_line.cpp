#include "cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <cstdlib>

#include "device/model/model.h"
#include "os/this_process.h"

namespace heddle::cli {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kMostDevices = 16;
constexpr size_t kHelpColumn = 30;

class UsageFormatter : public CLI::Formatter {
 public:
  explicit UsageFormatter(std::string usage) : usage_(std::move(usage)) {}
  std::string make_usage(const CLI::App*, std::string) const override { return "\nUsage: heddle " + usage_ + "\n"; }

  /// scripts/manual.py reads these lines.
  std::string make_option(const CLI::Option* option, bool) const override {
    std::string value = option->get_type_size() == 0 ? "" : option->get_type_name();
    if (value.starts_with(':')) value = value.starts_with(":{") ? value.substr(1) : "N";
    std::string line = "  " + option->get_name(false, true) + " " + value;
    line += line.size() + 2 > kHelpColumn ? "\n" + std::string(kHelpColumn, ' ')
                                          : std::string(kHelpColumn - line.size(), ' ');
    const std::string variable = option->get_envname().empty() ? "" : " [" + option->get_envname() + "]";
    return line + option->get_description() + variable + "\n";
  }

 private:
  std::string usage_;
};

}  // namespace

CommandLine::CommandLine(const std::string& usage, const std::string& summary, const std::string& details)
    : app_(std::make_shared<CLI::App>(summary)) {
  app_->formatter(std::make_shared<UsageFormatter>(usage));
  app_->footer(details);
  app_->allow_extras();
}

void CommandLine::addFlag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag_callback(name, [&target] { target = true; }, help);
}

void CommandLine::addValue(const std::string& name, const std::string& placeholder, std::string& target,
                           const std::string& help) {
  app_->add_option(name, target, help)->type_name(placeholder)->take_last();
}

void CommandLine::addRepeatable(const std::string& name, const std::string& placeholder, Words& target,
                                const std::string& help) {
  app_->add_option(name, target, help)->type_name(placeholder)->allow_extra_args(false);
}

void CommandLine::addDeviceOptions() {
  const auto add = [&](const char* name, const char* variable, const CLI::Validator& values, const char* help) {
    const auto set = [variable](const std::string& value) { os::setVariable(variable, value); };
    app_->add_option_function<std::string>(name, set, help)
        ->envname(variable)
        ->check(values)
        ->type_name("")
        ->take_last();
  };
  add("--device", "HEDDLE_DEVICE", CLI::IsMember({"auto", "cpu", "gpu"}),
      "Where kernels run; auto takes a GPU if there is one, but the tools need the CPU");
  Words models;
  for (const device::Model& model : device::models()) models.emplace_back(model.key);
  add("--model", "HEDDLE_MODEL", CLI::IsMember(models), "The GPU that the CPU poses as");
  add("--tier", "HEDDLE_TIER", CLI::IsMember({"auto", "warp", "thread"}),
      "Run whole warps in SIMD lanes, or each thread alone");
  add("--numerics", "HEDDLE_NUMERICS", CLI::IsMember({"fast", "exact"}),
      "exact gives the sums of tensor cores an H100's bits, slowly");
  add("--clock", "HEDDLE_CLOCK", CLI::IsMember({"cpu", "gpu"}),
      "gpu has the program's timers give the times that are predicted for the GPU");
  add("--threads", "HEDDLE_THREADS", CLI::Range(1, kMostThreads), "Workers; the default is one for each core");
  add("--devices", "HEDDLE_DEVICES", CLI::Range(1, kMostDevices), "The number of virtual GPUs");
  app_->add_flag_callback(
      "--verbose", [] { os::setVariable("HEDDLE_VERBOSE", "1"); }, "Say which tier runs each kernel, and why");
}

Result<std::optional<Words>> CommandLine::parse(const Words& words) {
  try {
    app_->parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    std::fputs(app_->help().c_str(), stdout);
    return std::optional<Words>();
  } catch (const CLI::ParseError& problem) {
    return Error{problem.what()};
  }
  return std::optional(app_->remaining());
}

}  // namespace heddle::cli
