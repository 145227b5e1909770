// The parser merges the declarations and definitions of a name, so linking only has to keep apart what is private to
// each module (names and file numbers) and join the texts.
#include "ptx/link.h"

#include <fmt/core.h>

#include <unordered_set>

#include "ptx/constant.h"
#include "ptx/module.h"

namespace heddle::ptx {
namespace {

using Names = std::unordered_set<std::string_view>;

bool isPrivate(const Module& module, Symbol symbol) {
  if (symbol.isFunction) return module.functions[symbol.index].linkage == Linkage::Private;
  return module.variables[symbol.index].linkage == Linkage::Private;
}

/// Adds the module's private names to `taken`, and returns those that were there.
Names claimPrivateNames(const Module& module, Names& taken) {
  Names clashes;
  const auto claim = [&](std::string_view name) {
    if (!taken.insert(name).second) clashes.insert(name);
  };
  for (const auto& [name, symbol] : module.symbols) {
    if (isPrivate(module, symbol)) claim(name);
  }
  for (const auto& [label, text] : module.debugStrings) claim(label);
  return clashes;
}

void appendRenamed(std::string& output, std::string_view text, const Names& clashes, size_t position,
                   uint64_t firstFile) {
  const char* copied = text.data();
  const auto replace = [&](std::string_view token, const std::string& replacement) {
    output.append(copied, token.begin()).append(replacement);
    copied = token.data() + token.size();
  };
  for (Lexer lexer(text); !lexer.peek().is(Token::Kind::End);) {
    const std::string_view token = lexer.take().text;
    if (clashes.contains(token)) {
      replace(token, fmt::format("{}${}", token, position));
    } else if ((token == ".file" || token == ".loc" || token == "inlined_at") && lexer.peek().is(Token::Kind::Number)) {
      const std::string_view number = lexer.peek().text;
      replace(number, std::to_string(firstFile + parseCount(lexer)));
    }
  }
  output.append(copied, text.data() + text.size()).append("\n");
}

/// The functions that a driver supplies: the system calls, and the device runtime.
bool isSuppliedByDevice(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         name.starts_with("cuda") || name.starts_with("__cuda") || name.starts_with("__heddle_");
}

Status checkResolved(const Module& module) {
  const auto unresolved = [](std::string_view name, const Function& user) {
    return Error{fmt::format("undefined reference to '{}' in '{}'; link the file that defines it", name, user.name),
                 CUDA_ERROR_INVALID_PTX};
  };
  for (const Function& function : module.functions) {
    for (const uint32_t index : function.callees) {
      const Function& callee = module.functions[module.resolveAlias(index)];
      if (!callee.isDefined() && !isSuppliedByDevice(callee.name)) return unresolved(callee.name, function);
    }
    for (const uint32_t index : function.variables) {
      const Variable& variable = module.variables[index];
      if (variable.linkage == Linkage::Extern && variable.isInDeviceMemory())
        return unresolved(variable.name, function);
    }
  }
  return {};
}

Result<std::string> join(const std::vector<Module>& modules) {
  Names taken;
  for (const Module& module : modules) {
    for (const auto& [name, symbol] : module.symbols) {
      if (!isPrivate(module, symbol)) taken.insert(name);
    }
  }
  std::string text;
  uint64_t firstFile = 0;
  for (const Module& module : modules) {
    try {
      appendRenamed(text, *module.text, claimPrivateNames(module, taken), &module - modules.data(), firstFile);
    } catch (const SyntaxError& error) {
      return error.toError(module);
    }
    if (!module.files.empty()) firstFile += module.files.rbegin()->first;
  }
  return text;
}

}  // namespace

Result<std::string> link(std::span<const std::string> modules) {
  if (modules.empty()) return Error{"there is no PTX to link", CUDA_ERROR_INVALID_PTX};
  std::vector<Module> parsed;
  for (const std::string& text : modules) {
    Result<Module> module = parse(text);
    if (!module) return module.error();
    parsed.push_back(std::move(*module));
  }
  Result<std::string> text = join(parsed);
  HEDDLE_TRY(text);
  const Result<Module> linked = parse(*text);
  HEDDLE_TRY(linked);
  HEDDLE_TRY(checkResolved(*linked));
  return text;
}

}  // namespace heddle::ptx
