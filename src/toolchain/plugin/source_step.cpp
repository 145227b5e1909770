#include "toolchain/plugin/source_step.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <map>
#include <vector>

#include "toolchain/plugin/lexemes.h"

namespace heddle::compiler {
namespace {

class Respeller {
 public:
  explicit Respeller(std::string_view text) : text_(text), lexemes_(lexemesOf(text)) {}

  std::optional<std::string> run() {
    for (size_t at = 0; at < lexemes_.size(); ++at) {
      if (word(at).starts_with("<<")) respellChevrons(at);
      if (word(at) == "template") qualifyInstantiation(at);
      if (word(at) == "<") markMemberTemplate(at);
      if (word(at) == "texture" && word(at + 1) == "<") nameTextureReference(at);
      if (word(at) == "main") supplyReturnType(at);
      if (word(at) == "]" && word(at + 1) == "=") clearVariableArray(at);
      if (word(at) == "switch" && lexemes_[at].inDeviceCode) encloseCases(at);
      if (word(at) == "alignas") moveAlignasFirst(at);
      if (word(at) == "#" && word(at + 1) == "pragma" && word(at + 2) == "unroll") dropStrayUnroll(at);
    }
    if (spellings_.empty()) return std::nullopt;
    std::string result;
    const char* copied = text_.data();
    for (const auto& [at, spelling] : spellings_) {
      result.append(copied, word(at).begin()).append(spelling);
      copied = word(at).data() + word(at).size();
    }
    return result.append(copied, text_.data() + text_.size());
  }

 private:
  /// Empty outside the text, also for an index that has wrapped round.
  std::string_view word(size_t at) const { return at < lexemes_.size() ? lexemes_[at].text : ""; }
  bool isName(size_t at) const { return at < lexemes_.size() && lexemes_[at].isName; }
  bool isOneOf(size_t at, std::initializer_list<std::string_view> words) const {
    return std::ranges::count(words, word(at)) != 0;
  }
  std::string& spelling(size_t at) { return spellings_.try_emplace(at, word(at)).first->second; }

  /// How many of `bracket` the lexeme is, when it is nothing else.
  int count(size_t at, char bracket) const {
    return word(at).find_first_not_of(bracket) == std::string_view::npos ? static_cast<int>(word(at).size()) : 0;
  }

  /// The partner of the bracket at `at`, looking forwards or backwards. Outside the text if there is none.
  size_t partner(size_t at, char opening, char closing, int step) const {
    for (int depth = 0; at < lexemes_.size(); at += step) {
      depth += count(at, opening) - count(at, closing);
      if (depth <= 0) break;
    }
    return at;
  }

  /// The index after three of `bracket` that start at `at`, or 0.
  size_t afterThree(size_t at, char bracket) const {
    int total = 0;
    while (total < 3 && count(at, bracket) != 0) total += count(at++, bracket);
    return total == 3 ? at : 0;
  }

  void join(size_t first, size_t end, const char* chevrons) {
    if (end == first + 1) return;
    for (size_t at = first; at < end; ++at) spelling(at) = at == first ? chevrons : "";
  }

  /// Where the expression that names the kernel starts.
  size_t kernelStart(size_t chevrons) const {
    size_t at = chevrons - 1;
    if (word(at) == ")") return partner(at, ')', '(', -1);
    for (;; at -= 2) {
      if (count(at, '>') != 0) at = partner(at, '>', '<', -1) - 1;
      if (word(at - 1) != "::") return at;
      if (!isName(at - 2) || isOneOf(at - 2, {"else", "return", "do"})) return at - 1;
    }
  }

  void respellChevrons(size_t at) {
    if (word(at - 1) == "operator") {
      if (word(at) == "<<<") spelling(at) = "<< <";
      return;
    }
    const size_t configuration = afterThree(at, '<');
    if (configuration == 0) return;
    size_t closing = configuration;
    while (afterThree(closing, '>') == 0 || word(afterThree(closing, '>')) != "(") {
      if (isOneOf(++closing, {";", ""})) return;
    }
    const size_t arguments = afterThree(closing, '>');
    join(at, configuration, "<<<");
    join(closing, arguments, ">>>");
    const size_t start = lexemes_[at].inDeviceCode ? kernelStart(at) : lexemes_.size();
    const size_t end = partner(arguments, '(', ')', 1);
    if (start >= lexemes_.size() || end >= lexemes_.size()) return;
    spelling(start).insert(
        0, std::string("[&]() __attribute__((host, device, annotate(\"") + kLauncherAnnotation + "\"))) { ");
    spelling(end) += "; }()";
  }

  bool opensStatement(size_t at) const {
    const bool followsDirective = at > 0 && lexemes_[at - 1].inDirective;
    return !lexemes_[at].inDirective && (at == 0 || followsDirective || isOneOf(at - 1, {";", "{", "}"}));
  }

