#include "ptx/slice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ptx/lexer.h"
#include "support/hash.h"

namespace heddle::ptx {
namespace {

/// What some bodies name. It is found from their tokens, so a local name that hides the module's is among it too.
struct Mentions {
  std::set<uint32_t> variables, callees, otherFunctions, files;
  std::set<std::string_view> debugStrings;
  bool callsIndirectly = false;
  bool testsSpaces = false;

  void read(const Module& module, const Function& function) {
    bool isInCall = false, hasCallee = false;
    for (Lexer lexer(function.body); !lexer.peek().is(Token::Kind::End);) {
      const Token token = lexer.take();
      if (token.is(';')) callsIndirectly |= std::exchange(isInCall, false) && !std::exchange(hasCallee, false);
      if (token.text == ".loc" || token.text == "inlined_at")
        files.insert(std::strtoul(std::string(lexer.peek().text).c_str(), nullptr, 10));
      if (!token.is(Token::Kind::Word)) continue;
      const std::string_view name = token.text.substr(0, token.text.find('.'));
      isInCall |= name == "call";
      testsSpaces |= name == "isspacep";
      if (name == "function_name") debugStrings.insert(lexer.peek().text);
      const auto symbol = module.symbols.find(name);
      if (symbol == module.symbols.end()) continue;
      const bool isCallee = isInCall && symbol->second.isFunction;
      hasCallee |= isCallee;
      (isCallee ? callees : symbol->second.isFunction ? otherFunctions : variables).insert(symbol->second.index);
    }
  }
};

std::string_view directiveOf(StateSpace space) {
  return space == StateSpace::Constant ? ".const"
         : space == StateSpace::Shared ? ".shared"
         : space == StateSpace::Local  ? ".local"
                                       : ".global";
}

std::string declarationOf(const Variable& variable) {
  if (isOpaque(variable.type)) return fmt::format(".global .{} {};\n", nameOf(variable.type), variable.name);
  const uint64_t count = variable.bytes / std::max(bitWidth(variable.type) / 8, 1U);
  return fmt::format("{}{} .align {} .{} {}[{}];\n", variable.linkage == Linkage::Extern ? ".extern " : "",
                     directiveOf(variable.space), variable.alignment, nameOf(variable.type), variable.name,
                     count != 0 ? std::to_string(count) : "");
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text)
    result += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  return result + '"';
}

std::string debugDirectives(const Module& module, const Mentions& mentions) {
  std::string text;
  for (const uint32_t index : mentions.files) {
    if (const auto file = module.files.find(index); file != module.files.end())
      text += fmt::format(".file {} {}\n", index, quoted(file->second));
  }
  if (mentions.debugStrings.empty()) return text;
  text += ".section .debug_str\n{\n";
  for (const std::string_view label : mentions.debugStrings) {
    const auto found = module.debugStrings.find(label);
    if (found == module.debugStrings.end()) continue;
    text += fmt::format("{}:\n.b8 ", label);
    for (const unsigned char c : found->second) text += fmt::format("{},", c);
    text += "0\n";
  }
  return text + "}\n";
}

std::string codeDigestOf(const Module& slice) {
  std::string tokens;
  tokens.reserve(slice.text->size());
  std::unordered_map<std::string_view, size_t> numbers;
  const auto isArbitrary = [&](std::string_view name) {
    return name.starts_with("$L__") || name.starts_with("__local_depot") || name.starts_with("prototype_") ||
           (name.front() != '%' && slice.findVariable(name));
  };
  for (Lexer lexer(*slice.text); !lexer.peek().is(Token::Kind::End);) {
    const Token token = lexer.take();
    if (token.text == ".file" || token.text == ".section") break;
    if (token.text == ".loc") {
      while (lexer.peek().is(Token::Kind::Number) || lexer.peek().is(',') || lexer.peek().is('+') ||
             lexer.peek().text == "inlined_at" || lexer.accept("function_name"))
        lexer.take();
    } else if (token.is(Token::Kind::Word) && isArbitrary(token.text)) {
      tokens += fmt::format("#{} ", numbers.try_emplace(token.text, numbers.size()).first->second);
    } else if (!token.text.starts_with(kLinePragma)) {
      tokens.append(token.text) += ' ';
    }
  }
  return hashOf({tokens});
}

/// A variable that a body declares lies at the same distance from the start of its function in both modules.
std::optional<uint32_t> originOf(const Variable& variable, const Module& slice, const Module& whole) {
  if (!variable.isInDeviceMemory()) return std::nullopt;
  for (const Function& function : slice.functions) {
    const size_t distance = variable.name.data() - function.body.data();
    if (!function.isDefined() || distance >= function.body.size()) continue;
    const Function& original = whole.functions[whole.symbols.at(function.name).index];
    const auto found =
        std::find_if(whole.variables.begin() + original.firstVariable, whole.variables.end(),
                     [&](const Variable& each) { return each.name.data() == original.body.data() + distance; });
    return found != whole.variables.end() ? std::optional<uint32_t>(found - whole.variables.begin()) : std::nullopt;
  }
  return whole.findVariable(variable.name);
}

}  // namespace

