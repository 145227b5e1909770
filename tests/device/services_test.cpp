#include <bit>
#include <cstring>
#include <random>

#include "abi/texture.h"
#include "device/units/heap.h"
#include "device/units/print.h"
#include "device/units/sampler.h"
#include "device/units/texture_unit.h"
#include "device/units/warp_fetch.h"
#include "fixture.h"

namespace heddle::device {
namespace {

/// A thread whose addresses are the host's, but for the first page.
class HostCaller final : public Caller {
 public:
  uint64_t& word(uint32_t index) override { return words_[index]; }
  bool read(uint64_t address, std::span<std::byte> bytes) override {
    return address >= 4096 && std::memcpy(bytes.data(), DeviceAddress(address).pointer(), bytes.size()) != nullptr;
  }
  abi::Extent blockIndex() const override { return {}; }
  abi::Extent threadIndex() const override { return {}; }

 private:
  uint64_t words_[16] = {};
};

template <class Arguments>
std::string printed(const char* format, const Arguments& arguments) {
  HostCaller caller;
  return formatPrint(caller, DeviceAddress(format).value(), DeviceAddress(&arguments).value())
      .value_or(Printed{"fault"})
      .text;
}

TEST(Print, TakesEachArgumentAtItsAlignment) {
  const struct {
    int width = -6, small = 300;
    int letter = 'x';
    double real = 1.5;
    const char *text = "abcdef", *null = nullptr;
    size_t size = size_t{1} << 40;
  } arguments;
  EXPECT_EQ(printed("[%*hhu] %c %05.1f %.3s %s %zx 100%%", arguments), "[44    ] x 001.5 abc (null) 10000000000 100%");
}

TEST(Print, WritesNothingAndReadsNoWildPointer) {
  EXPECT_EQ(printed("%n %y %", 0), "%n %y %");
  EXPECT_EQ(printed("%s", uint64_t{8}), "fault");
}

TEST_F(DeviceTest, TheHeapKeepsToItsLimit) {
  ASSERT_TRUE(device.setLimit(Limit::HeapBytes, 4096));
  Heap& heap = device.heap();
  const uint64_t first = heap.allocate(3000);
  EXPECT_TRUE(first != 0 && first % 16 == 0);
  EXPECT_EQ(heap.allocate(3000), 0);
  device.fixLimit(Limit::HeapBytes);
  EXPECT_FALSE(device.setLimit(Limit::HeapBytes, 8192));
  EXPECT_TRUE(heap.free(first));
  EXPECT_FALSE(heap.free(first));
  EXPECT_NE(heap.allocate(3900), 0);
}

class TextureTest : public DeviceTest {
 protected:
  /// Each texel holds its index, plus 100 for each level.
  uint64_t make(const ArrayShape& shape, const Sampling& sampling, uint32_t levelCount = 1) {
    const auto levels = *Array::createLevels(device, shape, levelCount);
    for (size_t level = 0; level < levels.size(); ++level) {
      const Box box = levels[level]->box();
      auto* texels = reinterpret_cast<float*>(levels[level]->rows().start);
      for (size_t index = 0; index < box.rowBytes / 4 * box.height * box.depth; ++index)
        texels[index] = index + 100 * level;
    }
    return *table.create(levels, sampling);
  }

  float fetch(uint64_t handle, abi::TextureFetch how, std::array<float, 3> at, float level = 0) {
    caller.word(abi::kTextureOperation) = pack(how);
    caller.word(abi::kTextureHandle) = handle;
    for (uint32_t index = 0; index < 3; ++index)
      caller.word(abi::kTextureX + index) = std::bit_cast<uint32_t>(at[index]);
    caller.word(abi::kTextureLevel) = std::bit_cast<uint32_t>(level);
    EXPECT_TRUE(serveTexture(table, abi::Service::Texture, caller));
    return std::bit_cast<float>(static_cast<uint32_t>(caller.word(0)));
  }

