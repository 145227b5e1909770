// Where the lanes of one access lie for the CPU, and the quick tests that they lie where the kernel may go.
#pragma once

#include "engine/widen/analysis/patterns.h"
#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Lanes at equal distances, in one run or in several of equal length. If `valid`, all their memory may be read.
struct Runs {
  llvm::Value* valid;
  ir::Values starts;
  int64_t stride;
  /// Where the first run starts, for `Locator::fail`.
  llvm::Value* place = nullptr;
};

/// Lanes at a distance that is large, or known only at run time. If `valid`, all their memory may be read.
struct Ladder {
  llvm::Value* valid;
  llvm::Value* start;
  llvm::Value* stride;
};

/// Each lane at `base + index * scale`.
struct Scatter {
  llvm::Value* inside;  ///< For each lane.
  llvm::Value* base;
  llvm::Value* indices;
  uint64_t scale;
  /// For 32-bit indices into global memory: the kernel's own address for `base`.
  llvm::Value* origin = nullptr;
};

/// The kernel's own addresses as `start + scale * extend(first + lane * step)`, with a 32-bit `first`.
struct Progression {
  llvm::Value* start;
  llvm::Value* first;
  int64_t scale;
  int32_t step;
  bool isSigned;
};

/// Sees an address as a uniform part plus at most one index that differs between lanes.
class Locator {
 public:
  /// The spare bytes at both ends of the arena let one test of an address cover all within this distance of it:
  /// constant offsets of up to half of it, and runs of up to half of it.
  static constexpr int64_t kReach = 2048;

  Locator(Group& group, const ir::Operation& access);

  abi::Space space() const { return space_; }
  bool isWindowed() const { return abi::isWindowed(space_); }
  AliasScope scope() const;
  /// The runs that shapes prove, if they are dense enough to be worth a vector access.
  std::optional<Runs> proven();
  /// Whether it is worth testing at run time for what `guess` offers.
  bool mayBeRegular() const;
  /// The runs if the lanes of each row happen to be `stride` apart.
  Runs guess(int64_t stride);
  std::optional<Ladder> ladder();
  Scatter scatter();
  /// Tests one lane, which must be active, and starts where the first one lies. Needs: `failsForGood`.
  Runs byLane(const Pattern& pattern, llvm::Value* lane) const;
  /// Asks the CPU for the lines that a later turn of a loop, or a later block, will want in place of these runs.
  void prefetch(const Runs& runs, bool forStore);
  void prefetch(llvm::Value* start, const Pattern& pattern);

  /// Whether an access that fails its quick test is certain to be a fault.
  bool failsForGood() const;
  /// End the kernel, and the current basic block.
  void fail(const Runs& runs);
  void fail(const Scatter& places);

  /// For the slow path. One of the two always serves.
  std::optional<Progression> progression();
  llvm::Value* addresses();
  llvm::Value* withoutDeviceBit(llvm::Value* address);
  /// The memory of a windowed space and its size in bytes. Local memory is the group's, interleaved.
  llvm::Value* window();
  llvm::Value* windowBytes();

 private:
  struct Term {
    llvm::Value* held = nullptr;
    Shape shape;
    int64_t scale = 1;
    bool isSigned = false;
  };

  void readWindowed(llvm::Value* address);
  void readGlobal(llvm::Value* address);
  void collapse(llvm::ArrayRef<Term> moving);
  llvm::Value* vectorOf(const Term& term);
  llvm::Value* scaled(llvm::Value* index, const Term& term, int64_t scale);
  llvm::Value* uniformPart(llvm::Value* pointer);
  llvm::Value* arenaBase();
  void failAt(llvm::Value* place);
  void widenUnsignedIndex();
  llvm::Value* inUnits(llvm::Value* bytes);
  /// Adds a run whose first index is `first`, and in which the index grows by `step`.
  void addRun(Runs& runs, llvm::Value* first, int64_t step, unsigned lanes, bool mayWrap);
  void addWindowedRun(Runs& runs, llvm::Value* first, unsigned lanes);
  Scatter scatterByIndex(llvm::Value* indices);

  Group& group_;
  llvm::IRBuilder<>& ir_;
  abi::Space space_;
  unsigned bytes_;
  unsigned elementBytes_;
  llvm::Value* pointer_ = nullptr;
  int64_t offset_ = 0;
  llvm::SmallVector<Term, 4> uniform_;
  Term index_;  ///< Its `held` is null if all lanes have one address.
  bool followsData_ = false;
  bool isInArena_;
  llvm::Value* ahead_ = nullptr;
};

}  // namespace heddle::widen
