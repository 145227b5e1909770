#include "toolchain/plugin/lexemes.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace heddle::compiler {

Lexemes::Lexemes(std::string_view text) : text_(text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
  language.RawStringLiterals = language.CUDA = 1;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  clang::Token token{};
  bool inDirective = false;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) inDirective = token.is(clang::tok::hash);
    std::string_view spelt(lexer.getBufferLocation() - token.getLength(), token.getLength());
    // In a macro, a token at the start of a line begins with the backslash before it.
    if (spelt.starts_with('\\')) spelt.remove_prefix(std::min(spelt.find_first_not_of("\\\r\n"), spelt.size()));
    lexemes_.push_back({spelt, token.is(clang::tok::raw_identifier), token.isAtStartOfLine(), inDirective});
  }
}

size_t Lexemes::at(size_t offset) const {
  offset = text_.find_first_not_of("\\\r\n", offset);
  const auto start = [&](const Lexeme& lexeme) { return static_cast<size_t>(lexeme.text.data() - text_.data()); };
  return std::ranges::upper_bound(lexemes_, offset, {}, start) - lexemes_.begin() - 1;
}

bool Lexemes::isOneOf(size_t at, std::initializer_list<std::string_view> words) const {
  return std::ranges::count(words, word(at)) != 0;
}

bool Lexemes::opensStatement(size_t at) const {
  if (at >= size() || isOneOf(at - 1, {";", "{", "}", ""})) return true;
  return lexemes_[at].opensLine && (inDirective(at) || inDirective(at - 1));
}

int Lexemes::count(size_t at, char bracket) const {
  return word(at).find_first_not_of(bracket) == std::string_view::npos ? static_cast<int>(word(at).size()) : 0;
}

size_t Lexemes::partner(size_t at, char opening, char closing, int step) const {
  for (int depth = 0; at < size(); at += step) {
    depth += count(at, opening) - count(at, closing);
    if (depth <= 0) break;
  }
  return at;
}

std::optional<std::string> Lexemes::editedText() const {
  std::string result;
  const char* copied = text_.data();
  for (const auto& [at, spelling] : spellings_) {
    if (at >= size()) break;
    result.append(copied, word(at).begin()).append(spelling);
    copied = word(at).data() + word(at).size();
  }
  result.append(copied, text_.data() + text_.size());
  return result == text_ ? std::nullopt : std::optional(result);
}

}  // namespace heddle::compiler