const std::vector<uint32_t>& Slicer::addressTaken() const {
  std::call_once(addressTakenOnce_, [&] {
    Mentions all;
    for (const Function& function : module_.functions) all.read(module_, function);
    for (uint32_t index = 0; index < module_.functions.size(); ++index) {
      const Function& function = module_.functions[index];
      if (!function.isKernel && (function.isAddressTaken || all.otherFunctions.contains(index)))
        addressTaken_.push_back(index);
    }
  });
  return addressTaken_;
}

Result<Slice> Slicer::cut(const Function& kernel, Variables variables) const {
  Mentions mentions;
  std::set<uint32_t> reached;
  try {
    for (mentions.callees.insert(&kernel - module_.functions.data()); !mentions.callees.empty();) {
      const uint32_t index = mentions.callees.extract(mentions.callees.begin()).value();
      if (!reached.insert(index).second) continue;
      mentions.callees.insert(module_.resolveAlias(index));
      const bool wasIndirect = mentions.callsIndirectly;
      mentions.read(module_, module_.functions[index]);
      if (mentions.callsIndirectly != wasIndirect)
        mentions.callees.insert(addressTaken().begin(), addressTaken().end());
    }
  } catch (const SyntaxError& error) {
    return error.toError(module_);
  }
  for (uint32_t index = 0; (variables == Variables::All || mentions.testsSpaces) && index < module_.variables.size();
       ++index) {
    const Variable& variable = module_.variables[index];
    if (variable.isInDeviceMemory() && module_.findVariable(variable.name) == index) mentions.variables.insert(index);
  }

  std::string text = fmt::format(".version {}.{}\n.target {}\n.address_size 64\n", module_.version / 10,
                                 module_.version % 10, module_.target.empty() ? "sm_50" : module_.target);
  mentions.otherFunctions.insert(reached.begin(), reached.end());
  for (const uint32_t index : mentions.otherFunctions) {
    const Function& function = module_.functions[index];
    const bool isHere = reached.contains(index) && (function.isDefined() || function.aliasOf);
    const std::string_view linkage =
        isHere ? function.definition.substr(0, function.head.data() - function.definition.data()) : ".extern ";
    text += fmt::format("{}{};\n", function.isDefined() || !isHere ? linkage : "", function.head);
  }
  for (const uint32_t index : mentions.variables) text += declarationOf(module_.variables[index]);
  if (mentions.callsIndirectly && !addressTaken().empty()) {
    std::vector<std::string_view> names;
    for (const uint32_t index : addressTaken()) names.push_back(module_.functions[index].name);
    text += fmt::format(".global .u64 $address_taken[] = {{{}}};\n", fmt::join(names, ", "));
  }
  for (const uint32_t index : reached) {
    const Function& function = module_.functions[index];
    if (function.isDefined())
      text += fmt::format(".pragma {}{}\";\n{}\n", kLinePragma, function.line, function.definition);
  }
  for (const uint32_t index : reached) {
    const Function& function = module_.functions[index];
    if (function.aliasOf)
      text += fmt::format(".alias {}, {};\n", function.name, module_.functions[*function.aliasOf].name);
  }

  HEDDLE_LET(module, parse(text + debugDirectives(module_, mentions)));
  Slice slice = {.module = std::move(module)};
  for (const Variable& variable : slice.module.variables)
    slice.origins.push_back(originOf(variable, slice.module, module_));
  slice.codeDigest = codeDigestOf(slice.module);
  return slice;
}

}  // namespace heddle::ptx
