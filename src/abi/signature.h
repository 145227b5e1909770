// The types of an operation's operands and results, as the tables of operations spell them.
#pragma once

#include <string_view>

namespace heddle::abi {

/// A letter for each value:
///   p  a predicate    w  32 bits    l  64 bits    n  either of the two    f  a float or a double
///   a  an address in the access's space           e  an element of an access    x  anything
/// `?` after a letter makes it optional, and `*` allows any number.
struct Signature {
  std::string_view operands;
  std::string_view results;
};

}  // namespace heddle::abi
