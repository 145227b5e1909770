#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ptx/body_parser.h"
#include "ptx/constant.h"

namespace heddle::ptx {
namespace {

uint32_t leadingNumber(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void sortUnique(std::vector<uint32_t>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

/// Whether a new definition of a name takes the place of the one that is there.
bool replaces(std::string_view name, Linkage fresh, Linkage old) {
  if (fresh != Linkage::Weak && old != Linkage::Weak) Lexer::failAt(name, quote(name) + " is defined twice");
  return fresh != Linkage::Weak;
}

class ModuleParser {
 public:
  ModuleParser(Module& module, Depth depth)
      : module_(module), depth_(depth), lexer_(*module.text), counted_(module.text->data()) {}

  void run() {
    if (lexer_.peek().text != ".version") lexer_.failExpecting("'.version', with which PTX starts");
    while (!lexer_.peek().is(Token::Kind::End)) parseDirective();
  }

 private:
  void parseDirective() {
    if (lexer_.accept(';')) return;
    if (lexer_.accept(".version")) return parseVersion();
    if (lexer_.accept(".target")) return parseTarget();
    if (lexer_.accept(".address_size")) return parseAddressSize();
    if (lexer_.accept(".file")) return parseFile();
    if (lexer_.accept(".section")) return parseSection();
    if (lexer_.accept(".alias")) return parseAlias();
    if (lexer_.accept(".pragma")) return parsePragma();
    const std::string_view first = lexer_.peek().text;
    const Linkage linkage = parseLinkage(lexer_);
    const std::string_view kind = lexer_.peek().text;
    if (!lexer_.accept(".entry") && !lexer_.accept(".func")) return parseVariables(linkage);
    parseFunction({.linkage = linkage, .isKernel = kind == ".entry", .head = kind, .definition = first});
  }

  void parsePragma() {
    const std::string_view text = lexer_.peek().text;
    lexer_.skipPast(';');
    if (text.starts_with(kLinePragma))
      module_.lineMarks.emplace_back(lexer_.peek().text.data(), leadingNumber(text.substr(kLinePragma.size())));
  }

  void parseVersion() {
    const std::string_view text = lexer_.expect(Token::Kind::Number, "a version");
    const unsigned version = leadingNumber(text) * 10 + leadingNumber(text.substr(text.find('.') + 1));
    module_.version = std::max(module_.version, version);
  }

  void parseTarget() {
    do {
      const std::string_view target = lexer_.expect(Token::Kind::Word, "a target");
      if (target.starts_with("sm_") || target.starts_with("compute_")) {
        const unsigned architecture = leadingNumber(target.substr(target.find('_') + 1));
        if (architecture >= module_.architecture) module_.architecture = architecture, module_.target = target;
      }
    } while (lexer_.accept(','));
  }

  void parseAddressSize() {
    if (!lexer_.accept("64")) lexer_.fail("only '.address_size 64' is supported; compile for a 64-bit machine");
  }

  void parseFile() {
    const uint32_t index = parseCount(lexer_);
    std::string path = unquote(lexer_.expect(Token::Kind::String, "a file name"));
    if (lexer_.peek().is(Token::Kind::String)) {
      const std::string name = unquote(lexer_.take().text);
      path = name.starts_with('/') ? name : path + '/' + name;
    }
    while (lexer_.accept(',')) parseCount(lexer_, UINT64_MAX);
    module_.files[index] = std::move(path);
  }

  /// Of the debug sections, only the names of inlined functions are of use.
  void parseSection() {
    const bool hasStrings = lexer_.take().text == ".debug_str";
    lexer_.expect('{');
    std::string* current = nullptr;
    while (hasStrings && !lexer_.peek().is('}') && !lexer_.peek().is(Token::Kind::End)) {
      const Token token = lexer_.take();
      if (token.is(Token::Kind::Word)) current = &(module_.debugStrings[token.text] = {});
      if (!token.is(Token::Kind::Number) || current == nullptr) continue;
      if (const uint32_t code = leadingNumber(token.text)) {
        *current += static_cast<char>(code);
      } else {
        current = nullptr;
      }
    }
    lexer_.skipPast('}');
  }

  void parseAlias() {
    const uint32_t alias = parseFunctionName();
    lexer_.expect(',');
    const uint32_t aliasee = parseFunctionName();
    lexer_.expect(';');
    module_.functions[alias].aliasOf = aliasee;
  }

  uint32_t parseFunctionName() {
    const auto found = module_.symbols.find(lexer_.peek().text);
    if (found == module_.symbols.end() || !found->second.isFunction) lexer_.failExpecting("a declared function");
    lexer_.take();
    return found->second.index;
  }

  /// The index that the name has in `entries`, which gets `first` if the name is new.
  template <class Entry>
  std::pair<uint32_t, bool> declare(std::vector<Entry>& entries, const Entry& first) {
    const Symbol symbol{std::is_same_v<Entry, Function>, static_cast<uint32_t>(entries.size())};
    const auto [found, isNew] = module_.symbols.emplace(first.name, symbol);
    if (isNew) entries.push_back(first);
    if (found->second.isFunction != symbol.isFunction) {
      Lexer::failAt(first.name, quote(first.name) + " names both a function and a variable");
    }
    return {found->second.index, isNew};
  }

  void parseVariables(Linkage linkage) {
    const Specifiers specifiers = parseSpecifiers(lexer_);
    if (specifiers.space == StateSpace::Register || specifiers.space == StateSpace::Parameter) {
      lexer_.fail("registers and parameters must be declared in a function");
    }
    do {
      Declarator declarator(lexer_, specifiers);
      Variable& variable = declarator.variable();
      variable.linkage = linkage;
      const auto [index, isNew] = declare(module_.variables, variable);
      declarator.parseInitializer(module_, initialBudget_);
      Variable& known = module_.variables[index];
      const uint32_t alignment = std::max(known.alignment, variable.alignment);
      if (isNew || (linkage != Linkage::Extern &&
                    (known.linkage == Linkage::Extern || replaces(variable.name, linkage, known.linkage)))) {
        known = std::move(variable);
      }
      known.alignment = alignment;
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parseFunction(Function function) {
    if (lexer_.accept(".attribute")) {
      lexer_.skipPast(')');
      lexer_.accept(')');
    }
    function.results = parseParameters();
    function.name = lexer_.expect(Token::Kind::Word, "the function's name");
    function.parameters = parseParameters();
    function.head = {function.head.begin(), lexer_.takenEnd()};
    while (parseTuning(function)) continue;
    const uint32_t index = declare(module_.functions, function).first;
    if (!lexer_.peek().is('{')) return;

    parseDefinition(function);
    Function& known = module_.functions[index];
    function.isAddressTaken = known.isAddressTaken;
    if (!known.isDefined() || replaces(function.name, function.linkage, known.linkage)) known = std::move(function);
  }

  std::vector<Variable> parseParameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept('(')) return parameters;
    uint64_t bytes = 0;
    while (!lexer_.accept(')')) {
      if (!parameters.empty()) lexer_.expect(',');
      const Specifiers specifiers = parseSpecifiers(lexer_);
      parameters.push_back(Declarator(lexer_, specifiers).variable());
      bytes += parameters.back().bytes;
      if (bytes > kMaxParameterBytes) {
        lexer_.fail(fmt::format("the parameters are larger than the limit of {} bytes", kMaxParameterBytes));
      }
    }
    return parameters;
  }

  Dimensions parseDimensions() {
    Dimensions dimensions = {1, 1, 1};
    size_t axis = 0;
    do dimensions[axis++] = parseCount(lexer_);
    while (axis < dimensions.size() && lexer_.accept(','));
    return dimensions;
  }

  bool parseTuning(Function& function) {
    if (lexer_.accept(".maxntid")) {
      function.maxThreads = parseDimensions();
    } else if (lexer_.accept(".reqntid")) {
      function.requiredThreads = parseDimensions();
    } else if (lexer_.accept(".minnctapersm")) {
      function.minBlocks = parseCount(lexer_);
    } else if (lexer_.accept(".maxnreg")) {
      function.maxRegisters = parseCount(lexer_);
    } else if (lexer_.accept(".reqnctapercluster")) {
      function.requiredCluster = parseDimensions();
    } else if (lexer_.accept(".maxclusterrank")) {
      function.maxClusterBlocks = parseCount(lexer_);
    } else if (lexer_.accept(".explicitcluster")) {
      function.needsCluster = true;
    } else if (lexer_.accept(".blocksareclusters")) {
      function.gridCountsClusters = true;
    } else if (lexer_.accept(".maxnctapersm") || lexer_.accept(".abi_preserve") ||
               lexer_.accept(".abi_preserve_control")) {
      parseCount(lexer_);
    } else if (lexer_.accept(".pragma")) {
      lexer_.skipPast(';');
    } else {
      return lexer_.accept(".noreturn");
    }
    return true;
  }

  void parseDefinition(Function& function) {
    const char* start = lexer_.peek().text.data();
    function.firstVariable = module_.variables.size();
    const auto declare = [&](Declarator& declarator) {
      declarator.parseInitializer(module_, initialBudget_);
      module_.variables.push_back(std::move(declarator.variable()));
      return static_cast<uint32_t>(module_.variables.size() - 1);
    };
    if (depth_ == Depth::Whole) {
      checkBody(lexer_, module_, function, declare, [&](const Instruction& each) { noteUses(function, each); });
    } else {
      skipBody(declare);
    }
    function.body = {start, lexer_.take().text.end()};
    function.definition = {function.definition.begin(), function.body.end()};
    const char* const reached = &function.definition.front();
    function.line = line_ += std::count(std::exchange(counted_, reached), reached, '\n');
    sortUnique(function.variables);
    sortUnique(function.callees);
  }

  /// Stops at the closing brace.
  void skipBody(const DeclareVariable& declare) {
    for (size_t depth = 0;;) {
      lexer_.skipToBraceOrVariable();
      if (lexer_.peek().is(Token::Kind::End)) lexer_.failExpecting("'}'");
      if (lexer_.peek().is(Token::Kind::Directive)) {
        const Specifiers specifiers = parseSpecifiers(lexer_);
        do {
          Declarator declarator(lexer_, specifiers);
          declare(declarator);
        } while (lexer_.accept(','));
        continue;
      }
      if (lexer_.peek().is('{') ? ++depth == 0 : --depth == 0) return;
      lexer_.take();
    }
  }

  void noteUses(Function& function, const Instruction& instruction) {
    const bool isCall = instruction.opcode == Opcode::Call;
    function.exits |= instruction.opcode == Opcode::Exit;
    for (const Operand& operand : instruction.operands) {
      function.callsIndirectly |= isCall && operand.is(Operand::Kind::Register);
      forEachLeaf(operand, [&](const Operand& leaf) {
        if (leaf.is(Operand::Kind::Variable)) function.variables.push_back(leaf.index);
        if (!leaf.is(Operand::Kind::Function)) return;
        if (isCall) function.callees.push_back(leaf.index);
        module_.functions[leaf.index].isAddressTaken |= !isCall;
      });
    }
  }

  Module& module_;
  Depth depth_;
  Lexer lexer_;
  const char* counted_;  // Its line is `line_`.
  unsigned line_ = 1;
  uint64_t initialBudget_ = kMaxInitialBytes;
};

}  // namespace

Result<Module> parse(std::string text, Depth depth) {
  if (text.size() > kMaxTextBytes) {
    return Error{fmt::format("the PTX has {} bytes, and the limit is {}", text.size(), kMaxTextBytes),
                 CUDA_ERROR_INVALID_PTX};
  }
  if (text.starts_with("\xef\xbb\xbf")) text.replace(0, 3, "   ");
  Module module;
  module.text = std::make_shared<const std::string>(std::move(text));
  try {
    ModuleParser(module, depth).run();
  } catch (const SyntaxError& error) {
    return error.toError(module);
  }
  return module;
}

const Function* Module::findKernel(std::string_view name) const {
  const auto found = symbols.find(name);
  if (found == symbols.end() || !found->second.isFunction) return nullptr;
  const Function& function = functions[found->second.index];
  return function.isKernel && function.isDefined() ? &function : nullptr;
}

std::optional<uint32_t> Module::findVariable(std::string_view name) const {
  const auto found = symbols.find(name);
  if (found == symbols.end() || found->second.isFunction) return std::nullopt;
  return found->second.index;
}

unsigned Module::lineOf(std::string_view part) const {
  const auto after = std::ranges::upper_bound(lineMarks, part.data(), {}, &std::pair<const char*, unsigned>::first);
  const auto [start, line] = after != lineMarks.begin() ? *std::prev(after) : std::pair(text->data(), 1U);
  return line + std::count(start, part.begin(), '\n');
}

}  // namespace heddle::ptx