  TextureTable table;
  HostCaller caller;
};

TEST_F(TextureTest, WeightsHaveEightBits) {
  const uint64_t line = make({.width = 4}, {.filter = Filter::Linear});
  EXPECT_EQ(fetch(line, {}, {1.8F}), 1 + 77 / 256.0F);
  EXPECT_EQ(fetch(line, {}, {1e30F}), 3);
}

TEST_F(TextureTest, AWarpFetchesWhatItsLanesWouldOneByOne) {
  std::mt19937 random(1);
  size_t served = 0;
  for (int round = 0; round < 400; ++round) {
    const TexelFormat format = {std::array{ChannelType::F32, ChannelType::U8, ChannelType::S32}[random() % 3],
                                1U << random() % 3};
    const bool isPlane = random() % 2 == 0;
    const Sampling sampling = {.addressModes = {static_cast<AddressMode>(random() % 4), AddressMode::Mirror},
                               .filter = static_cast<Filter>(random() % 2),
                               .normalizedCoordinates = random() % 2 == 0,
                               .readsIntegers = format.type == ChannelType::S32 || random() % 2 == 0};
    const auto array = *Array::create(device, {.format = format, .width = 7, .height = isPlane ? 5U : 0U});
    std::generate_n(array->rows().start, array->rows().pitch * array->box().height,
                    [&] { return static_cast<std::byte>(random() % 100); });
    const Result<uint64_t> handle = table.create({array}, sampling);
    if (!handle) continue;

    const abi::TextureFetch how = {.geometry = isPlane ? abi::Geometry::Plane : abi::Geometry::Line,
                                   .integerCoordinates = random() % 4 == 0};
    std::uniform_real_distribution<float> anywhere(-0.2F, sampling.normalizedCoordinates ? 1.2F : 8);
    std::array<uint64_t, size_t{4} * abi::kWarpSize> storage = {};
    const WarpWords words(storage.data(), 4, 0);
    words.fill(abi::kTextureOperation, ~0U, pack(how));
    words.fill(abi::kTextureHandle, ~0U, *handle);
    std::generate(&words(abi::kTextureX, 0), storage.end(),
                  [&] { return how.integerCoordinates ? random() % 9 : std::bit_cast<uint32_t>(anywhere(random)); });
    auto request = storage;
    for (const uint32_t lane : Bits(~fetchForWarp(table, words, ~0U))) {
      for (uint32_t word = 0; word < 4; ++word) caller.word(word) = WarpWords(request.data(), 4, 0)(word, lane);
      ASSERT_TRUE(serveTexture(table, abi::Service::Texture, caller));
      for (uint32_t word = 0; word < 4; ++word) ASSERT_EQ(words(word, lane), caller.word(word)) << "round " << round;
      ++served;
    }
  }
  EXPECT_GT(served, 4000);
}

TEST_F(TextureTest, LevelsMix) {
  const uint64_t line =
      make({.width = 4}, {.mipmapFilter = Filter::Linear, .normalizedCoordinates = true, .maxLevel = 9}, 9);
  EXPECT_EQ(fetch(line, {.mipmap = abi::Mipmap::Level}, {0}, 0.25F), 25);
  EXPECT_EQ(fetch(line, {.mipmap = abi::Mipmap::Level}, {0}, 7), 200);
}

TEST_F(TextureTest, ADirectionPicksAFaceOfACube) {
  const uint64_t cube = make({.width = 2, .height = 2, .depth = 6, .isCubemap = true}, {});
  EXPECT_EQ(fetch(cube, {abi::Geometry::Cube}, {1, 0.5F, -0.5F}), 1);
  EXPECT_EQ(fetch(cube, {abi::Geometry::Cube}, {0.5F, -0.5F, -1}), 22);
}

TEST_F(TextureTest, ASurfaceTrapsClampsOrGivesZero) {
  const uint64_t surface = make({.width = 4}, {});
  const auto load = [&](abi::SurfaceBoundary boundary) {
    caller.word(abi::kTextureOperation) = pack(abi::SurfaceAccess{.boundary = boundary});
    caller.word(abi::kTextureHandle) = surface;
    caller.word(abi::kTextureX) = 16;
    return serveTexture(table, abi::Service::SurfaceLoad, caller);
  };
  EXPECT_TRUE(failsWith(load(abi::SurfaceBoundary::Trap), CUDA_ERROR_ILLEGAL_ADDRESS));
  EXPECT_TRUE(load(abi::SurfaceBoundary::Clamp) && caller.word(0) == std::bit_cast<uint32_t>(3.0F));
  EXPECT_TRUE(load(abi::SurfaceBoundary::Zero) && caller.word(0) == 0);
  EXPECT_TRUE(table.destroy(surface));
  EXPECT_FALSE(load(abi::SurfaceBoundary::Zero));
}

TEST_F(TextureTest, ArraysKeepToTheModelsLimits) {
  EXPECT_FALSE(Array::create(device, {.width = 0}));
  EXPECT_FALSE(Array::create(device, {.width = 131073}));
  EXPECT_FALSE(Array::create(device, {.width = 4, .depth = 2}));
  EXPECT_FALSE(Array::create(device, {.width = 4, .height = 4, .depth = 5, .isCubemap = true}));
  EXPECT_TRUE(Array::create(device, {.width = 4, .depth = 2, .isLayered = true}));
}

}  // namespace
}  // namespace heddle::device
