#include "ptx/constant.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <functional>

namespace heddle::ptx {
namespace {

/// The signedness of an integer result.
enum class Sign : uint8_t { Common, OfLeft, Signed, Unsigned };

struct BinaryOperator {
  std::string_view text;
  int precedence;
  Sign sign;
  /// The flag says whether the operands count as unsigned.
  uint64_t (*onIntegers)(uint64_t, uint64_t, bool);
  /// Null if it takes none. A comparison gives 0 or 1.
  double (*onDoubles)(double, double) = nullptr;
};

constexpr uint64_t wrapping(int64_t value) { return static_cast<uint64_t>(value); }

template <class Operation>
constexpr BinaryOperator arithmetic(std::string_view text, int precedence, Sign sign) {
  return {text, precedence, sign,
          [](uint64_t a, uint64_t b, bool isUnsigned) -> uint64_t {
            return isUnsigned ? Operation()(a, b) : Operation()(__int128{int64_t(a)}, __int128{int64_t(b)});
          },
          [](double a, double b) -> double { return Operation()(a, b); }};
}

template <class Operation>
constexpr BinaryOperator onBits(std::string_view text, int precedence, Sign sign) {
  return {text, precedence, sign, [](uint64_t a, uint64_t b, bool) -> uint64_t { return Operation()(a, b); }};
}

uint64_t shiftLeft(uint64_t a, uint64_t b, bool /*isUnsigned*/) { return a << b % 64; }

uint64_t shiftRight(uint64_t a, uint64_t b, bool isUnsigned) {
  return isUnsigned ? a >> b % 64 : static_cast<int64_t>(a) >> b % 64;
}

constexpr BinaryOperator kBinaryOperators[] = {
    arithmetic<std::multiplies<>>("*", 10, Sign::Common),
    arithmetic<std::divides<>>("/", 10, Sign::Common),
    onBits<std::modulus<>>("%", 10, Sign::Unsigned),
    arithmetic<std::plus<>>("+", 9, Sign::Common),
    arithmetic<std::minus<>>("-", 9, Sign::Common),
    {"<<", 8, Sign::OfLeft, shiftLeft},
    {">>", 8, Sign::OfLeft, shiftRight},
    arithmetic<std::less<>>("<", 7, Sign::Signed),
    arithmetic<std::greater<>>(">", 7, Sign::Signed),
    arithmetic<std::less_equal<>>("<=", 7, Sign::Signed),
    arithmetic<std::greater_equal<>>(">=", 7, Sign::Signed),
    arithmetic<std::equal_to<>>("==", 6, Sign::Signed),
    arithmetic<std::not_equal_to<>>("!=", 6, Sign::Signed),
    onBits<std::bit_and<>>("&", 5, Sign::Common),
    onBits<std::bit_xor<>>("^", 4, Sign::Common),
    onBits<std::bit_or<>>("|", 3, Sign::Common),
    onBits<std::logical_and<>>("&&", 2, Sign::Signed),
    onBits<std::logical_or<>>("||", 1, Sign::Signed),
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
  const auto whole = [&](int64_t bits) { return Constant{Type::S64, bits, literal.ends_with('U') || bits < 0}; };
  if (radix == 'x') return whole(integer(2, 16));
  if (radix == 'b') return whole(integer(2, 2));
  if (text.find_first_of(".eE") == std::string_view::npos) return whole(integer(0, hasPrefix ? 8 : 10));
  return {Type::F64, std::bit_cast<int64_t>(readDigits<double>(literal, text))};
}

int64_t integerOf(const Lexer& lexer, Constant constant) {
  if (constant.type != Type::S64) lexer.fail("expected an integer, found a floating-point constant");
  return constant.bits;
}

Constant apply(const Lexer& lexer, const BinaryOperator& binary, Constant left, Constant right) {
  if (left.type == Type::F64 && right.type == Type::F64 && binary.onDoubles != nullptr) {
    const double result = binary.onDoubles(std::bit_cast<double>(left.bits), std::bit_cast<double>(right.bits));
    if (binary.sign == Sign::Signed) return {.bits = static_cast<int64_t>(result)};
    return {Type::F64, std::bit_cast<int64_t>(result)};
  }
  const uint64_t a = integerOf(lexer, left), b = integerOf(lexer, right);
  if (b == 0 && (binary.text == "/" || binary.text == "%")) lexer.fail("a constant is divided by zero");
  const bool isUnsigned = left.isUnsigned || (binary.sign != Sign::OfLeft && right.isUnsigned);
  return {.bits = static_cast<int64_t>(binary.onIntegers(a, b, isUnsigned)),
          .isUnsigned = binary.sign == Sign::Unsigned || (binary.sign != Sign::Signed && isUnsigned)};
}

Constant parseExpression(Lexer& lexer, int precedence, unsigned depth);

Constant parseUnary(Lexer& lexer, unsigned depth) {
  checkNesting(lexer, depth);
  if (lexer.peek().is(Token::Kind::Number)) return parseLiteral(lexer);
  if (lexer.accept("WARP_SZ")) return {.bits = 32};
  if (lexer.accept('+')) return parseUnary(lexer, depth + 1);
  if (lexer.accept('~')) return {.bits = ~integerOf(lexer, parseUnary(lexer, depth + 1)), .isUnsigned = true};
  if (lexer.accept('!')) return {.bits = integerOf(lexer, parseUnary(lexer, depth + 1)) == 0 ? 1 : 0};
  if (lexer.accept('-')) {
    const auto [type, bits, isUnsigned] = parseUnary(lexer, depth + 1);
    const uint64_t sign = uint64_t{1} << (bitWidth(type) - 1);
    return {type, static_cast<int64_t>(isFloat(type) ? bits ^ sign : 0 - wrapping(bits)), isUnsigned};
  }
  if (!lexer.accept('(')) lexer.failExpecting("an operand");
  if (const bool isUnsigned = lexer.accept(".u64"); isUnsigned || lexer.accept(".s64")) {
    lexer.expect(')');
    return {.bits = integerOf(lexer, parseUnary(lexer, depth + 1)), .isUnsigned = isUnsigned};
  }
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
    left = apply(lexer, *binary, left, parseExpression(lexer, binary->precedence, depth + 1));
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
