// The command lines of heddle-jit and heddle-opt.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abi/code_options.h"
#include "engine/ir/stages.h"
#include "support/error.h"

namespace heddle::jit {

enum class Product : uint8_t { Image, Object, Assembly, LlvmIr };

struct Options {
  std::vector<std::string> operands;
  std::string output;
  std::string cpu = "native";
  std::string passes;
  abi::CodeOptions code;
  Product product = Product::Image;
  ir::StageRunner runner;
  bool serves = false;
  bool isForEmulator = false;
  bool leadsIn = false;
  bool listsStages = false;
  bool wantsHelp = false;
};

/// Also reads abi::kJitVariables. `arguments` start with the program's name.
Result<Options> parseOptions(std::span<char*> arguments);

/// The options that both programs have, for their help texts.
extern const char* const kCommonOptionsHelp;

}  // namespace heddle::jit
