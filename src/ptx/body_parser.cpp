#include "ptx/body_parser.h"

#include <algorithm>
#include <charconv>

#include "ptx/constant.h"

namespace heddle::ptx {
namespace {

using Kind = Operand::Kind;

/// What the names of special registers start with.
constexpr std::string_view kSpecialPrefixes[] = {
    "%tid",          "%ntid",       "%ctaid",     "%nctaid",        "%laneid",       "%warpid",
    "%nwarpid",      "%smid",       "%nsmid",     "%gridid",        "%clock",        "%lanemask_",
    "%globaltimer",  "%envreg",     "%pm",        "%cluster",       "%ncluster",     "%is_expl",
    "%dynamic_smem", "%total_smem", "%aggr_smem", "%reserved_smem", "%current_graph"};

/// What a name in a block stands for. `%r<8>` is one entry, with a count.
struct Binding {
  Kind kind = Kind::Register;
  Type type = Type::B64;
  uint32_t index = 0;
  uint32_t lanes = 1;
  uint32_t count = 0;
};

struct LabelUse {
  std::string_view name;
  uint32_t instruction, operand;
};

struct Scope {
  std::unordered_map<std::string_view, Binding> names;
  std::unordered_map<std::string_view, Binding> ranges;
  /// Uses of labels, which are resolved when the block ends.
  std::vector<LabelUse> labelUses;
};

class BodyParser {
 public:
  /// With `see`, the instructions go there instead of into the body.
  BodyParser(Lexer& lexer, const Module& module, DeclareVariable declare, SeeInstruction see = {})
      : lexer_(lexer), module_(module), declare_(std::move(declare)), see_(std::move(see)) {}

  Body run(const Function& function) {
    scopes_.emplace_back();
    for (const Variable& result : function.results) bindSignature(result);
    for (const Variable& parameter : function.parameters) bindSignature(parameter);
    parseBlock();
    closeScope();
    return std::move(body_);
  }

 private:
  void bindSignature(const Variable& parameter) {
    std::optional<Operand>& asRegister = body_.parameterRegisters.emplace_back();
    if (parameter.space != StateSpace::Register) return bindParameter(parameter);
    asRegister = Operand{.kind = Kind::Register, .type = parameter.type, .index = registers_};
    bind(parameter.name, {.type = parameter.type, .index = registers_++});
    body_.parameters.push_back(parameter);
  }

  void bindParameter(const Variable& parameter) {
    bind(parameter.name, {.kind = Kind::Parameter, .index = static_cast<uint32_t>(body_.parameters.size())});
    body_.parameters.push_back(parameter);
  }

  void bind(std::string_view name, Binding binding) {
    auto& bindings = binding.count > 0 ? scopes_.back().ranges : scopes_.back().names;
    if (!bindings.emplace(name, binding).second) Lexer::failAt(name, quote(name) + " is declared twice");
  }

  void parseBlock() {
    checkNesting(lexer_, scopes_.size());
    lexer_.expect('{');
    scopes_.emplace_back();
    while (!lexer_.peek().is('}')) parseStatement();
    closeScope();
  }

  void closeScope() {
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    for (const LabelUse& use : scope.labelUses) {
      const auto found = scope.names.find(use.name);
      if (found != scope.names.end() && found->second.kind == Kind::Label) {
        if (!see_) body_.instructions[use.instruction].operands[use.operand].index = found->second.index;
      } else if (scopes_.empty()) {
        Lexer::failAt(use.name, "the label " + quote(use.name) + " is not defined");
      } else {
        scopes_.back().labelUses.push_back(use);
      }
    }
  }

  void parseStatement() {
    if (lexer_.peek().is('{')) {
      parseBlock();
      lexer_.take();
    } else if (lexer_.peek().is(Token::Kind::Directive)) {
      parseDirective();
    } else if (!lexer_.accept(';')) {
      parseLabelOrInstruction();
    }
  }

