#include "toolchain/plugin/lexemes.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>

namespace heddle::compiler {
namespace {

/// Sets `mark` within the braces of each statement or declaration that has one of `words` before them.
void markBodies(std::vector<Lexeme>& lexemes, bool Lexeme::* mark, std::initializer_list<std::string_view> words) {
  std::vector<bool> scopes = {false};
  bool isAnnounced = false;
  for (Lexeme& lexeme : lexemes) {
    if (llvm::is_contained(words, lexeme.text)) isAnnounced = true;
    if (lexeme.text == "{") scopes.push_back(scopes.back() || isAnnounced);
    if (lexeme.text == "}" && scopes.size() > 1) scopes.pop_back();
    if (lexeme.text == "{" || lexeme.text == "}" || lexeme.text == ";") isAnnounced = false;
    // A macro's parentheses may stand before a scope that is no function's.
    const bool opensOtherScope = llvm::is_contained({"class", "struct", "namespace", "extern"}, lexeme.text);
    if (opensOtherScope && mark == &Lexeme::inFunction) isAnnounced = false;
    lexeme.*mark = scopes.back();
  }
}

}  // namespace

std::vector<Lexeme> lexemesOf(std::string_view text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
  language.RawStringLiterals = language.CUDA = 1;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  std::vector<Lexeme> lexemes;
  clang::Token token{};
  bool inDirective = false;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) inDirective = token.is(clang::tok::hash);
    lexemes.push_back({.text = {lexer.getBufferLocation() - token.getLength(), token.getLength()},
                       .isName = token.is(clang::tok::raw_identifier),
                       .opensLine = token.isAtStartOfLine(),
                       .inDirective = inDirective});
  }
  markBodies(lexemes, &Lexeme::inFunction, {")"});
  markBodies(lexemes, &Lexeme::inDeviceCode, {"__global__", "__device__"});
  markBodies(lexemes, &Lexeme::inTemplate, {"template"});
  return lexemes;
}

}  // namespace heddle::compiler
