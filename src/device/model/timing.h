// How fast each model is, for the profiler's predictions. Cycles are those of a multiprocessor.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::device {

/// The units of a multiprocessor that instructions go through.
enum class Pipe : uint8_t { Issue, Float, Integer, Multiply, Barrier, Double, Special, Memory, Tensor, Count };

struct Timing {
  /// Whether the figures were measured on such a GPU. If not, they come from its data sheet and from the H100's.
  bool isCalibrated = false;

  /// Warp instructions a cycle, by Pipe. A tensor instruction is a product of 16 x 8 x 16 halves.
  std::array<double, static_cast<size_t>(Pipe::Count)> pipeRates;

  double launchMicroseconds;    ///< An empty kernel, on the GPU.
  double queueMicroseconds;     ///< What a launch or a copy costs the host.
  double blocksPerMicrosecond;  ///< The rate at which the GPU can start them.
  double blockCycles;           ///< From the end of a block to the start of the one that takes its place.
  double warpStartCycles;       ///< More, for each of its warps.
  double storeDrainCycles;      ///< More, if it has to wait for its stores.

  double issueInterval;  ///< The least cycles between two instructions of one warp.
  double branchCycles;
  double sharedLatency, l1Latency, l2Latency, dramLatency;

  uint32_t l1Bytes;      ///< With the shared memory, which is carved out of it.
  double l2UsableShare;  ///< Each half of the cache keeps its own copy of what its multiprocessors read.
  double l2DirtyShare;   ///< How much of the cache may hold stores that have not gone to DRAM.
  /// Nanoseconds of the whole L2 cache for each line of a request, and for each sector.
  double l2ReadLine, l2ReadSector, l2WriteLine, l2WriteSector, l2PartialSector;
  double dramBytesPerMicrosecond;
  double dramGatherFactor, dramScatterFactor;  ///< How much longer reads and writes take at random addresses.

  /// Nanoseconds for each turn that atomics take in one slice of the L2 cache, and that floats take on one address.
  double atomicPass, floatAtomicPass;
  double sharedAtomicCycles;  ///< For each wavefront.
  /// A float's is a loop of attempts, which takes `cycles * wavefronts ^ growth`.
  double sharedFloatAtomicCycles, sharedFloatAtomicGrowth;

  /// Bytes a microsecond over PCIe.
  double pinnedToDevice, pinnedToHost, pageableToDevice, pageableToHost;
};

}  // namespace heddle::device
