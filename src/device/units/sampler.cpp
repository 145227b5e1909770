#include "device/units/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace heddle::device {
namespace {

using Color = std::array<float, 4>;
using Index = std::array<int32_t, 3>;

/// Coordinates and weights have eight bits of fraction.
constexpr int32_t kOne = 256;
/// The index of a texel that lies in the border.
constexpr int32_t kOutside = -1;

float floatOfHalf(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16, rest = (half & 0x7fffU) << 13;
  if ((half & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f80'0000 | rest);
  return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

/// The hardware's table has eight significant bits, none of them below 2^-14.
float linearOfSrgb(float value) {
  const float exact = value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
  const float unit = std::ldexp(1.0F, std::max(std::ilogb(std::max(exact, 0x1p-14F)) - 7, -14));
  return std::rint(exact / unit) * unit;
}

/// To a half's precision: towards zero, or to nearest.
float asHalf(double value, double (*round)(double)) {
  if (!std::isnormal(value)) return static_cast<float>(value);
  const double unit = std::ldexp(1.0, std::max(std::ilogb(value) - 10, -24));
  return static_cast<float>(round(value / unit) * unit);
}

bool isSigned(ChannelType type) { return type == ChannelType::S8 || type == ChannelType::S16; }

bool givesFloats(const Texture& texture) {
  const TexelFormat format = texture.format;
  return format.type == ChannelType::F16 || format.type == ChannelType::F32 ||
         (!texture.sampling.readsIntegers && format.channelBytes() < 4);
}

template <class Channel, class Convert>
Texel decodeWith(const Texture& texture, const std::byte* row, int32_t x, Convert convert) {
  Texel texel = {};
  const size_t channels = texture.format.channels;
  for (size_t index = 0; index < channels; ++index) {
    Channel channel;
    std::memcpy(&channel, row + (x * channels + index) * sizeof channel, sizeof channel);
    texel[index] = std::bit_cast<uint32_t>(convert(channel, index));
  }
  return texel;
}

template <class Channel>
Texel decodeInteger(const Texture& texture, const std::byte* row, int32_t x) {
  if (texture.sampling.readsIntegers)
    return decodeWith<Channel>(texture, row, x, [](Channel value, size_t) { return int32_t{value}; });
  return decodeWith<Channel>(texture, row, x, [&](Channel value, size_t index) {
    const float scaled = static_cast<float>(value) / std::numeric_limits<Channel>::max();
    return texture.sampling.isSrgb && index < 3 ? linearOfSrgb(scaled) : scaled;
  });
}

/// The border's colour is stored as a texel is. Integers take the low bits of the float.
uint32_t borderChannel(const Texture& texture, float color) {
  const ChannelType type = texture.format.type;
  if (type == ChannelType::F16) return std::bit_cast<uint32_t>(asHalf(color, std::trunc));
  const uint32_t unused = 32 - 8 * texture.format.channelBytes(), bits = std::bit_cast<uint32_t>(color) << unused;
  if (unused == 0 || !givesFloats(texture))
    return isSigned(type) ? static_cast<int32_t>(bits) >> unused : bits >> unused;
  const auto most = static_cast<float>(UINT32_MAX >> (unused + (isSigned(type) ? 1 : 0)));
  return std::bit_cast<uint32_t>(std::rint(std::clamp(color, isSigned(type) ? -1.0F : 0.0F, 1.0F) * most) / most);
}

/// The least signed integer gives a little under -1 here, which a filter uses as it is.
Texel loadUnclamped(const Texture& texture, const Texture::Level& level, const Index& index) {
  if (index[0] == kOutside || index[1] == kOutside || index[2] == kOutside) {
    Texel border = {};
    for (size_t i = 0; i < texture.format.channels; ++i) border[i] = borderChannel(texture, texture.sampling.border[i]);
    return border;
  }
  const std::byte* row = level.rows.row(index[1], index[2]);
  switch (texture.format.type) {
    case ChannelType::U8:
      return decodeInteger<uint8_t>(texture, row, index[0]);
    case ChannelType::S8:
      return decodeInteger<int8_t>(texture, row, index[0]);
    case ChannelType::U16:
      return decodeInteger<uint16_t>(texture, row, index[0]);
    case ChannelType::S16:
      return decodeInteger<int16_t>(texture, row, index[0]);
    case ChannelType::F16:
      return decodeWith<uint16_t>(texture, row, index[0], [](uint16_t half, size_t) { return floatOfHalf(half); });
    default:
      return decodeWith<uint32_t>(texture, row, index[0], [](uint32_t bits, size_t) { return bits; });
  }
}

Texel load(const Texture& texture, const Texture::Level& level, const Index& index) {
  Texel texel = loadUnclamped(texture, level, index);
  if (!isSigned(texture.format.type) || !givesFloats(texture)) return texel;
  for (uint32_t& channel : texel) channel = std::bit_cast<uint32_t>(std::max(std::bit_cast<float>(channel), -1.0F));
  return texel;
}

/// One dimension of one level.
class Axis {
 public:
  Axis(const Texture& texture, const Texture::Level& level, uint32_t dimension, bool mayLeaveFace = false)
      : size_(Index{level.width, level.height, level.depth}[dimension]),
        mode_(texture.sampling.addressModes[dimension]),
        isNormalized_(texture.sampling.normalizedCoordinates || texture.isCubemap),
        isSeamless_(mayLeaveFace) {
    if (texture.isCubemap && (texture.sampling.isSeamless || texture.sampling.filter == Filter::Point))
      mode_ = AddressMode::Clamp;
    // Only normalised coordinates repeat.
    if (!isNormalized_ && mode_ != AddressMode::Border) mode_ = AddressMode::Clamp;
  }

  /// The coordinate in texels, brought near enough to the texture to fit an integer.
  double position(float coordinate) const {
    if (std::isnan(coordinate)) return 0;
    double value = std::clamp<double>(coordinate, -0x1p30, 0x1p30);
    if (mode_ == AddressMode::Wrap || mode_ == AddressMode::Mirror) value -= 2 * std::floor(value / 2);
    return isNormalized_ ? value * size_ : value;
  }

  /// On a seamless cube it may lie one beyond the face.
  int32_t indexOf(int64_t texel) const {
    if (isSeamless_) return static_cast<int32_t>(std::clamp<int64_t>(texel, -1, size_));
    if (texel >= 0 && texel < size_) return static_cast<int32_t>(texel);
    if (mode_ == AddressMode::Border) return kOutside;
    if (mode_ == AddressMode::Clamp) return texel < 0 ? 0 : size_ - 1;
    const int64_t period = mode_ == AddressMode::Mirror ? 2 * size_ : size_;
    const int64_t phase = (texel % period + period) % period;
    return static_cast<int32_t>(phase < size_ ? phase : period - 1 - phase);
  }

 private:
  int32_t size_;
  AddressMode mode_;
  bool isNormalized_;
  bool isSeamless_;
};

/// The texels on either side of a place, and in each dimension the weight of the higher one.
struct Footprint {
  Index low, high, weights = {};

  Footprint(const Texture& texture, const Texture::Level& level, const TexturePlace& place, bool mayLeaveFace = false)
      : low{0, 0, place.slice}, high(low) {
    for (uint32_t dimension = 0; dimension < place.dimensions; ++dimension) {
      const Axis axis(texture, level, dimension, mayLeaveFace);
      const auto fixed =
          static_cast<int64_t>(std::floor((axis.position(place.coordinates[dimension]) - 0.5) * kOne + 0.5));
      const int64_t texel = (fixed >> 8) + place.offsets[dimension];
      low[dimension] = axis.indexOf(texel);
      high[dimension] = axis.indexOf(texel + 1);
      weights[dimension] = static_cast<int32_t>(fixed & (kOne - 1));
    }
  }

  /// Bit `d` of `number` picks the higher texel in dimension `d`.
  Index corner(uint32_t number) const {
    return {((number & 1) != 0 ? high : low)[0], ((number & 2) != 0 ? high : low)[1],
            ((number & 4) != 0 ? high : low)[2]};
  }
};

Texel sampleNearest(const Texture& texture, const Texture::Level& level, const TexturePlace& place) {
  Index index = {0, 0, place.slice};
  for (uint32_t dimension = 0; dimension < place.dimensions; ++dimension) {
    const Axis axis(texture, level, dimension);
    index[dimension] = axis.indexOf(static_cast<int64_t>(std::floor(axis.position(place.coordinates[dimension]))) +
                                    place.offsets[dimension]);
  }
  return load(texture, level, index);
}

/// A sum of texels with weights in 256ths. One of no weight is not read, so an infinity there does no harm.
class Mix {
 public:
  void add(const Texel& texel, int32_t weight) {
    const auto color = std::bit_cast<Color>(texel);
    for (size_t channel = 0; channel < color.size(); ++channel) sums_[channel] += filterInput(color[channel]) * weight;
  }

  /// Integers are filtered in 16 bits, and halves as halves.
  Texel result(const Texture& texture) const {
    const ChannelType type = texture.format.type;
    Color color;
    for (size_t channel = 0; channel < color.size(); ++channel) {
      const double mean = sums_[channel] / kOne;
      color[channel] = type == ChannelType::F16 ? asHalf(mean, std::rint)
                       : type == ChannelType::F32 || texture.sampling.isSrgb
                           ? static_cast<float>(mean)
                           : inSteps(std::max(mean, -1.0), isSigned(type) ? INT16_MAX : UINT16_MAX);
    }
    return std::bit_cast<Texel>(color);
  }

 private:
  std::array<double, 4> sums_ = {};
};

/// Beyond an edge of a face lies a texel of the next face, and beyond a corner the mean of the three that meet there.
Texel loadOnCube(const Texture& texture, const Texture::Level& level, const Index& index) {
  const int32_t last = level.width - 1, x = std::clamp(index[0], 0, last), y = std::clamp(index[1], 0, last);
  if (x == index[0] && y == index[1]) return loadUnclamped(texture, level, index);
  if (x == index[0] || y == index[1]) {
    const auto centre = [&](int32_t texel) { return static_cast<float>(2 * texel + 1) / level.width - 1; };
    const float s = centre(index[0]), t = centre(index[1]);
    const std::array<float, 3> directions[kCubeFaces] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                                         {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    TexturePlace next = {.coordinates = directions[index[2] % kCubeFaces], .slice = index[2] / kCubeFaces};
    projectOnCube(next);
    const auto texelAt = [&](float place) { return std::min(static_cast<int32_t>(place * level.width), last); };
    return loadUnclamped(texture, level, {texelAt(next.coordinates[0]), texelAt(next.coordinates[1]), next.slice});
  }
  Color mean = {};
  for (const Index& near : {Index{x, y, index[2]}, Index{index[0], y, index[2]}, Index{x, index[1], index[2]}}) {
    const auto color = std::bit_cast<Color>(loadOnCube(texture, level, near));
    for (size_t channel = 0; channel < mean.size(); ++channel) mean[channel] += color[channel] / 3;
  }
  return std::bit_cast<Texel>(mean);
}

Texel sampleLevel(const Texture& texture, const Texture::Level& level, const TexturePlace& place) {
  if (texture.sampling.filter == Filter::Point || !givesFloats(texture)) return sampleNearest(texture, level, place);
  const bool isSeamless = texture.isCubemap && texture.sampling.isSeamless;
  const Footprint footprint(texture, level, place, isSeamless);
  // The corners' weights have eight bits too. Each dimension splits those so far, so that they always add up to one.
  std::array<int32_t, 8> weights = {kOne};
  for (uint32_t dimension = 0; dimension < place.dimensions; ++dimension) {
    for (uint32_t corner = 0, count = 1U << dimension; corner < count; ++corner) {
      weights[count + corner] = (weights[corner] * footprint.weights[dimension] + kOne / 2) / kOne;
      weights[corner] -= weights[count + corner];
    }
  }
  const auto read = isSeamless ? loadOnCube : loadUnclamped;
  Mix mix;
  for (uint32_t corner = 0; corner < 1U << place.dimensions; ++corner) {
    if (weights[corner] != 0) mix.add(read(texture, level, footprint.corner(corner)), weights[corner]);
  }
  return mix.result(texture);
}

}  // namespace

void projectOnCube(TexturePlace& place) {
  const auto [x, y, z] = place.coordinates;
  const auto pick = [&](int32_t face, float major, float s, float t) {
    place.slice = place.slice * kCubeFaces + face + (major < 0 ? 1 : 0);
    place.coordinates = {(s / std::fabs(major) + 1) / 2, (t / std::fabs(major) + 1) / 2};
  };
  place.dimensions = 2;
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y)) return pick(4, z, z < 0 ? -x : x, -y);
  if (std::fabs(y) >= std::fabs(x)) return pick(2, y, x, y < 0 ? -z : z);
  pick(0, x, x < 0 ? z : -z, -y);
}

Texel fetchTexel(const Texture& texture, const TexturePlace& place) {
  Index index = {0, 0, place.slice};
  for (uint32_t dimension = 0; dimension < place.dimensions; ++dimension) {
    index[dimension] = Axis(texture, texture.levels[0], dimension).indexOf(place.offsets[dimension]);
  }
  return load(texture, texture.levels[0], index);
}

Texel sample(const Texture& texture, const TexturePlace& place, float level) {
  if (texture.levels.size() == 1) return sampleLevel(texture, texture.levels[0], place);
  const Sampling& sampling = texture.sampling;
  level = std::fmin(std::fmax(level + sampling.levelBias, sampling.minLevel), sampling.maxLevel);
  level = std::fmin(std::fmax(level, 0.0F), static_cast<float>(texture.levels.size() - 1));
  const auto fixed = static_cast<int32_t>(level * kOne);
  if (sampling.mipmapFilter == Filter::Point || !givesFloats(texture) || fixed % kOne == 0) {
    return sampleLevel(texture, texture.levels[(fixed + kOne / 2) / kOne], place);
  }
  Mix mix;
  mix.add(sampleLevel(texture, texture.levels[fixed / kOne], place), kOne - fixed % kOne);
  mix.add(sampleLevel(texture, texture.levels[fixed / kOne + 1], place), fixed % kOne);
  return mix.result(texture);
}

Texel gather(const Texture& texture, const TexturePlace& place, uint32_t component) {
  const Footprint footprint(texture, texture.levels[0], place);
  const auto at = [&](uint32_t corner) {
    return load(texture, texture.levels[0], footprint.corner(corner))[component % 4];
  };
  return {at(2), at(3), at(1), at(0)};
}

}  // namespace heddle::device
