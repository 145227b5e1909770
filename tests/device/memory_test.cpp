#include <algorithm>
#include <cstring>
#include <map>
#include <random>

#include "fixture.h"
#include "os/machine.h"

namespace heddle::device {
namespace {

using MemoryTest = DeviceTest;

TEST(FreeRanges, JoinsWhatComesBack) {
  FreeRanges ranges;
  ranges.add(100, 300);
  EXPECT_EQ(ranges.take(50, 64), 128);
  EXPECT_FALSE(ranges.takeAt(120, 20));
  EXPECT_EQ(ranges.take(300, 1), 0);
  ranges.add(128, 50);
  EXPECT_EQ(ranges.take(300, 1), 100);
}

TEST_F(MemoryTest, RandomAllocationsNeverOverlapAndAllComeBack) {
  const uint64_t freeAtFirst = memory.usage(0).freeBytes;
  std::mt19937 random(1);
  std::map<DeviceAddress, uint64_t> live;
  for (int step = 0; step < 3000; ++step) {
    if (live.size() > random() % 200) {
      const auto victim = std::next(live.begin(), random() % live.size());
      ASSERT_TRUE(memory.free(victim->first));
      live.erase(victim);
      continue;
    }
    const uint64_t bytes = 1 + random() % (1U << random() % 24);
    const auto [added, isNew] = live.emplace(allocate(bytes), bytes);
    ASSERT_TRUE(isNew && added->first.value() % 512 == 0);
    ASSERT_TRUE(added == live.begin() || std::prev(added)->first + std::prev(added)->second <= added->first);
    ASSERT_TRUE(std::next(added) == live.end() || added->first + bytes <= std::next(added)->first);
  }
  EXPECT_LT(memory.usage(0).freeBytes, freeAtFirst);
  memory.freeAllOf(device);
  EXPECT_EQ(memory.usage(0).freeBytes, freeAtFirst);
}

TEST_F(MemoryTest, RangesAndFreesAreChecked) {
  const DeviceAddress start = allocate(1000);
  EXPECT_TRUE(memory.resolve(start + 1, 999));
  EXPECT_FALSE(memory.resolve(start + 1, 1000));
  EXPECT_FALSE(memory.resolve(DeviceAddress(), 1));
  EXPECT_FALSE(memory.free(start + 1));
  EXPECT_TRUE(memory.free(start));
  EXPECT_FALSE(memory.free(start));
  EXPECT_FALSE(memory.resolve(start, 1));
}

TEST_F(MemoryTest, UntouchedAllocationsCountAgainstTheMachine) {
  const uint64_t most = os::availableBytes() / 4 * 3;
  ASSERT_TRUE(memory.allocate(device, MemoryKind::Managed, most));
  EXPECT_TRUE(failsWith(memory.allocate(device, MemoryKind::Managed, most), CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_TRUE(failsWith(memory.allocate(device, MemoryKind::Pinned, UINT64_MAX), CUDA_ERROR_OUT_OF_MEMORY));
}

TEST_F(MemoryTest, RegisteredRangesMayNotOverlap) {
  char host[100] = {};
  ASSERT_TRUE(memory.registerHost(device, host + 10, 50, 0));
  EXPECT_TRUE(failsWith(memory.registerHost(device, host, 11, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED));
  EXPECT_TRUE(memory.isRegistered(DeviceAddress(host + 56), 4));
  EXPECT_FALSE(memory.isRegistered(DeviceAddress(host + 57), 4));
  ASSERT_TRUE(memory.unregisterHost(host + 10));
  EXPECT_FALSE(memory.isRegistered(DeviceAddress(host + 56), 4));
  EXPECT_TRUE(failsWith(memory.unregisterHost(host + 10), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED));
}

TEST_F(MemoryTest, TwoMappingsShowOnePhysicalMemory) {
  const DeviceAddress range = *memory.reserve(0, 3 * kSlabBytes, 0);
  const auto physical = *memory.createPhysical(0, kSlabBytes);
  ASSERT_TRUE(memory.map(range, physical) && memory.map(range + kSlabBytes, physical));
  EXPECT_FALSE(memory.map(range, physical));
  EXPECT_FALSE(memory.map(range + 3 * kSlabBytes, physical));
  EXPECT_FALSE(memory.resolve(range, 4));
  ASSERT_TRUE(memory.setAccess(range, Access::Write, Access::None));
  ASSERT_TRUE(memory.setAccess(range + kSlabBytes, Access::Read, Access::None));
  EXPECT_FALSE(memory.resolve(range + kSlabBytes, 4, Access::Write));
  std::byte* both = *memory.resolve(range, 2 * kSlabBytes);
  std::memset(both, 7, 4);
  EXPECT_EQ(both[kSlabBytes], std::byte{7});
  EXPECT_FALSE(memory.resolve(range, 2 * kSlabBytes + 1));
  EXPECT_FALSE(memory.unreserve(range, 3 * kSlabBytes));
  EXPECT_TRUE(memory.unmap(range, 2 * kSlabBytes) && memory.unreserve(range, 3 * kSlabBytes));
}

TEST_F(MemoryTest, ExportingKeepsTheContents) {
  const DeviceAddress first = allocate(100), second = allocate(100);
  *Arena::locate(first) = std::byte{1};
  *Arena::locate(second) = std::byte{2};
  const IpcHandle handle = *memory.exportIpc(second);
  EXPECT_EQ(*Arena::locate(first), std::byte{1});
  EXPECT_EQ(*Arena::locate(second), std::byte{2});
  EXPECT_TRUE(failsWith(memory.openIpc(device, handle), CUDA_ERROR_INVALID_CONTEXT));
  EXPECT_TRUE(failsWith(memory.openIpc(device, {}), CUDA_ERROR_INVALID_VALUE));
}

}  // namespace
}  // namespace heddle::device
