#include "tools/report/trace/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace heddle::report::trace {
namespace {

constexpr int64_t kMostStridedElements = 1 << 20;

int64_t divideDown(int64_t value, int64_t unit) { return value / unit - static_cast<int64_t>(value % unit < 0); }

}  // namespace

Layout::Layout(Declaration declaration, const findings::TracedRegion& region, uint32_t narrowestAccess)
    : declared_(std::move(declaration)), isStruct_(declared_.type.bytes == 0 && region.parameter >= 0) {
  if (declared_.type.bytes == 0) declared_.type.bytes = narrowestAccess;
  if (isStruct_) declared_.shape = declared_.strides = {};
  const int64_t bytes = declared_.type.bytes;
  if (declared_.shape.empty()) {
    first_ = region.begin / bytes;
    declared_.shape = {region.end / bytes - first_};
  }
  bool isDense = true;
  for (size_t axis = declared_.shape.size(); axis-- > 0;) {
    isDense = isDense && (declared_.strides.empty() || declared_.strides[axis] == count_ * bytes);
    count_ *= declared_.shape[axis];
  }
  for (int64_t position = 0; !isDense && position < std::min(count_, kMostStridedElements); ++position) {
    positions_.emplace(offsetOf(position), position);
  }
}

std::vector<int64_t> Layout::indicesOf(int64_t position) const {
  std::vector<int64_t> indices(declared_.shape.size());
  for (size_t axis = indices.size() - 1; axis > 0; --axis) {
    const int64_t length = std::max<int64_t>(declared_.shape[axis], 1);
    indices[axis] = position - divideDown(position, length) * length;
    position = divideDown(position, length);
  }
  indices[0] = position + first_;
  return indices;
}

int64_t Layout::offsetOf(int64_t position) const {
  if (declared_.strides.empty()) return (position + first_) * declared_.type.bytes;
  const std::vector<int64_t> indices = indicesOf(position);
  int64_t offset = 0;
  for (size_t axis = 0; axis < indices.size(); ++axis) offset += indices[axis] * declared_.strides[axis];
  return offset;
}

int64_t Layout::positionAt(int64_t offset) const {
  if (positions_.empty()) return divideDown(offset, declared_.type.bytes) - first_;
  if (const auto found = positions_.find(offset); found != positions_.end()) return found->second;
  const int64_t position = declared_.strides.back() != 0 ? offset / declared_.strides.back() : count_;
  const bool isOnTheAxis = declared_.shape.size() == 1 && (position < 0 || position >= count_);
  return isOnTheAxis ? position : count_;
}

std::string Layout::element(int64_t position) const {
  const std::vector<int64_t> indices = indicesOf(position);
  const int64_t members = declared_.type.members;
  if (isStruct_) return fmt::format("{}{:+} bytes", name(), offsetOf(position));
  if (members > 1) {
    const int64_t whole = divideDown(indices[0], members);
    return fmt::format("{}[{}].{}", name(), whole, "xyzw"[indices[0] - whole * members]);
  }
  return fmt::format("{}[{}]", name(), fmt::join(indices, declared_.strides.empty() ? "][" : ", "));
}

}  // namespace heddle::report::trace
