// Models, and what is read from the machine and kept on its disk.
#include "device/machine.h"

#include <gtest/gtest.h>

#include "device/code/cache_folder.h"
#include "device/model/model.h"
#include "support/files.h"

namespace heddle::device {
namespace {

namespace fs = std::filesystem;

TEST(Occupancy, NamesWhatLimitsIt) {
  const Model& h100 = *findModel("h100");
  const auto is = [&](BlockNeeds needs, uint32_t blocks, Occupancy::Limiter limiter) {
    const Occupancy found = occupancy(h100, needs);
    return found.blocksPerMultiprocessor == blocks && found.limiter == limiter;
  };
  EXPECT_TRUE(is({32, 16, 0}, 32, Occupancy::Limiter::Blocks));
  EXPECT_TRUE(is({65, 16, 0}, 21, Occupancy::Limiter::Warps));
  EXPECT_TRUE(is({256, 40, 0}, 6, Occupancy::Limiter::Registers));
  EXPECT_TRUE(is({32, 16, 6273}, 31, Occupancy::Limiter::SharedMemory));
  EXPECT_TRUE(is({1025, 16, 0}, 0, Occupancy::Limiter::Warps));
}

TEST(Model, AnswersAttributesForItself) {
  constexpr int kMultiprocessors = 16, kCooperativeLaunch = 95, kPciBus = 33;
  EXPECT_EQ(findModel("k40")->attribute(kMultiprocessors), 15);
  EXPECT_EQ(findModel("k40")->attribute(kCooperativeLaunch), 0);
  EXPECT_EQ(findModel("a100")->attribute(kCooperativeLaunch), 1);
  EXPECT_EQ(findModel("h100")->attribute(kPciBus), std::nullopt);
  EXPECT_EQ(findModel("h1000"), nullptr);
}

class FolderTest : public testing::Test {
 protected:
  void put(const fs::path& name, std::string_view text) {
    fs::create_directories((root / name).parent_path());
    ASSERT_TRUE(writeFile(root / name, text));
  }

  Result<ScratchFolder> scratch = ScratchFolder::create();
  fs::path root = scratch->path();
};

TEST_F(FolderTest, TheTightestControlGroupBoundsMemoryAndCores) {
  put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\nSwapFree: 0 kB\n");
  EXPECT_EQ(machine::availableBytes(root), 8000 * 1024);
  put("proc/self/cgroup", "0::/jobs/ours\n");
  put("sys/fs/cgroup/jobs/ours/memory.max", "max\n");
  put("sys/fs/cgroup/jobs/memory.max", "5000\n");
  put("sys/fs/cgroup/jobs/memory.current", "3000\n");
  put("sys/fs/cgroup/jobs/memory.stat", "anon 1\ninactive_file 400\nactive_file 100\n");
  put("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  EXPECT_EQ(machine::availableBytes(root), 2500);
  EXPECT_EQ(machine::cores(root), 1);
}

TEST_F(FolderTest, TheFirstVersionOfControlGroupsCountsToo) {
  put("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "2000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(machine::availableBytes(root), 7000);
  EXPECT_EQ(machine::cores(root), 1);
}

TEST_F(FolderTest, ADamagedCacheEntryIsAMiss) {
  CacheFolder cache(root / "kernels", 1 << 20);
  EXPECT_FALSE(cache.find("a"));
  cache.store("a", std::string(1000, 'x'));
  const fs::path file = cache.find("a").value();
  for (const uintmax_t bytes : {999, 10, 0}) {
    fs::resize_file(file, bytes);
    EXPECT_FALSE(cache.find("a"));
  }
  cache.store("a", "again");
  EXPECT_TRUE(cache.find("a"));
}

TEST_F(FolderTest, TheCacheEvictsWhatWasUsedLongestAgo) {
  CacheFolder cache(root, 2500);
  for (const char* key : {"used", "unused"}) {
    cache.store(key, std::string(1000, 'x'));
    fs::last_write_time(cache.find(key).value(), fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  EXPECT_TRUE(cache.find("used"));
  cache.store("new", std::string(1000, 'x'));
  EXPECT_FALSE(cache.find("unused"));
  EXPECT_TRUE(cache.find("used") && cache.find("new"));
}

TEST_F(FolderTest, ACacheThatCannotBeWrittenStaysEmpty) {
  put("file", "");
  CacheFolder cache(root / "file/kernels", 1 << 20);
  cache.store("a", "code");
  EXPECT_FALSE(cache.find("a"));
}

}  // namespace
}  // namespace heddle::device
