// A source file's tokens before preprocessing, and edits of them that keep every token on its line.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::compiler {

/// Any index may be asked about, also one that has wrapped round. Outside the text, words are empty.
class Lexemes {
 public:
  /// A null character must follow `text`.
  explicit Lexemes(std::string_view text);

  size_t size() const { return lexemes_.size(); }
  /// The last lexeme that starts at or before this byte.
  size_t at(size_t offset) const;

  std::string_view word(size_t at) const { return at < size() ? lexemes_[at].text : ""; }
  bool isName(size_t at) const { return at < size() && lexemes_[at].isName; }
  bool isOneOf(size_t at, std::initializer_list<std::string_view> words) const;
  bool inDirective(size_t at) const { return at < size() && lexemes_[at].inDirective; }
  /// Whether nothing of the same statement or directive stands before it.
  bool opensStatement(size_t at) const;

  /// How many of `bracket` the lexeme is, when it is nothing else.
  int count(size_t at, char bracket) const;
  /// The partner of the bracket at `at`, looking forwards or backwards. Outside the text if there is none.
  size_t partner(size_t at, char opening, char closing, int step = 1) const;

  /// What will stand in the lexeme's place.
  std::string& spelling(size_t at) { return spellings_.try_emplace(at, word(at)).first->second; }
  /// Nothing if no spelling has changed.
  std::optional<std::string> editedText() const;

 private:
  struct Lexeme {
    std::string_view text;
    bool isName = false;
    bool opensLine = false;
    bool inDirective = false;
  };

  std::string_view text_;
  std::vector<Lexeme> lexemes_;
  std::map<size_t, std::string> spellings_;
};

}  // namespace heddle::compiler
