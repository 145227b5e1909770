// A launch as a task: what its blocks share, and the order in which they are handed out.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "abi/frame.h"
#include "device/code/version.h"
#include "device/execute/environment.h"
#include "device/queue/task.h"

namespace heddle::device {

class ChildLaunches;
class LaunchObserver;
struct Allocation;

/// Blocks by their linear index.
struct BlockRange {
  uint64_t next = 0, end = 0;

  bool empty() const { return next >= end; }
};

class LaunchTask final : public Task, public Environment {
 public:
  LaunchTask(Device& device, Function& function, Version& version, const LaunchShape& shape);
  ~LaunchTask() override;

  /// Copies the arguments, and compiles the kernel if it must. Call it once, before the task is queued.
  Status prepare(const Arguments& arguments);

  const abi::Launch& frame() const { return launch_; }
  /// The code that its first blocks run.
  const CompiledKernel& code() const { return *code_; }
  /// It must outlive the task's run.
  void setObserver(LaunchObserver* observer) { observer_ = observer; }

  void run(Seat& seat) override;
  uint64_t openings() const override;

  std::byte* translate(uint64_t address, uint32_t bytes) override;
  Numerics numerics() const override;
  std::string nameShared(uint32_t offset) const override;
  /// In units/serve.cpp.
  bool serve(abi::Service service, Caller& caller) override;
  uint32_t serveWarp(abi::Service service, WarpWords words, uint32_t lanes) override;

 private:
  friend class BlockLoop;

  Workload workload() const;
  /// The next blocks in index order, or none.
  BlockRange claim();
  /// Whether the modelled GPU would have room for another block beside those that are parked.
  bool hasRoom() const;
  /// Where a thread's output goes among that of its launch.
  uint64_t printOrder(const Caller& caller) const;
  ChildLaunches& children();
  /// Makes it the sticky error, and returns false.
  bool failWith(Error error);

  Device& device_;
  Function& function_;
  Version& version_;
  const CompiledKernel* code_ = nullptr;
  uint64_t blocks_;  // Or clusters, where there are any: those are what workers take.
  uint64_t largestChunk_;
  bool isBrief_;  // A copy of `looksBrief_` that stays as it is.
  bool isCooperative_;
  std::atomic<bool> hasWarned_ = false;
  abi::Launch launch_;
  LaunchObserver* observer_ = nullptr;

  std::shared_ptr<const Allocation> workspace_;
  std::once_flag childrenOnce_;
  std::shared_ptr<ChildLaunches> children_;

  struct alignas(16) Word {
    std::byte bytes[16];
  };
  std::unique_ptr<Word[]> largeParameters_;
  std::atomic<uint64_t> nextBlock_ = 0;
  std::atomic<uint32_t> parkedBlocks_ = 0;
  std::atomic<uint32_t> residency_ = 0;  // Known once a block has parked.
  Word parameters_[16];
};

static_assert(sizeof(LaunchTask) <= Task::kMaxBytes);

}  // namespace heddle::device
