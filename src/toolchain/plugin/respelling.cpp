#include "toolchain/plugin/respelling.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "toolchain/plugin/lexemes.h"

namespace heddle::compiler {
namespace {

/// The standard attributes whose names differ in GNU's syntax.
constexpr std::pair<std::string_view, std::string_view> kGnuNames[] = {{"nodiscard", "warn_unused_result"},
                                                                       {"maybe_unused", "unused"}};

class Respeller : public Lexemes {
 public:
  explicit Respeller(std::string_view text) : Lexemes(text) {
    for (size_t at = 0; at < size(); ++at) {
      if (word(at).starts_with("<<") && word(at - 1) != "operator") findLaunch(at);
    }
  }

  void cure(const Rejection& rejection) {
    const size_t place = at(rejection.offset);
    if (place >= size()) return;
    switch (rejection.cause) {
      case Rejection::Cause::InitialisedVariableArray:
        return clearVariableArray(place);
      case Rejection::Cause::ArithmeticOnVoidPointer:
        if (isNew(place)) enclose(place, at(rejection.lastOffset), "::__heddle::inBytes(", ")");
        return;
      case Rejection::Cause::MissingQualifiers:
        return qualifyInstantiation(place, rejection.qualifiers);
      case Rejection::Cause::Unknown:
        break;
    }
    const auto launch = std::ranges::lower_bound(launches_, place, {}, &Launch::arguments);
    if (launch != launches_.end() && launch->kernel <= place) respellLaunch(*launch, rejection.inDeviceCode);
    if (word(place) == "texture") nameTextureReference(place);
    if (word(place) == "main" && opensStatement(place) && word(place + 1) == "(") spelling(place) = "int main";
    if (word(place) == "}" && (inDirective(place - 1) || isMacroAsStatement(place - 1))) spelling(place) = ";}";
    if (word(place) == "__device__") dropSuperfluousDevice(place);

    size_t first = place;
    while (!opensStatement(first)) --first;
    for (size_t next = first; next == first || !opensStatement(next); ++next) {
      if (word(next) == "<<<" && word(next - 1) == "operator") spelling(next) = "<< <";
      if (word(next) == "<") markMemberTemplate(next);
      if (word(next) == "alignas" && (next != first || inDirective(next))) respellAlignas(next, place);
      if (word(next) == "[" && word(next + 1) == "[" && next != first) respellAttributes(next, place);
    }
  }

 private:
  /// The index at which each part starts.
  struct Launch {
    size_t kernel, opening, configuration, closing, arguments;
  };

  /// Clang often reports one fault several times.
  bool isNew(size_t at) { return edited_.insert(at).second; }

  void enclose(size_t first, size_t last, const std::string& before, const std::string& after) {
    spelling(first).insert(0, before);
    spelling(last) += after;
  }

  bool isMacroAsStatement(size_t at) const { return isName(at) && opensStatement(at); }

  /// The index after three of `bracket` that start at `at`, or 0.
  size_t afterThree(size_t at, char bracket) const {
    int total = 0;
    while (total < 3 && count(at, bracket) != 0) total += count(at++, bracket);
    return total == 3 ? at : 0;
  }

  /// Where the expression that names the kernel starts.
  size_t kernelStart(size_t chevrons) const {
    size_t at = chevrons - 1;
    if (word(at) == ")") return partner(at, ')', '(', -1);
    for (;; at -= 2) {
      if (count(at, '>') != 0) at = partner(at, '>', '<', -1) - 1;
      if (!isOneOf(at - 1, {"::", "##"})) return at;
      if (!isName(at - 2) || isOneOf(at - 2, {"else", "return", "do"})) return at - 1;
    }
  }

  void findLaunch(size_t opening) {
    const size_t configuration = afterThree(opening, '<');
    if (configuration == 0) return;
    size_t closing = configuration;
    while (afterThree(closing, '>') == 0 || word(afterThree(closing, '>')) != "(") {
      if (isOneOf(++closing, {";", ""})) return;
    }
    launches_.push_back({kernelStart(opening), opening, configuration, closing, afterThree(closing, '>')});
  }

  void join(size_t first, size_t end, const char* chevrons) {
    for (size_t at = first; at < end; ++at) spelling(at) = at == first ? chevrons : "";
  }

  void respellLaunch(const Launch& launch, bool inDeviceCode) {
    if (!isNew(launch.opening)) return;
    join(launch.opening, launch.configuration, "<<<");
    join(launch.closing, launch.arguments, ">>>");
    for (size_t at = launch.configuration; at < launch.closing; ++at) {
      if (word(at) == "{" && (at == launch.configuration || word(at - 1) == ",")) spelling(at) = "dim3{";
      if (word(at) == "{") at = partner(at, '{', '}');
      if (word(at) == "(") at = partner(at, '(', ')');
    }
    const std::string mark = std::string("\"") + kLauncherAnnotation + "\"";
    const size_t end = partner(launch.arguments, '(', ')');
    constexpr size_t kFromMark = 5;
    if (inDeviceCode && end < size() && word(launch.kernel - kFromMark) != mark)
      enclose(launch.kernel, end, "[&]() __attribute__((host, device, annotate(" + mark + "))) { ", "; }()");
  }