  /// The qualifiers that stand before the name at `at`, in its declaration.
  std::string qualifiersBefore(size_t at) const {
    std::string qualifiers;
    for (; !lexemes_[at].inDirective && !opensStatement(at); --at) {
      if (isOneOf(at - 1, {"__global__", "__device__", "__host__"})) qualifiers.append(" ").append(word(at - 1));
    }
    return qualifiers;
  }

  void qualifyInstantiation(size_t at) {
    if (!opensStatement(at) || isOneOf(at + 1, {"class", "struct"}) || !isName(at + 1)) return;
    size_t name = at;
    while (!isOneOf(name + 1, {"(", ";", ""})) ++name;
    if (count(name, '>') != 0) name = partner(name, '>', '<', -1) - 1;
    if (!isName(name) || !qualifiersBefore(name).empty()) return;
    for (size_t earlier = 0; earlier < at; ++earlier) {
      if (word(earlier) != word(name) || word(earlier + 1) != "(" || lexemes_[earlier].inFunction) continue;
      spelling(at) += qualifiersBefore(earlier);
      return;
    }
  }

  void markMemberTemplate(size_t opening) {
    const size_t name = opening - 1;
    const bool isMember = isOneOf(name - 1, {".", "->"}) || (word(name - 1) == "::" && count(name - 2, '>') != 0);
    if (!isMember || !isName(name) || !lexemes_[name].inTemplate || !lexemes_[name].inFunction) return;
    if (word(name) == "operator" || word(name).end() != word(opening).begin()) return;
    // Anything else between the brackets may make them comparisons.
    size_t at = opening;
    for (int depth = 1; depth > 0; depth += count(at, '<') - count(at, '>')) {
      ++at;
      const bool isBracket = count(at, '<') != 0 || count(at, '>') != 0;
      if (word(at).empty() || !(isBracket || isName(at) || llvm::isDigit(word(at)[0]) || isOneOf(at, {",", "::", "*"})))
        return;
    }
    if (word(at + 1) == "(") spelling(name).insert(0, " template ");
  }

  void nameTextureReference(size_t at) {
    const size_t name = partner(at + 1, '<', '>', 1) + 1;
    const bool opensDeclaration = opensStatement(at) || isOneOf(at - 1, {"static", "extern"});
    if (!opensDeclaration || lexemes_[at].inFunction || !isName(name) || !isOneOf(name + 1, {";", ","})) return;
    for (size_t earlier = 1; earlier < at; ++earlier) {
      if (word(earlier) == "texture" && isOneOf(earlier - 1, {"class", "struct", "using"})) return;
    }
    spelling(at) = "__managed__ __heddle::TextureReference";
  }

  void supplyReturnType(size_t at) {
    // Macros and conditionals can put the type on a line of its own.
    const bool typeMayPrecede = at > 1 && isOneOf(at - 1, {"endif", "else"});
    if (!opensStatement(at) || typeMayPrecede || lexemes_[at].inFunction || word(at + 1) != "(") return;
    if (word(partner(at + 1, '(', ')', 1) + 1) == "{") spelling(at).insert(0, "int ");
  }

  /// Whether the name at `at` was last declared as an integer that can change.
  bool isIntegerVariable(size_t at) const {
    for (size_t earlier = at - 1; isName(at) && earlier < at; --earlier) {
      if (word(earlier) != word(at) || !isOneOf(earlier - 1, {"int", "unsigned", "long", "size_t"})) continue;
      size_t first = earlier - 1;
      while (isOneOf(first - 1, {"unsigned", "long"})) --first;
      return !isOneOf(first - 1, {"const", "constexpr", "<"}) && count(earlier + 1, '>') == 0;
    }
    return false;
  }

  void clearVariableArray(size_t closing) {
    const bool isZero = isOneOf(closing + 3, {"0", "0.0", "0.0f", "0.f", "0.", "false"});
    const size_t end = closing + (isZero ? 5 : 4);
    if (word(closing + 2) != "{" || word(end - 1) != "}" || word(end) != ";") return;
    if (!lexemes_[closing].inFunction || lexemes_[closing].inDeviceCode) return;
    size_t name = closing;
    while (word(name) == "]") name = partner(name, ']', '[', -1) - 1;
    size_t first = name;
    while (isOneOf(first - 1, {"bool", "char", "short", "int", "long", "unsigned", "float", "double", "size_t"}))
      --first;
    if (!isName(name) || first == name || !opensStatement(first)) return;
    bool isVariable = false;
    for (size_t at = name + 1; at < closing; ++at) isVariable = isVariable || isIntegerVariable(at);
    if (!isVariable) return;
    for (size_t at = closing + 1; at < end; ++at) spelling(at).clear();
    spelling(end) = llvm::formatv("; __builtin_memset({0}, 0, sizeof {0});", word(name));
  }

