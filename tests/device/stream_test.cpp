#include <algorithm>
#include <cfenv>
#include <random>
#include <thread>

#include "fixture.h"

namespace heddle::device {
namespace {

class StreamTest : public DeviceTest {
 protected:
  void TearDown() override {
    isOpen = true;
    std::ignore = device.synchronize();
  }

  void hold(Stream& stream) {
    stream.waitUntil([this] { return isOpen.load(); });
  }
  void note(Queue& queue, char letter) {
    queue.call([this, letter] { log += letter; });
  }

  std::atomic<bool> isOpen = false;
  std::string log;
  Stream& legacy = device.legacyStream();
  std::shared_ptr<Stream> blocking = device.createStream(StreamKind::Blocking);
  std::shared_ptr<Stream> apart = device.createStream(StreamKind::NonBlocking);
};

TEST_F(StreamTest, TheLegacyStreamOrdersOnlyBlockingStreams) {
  hold(*blocking);
  note(*blocking, 'b');
  note(legacy, 'c');
  note(*device.createStream(StreamKind::Blocking), 'd');
  note(*apart, 'a');
  ASSERT_TRUE(apart->synchronize());
  EXPECT_FALSE(*legacy.query());
  isOpen = true;
  ASSERT_TRUE(device.synchronize());
  EXPECT_EQ(log, "abcd");
}

TEST_F(StreamTest, AWaitHoldsToTheRecordThatWasLatest) {
  Event event, never;
  hold(*blocking);
  note(*blocking, 'a');
  blocking->record(event);
  apart->wait(event);
  note(*apart, 'b');
  EXPECT_TRUE(failsWith(Event::millisecondsBetween(event, event), CUDA_ERROR_NOT_READY));
  EXPECT_TRUE(failsWith(Event::millisecondsBetween(event, never), CUDA_ERROR_INVALID_HANDLE));
  device.createStream(StreamKind::NonBlocking)->record(event);
  EXPECT_TRUE(*event.query());
  EXPECT_FALSE(*apart->query());
  isOpen = true;
  ASSERT_TRUE(apart->synchronize());
  EXPECT_EQ(log, "ab");
}

TEST_F(StreamTest, WorkRunsWhileNobodyWaits) {
  note(legacy, 'a');
  while (!*legacy.query()) continue;
  EXPECT_EQ(log, "a");
}

TEST_F(StreamTest, AnExpansionRunsAheadOfLaterWork) {
  hold(legacy);
  legacy.expand([&](Queue& outer) {
    outer.expand([&](Queue& inner) { return note(inner, 'a'), Status(); });
    return note(outer, 'b'), Status();
  });
  note(legacy, 'c');
  isOpen = true;
  ASSERT_TRUE(legacy.synchronize());
  EXPECT_EQ(log, "abc");
}

TEST_F(StreamTest, AFaultDropsWorkAndShowsAtTheNextWait) {
  device.fail(failure(CUDA_ERROR_ILLEGAL_ADDRESS, "first"));
  device.fail(failure(CUDA_ERROR_ASSERT, "second"));
  EXPECT_TRUE(device.status());
  note(legacy, 'x');
  legacy.callBack([&](const Status& status) { log += status.error().message; });
  EXPECT_TRUE(failsWith(legacy.synchronize(), CUDA_ERROR_ILLEGAL_ADDRESS));
  EXPECT_FALSE(device.status());
  EXPECT_EQ(log, "first");
}

TEST_F(StreamTest, TasksRoundToNearestWhateverTheHostDoes) {
  std::fesetround(FE_UPWARD);
  int mode = -1;
  legacy.call([&] { mode = std::fegetround(); });
  EXPECT_TRUE(legacy.synchronize());
  EXPECT_EQ(mode, FE_TONEAREST);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST_F(StreamTest, ManyThreadsKeepTheOrderOfTheirStreams) {
  const auto drive = [&](unsigned seed) {
    std::mt19937 random(seed);
    const std::shared_ptr<Stream> streams[] = {device.createStream(StreamKind::Blocking),
                                               device.createStream(StreamKind::NonBlocking), legacy.shared_from_this()};
    Event event;
    Stream* stream = streams[0].get();
    int done = 0;
    for (int step = 0; step < 10000; ++step) {
      if (random() % 16 == 0) {
        stream->record(event);
        (stream = streams[random() % 3].get())->wait(event);
      }
      stream->call([&done, step] { done += done == step ? 1 : 0; });
      if (random() % 64 == 0) EXPECT_TRUE(stream->synchronize() && done == step + 1);
    }
    EXPECT_TRUE(device.synchronize() && done == 10000);
  };
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed) threads.emplace_back(drive, seed);
}

TEST_F(StreamTest, LargeTransfersKeepToTheirBox) {
  constexpr uint64_t kPitch = 1000, kRows = 700, kSlices = 3, kWidth = 998;
  std::vector<uint16_t> first(kPitch * kRows * kSlices / 2), second(first.size(), 1);
  const auto rowsOf = [&](auto& values) {
    return Rows{reinterpret_cast<std::byte*>(values.data()), kPitch, kPitch * kRows};
  };
  legacy.fill({rowsOf(first), {kWidth, kRows - 1, kSlices}, 0x1234, 2});
  legacy.copy({rowsOf(second), rowsOf(first), {kWidth, kRows, kSlices}});
  ASSERT_TRUE(legacy.synchronize());
  EXPECT_EQ(std::ranges::count(second, 0x1234), kWidth / 2 * (kRows - 1) * kSlices);
  EXPECT_EQ(std::ranges::count(second, 0), kWidth / 2 * kSlices);
}

}  // namespace
}  // namespace heddle::device
