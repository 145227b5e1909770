#include "device/units/warp_fetch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>

#include "abi/texture.h"
#include "device/units/sampler.h"

namespace heddle::device {
namespace {

/// A linear filter's weights are in 256ths.
constexpr int32_t kWholeWeight = 256;

/// `Result` is what a channel becomes: a float, or an integer of 32 bits.
template <class Channel, class Result, size_t kChannels>
class WarpFetch {
 public:
  WarpFetch(const Texture& texture, abi::TextureFetch fetch, WarpWords words)
      : rows_(texture.levels[0].rows),
        width_(texture.levels[0].width),
        height_(texture.levels[0].height),
        isPlane_(fetch.geometry == abi::Geometry::Plane),
        scaleX_(texture.sampling.normalizedCoordinates ? width_ : 1),
        scaleY_(texture.sampling.normalizedCoordinates ? height_ : 1),
        words_(words) {}

  /// Each of these is false for a fetch that depends on the address mode.
  bool byIndex(uint32_t lane) const {
    const auto x = static_cast<int32_t>(words_(abi::kTextureX, lane));
    const auto y = static_cast<int32_t>(isPlane_ ? words_(abi::kTextureY, lane) : 0);
    return x >= 0 && x < width_ && y >= 0 && y < height_ && give(lane, texelAt(x, y));
  }

  bool nearest(uint32_t lane) const {
    const double x = coordinate(abi::kTextureX, lane) * scaleX_;
    const double y = isPlane_ ? coordinate(abi::kTextureY, lane) * scaleY_ : 0;
    return x >= 0 && x < width_ && y >= 0 && y < height_ &&
           give(lane, texelAt(static_cast<int32_t>(x), static_cast<int32_t>(y)));
  }

  bool linear(uint32_t lane) const {
    const double x = (coordinate(abi::kTextureX, lane) * scaleX_ - 0.5) * kWholeWeight + 0.5;
    const double y = isPlane_ ? (coordinate(abi::kTextureY, lane) * scaleY_ - 0.5) * kWholeWeight + 0.5 : 0;
    const bool isInside =
        x >= 0 && x < (width_ - 1.0) * kWholeWeight && y >= 0 && y < (isPlane_ ? (height_ - 1.0) * kWholeWeight : 1);
    if (!isInside) return false;
    const auto fixedX = static_cast<uint64_t>(static_cast<int64_t>(x));
    const auto fixedY = static_cast<uint64_t>(static_cast<int64_t>(y));
    const uint32_t right = fixedX % kWholeWeight;
    const uint32_t down = fixedY % kWholeWeight;
    const uint32_t lowerLeft = ((kWholeWeight - right) * down + kWholeWeight / 2) / kWholeWeight;
    const uint32_t lowerRight = (right * down + kWholeWeight / 2) / kWholeWeight;
    const std::array<uint32_t, 4> weights = {kWholeWeight - right - lowerLeft, right - lowerRight, lowerLeft,
                                             lowerRight};
    std::array<double, kChannels> sums = {};
    for (uint32_t corner = 0; corner < weights.size(); ++corner) {
      if (weights[corner] == 0) continue;
      const Color color = texelAt(fixedX / kWholeWeight + corner % 2, fixedY / kWholeWeight + corner / 2);
      for (size_t channel = 0; channel < kChannels; ++channel) {
        sums[channel] += filterInput(color[channel]) * weights[corner];
      }
    }
    Color mixed;
    for (size_t channel = 0; channel < kChannels; ++channel) {
      const double mean = sums[channel] / kWholeWeight;
      mixed[channel] = std::is_integral_v<Channel> ? inSteps(mean, UINT16_MAX) : static_cast<Result>(mean);
    }
    return give(lane, mixed);
  }

 private:
  using Color = std::array<Result, kChannels>;

  double coordinate(uint32_t word, uint32_t lane) const {
    return std::bit_cast<float>(static_cast<uint32_t>(words_(word, lane)));
  }

  Color texelAt(uint64_t x, uint64_t y) const {
    std::array<Channel, kChannels> stored;
    std::memcpy(&stored, rows_.row(y, 0) + x * sizeof stored, sizeof stored);
    Color color;
    for (size_t channel = 0; channel < kChannels; ++channel) {
      color[channel] = static_cast<Result>(stored[channel]);
      if constexpr (std::is_integral_v<Channel> && !std::is_integral_v<Result>) {
        color[channel] /= std::numeric_limits<Channel>::max();
      }
    }
    return color;
  }

  bool give(uint32_t lane, const Color& color) const {
    for (uint32_t channel = 0; channel < 4; ++channel) {
      words_(channel, lane) = channel < kChannels ? std::bit_cast<uint32_t>(color[channel]) : 0;
    }
    return true;
  }

  Rows rows_;
  int32_t width_, height_;
  bool isPlane_;
  double scaleX_, scaleY_;
  WarpWords words_;
};

template <class Channel, class Result, size_t kChannels>
uint32_t fetchLanes(const Texture& texture, abi::TextureFetch fetch, WarpWords words, uint32_t lanes) {
  const WarpFetch<Channel, Result, kChannels> warp(texture, fetch, words);
  const auto each = [&](auto serve) {
    uint32_t left = 0;
    for (const uint32_t lane : Bits(lanes)) left |= serve(lane) ? 0 : bitAt(lane);
    return left;
  };
  if (fetch.integerCoordinates) return each([&](uint32_t lane) { return warp.byIndex(lane); });
  if constexpr (!std::is_integral_v<Result>) {
    if (texture.sampling.filter == Filter::Linear) return each([&](uint32_t lane) { return warp.linear(lane); });
  }
  return each([&](uint32_t lane) { return warp.nearest(lane); });
}

template <class Channel, class Result>
uint32_t fetchAs(const Texture& texture, abi::TextureFetch fetch, WarpWords words, uint32_t lanes) {
  if (texture.format.channels == 1) return fetchLanes<Channel, Result, 1>(texture, fetch, words, lanes);
  if (texture.format.channels == 2) return fetchLanes<Channel, Result, 2>(texture, fetch, words, lanes);
  return fetchLanes<Channel, Result, 4>(texture, fetch, words, lanes);
}

}  // namespace

uint32_t fetchForWarp(const TextureTable& table, WarpWords words, uint32_t lanes) {
  if (lanes == 0) return 0;
  const uint32_t first = *Bits(lanes);
  const auto fetch = std::bit_cast<abi::TextureFetch>(words(abi::kTextureOperation, first));
  const uint64_t handle = words(abi::kTextureHandle, first);
  const Texture* texture = table.find(handle);
  const bool isPlain = (fetch.geometry == abi::Geometry::Line || fetch.geometry == abi::Geometry::Plane) &&
                       !fetch.hasOffsets && !fetch.gathers;
  if (!isPlain || texture == nullptr || texture->levels.size() != 1 || texture->isCubemap || texture->sampling.isSrgb ||
      words.matching(abi::kTextureHandle, lanes, handle) != lanes) {
    return lanes;
  }
  switch (texture->format.type) {
    case ChannelType::F32:
      return fetchAs<float, float>(*texture, fetch, words, lanes);
    case ChannelType::U32:
    case ChannelType::S32:
      return fetchAs<uint32_t, uint32_t>(*texture, fetch, words, lanes);
    case ChannelType::U8:
      return texture->sampling.readsIntegers ? fetchAs<uint8_t, uint32_t>(*texture, fetch, words, lanes)
                                             : fetchAs<uint8_t, float>(*texture, fetch, words, lanes);
    default:
      return lanes;
  }
}

}  // namespace heddle::device
