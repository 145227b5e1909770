// The table of models. All else that heddle says of one follows from its entry.
#include <algorithm>

#include "device/model/model.h"

namespace heddle::device {
namespace {

/// From the microbenchmarks in bench/calibrate. The rates of copies are those of PCIe 5 x16 in a virtual machine.
constexpr Timing kH100Timing = {
    .isCalibrated = true,
    .pipeRates = {4, 4, 2, 2, 0.48, 2, 0.5, 1, 0.56},
    .launchMicroseconds = 2.7,
    .queueMicroseconds = 3.35,
    .blocksPerMicrosecond = 1667,
    .blockCycles = 250,
    .warpStartCycles = 9,
    .storeDrainCycles = 280,
    .issueInterval = 1.5,
    .branchCycles = 10,
    .sharedLatency = 25,
    .l1Latency = 35,
    .l2Latency = 280,
    .dramLatency = 725,
    .l1Bytes = 256 << 10,
    .l2UsableShare = 0.72,
    .l2DirtyShare = 0.42,
    .l2ReadLine = 0.0052,
    .l2ReadSector = 0.0032,
    .l2WriteLine = 0.007,
    .l2WriteSector = 0.006,
    .l2PartialSector = 0.003,
    .dramBytesPerMicrosecond = 3.14e6,
    .dramGatherFactor = 1.5,
    .dramScatterFactor = 2.1,
    .atomicPass = 0.68,
    .floatAtomicPass = 1.75,
    .sharedAtomicCycles = 1,
    .sharedFloatAtomicCycles = 4,
    .sharedFloatAtomicGrowth = 1.35,
    .pinnedToDevice = 51000,
    .pinnedToHost = 51500,
    .pageableToDevice = 7400,
    .pageableToHost = 10500,
};

/// The H100's figures for a GPU whose L2 cache and PCIe link are that many times slower.
constexpr Timing scaledFromH100(double l2Slowness, double linkSlowness) {
  Timing timing = kH100Timing;
  timing.isCalibrated = false;
  for (double* cost : {&timing.l2ReadLine, &timing.l2ReadSector, &timing.l2WriteLine, &timing.l2WriteSector,
                       &timing.l2PartialSector}) {
    *cost *= l2Slowness;
  }
  timing.pinnedToDevice /= linkSlowness;
  timing.pinnedToHost /= linkSlowness;
  return timing;
}

constexpr Timing kA100Timing = [] {
  Timing timing = scaledFromH100(1.4, 2);
  timing.pipeRates = {4, 2, 2, 2, 0.48, 1, 0.5, 1, 0.5};
  timing.blocksPerMicrosecond = 1200;
  timing.dramLatency = 570;
  timing.l1Bytes = 192 << 10;
  timing.dramBytesPerMicrosecond = 1.4e6;
  return timing;
}();

constexpr Timing kK40Timing = [] {
  Timing timing = scaledFromH100(10, 4);
  timing.pipeRates = {6, 6, 5, 1, 0.48, 2, 1, 1, 0.09};
  timing.launchMicroseconds = 4;
  timing.blocksPerMicrosecond = 250;
  timing.dramLatency = 500;
  timing.l1Bytes = 64 << 10;
  timing.l2UsableShare = 1;
  timing.dramBytesPerMicrosecond = 0.2e6;
  timing.atomicPass = 1.4;
  timing.sharedAtomicCycles = timing.sharedFloatAtomicCycles = 30;
  return timing;
}();

constexpr Timing kT4Timing = [] {
  Timing timing = scaledFromH100(4.5, 4);
  timing.pipeRates = {4, 2, 2, 2, 0.48, 0.0625, 0.5, 1, 0.25};
  timing.blocksPerMicrosecond = 600;
  timing.dramLatency = 450;
  timing.l1Bytes = 96 << 10;
  timing.dramBytesPerMicrosecond = 0.26e6;
  return timing;
}();

constexpr Timing kRtx5090Timing = [] {
  Timing timing = scaledFromH100(0.8, 1);
  timing.pipeRates = {4, 4, 2, 2, 0.48, 0.0625, 0.5, 1, 0.14};
  timing.l1Bytes = 128 << 10;
  timing.dramBytesPerMicrosecond = 1.65e6;
  return timing;
}();

/// One card's, since each has other multiprocessors switched off. The last four serve no cluster of over two blocks.
constexpr uint8_t kH100Clusters[] = {18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2};

// An entry gives every field that has no default. The first is the default model.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
constexpr Model kModels[] = {
    {.key = "h100",
     .name = "NVIDIA H100 80GB HBM3",
     .major = 9,
     .minor = 0,
     .memoryBytes = 85017493504,
     .multiprocessors = 132,
     .coresPerMultiprocessor = 128,
     .clockKilohertz = 1980000,
     .memoryClockKilohertz = 2619000,
     .memoryBusBits = 5120,
     .l2Bytes = 52428800,
     .blocksPerMultiprocessor = 32,
     .sharedBytesPerMultiprocessor = 233472,
     .sharedBytesPerBlockOptIn = 232448,
     .reservedSharedBytes = 1024,
     .sharedGranule = 128,
     .parameterBytes = 32764,
     .copyEngines = 3,
     .singleToDoubleRatio = 2,
     .persistingL2Bytes = 32768000,
     .hasErrorCorrection = true,
     .timing = kH100Timing,
     .clusterBlocks = 16,
     .processingClusters = kH100Clusters},
    {.key = "a100",
     .name = "NVIDIA A100-SXM4-40GB",
     .major = 8,
     .minor = 0,
     .memoryBytes = uint64_t{40} << 30,
     .multiprocessors = 108,
     .coresPerMultiprocessor = 64,
     .clockKilohertz = 1410000,
     .memoryClockKilohertz = 1215000,
     .memoryBusBits = 5120,
     .l2Bytes = 41943040,
     .blocksPerMultiprocessor = 32,
     .sharedBytesPerMultiprocessor = 167936,
     .sharedBytesPerBlockOptIn = 166912,
     .reservedSharedBytes = 1024,
     .sharedGranule = 128,
     .parameterBytes = 32764,
     .copyEngines = 3,
     .singleToDoubleRatio = 2,
     .persistingL2Bytes = 26214400,
     .hasErrorCorrection = true,
     .timing = kA100Timing},
    {.key = "rtx5090",
     .name = "NVIDIA GeForce RTX 5090",
     .major = 12,
     .minor = 0,
     .memoryBytes = uint64_t{32} << 30,
     .multiprocessors = 170,
     .coresPerMultiprocessor = 128,
     .clockKilohertz = 2407000,
     .memoryClockKilohertz = 14001000,
     .memoryBusBits = 512,
     .l2Bytes = 96 << 20,
     .blocksPerMultiprocessor = 24,
     .sharedBytesPerMultiprocessor = 102400,
     .sharedBytesPerBlockOptIn = 101376,
     .reservedSharedBytes = 1024,
     .sharedGranule = 128,
     .parameterBytes = 32764,
     .copyEngines = 2,
     .singleToDoubleRatio = 64,
     .persistingL2Bytes = 60 << 20,
     .hasErrorCorrection = false,
     .timing = kRtx5090Timing,
     .clusterBlocks = 8,
     .threadsPerMultiprocessor = 1536},
    {.key = "t4",
     .name = "Tesla T4",
     .major = 7,
     .minor = 5,
     .memoryBytes = uint64_t{15} << 30,
     .multiprocessors = 40,
     .coresPerMultiprocessor = 64,
     .clockKilohertz = 1590000,
     .memoryClockKilohertz = 5001000,
     .memoryBusBits = 256,
     .l2Bytes = 4 << 20,
     .blocksPerMultiprocessor = 16,
     .sharedBytesPerMultiprocessor = 65536,
     .sharedBytesPerBlockOptIn = 65536,
     .reservedSharedBytes = 0,
     .sharedGranule = 256,
     .parameterBytes = 32764,
     .copyEngines = 3,
     .singleToDoubleRatio = 32,
     .persistingL2Bytes = 0,
     .hasErrorCorrection = true,
     .timing = kT4Timing,
     .threadsPerMultiprocessor = 1024},
    {.key = "k40",
     .name = "Tesla K40m",
     .major = 3,
     .minor = 5,
     .memoryBytes = uint64_t{11520} << 20,
     .multiprocessors = 15,
     .coresPerMultiprocessor = 192,
     .clockKilohertz = 745000,
     .memoryClockKilohertz = 3004000,
     .memoryBusBits = 384,
     .l2Bytes = 1572864,
     .blocksPerMultiprocessor = 16,
     .sharedBytesPerMultiprocessor = 49152,
     .sharedBytesPerBlockOptIn = 49152,
     .reservedSharedBytes = 0,
     .sharedGranule = 256,
     .parameterBytes = 4096,
     .copyEngines = 2,
     .singleToDoubleRatio = 3,
     .persistingL2Bytes = 0,
     .hasErrorCorrection = true,
     .timing = kK40Timing},
};
#pragma GCC diagnostic pop

}  // namespace

std::span<const Model> models() { return kModels; }

const Model* findModel(std::string_view key) {
  if (key.empty()) return kModels;
  const auto* found = std::ranges::find(kModels, key, &Model::key);
  return found == std::end(kModels) ? nullptr : found;
}

}  // namespace heddle::device
