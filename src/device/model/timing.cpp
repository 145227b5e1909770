#include "device/model/timing.h"

namespace heddle::device {
namespace {

/// From the microbenchmarks in bench/calibrate. The rates of copies are those of PCIe 5 x16 in a virtual machine.
constexpr Timing kH100 = {
    .isCalibrated = true,
    .pipeRates = {4, 4, 2, 2, 0.48, 2, 0.5, 1, 0.56},
    .launchMicroseconds = 2.7,
    .queueMicroseconds = 4,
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
    .pinnedToDevice = 42500,
    .pinnedToHost = 47700,
    .pageableToDevice = 5900,
    .pageableToHost = 9600,
};

/// The H100's figures for a GPU whose L2 cache and PCIe link are that many times slower.
constexpr Timing scaledFromH100(double l2Slowness, double linkSlowness) {
  Timing timing = kH100;
  timing.isCalibrated = false;
  for (double* cost : {&timing.l2ReadLine, &timing.l2ReadSector, &timing.l2WriteLine, &timing.l2WriteSector,
                       &timing.l2PartialSector}) {
    *cost *= l2Slowness;
  }
  timing.pinnedToDevice /= linkSlowness;
  timing.pinnedToHost /= linkSlowness;
  return timing;
}

constexpr Timing kA100 = [] {
  Timing timing = scaledFromH100(1.4, 2);
  timing.pipeRates = {4, 2, 2, 2, 0.48, 1, 0.5, 1, 0.5};
  timing.blocksPerMicrosecond = 1200;
  timing.dramLatency = 570;
  timing.l1Bytes = 192 << 10;
  timing.dramBytesPerMicrosecond = 1.4e6;

  return timing;
}();

constexpr Timing kK40 = [] {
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

}  // namespace

const Timing& timingOf(const Model& model) { return model.key == "a100" ? kA100 : model.key == "k40" ? kK40 : kH100; }

}  // namespace heddle::device
