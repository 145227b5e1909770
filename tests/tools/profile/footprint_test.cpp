// The rules for one request against plain restatements of them, and the memo against the rules.
#include "tools/profile/footprint.h"

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>
#include <set>

namespace heddle::profile {
namespace {

struct Request {
  uint32_t bytes;
  abi::Probe probe;
  LaneAddresses addresses;
};

/// Few shapes at many addresses, so that the memo meets each again.
Request randomRequest(std::mt19937_64& random, uint32_t mostBytes) {
  Request request = {.bytes = std::min(1U << random() % 5, mostBytes)};
  std::mt19937 shape(random() % 40);
  const uint32_t masks[] = {~0U, 0xffff, 0x80000000, static_cast<uint32_t>(shape()) | 2};
  abi::Probe& probe = request.probe;
  probe.lanes = masks[shape() % 4];
  probe.first = (1 << 20) + random() % 64 * request.bytes;
  probe.stride = shape() % 2 == 0 ? abi::Probe::kIrregular : (static_cast<int64_t>(shape() % 40) - 4) * request.bytes;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    probe.values[lane] = probe.first + shape() % 200 * request.bytes;
    request.addresses[lane] = probe.value(lane);
  }
  return request;
}

Footprint measured(AccessKind kind, const Request& request) {
  Footprint footprint;
  measureRequest(kind, request.bytes, request.probe.lanes, request.addresses, footprint);
  return footprint;
}

std::set<uint64_t> piecesOf(const Request& request, uint32_t pieceBytes) {
  std::set<uint64_t> pieces;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    if ((request.probe.lanes >> lane & 1) != 0) pieces.insert(request.addresses[lane] / pieceBytes);
  }
  return pieces;
}

TEST(Footprint, SectorsAreTheDistinctPiecesOf32Bytes) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Request request = randomRequest(random, 16);
    const Footprint footprint = measured(AccessKind::GlobalLoad, request);
    ASSERT_EQ(footprint.cost, piecesOf(request, kSectorBytes).size()) << round;
    ASSERT_EQ(footprint.lineCount, piecesOf(request, kLineBytes).size()) << round;
    ASSERT_LE(footprint.ideal, footprint.cost) << round;
  }
}

TEST(Footprint, WavefrontsAreTheMostWordsInOneBank) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 2000; ++round) {
    const Request request = randomRequest(random, 4);
    std::map<uint64_t, uint32_t> depths;
    uint32_t deepest = 0;
    for (const uint64_t word : piecesOf(request, 4)) deepest = std::max(deepest, ++depths[word % 32]);
    ASSERT_EQ(measured(AccessKind::SharedStore, request).cost, deepest) << round;
  }
}

TEST(Footprint, TheMemoGivesWhatTheRulesGive) {
  std::mt19937_64 random(3);
  const auto memo = std::make_unique<FootprintMemo>();
  for (int round = 0; round < 10000; ++round) {
    const Request request = randomRequest(random, 16);
    const auto kind = static_cast<AccessKind>(random() % static_cast<int>(AccessKind::Count));
    uint64_t firstLine = 0;
    const Footprint& found = memo->find(kind, request.bytes, 0, request.probe, firstLine);
    const Footprint expected = measured(kind, request);
    ASSERT_EQ(std::tuple(found.cost, found.ideal, found.cycles, found.lineCount),
              std::tuple(expected.cost, expected.ideal, expected.cycles, expected.lineCount))
        << round;
    for (uint32_t index = 0; index < found.lineCount; ++index) {
      ASSERT_EQ(firstLine + found.lines[index].line, expected.lines[index].line) << round;
      ASSERT_EQ(found.lines[index].words, expected.lines[index].words) << round;
    }
  }
}

}  // namespace
}  // namespace heddle::profile
