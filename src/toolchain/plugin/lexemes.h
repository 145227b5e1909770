// A source file's tokens before preprocessing, with what can be told of their places without it.
#pragma once

#include <string_view>
#include <vector>

namespace heddle::compiler {

struct Lexeme {
  std::string_view text;
  bool isName = false;
  bool opensLine = false;
  bool inDirective = false;
  /// Within braces that come after a parenthesis, as those of a function do.
  bool inFunction = false;
  /// In the body of something that is declared __global__ or __device__.
  bool inDeviceCode = false;
  /// In the body of a template.
  bool inTemplate = false;
};

/// A null character must follow `text`.
std::vector<Lexeme> lexemesOf(std::string_view text);

}  // namespace heddle::compiler
