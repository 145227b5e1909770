// The command lines of heddle-jit and heddle-opt.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abi/frame.h"
#include "engine/ir/stages.h"
#include "support/error.h"

namespace heddle::jit {

enum class Tier : uint8_t { Auto, Warp, Thread };
enum class Product : uint8_t { SharedObject, Assembly, LlvmIr };

struct Options {
  std::vector<std::string> operands;
  std::string output;
  std::string cpu = "native";
  std::string passes;
  Tier tier = Tier::Auto;
  Product product = Product::SharedObject;
  std::optional<abi::Extent> block;
  uint32_t probes = 0;
  ir::Stages stages;
  bool wantsHelp = false;
};

/// Also reads HEDDLE_CPU and HEDDLE_JIT_DISABLE. `arguments` start with the program's name.
Result<Options> parseOptions(std::span<char*> arguments);

/// The options that both programs have, for their help texts.
extern const char* const kCommonOptionsHelp;

}  // namespace heddle::jit
