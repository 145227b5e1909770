#include "ptx/declaration.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ptx/constant.h"
#include "ptx/layout.h"

namespace heddle::ptx {
namespace {

constexpr uint64_t kMaxAlignment = 1 << 21;

uint32_t parseAlignment(Lexer& lexer) {
  const uint64_t alignment = parseCount(lexer, kMaxAlignment);
  if (!std::has_single_bit(alignment)) lexer.fail(fmt::format("the alignment {} is not a power of two", alignment));
  return alignment;
}

/// `.ptr .global .align 16` describes what a parameter points at, which changes nothing here.
void skipPointee(Lexer& lexer) {
  if (stateSpaceAt(lexer)) lexer.take();
  if (lexer.accept(".align")) parseAlignment(lexer);
}

}  // namespace

std::optional<StateSpace> stateSpaceAt(const Lexer& lexer) {
  constexpr std::string_view kNames[] = {".reg", ".param", ".global", ".const", ".shared", ".local"};
  const auto* found = std::ranges::find(kNames, lexer.peek().text);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<StateSpace>(found - kNames);
}

Linkage parseLinkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::Visible;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::Weak;
  return lexer.accept(".extern") ? Linkage::Extern : Linkage::Private;
}

Specifiers parseSpecifiers(Lexer& lexer) {
  const std::optional<StateSpace> space = stateSpaceAt(lexer);
  if (!space) lexer.failExpecting("a declaration");
  lexer.take();
  Specifiers specifiers{.space = *space};
  bool hasType = false;
  while (lexer.peek().is(Token::Kind::Directive)) {
    const std::string_view text = lexer.take().text;
    if (text == ".align") {
      specifiers.alignment = parseAlignment(lexer);
    } else if (const std::optional<Type> type = typeNamed(text.substr(1))) {
      specifiers.type = *type;
      hasType = true;
    } else if (text == ".v2" || text == ".v4" || text == ".v8") {
      specifiers.lanes = text[2] - '0';
    } else if (text == ".ptr") {
      skipPointee(lexer);
    } else if (text == ".attribute") {
      lexer.expect('(');
      specifiers.isManaged = lexer.accept(".managed");
      lexer.skipPast(')');
    } else {
      Lexer::failAt(text, "unknown type " + quote(text));
    }
  }
  if (!hasType) lexer.failExpecting("a type");
  return specifiers;
}

Declarator::Declarator(Lexer& lexer, const Specifiers& specifiers) : lexer_(lexer) {
  const uint32_t valueBytes = (bitWidth(specifiers.type) + 7) / 8;
  variable_ = {.name = lexer.expect(Token::Kind::Word, "a name"),
               .space = specifiers.space,
               .type = specifiers.type,
               .isManaged = specifiers.isManaged,
               .alignment = std::max(specifiers.alignment, valueBytes * specifiers.lanes)};
  while (lexer.accept('[')) {
    checkNesting(lexer, spans_.size() + 1);
    spans_.push_back(lexer.peek().is(']') ? 0 : parseConstant(lexer).bits);
    lexer.expect(']');
  }
  if (specifiers.lanes > 1) spans_.push_back(specifiers.lanes);
  spans_.push_back(valueBytes);
  const uint64_t limit = specifiers.space == StateSpace::Parameter ? kMaxParameterBytes : kMaxVariableBytes;
  for (size_t depth = spans_.size() - 1; depth-- > 0;) {
    if (__builtin_mul_overflow(spans_[depth], spans_[depth + 1], &spans_[depth]) || spans_[depth] > limit) {
      Lexer::failAt(variable_.name,
                    fmt::format("{} is larger than the limit of {} bytes", quote(variable_.name), limit));
    }
  }
  variable_.bytes = spans_.front();
}

void Declarator::parseInitializer(Module& module, uint64_t& budget) {
  if (!lexer_.accept('=')) return;
  if (!variable_.isInDeviceMemory()) lexer_.fail("only .global and .const variables can have an initial value");
  if (isOpaque(variable_.type)) return lexer_.skipPast('}');
  uint64_t end = 0;
  parseElements(module, 0, end, budget);
  if (variable_.bytes == 0) variable_.bytes = end;
  budget -= variable_.initial.size();
}

void Declarator::parseElements(Module& module, size_t depth, uint64_t& offset, uint64_t limit) {
  if (depth + 1 == spans_.size() || !lexer_.accept('{')) {
    const uint64_t end = offset + spans_.back();
    if (variable_.bytes != 0 && end > variable_.bytes)
      lexer_.fail("too many initial values for " + quote(variable_.name));
    if (end > limit) lexer_.fail(fmt::format("initial values exceed the limit of {} bytes", kMaxInitialBytes));
    parseValue(module, std::exchange(offset, end));
    return;
  }
  const uint64_t start = offset;
  while (!lexer_.accept('}')) {
    parseElements(module, depth + 1, offset, limit);
    if (!lexer_.peek().is('}')) lexer_.expect(',');
  }
  offset = std::max(offset, start + spans_[depth]);
}

void Declarator::parseValue(Module& module, uint64_t offset) {
  const auto bytes = static_cast<uint8_t>(std::min<uint64_t>(spans_.back(), 8));
  if (lexer_.peek().is(Token::Kind::Word) && lexer_.peek().text != "WARP_SZ")
    return parseAddress(module, {.offset = offset, .bytes = bytes});
  const Constant constant = parseConstant(lexer_);
  if (!lexer_.accept('(')) return write(offset, constant.bitsAs(variable_.type), bytes);

  // 0xFF00(address) is one byte of the address, for a pointer in a packed structure.
  const auto shift = static_cast<uint8_t>(std::countr_zero(static_cast<uint64_t>(constant.bits)) % 64);
  if (lexer_.peek().is(Token::Kind::Word)) {
    parseAddress(module, {.offset = offset, .bytes = 1, .shift = shift});
  } else {
    write(offset, parseConstant(lexer_).bits >> shift, 1);
  }
  lexer_.expect(')');
}

void Declarator::parseAddress(Module& module, Relocation place) {
  std::string_view name = lexer_.take().text;
  if (name == "generic" && lexer_.accept('(')) {
    name = lexer_.expect(Token::Kind::Word, "a name");
    lexer_.expect(')');
  }
  place.addend = parseOffset(lexer_);
  const auto found = module.symbols.find(name);
  if (found == module.symbols.end()) Lexer::failAt(name, quote(name) + " is not declared");
  const auto [isFunction, index] = found->second;
  if (isFunction) {
    module.functions[index].isAddressTaken = true;
    return write(place.offset, (functionAddress(module.functions[index]) + place.addend) >> place.shift, place.bytes);
  }
  if (!module.variables[index].isInDeviceMemory()) Lexer::failAt(name, quote(name) + " has no constant address");
  place.variable = index;
  variable_.relocations.push_back(place);
  write(place.offset, 0, place.bytes);
}

void Declarator::write(uint64_t offset, uint64_t bits, unsigned bytes) {
  variable_.initial.resize(offset);
  for (unsigned i = 0; i < bytes; ++i) variable_.initial += static_cast<char>(bits >> 8 * i);
}

}  // namespace heddle::ptx