  /// The name of the first variable, if a declaration starts at `at`. Otherwise 0.
  size_t firstDeclared(size_t at) const {
    if (!isName(at) || isOneOf(at, {"return", "else", "goto", "do", "delete", "case", "default"})) return 0;
    size_t name = at;
    while (isName(name + 1) || isOneOf(name + 1, {"::", "*", "&", "<"})) {
      name = word(name + 1) == "<" ? partner(name + 1, '<', '>', 1) : name + 1;
    }
    const bool hasType = name != at && word(name - 1) != "::";
    return hasType && isName(name) && isOneOf(name + 1, {"=", ";", ",", "[", "{", "("}) ? name : 0;
  }

  /// What one case of a switch declares outside any braces of its own.
  struct Declarations {
    size_t start = 0;
    bool initialises = false;
    /// It has types or statics, which later cases may rightly use, or names that are not in `names`.
    bool mustStayOpen = false;
    std::vector<std::string_view> names;
  };

  /// A label may not jump past an initialised variable in C++, but may in nvcc's device code. So such a case gets
  /// braces, if no later one names its variables.
  void encloseCases(size_t at) {
    const size_t body = partner(at + 1, '(', ')', 1) + 1;
    const size_t end = partner(body, '{', '}', 1);
    if (word(body) != "{" || end >= lexemes_.size()) return;
    for (at = body; at < end; ++at) {
      if (word(at) == "#" && word(at + 1) != "pragma") return;
    }
    Declarations declared;
    bool inLabel = false;
    bool inDeclaration = false;
    bool opens = true;
    for (at = body + 1; at < end; ++at) {
      if (isOneOf(at, {"case", "default"})) {
        if (opens) enclose(declared, at, end);
        declared = {};
        inLabel = true;
        inDeclaration = false;
      }
      if (const size_t name = opens ? firstDeclared(at) : 0; name != 0) {
        if (declared.names.empty()) declared.start = at;
        declared.names.push_back(word(name));
        declared.initialises |= word(name + 1) == "(";
        inDeclaration = true;
      }
      inDeclaration &= word(at) != ";";
      declared.initialises |= inDeclaration && isOneOf(at, {"=", "{"});
      declared.mustStayOpen |= isOneOf(at, {"static", "extern", "enum", "struct", "class", "union", "using", "typedef",
                                            "alignas", "__align__", "__attribute__"});
      if (word(at) == "," && !declared.names.empty()) declared.names.push_back(word(at + (isName(at + 1) ? 1 : 2)));
      if (word(at) == "{") at = partner(at, '{', '}', 1);
      if (word(at) == "(") at = partner(at, '(', ')', 1);
      opens = isOneOf(at, {";", "}"}) || (word(at) == ":" && std::exchange(inLabel, false));
    }
  }

  void enclose(const Declarations& declared, size_t nextLabel, size_t end) {
    if (!declared.initialises || declared.mustStayOpen) return;
    for (size_t later = nextLabel; later < end; ++later) {
      if (isName(later) && std::ranges::count(declared.names, word(later)) != 0) return;
    }
    spelling(declared.start).insert(0, "{");
    spelling(nextLabel).insert(0, "}");
  }

  void moveAlignasFirst(size_t at) {
    size_t first = at;
    while (isOneOf(first - 1, {"__shared__", "__device__", "__constant__", "__managed__", "extern", "static",
                               "volatile", "const"}))
      --first;
    const size_t end = partner(at + 1, '(', ')', 1);
    if (first == at || word(at + 1) != "(" || end >= lexemes_.size()) return;
    std::string specifier;
    for (size_t part = at; part <= end; ++part) specifier += std::exchange(spelling(part), "") + " ";
    spelling(first).insert(0, specifier);
  }

  void dropStrayUnroll(size_t at) {
    size_t next = at + 1;
    while (next < lexemes_.size() && !lexemes_[next].opensLine) ++next;
    const bool isRepeated = word(next) == "#" && word(next + 1) == "pragma" && word(next + 2) == "unroll";
    const bool mayBeMacro =
        isName(next) && !isOneOf(next, {"if", "switch"}) && (word(next + 1) == "(" || llvm::isUpper(word(next)[0]));
    if (!isRepeated && (mayBeMacro || isOneOf(next, {"for", "while", "do", "#"}))) return;
    for (; at < next; ++at) spelling(at).clear();
  }

  std::string_view text_;
  std::vector<Lexeme> lexemes_;
  std::map<size_t, std::string> spellings_;
};

}  // namespace

std::optional<std::string> respellForClang(std::string_view text) { return Respeller(text).run(); }

}  // namespace heddle::compiler
