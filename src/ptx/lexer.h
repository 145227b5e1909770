// PTX text as a stream of tokens. Private to this folder.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"

namespace heddle::ptx {

struct Module;

/// A slice has `.pragma "heddle line N";` before each function.
inline constexpr std::string_view kLinePragma = "\"heddle line ";

/// Thrown within the parser, and made into an Error at its entry points.
struct SyntaxError {
  const char* place;
  std::string cause;

  Error toError(const Module& module) const;
};

struct Token {
  /// A Word runs across dots (`ld.global.f32`, `%tid.x`); a Directive starts with one and ends at the next.
  enum class Kind : uint8_t { End, Word, Directive, Number, String, Punctuation };

  Kind kind = Kind::End;
  std::string_view text;

  bool is(Kind other) const { return kind == other; }
  bool is(char mark) const { return kind == Kind::Punctuation && text.size() == 1 && text[0] == mark; }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) { advance(); }

  const Token& peek() const { return token_; }
  Token take() {
    const Token taken = token_;
    advance();
    return taken;
  }

  /// Where the token before the next ends.
  const char* takenEnd() const { return takenEnd_; }
  /// Takes the next token if it is this one.
  bool accept(char mark) { return token_.is(mark) && (advance(), true); }
  bool accept(std::string_view text) { return token_.text == text && (advance(), true); }

  void expect(char mark);
  /// `what` completes "expected ...".
  std::string_view expect(Token::Kind kind, std::string_view what);
  /// Takes all tokens up to `mark`, and that too.
  void skipPast(char mark);
  /// Skips to a brace, or to a `.global` or `.const` that starts a statement. It is many times quicker than `take`.
  void skipToBraceOrVariable();

  [[noreturn]] void failExpecting(std::string_view what) const;
  [[noreturn]] void fail(std::string cause) const { failAt(token_.text, std::move(cause)); }
  [[noreturn]] static void failAt(std::string_view place, std::string cause);

 private:
  void advance();
  void skipBlanks();
  Token::Kind scan();
  void scanName(bool acrossDots);
  void scanNumber();
  void scanString();
  char ahead(size_t distance) const { return distance < static_cast<size_t>(end_ - next_) ? next_[distance] : '\0'; }

  const char* next_;
  const char* end_;
  const char* takenEnd_ = nullptr;
  Token token_;
};

/// `text` in quotes, for a message: cut short, and with unprintable bytes escaped.
std::string quote(std::string_view text);

/// The contents of a String token.
std::string unquote(std::string_view text);

/// Fails if `depth` is past kMaxNesting.
void checkNesting(const Lexer& lexer, size_t depth);

}  // namespace heddle::ptx
