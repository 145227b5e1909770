// An allocation or a shared variable, as the probes of one launch meet it.
#pragma once

#include <optional>

#include "tools/check/memory/buffers.h"

namespace heddle::check {

/// Addresses are the kernel's own. A global region does not change while its blocks run.
struct Region {
  uint64_t start = 0;
  uint64_t bytes = 0;
  /// The address of word 0 of `marks` and `cells`.
  uint64_t origin = 0;
  /// All below this address is written, whatever `marks` say.
  uint64_t writtenEnd = 0;
  uint8_t* marks = nullptr;
  /// How many bytes were written before the launch, if it may write more. 0 if counting them would have taken too long.
  std::optional<uint64_t> writtenBefore;
  /// Null if nothing in the launch may write here, so that nothing can race.
  Cells cells;
  bool hasReaders = true;
  /// Then a load has to look past a write of its own thread's, at the atomics of others.
  bool hasStrongWriters = false;

  /// For a shared variable, its index in the probe table.
  uint32_t object = abi::kNoIndex;

  BufferPointer buffer;
  /// Whether other work or the host may write here meanwhile, so that reads belong in a footprint.
  bool keepsReads = false;
  std::array<std::array<std::unique_ptr<Footprint>, kUsages>, kStages> footprints;
  /// The widest store of earlier launches.
  uint32_t widestBefore = 0;
  uint32_t widestStore = 0;

  bool holds(uint64_t address, uint64_t count) const {
    return address - start < bytes && count <= start + bytes - address;
  }
};

}  // namespace heddle::check