  void parseDirective() {
    if (lexer_.accept(".loc")) return parseLocation();
    if (lexer_.accept(".pragma") || lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      return lexer_.skipPast(';');
    }
    if (lexer_.peek().text == ".branchtargets") return parseInstruction(lexer_.take().text, Opcode::BranchTargets, {});
    const Linkage linkage = parseLinkage(lexer_);
    const Specifiers specifiers = parseSpecifiers(lexer_);
    do {
      if (specifiers.space == StateSpace::Register) {
        parseRegister(specifiers);
        continue;
      }
      Declarator declarator(lexer_, specifiers);
      declarator.variable().linkage = linkage;
      const std::string_view name = declarator.variable().name;
      if (specifiers.space == StateSpace::Parameter) {
        bindParameter(declarator.variable());
      } else {
        bind(name, {.kind = Kind::Variable, .index = declare_(declarator)});
      }
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parseRegister(const Specifiers& specifiers) {
    constexpr uint64_t kMaxRegisters = 1 << 30;
    const std::string_view name = lexer_.expect(Token::Kind::Word, "a register's name");
    Binding binding{.type = specifiers.type, .index = registers_, .lanes = specifiers.lanes};
    if (lexer_.accept('<')) {
      binding.count = parseCount(lexer_);
      lexer_.expect('>');
    }
    const uint64_t total = registers_ + uint64_t{std::max(binding.count, 1U)} * binding.lanes;
    if (total > kMaxRegisters) lexer_.fail("the function declares more than 2^30 registers");
    registers_ = total;
    bind(name, binding);
  }

  Location parsePosition() {
    Location position;
    for (uint32_t* field : {&position.file, &position.line, &position.column}) *field = parseCount(lexer_);
    return position;
  }

  /// `inlined_at` names a position, and means the latest .loc that has it, which may itself be inlined.
  void parseLocation() {
    Location location = parsePosition();
    while (lexer_.accept(',')) {
      if (lexer_.accept("function_name")) {
        location.function = lexer_.take().text;
        parseOffset(lexer_);
      } else if (lexer_.accept("inlined_at")) {
        const Location caller = parsePosition();
        const auto found = latestLocations_.find({caller.file, caller.line, caller.column});
        location.inlinedAt = found != latestLocations_.end() ? found->second : addLocation(caller);
      } else {
        lexer_.failExpecting("function_name or inlined_at");
      }
    }
    location_ = addLocation(location);
  }

  uint32_t addLocation(const Location& location) {
    body_.locations.push_back(location);
    return latestLocations_[{location.file, location.line, location.column}] = body_.locations.size() - 1;
  }

  void parseLabelOrInstruction() {
    std::optional<Operand> guard;
    if (lexer_.accept('@')) {
      guard = parseScalar();
      if (!guard->is(Kind::Register) || guard->type != Type::Pred) lexer_.fail("a guard must be a .pred register");
    }
    std::string_view word = lexer_.expect(Token::Kind::Word, "an instruction");
    if (!guard && lexer_.accept(':')) {
      return bind(word, {.kind = Kind::Label, .index = static_cast<uint32_t>(body_.instructions.size())});
    }
    const std::optional<Opcode> opcode = opcodeNamed(word.substr(0, word.find('.')));
    if (!opcode) Lexer::failAt(word, "unknown instruction " + quote(word));
    while (lexer_.peek().is(Token::Kind::Directive)) word = {word.begin(), lexer_.take().text.end()};
    parseInstruction(word, *opcode, std::move(guard));
  }

  void parseInstruction(std::string_view mnemonic, Opcode opcode, std::optional<Operand> guard) {
    Instruction instruction{opcode, mnemonic, std::move(guard), {}, location_};
    instruction.operands.reserve(4);
    if (!lexer_.peek().is(';')) {
      do {
        instruction.operands.push_back(expectsLabel(instruction) ? parseLabelUse(instruction) : parseOperand(opcode));
      } while (lexer_.accept(','));
    }
    lexer_.expect(';');
    if (see_) return see_(instruction);
    body_.instructions.push_back(std::move(instruction));
  }

  /// The last operand of an indirect call is the label of a prototype.
  bool expectsLabel(const Instruction& instruction) const {
    const auto& earlier = instruction.operands;
    switch (instruction.opcode) {
      case Opcode::Bra:
      case Opcode::BranchTargets:
        return true;
      case Opcode::Brx:
        return !earlier.empty();
      case Opcode::Call:
        return earlier.size() > (!earlier.empty() && earlier[0].is(Kind::List) ? 1 : 0) &&
               lexer_.peek().is(Token::Kind::Word) && !module_.symbols.contains(lexer_.peek().text);
      default:
        return false;
    }
  }

  Operand parseLabelUse(const Instruction& instruction) {
    const std::string_view name = lexer_.expect(Token::Kind::Word, "a label");
    scopes_.back().labelUses.push_back(
        {name, static_cast<uint32_t>(body_.instructions.size()), static_cast<uint32_t>(instruction.operands.size())});
    return {.kind = Kind::Label, .text = name};
  }

  Operand parseOperand(Opcode opcode) {
    if (opcode == Opcode::Call && lexer_.accept('(')) return parseList(')');
    if (lexer_.accept('[')) {
      Operand address{.kind = Kind::Address};
      do address.elements.push_back(parseVector());
      while (lexer_.accept(','));
      lexer_.expect(']');
      return address;
    }
    Operand first = parseVector();
    if (!lexer_.accept('|')) return first;
    return {.kind = Kind::Pair, .elements = {std::move(first), parseScalar()}};
  }

  Operand parseVector() { return lexer_.accept('{') ? parseList('}') : parseScalar(); }

  Operand parseList(char close) {
    Operand list{.kind = Kind::List};
    while (!lexer_.accept(close)) {
      if (!list.elements.empty()) lexer_.expect(',');
      list.elements.push_back(parseScalar());
    }
    return list;
  }

  static bool isAtName(const Lexer& lexer) {
    return lexer.peek().is(Token::Kind::Word) && lexer.peek().text != "WARP_SZ";
  }

  bool acceptNegationOfName() {
    if (!lexer_.peek().is('!') && !lexer_.peek().is('-')) return false;
    Lexer ahead = lexer_;
    ahead.take();
    if (!isAtName(ahead)) return false;
    lexer_ = ahead;
    return true;
  }

  Operand parseScalar() {
    const bool isNegated = acceptNegationOfName();
    if (!isAtName(lexer_)) {
      const Constant constant = parseConstant(lexer_);
      return {
          .kind = isFloat(constant.type) ? Kind::Float : Kind::Integer, .type = constant.type, .value = constant.bits};
    }
    Operand operand = resolve(lexer_.take().text);
    operand.isNegated = isNegated;
    operand.value = parseOffset(lexer_);
    if (operand.is(Kind::Variable) && lexer_.accept('[')) {
      if (isAtName(lexer_)) {
        Operand index = resolve(lexer_.take().text);
        index.value = parseOffset(lexer_);
        operand = {.kind = Kind::Element, .type = operand.type, .elements = {operand, std::move(index)}};
      } else {
        const uint64_t element = parseConstant(lexer_).bits;
        operand.value = static_cast<int64_t>(element * (bitWidth(operand.type) / 8));
      }
      lexer_.expect(']');
    }
    return operand;
  }

  Operand resolve(std::string_view word) const {
    if (word == "_") return {};
    const std::string_view name = word.substr(0, word.find('.'));
    Operand operand{.text = name, .suffix = word.substr(std::min(name.size() + 1, word.size()))};
    if (const std::optional<Binding> binding = lookUp(name)) {
      operand.kind = binding->kind;
      operand.type = binding->kind == Kind::Variable ? module_.variables[binding->index].type : binding->type;
      operand.index = binding->index;
      return binding->lanes > 1 ? selectLanes(std::move(operand), binding->lanes) : operand;
    }
    if (std::ranges::none_of(kSpecialPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); })) {
      Lexer::failAt(name, quote(name) + " is not declared");
    }
    operand.kind = Kind::Special;
    return operand;
  }

