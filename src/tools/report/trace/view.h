// A traced launch in the source's own terms. The table, the picture and the JSON each show one of these.
#pragma once

#include <map>
#include <set>

#include "tools/findings/traced_launch.h"
#include "tools/report/sources.h"

namespace heddle::report::trace {

using Triple = std::array<uint32_t, 3>;

/// Threads are named by their place in LaunchView::threads.
struct Cell {
  std::string before, after;
  std::set<uint32_t> readers, writers;
  uint32_t writes = 0;
  bool hasPlainWrite = false;

  /// Which value stays is then a matter of luck.
  bool isContested() const { return hasPlainWrite && writers.size() > 1; }
};

struct ArrayView {
  std::string name;
  bool isShared = false, isRead = false, isWritten = false;
  /// Blocks that are not shown use it too.
  bool isPartlySeen = false;
  int64_t count = 0;
  /// Of the last axis. For a pointer it is a guess from the accesses, or `count`.
  int64_t rowLength = 0;
  /// By position in row order, which is negative or past `count` for an access outside. A small array has them all.
  /// For shared memory there are none.
  std::map<int64_t, Cell> cells;

  bool holds(int64_t position) const { return position >= 0 && position < count; }
  /// As runs of positions, each with its first and last. None for an array that is only read.
  std::vector<std::pair<int64_t, int64_t>> neverWritten() const;
};

struct AccessView {
  findings::TracedAccess::Kind kind;
  std::string array;
  int64_t position;
  /// Such as `out[3]`.
  std::string element;
  std::string value;
  bool isOutside;
  bool isContested;
  findings::SourcePlace place;
  /// How many barriers the thread had passed, and the line of the last.
  uint32_t round = 0, barrierLine = 0;
};

struct ThreadView {
  Triple block, thread;
  /// blockIdx * blockDim + threadIdx.
  Triple index;
  std::vector<AccessView> accesses;
  /// It ran to its end and touched nothing, while others did.
  bool wasSentHome = false;
  uint32_t guardLine = 0;
  /// For a thread without accesses, a few words on why.
  std::string idleness;
};

struct Note {
  std::string text;
  bool isFault = false;
};

struct LaunchView {
  std::string kernel;
  Triple grid, block;
  /// How many axes the launch uses.
  size_t rank = 1;
  /// Such as "3 blocks of 2 threads".
  std::string shape;
  std::vector<ThreadView> threads;
  std::vector<ArrayView> arrays;
  std::vector<Note> notes;

  uint32_t blockOf(uint32_t thread) const { return thread / (block[0] * block[1] * block[2]); }
  bool hasRounds() const;
  /// `2` in a launch of one axis, and `(2,0)` in one of two.
  std::string coordinates(const Triple& triple) const;
};

LaunchView viewOf(const findings::TracedLaunch& launch, Sources& sources);

}  // namespace heddle::report::trace
