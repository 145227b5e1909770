#include "api/libs/nccl/reduce.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "api/libs/common/entry.h"

namespace heddle::libs::nccl {
namespace {

/// Integers wrap around.
template <class Number>
Number combine(Number a, Number b, ncclRedOp_t op) {
  if (op == ncclMax) return std::max(a, b);
  if (op == ncclMin) return std::min(a, b);
  using Wide = std::conditional_t<std::is_integral_v<Number>, uint64_t, Number>;
  const Wide x = a, y = b;  // NOLINT(bugprone-signed-char-misuse)
  return static_cast<Number>(op == ncclProd ? x * y : x + y);
}

template <class Stored, class Number = Stored>
void reduceAs(std::span<const std::byte> parts, ncclRedOp_t op, std::span<std::byte> result) {
  const auto* values = reinterpret_cast<const Stored*>(parts.data());
  const size_t count = result.size() / sizeof(Stored), ranks = parts.size() / result.size();
  using Divisor = std::conditional_t<std::is_integral_v<Number>, int, Number>;
  for (size_t at = 0; at < count; ++at) {
    Number total = values[at];
    for (size_t rank = 1; rank < ranks; ++rank) total = combine<Number>(total, values[rank * count + at], op);
    const Stored stored = op == ncclAvg ? static_cast<Number>(total / static_cast<Divisor>(ranks)) : total;
    std::memcpy(&result[at * sizeof stored], &stored, sizeof stored);
  }
}

struct ElementType {
  size_t bytes;
  void (*reduce)(std::span<const std::byte>, ncclRedOp_t, std::span<std::byte>);
};

/// In the order of ncclDataType_t.
constexpr std::array<ElementType, ncclNumTypes> kElementTypes = {{
    {1, reduceAs<int8_t>},
    {1, reduceAs<uint8_t>},
    {4, reduceAs<int32_t>},
    {4, reduceAs<uint32_t>},
    {8, reduceAs<int64_t>},
    {8, reduceAs<uint64_t>},
    {2, reduceAs<__half, float>},
    {4, reduceAs<float>},
    {8, reduceAs<double>},
    {2, reduceAs<__nv_bfloat16, float>},
    {1, nullptr},
    {1, nullptr},
}};

}  // namespace

Result<size_t> elementBytes(ncclDataType_t type) {
  if (static_cast<unsigned>(type) >= kElementTypes.size()) return invalidValue("there is no such data type");
  return kElementTypes[type].bytes;
}

Status checkReduction(ncclDataType_t type, ncclRedOp_t op) {
  HEDDLE_TRY(elementBytes(type));
  if (static_cast<unsigned>(op) >= ncclNumOps) return invalidValue("there is no such operation");
  return kElementTypes[type].reduce != nullptr ? Status() : notSupported("a reduction of 8-bit floats");
}

void reduce(std::span<const std::byte> parts, ncclDataType_t type, ncclRedOp_t op, std::span<std::byte> result) {
  if (!result.empty()) kElementTypes[type].reduce(parts, op, result);
}

}  // namespace heddle::libs::nccl
