#include "ptx/constant.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace heddle::ptx {
namespace {

struct BinaryOperator {
  std::string_view text;
  int precedence;
  int64_t (*apply)(int64_t, int64_t);
};

constexpr uint64_t wrapping(int64_t value) { return static_cast<uint64_t>(value); }

constexpr BinaryOperator kBinaryOperators[] = {
    {"*", 10, [](int64_t a, int64_t b) -> int64_t { return wrapping(a) * wrapping(b); }},
    {"/", 10, [](int64_t a, int64_t b) -> int64_t { return b == -1 ? 0 - wrapping(a) : a / b; }},
    {"%", 10, [](int64_t a, int64_t b) -> int64_t { return wrapping(a) % wrapping(b); }},
    {"+", 9, [](int64_t a, int64_t b) -> int64_t { return wrapping(a) + wrapping(b); }},
    {"-", 9, [](int64_t a, int64_t b) -> int64_t { return wrapping(a) - wrapping(b); }},
    {"<<", 8, [](int64_t a, int64_t b) -> int64_t { return wrapping(b) < 64 ? a << b : 0; }},
    {">>", 8, [](int64_t a, int64_t b) -> int64_t { return a >> std::min<uint64_t>(b, 63); }},
    {"<", 7, [](int64_t a, int64_t b) -> int64_t { return a < b; }},
    {">", 7, [](int64_t a, int64_t b) -> int64_t { return a > b; }},
    {"<=", 7, [](int64_t a, int64_t b) -> int64_t { return a <= b; }},
    {">=", 7, [](int64_t a, int64_t b) -> int64_t { return a >= b; }},
    {"==", 6, [](int64_t a, int64_t b) -> int64_t { return a == b; }},
    {"!=", 6, [](int64_t a, int64_t b) -> int64_t { return a != b; }},
    {"&", 5, [](int64_t a, int64_t b) -> int64_t { return a & b; }},
    {"^", 4, [](int64_t a, int64_t b) -> int64_t { return a ^ b; }},
    {"|", 3, [](int64_t a, int64_t b) -> int64_t { return a | b; }},
    {"&&", 2, [](int64_t a, int64_t b) -> int64_t { return a != 0 && b != 0; }},
    {"||", 1, [](int64_t a, int64_t b) -> int64_t { return a != 0 || b != 0; }},
};

const BinaryOperator* binaryOperatorAt(const Token& token) {
  if (token.is(',') || token.is(';') || !token.is(Token::Kind::Punctuation)) return nullptr;
  const auto* found = std::ranges::find(kBinaryOperators, token.text, &BinaryOperator::text);
  return found == std::end(kBinaryOperators) ? nullptr : found;
}

template <class Number, class... Base>
Number readDigits(std::string_view literal, std::string_view digits, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    Lexer::failAt(literal, quote(literal) + " is not a number of at most 64 bits");
  }
  return number;
}

Constant parseLiteral(Lexer& lexer) {
  const std::string_view literal = lexer.expect(Token::Kind::Number, "a number");
  const std::string_view text = literal.substr(0, literal.size() - (literal.ends_with('U') ? 1 : 0));
  const auto integer = [&](size_t prefix, int base) {
    return static_cast<int64_t>(readDigits<uint64_t>(literal, text.substr(prefix), base));
  };
  const bool hasPrefix = text.size() > 1 && text[0] == '0';
  const int radix = hasPrefix ? text[1] | ' ' : 0;
  if (radix == 'f') return {Type::F32, integer(2, 16)};
  if (radix == 'd') return {Type::F64, integer(2, 16)};
  if (radix == 'x') return {Type::S64, integer(2, 16)};
  if (radix == 'b') return {Type::S64, integer(2, 2)};
  if (text.find_first_of(".eE") == std::string_view::npos) return {Type::S64, integer(0, hasPrefix ? 8 : 10)};
  return {Type::F64, std::bit_cast<int64_t>(readDigits<double>(literal, text))};
}

int64_t integerOf(const Lexer& lexer, Constant constant) {
  if (constant.type != Type::S64) lexer.fail("expected an integer, found a floating-point constant");
  return constant.bits;
}

Constant parseExpression(Lexer& lexer, int precedence, unsigned depth);

Constant parseUnary(Lexer& lexer, unsigned depth) {
  checkNesting(lexer, depth);
  if (lexer.peek().is(Token::Kind::Number)) return parseLiteral(lexer);
  if (lexer.accept("WARP_SZ")) return {.bits = 32};
  if (lexer.accept('+')) return parseUnary(lexer, depth + 1);
  if (lexer.accept('~')) return {.bits = ~integerOf(lexer, parseUnary(lexer, depth + 1))};
  if (lexer.accept('!')) return {.bits = integerOf(lexer, parseUnary(lexer, depth + 1)) == 0 ? 1 : 0};
  if (lexer.accept('-')) {
    const auto [type, bits] = parseUnary(lexer, depth + 1);
    const uint64_t sign = uint64_t{1} << (bitWidth(type) - 1);
    return {type, static_cast<int64_t>(isFloat(type) ? bits ^ sign : 0 - wrapping(bits))};
  }
  if (!lexer.accept('(')) lexer.failExpecting("an operand");
  const Constant inner = parseExpression(lexer, 0, depth + 1);
  lexer.expect(')');
  return inner;
}

Constant parseExpression(Lexer& lexer, int precedence, unsigned depth) {
  Constant left = parseUnary(lexer, depth);
  for (;;) {
    const BinaryOperator* binary = binaryOperatorAt(lexer.peek());
    if (binary == nullptr || binary->precedence <= precedence) break;
    lexer.take();
    const int64_t right = integerOf(lexer, parseExpression(lexer, binary->precedence, depth + 1));
    if (right == 0 && (binary->text == "/" || binary->text == "%")) lexer.fail("a constant is divided by zero");
    left.bits = binary->apply(integerOf(lexer, left), right);
  }
  if (precedence > 0 || !lexer.accept('?')) return left;
  const Constant ifTrue = parseExpression(lexer, 0, depth + 1);
  lexer.expect(':');
  const Constant ifFalse = parseExpression(lexer, 0, depth + 1);
  return integerOf(lexer, left) != 0 ? ifTrue : ifFalse;
}

}  // namespace

uint64_t Constant::bitsAs(Type target) const {
  if (type == Type::F64 && bitWidth(target) == 32) target = Type::F32;
  if (target == type || (target != Type::F32 && target != Type::F64)) return bits;
  auto real = static_cast<double>(bits);
  if (type == Type::F32) real = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == Type::F64) real = std::bit_cast<double>(bits);
  return target == Type::F32 ? std::bit_cast<uint32_t>(static_cast<float>(real)) : std::bit_cast<uint64_t>(real);
}

Constant parseConstant(Lexer& lexer) { return parseExpression(lexer, 0, 0); }

uint64_t parseCount(Lexer& lexer, uint64_t most) {
  const std::string_view text = lexer.peek().text;
  const uint64_t count = integerOf(lexer, parseLiteral(lexer));
  if (count > most) Lexer::failAt(text, fmt::format("{} is above the limit of {}", count, most));
  return count;
}

int64_t parseOffset(Lexer& lexer) {
  return lexer.peek().is('+') || lexer.peek().is('-') ? integerOf(lexer, parseConstant(lexer)) : 0;
}

}  // namespace heddle::ptx
