// Content hashes, for cache keys.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace heddle {

/// 32 hexadecimal digits that stand for the parts, their order and their boundaries.
std::string hashOf(std::initializer_list<std::string_view> parts);

}  // namespace heddle