  void qualifyInstantiation(size_t at, const std::string& qualifiers) {
    while (!opensStatement(at) && word(at) != "template") --at;
    if (word(at) == "extern") ++at;
    if (word(at) == "template" && !isOneOf(at + 1, {"__global__", "__device__", "__host__"}))
      spelling(at) = "template " + qualifiers;
  }

  void markMemberTemplate(size_t opening) {
    const size_t name = opening - 1;
    const bool isMember = isOneOf(name - 1, {".", "->"}) || (word(name - 1) == "::" && count(name - 2, '>') != 0);
    if (!isMember || !isName(name) || word(name) == "operator") return;
    // Anything else between the brackets may make them comparisons.
    size_t at = opening;
    for (int depth = 1; depth > 0; depth += count(at, '<') - count(at, '>')) {
      ++at;
      const bool isBracket = count(at, '<') != 0 || count(at, '>') != 0;
      const bool isNumber = !word(at).empty() && std::isdigit(static_cast<unsigned char>(word(at)[0])) != 0;
      if (!isBracket && !isName(at) && !isNumber && !isOneOf(at, {",", "::", "*", "/", "+", "-"})) return;
    }
    if (word(at + 1) == "(" && isNew(name)) spelling(name).insert(0, " template ");
  }

  void nameTextureReference(size_t at) {
    const size_t name = partner(at + 1, '<', '>') + 1;
    const bool opensDeclaration = opensStatement(at) || isOneOf(at - 1, {"static", "extern"});
    if (word(at + 1) == "<" && opensDeclaration && isName(name) && isOneOf(name + 1, {";", ","}))
      spelling(at) = "__managed__ __heddle::TextureReference";
  }

  /// nvcc ignores it on a __shared__ variable and on a parameter.
  void dropSuperfluousDevice(size_t at) {
    if (word(at + 1) == "__shared__" || isOneOf(at - 1, {"__shared__", "(", ","})) spelling(at).clear();
  }

  void clearVariableArray(size_t place) {
    size_t closing = place;
    while (word(closing) != "]" || !isOneOf(closing + 1, {"=", "{"})) {
      if (isOneOf(++closing, {";", ""})) return;
    }
    const size_t opening = closing + (word(closing + 1) == "=" ? 2 : 1);
    const size_t last = partner(opening, '{', '}');
    size_t name = closing;
    while (word(name) == "]") name = partner(name, ']', '[', -1) - 1;
    size_t end = last;
    while (!isOneOf(end, {";", ""})) ++end;
    if (word(opening) != "{" || !isName(name) || end >= size() || !isNew(name)) return;
    for (size_t at = opening; at < last; ++at) {
      const bool isZero = word(at)[0] == '0' && word(at).find_first_not_of("0.fFuUlL") == std::string_view::npos;
      if (!isZero && !isOneOf(at, {"{", "}", ",", "false", "NULL", "nullptr"})) return;
    }
    for (size_t at = closing + 1; at <= last; ++at) spelling(at).clear();
    spelling(end).append(" __builtin_memset(").append(word(name)).append(", 0, sizeof ").append(word(name)) += ");";
  }

  // Attributes in GNU's syntax may stand anywhere among the qualifiers.
  void respellAlignas(size_t at, size_t rejected) {
    const size_t end = partner(at + 1, '(', ')');
    if (word(at + 1) != "(" || end >= size() || rejected < at || rejected > end) return;
    spelling(at) = "__attribute__((aligned(::__heddle::alignmentOf<";
    spelling(at + 1).clear();
    spelling(end) = ">())))";
  }

  void respellAttributes(size_t first, size_t rejected) {
    const size_t last = partner(first, '[', ']');
    if (word(last - 1) != "]" || rejected < first || rejected > last) return;
    spelling(first) = "__attribute__(";
    spelling(first + 1) = "(";
    spelling(last - 1) = spelling(last) = ")";
    for (size_t at = first + 2; at < last; ++at) {
      if (word(at + 1) == "::") spelling(at) = spelling(at + 1) = "";
      for (const auto& [standard, gnu] : kGnuNames) {
        if (word(at) == standard) spelling(at) = gnu;
      }
    }
  }

  std::vector<Launch> launches_;
  std::set<size_t> edited_;
};

}  // namespace

std::optional<std::string> respellForClang(std::string_view text, std::span<const Rejection> rejections) {
  Respeller respeller(text);
  for (const Rejection& rejection : rejections) respeller.cure(rejection);
  return respeller.editedText();
}

}  // namespace heddle::compiler
