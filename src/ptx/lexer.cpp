#include "ptx/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "abi/result.h"
#include "ptx/module.h"

namespace heddle::ptx {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  table['_'] = table['$'] = true;
  return table;
}();

bool isInName(char c) { return kNameCharacters[static_cast<unsigned char>(c)]; }

}  // namespace

Error SyntaxError::toError(const Module& module) const {
  return {fmt::format("PTX line {}: {}", module.lineOf({place, place}), cause), CUDA_ERROR_INVALID_PTX};
}

void Lexer::advance() {
  takenEnd_ = next_;
  skipBlanks();
  const char* start = next_;
  token_.kind = scan();
  token_.text = {start, next_};
}

void Lexer::skipBlanks() {
  for (;;) {
    while (next_ != end_ && static_cast<unsigned char>(*next_) <= ' ') ++next_;
    if (ahead(0) != '/') return;
    const std::string_view rest(next_, end_);
    if (ahead(1) == '/') {
      next_ += std::min(rest.find('\n'), rest.size());
    } else if (ahead(1) == '*') {
      const size_t close = rest.find("*/", 2);
      if (close == std::string_view::npos) failAt(rest, "this comment is never closed");
      next_ += close + 2;
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  if (next_ == end_) return Token::Kind::End;
  const char first = *next_;
  if (isDigit(first) || (first == '.' && isDigit(ahead(1)))) {
    scanNumber();
    return Token::Kind::Number;
  }
  if (isInName(first) || ((first == '%' || first == '.') && isInName(ahead(1)))) {
    scanName(first != '.');
    return first == '.' ? Token::Kind::Directive : Token::Kind::Word;
  }
  if (first == '"') {
    scanString();
    return Token::Kind::String;
  }
  constexpr std::string_view kDigraphs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  const char second = ahead(1);
  const auto matches = [&](std::string_view digraph) { return digraph[0] == first && digraph[1] == second; };
  next_ += std::ranges::any_of(kDigraphs, matches) ? 2 : 1;
  return Token::Kind::Punctuation;
}

void Lexer::scanName(bool acrossDots) {
  do {
    next_ += *next_ == ':' ? 2 : 1;
    while (next_ != end_ && isInName(*next_)) ++next_;
  } while ((acrossDots && ahead(0) == '.') || (ahead(0) == ':' && ahead(1) == ':'));
}

void Lexer::scanNumber() {
  const bool hasRadix = *next_ == '0' && std::string_view("xXfFdD").find(ahead(1)) != std::string_view::npos;
  while (isInName(ahead(0)) || ahead(0) == '.') {
    const bool isSignedExponent = !hasRadix && (*next_ | ' ') == 'e' && (ahead(1) == '+' || ahead(1) == '-');
    next_ += isSignedExponent ? 2 : 1;
  }
}

void Lexer::scanString() {
  const std::string_view start(next_++, 1);
  while (ahead(0) != '"') {
    if (next_ == end_ || *next_ == '\n') failAt(start, "this string is never closed");
    next_ += *next_ == '\\' && ahead(1) != '\0' ? 2 : 1;
  }
  ++next_;
}

void Lexer::expect(char mark) {
  if (!accept(mark)) failExpecting(quote({&mark, 1}));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!token_.is(kind)) failExpecting(what);
  return take().text;
}

void Lexer::skipPast(char mark) {
  while (!token_.is(mark) && !token_.is(Token::Kind::End)) advance();
  expect(mark);
}

void Lexer::skipToBraceOrVariable() {
  static constexpr auto kMatters = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view("{}\"/;")) table[c] = true;
    return table;
  }();
  const auto startsVariable = [&] { return token_.text == ".global" || token_.text == ".const"; };
  while (!token_.is('{') && !token_.is('}') && !token_.is(Token::Kind::End) && !startsVariable()) {
    if (token_.is(';') || token_.is(Token::Kind::Directive)) {
      advance();
      continue;
    }
    // Only after a semicolon may a declaration start, and then it starts with a dot.
    for (;; ++next_) {
      while (next_ != end_ && !kMatters[static_cast<unsigned char>(*next_)]) ++next_;
      if (ahead(0) != ';') break;
      const char* after = next_ + 1;
      while (after != end_ && static_cast<unsigned char>(*after) <= ' ') ++after;
      if (after == end_ || *after == '.' || *after == '/') break;
    }
    advance();
  }
}

void Lexer::failExpecting(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, token_.is(Token::Kind::End) ? "the end" : quote(token_.text)));
}

void Lexer::failAt(std::string_view place, std::string cause) { throw SyntaxError{place.begin(), std::move(cause)}; }

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 200;
  std::string quoted = "'";
  for (const unsigned char c : text.substr(0, kLongest)) {
    quoted += c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02x}", c);
  }
  return quoted + (text.size() > kLongest ? "...'" : "'");
}

std::string unquote(std::string_view text) {
  text = text.substr(1, text.size() - 2);
  std::string contents;
  for (size_t i = 0; i < text.size();) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      contents += text[i++];
    } else if (!isDigit(text[++i])) {
      contents += text[i++];
    } else {
      int code = 0;
      for (int digits = 0; digits < 3 && i < text.size() && isDigit(text[i]); ++digits)
        code = code * 8 + text[i++] - '0';
      contents += static_cast<char>(code);
    }
  }
  return contents;
}

void checkNesting(const Lexer& lexer, size_t depth) {
  if (depth > kMaxNesting) lexer.fail(fmt::format("nesting is deeper than the limit of {}", kMaxNesting));
}

}  // namespace heddle::ptx
