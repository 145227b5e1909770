#include "support/cache.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "os/this_process.h"
#include "support/files.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

class CacheTest : public testing::Test {
 protected:
  void setUnusedFor(const char* name, time_t seconds) {
    const timespec times[2] = {{.tv_sec = time(nullptr) - seconds}, {.tv_nsec = UTIME_OMIT}};
    ASSERT_EQ(utimensat(AT_FDCWD, (root / name).c_str(), times, 0), 0);
  }

  Result<ScratchFolder> scratch = ScratchFolder::create();
  fs::path root = scratch->path();
};

TEST_F(CacheTest, ADamagedEntryIsAMiss) {
  const CacheFolder cache(root / "kernels", 1 << 20);
  EXPECT_FALSE(cache.find("a"));
  cache.store("a", std::string(1000, 'x'));
  const fs::path file = cache.find("a").value();
  for (const uintmax_t bytes : {999, 10, 0}) {
    fs::resize_file(file, bytes);
    EXPECT_FALSE(cache.find("a"));
  }
  cache.store("a", "again");
  EXPECT_EQ(cache.read("a"), "again");
}

TEST_F(CacheTest, EvictsWhatWasUsedLongestAgo) {
  const CacheFolder cache(root, 2500);
  for (const char* name : {"used", "unused"}) {
    cache.store(name, std::string(1000, 'x'));
    setUnusedFor(name, 3600);
  }
  EXPECT_TRUE(cache.find("used"));
  cache.store("new", std::string(1000, 'x'));
  EXPECT_FALSE(cache.find("unused"));
  EXPECT_TRUE(cache.find("used") && cache.find("new"));
}

TEST_F(CacheTest, SparesWhatAnotherProcessMayBeAboutToOpen) {
  const CacheFolder cache(root, 1);
  ASSERT_TRUE(cache.publish(cache.draft().value(), "empty"));
  cache.store("large", "code");
  EXPECT_TRUE(cache.find("large") && cache.findPublished("empty"));
  setUnusedFor("large", 100);
  EXPECT_EQ(cache.trim(), 0);
}

TEST_F(CacheTest, StaysEmptyIfItCannotBeWritten) {
  ASSERT_TRUE(writeFile(root / "file", ""));
  const CacheFolder cache(root / "file/kernels", 1 << 20);
  cache.store("a", "code");
  EXPECT_FALSE(cache.find("a") || cache.draft());
}

TEST(CacheSize, IsANumberWithAUnit) {
  const auto isTaken = [](const char* size) {
    os::setVariable("HEDDLE_CACHE_SIZE", size);
    return static_cast<bool>(CacheFolder::open("kernels"));
  };
  for (const char* size : {"M", "-1", "1.5G", "2GB", "1?", "0x", "99999999999G"}) EXPECT_FALSE(isTaken(size)) << size;
  for (const char* size : {"0", "4096", "2g", "500M", ""}) EXPECT_TRUE(isTaken(size)) << size;
}

}  // namespace
}  // namespace heddle
