#include "os/machine.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace heddle::os {
namespace {

namespace fs = std::filesystem;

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
  EXPECT_EQ(availableBytes(root), 8000 * 1024);
  put("proc/self/cgroup", "0::/jobs/ours\n");
  put("sys/fs/cgroup/jobs/ours/memory.max", "max\n");
  put("sys/fs/cgroup/jobs/memory.max", "5000\n");
  put("sys/fs/cgroup/jobs/memory.current", "3000\n");
  put("sys/fs/cgroup/jobs/memory.stat", "anon 1\ninactive_file 400\nactive_file 100\n");
  put("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  EXPECT_EQ(availableBytes(root), 2500);
  EXPECT_EQ(cores(root), 1);
}

TEST_F(FolderTest, TheFirstVersionOfControlGroupsCountsToo) {
  put("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "2000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(availableBytes(root), 7000);
  EXPECT_EQ(cores(root), 1);
}

}  // namespace
}  // namespace heddle::os
