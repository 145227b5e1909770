// A command's options. This is the one place that includes CLI11, which is slow to compile.
#pragma once

#include <memory>
#include <optional>

#include "cli/commands.h"

namespace CLI {
class App;
}

namespace heddle::cli {

class CommandLine {
 public:
  /// `usage` is what follows `heddle`, such as "dump [options] FILE". `details` ends the help, and holds examples.
  CommandLine(const std::string& usage, const std::string& summary, const std::string& details);

  void addFlag(const std::string& name, bool& target, const std::string& help);
  /// `placeholder` stands for the value in the help, such as FILE.
  void addValue(const std::string& name, const std::string& placeholder, std::string& target, const std::string& help);
  void addRepeatable(const std::string& name, const std::string& placeholder, Words& target, const std::string& help);

  /// Adds --device, --model and the other options that stand for a variable. `parse` sets those variables in this
  /// process, for the programs that it starts, and checks the ones that were set already.
  void addDeviceOptions();

  /// Gives the words that are no option of this command, in order. After --help it gives nothing, and the command
  /// should return 0.
  Result<std::optional<Words>> parse(const Words& words);

 private:
  std::shared_ptr<CLI::App> app_;
};

}  // namespace heddle::cli