  /// A vector register is as many scalar ones.
  static Operand selectLanes(Operand first, uint32_t lanes) {
    if (first.suffix.empty()) {
      Operand list{.kind = Kind::List, .elements = std::vector(lanes, first)};
      for (uint32_t lane = 0; lane < lanes; ++lane) list.elements[lane].index += lane;
      return list;
    }
    const size_t lane = std::string_view("xyzwrgba").find(first.suffix);
    if (lane == std::string_view::npos || lane % 4 >= lanes) {
      Lexer::failAt(first.text, quote(first.text) + " has no element " + quote(first.suffix));
    }
    first.index += lane % 4;
    first.suffix = {};
    return first;
  }

  std::optional<Binding> lookUp(std::string_view name) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    uint32_t number = UINT32_MAX;
    std::from_chars(stem.end(), name.end(), number);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto range = scope->ranges.find(stem); range != scope->ranges.end() && number < range->second.count) {
        Binding binding = range->second;
        binding.index += number * binding.lanes;
        return binding;
      }
      if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
    }
    const auto symbol = module_.symbols.find(name);
    if (symbol == module_.symbols.end()) return std::nullopt;
    return Binding{.kind = symbol->second.isFunction ? Kind::Function : Kind::Variable, .index = symbol->second.index};
  }

  Lexer& lexer_;
  const Module& module_;
  DeclareVariable declare_;
  SeeInstruction see_;
  Body body_;
  std::vector<Scope> scopes_;
  uint32_t registers_ = 0;
  std::optional<uint32_t> location_;
  std::map<std::array<uint32_t, 3>, uint32_t> latestLocations_;
};

}  // namespace

void checkBody(Lexer& lexer, const Module& module, const Function& function, const DeclareVariable& declare,
               const SeeInstruction& see) {
  BodyParser(lexer, module, declare, see).run(function);
}

Result<Body> parseBody(const Module& module, const Function& function) {
  try {
    Lexer lexer(function.body);
    uint32_t next = function.firstVariable;
    const auto declare = [&](Declarator&) {
      // The module already has the variable and its initial value.
      const bool hasValue = lexer.accept('=');
      for (int depth = 0; hasValue && (depth > 0 || !(lexer.peek().is(',') || lexer.peek().is(';'))); lexer.take()) {
        if (lexer.peek().is(Token::Kind::End)) lexer.failExpecting("';'");
        depth += static_cast<int>(lexer.peek().is('{')) - static_cast<int>(lexer.peek().is('}'));
      }
      return next++;
    };
    return BodyParser(lexer, module, declare).run(function);
  } catch (const SyntaxError& error) {
    return error.toError(module);
  }
}

}  // namespace heddle::ptx
