// Runs thread-tier threads, which may stop in the middle.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <span>
#include <string>
#include <vector>

#include "abi/frame.h"
#include "support/error.h"

namespace heddle::device {

/// All threads run on one large stack that belongs to the worker. A thread that suspends has the part that it uses,
/// mostly a few hundred bytes, copied away until it goes on; nothing points into it meanwhile, since local memory lies
/// elsewhere. So a resident block needs no mapping for each thread, and recursion has room.
///
/// Once a thread has had a large frame, those that start later get stacks of their own, and stay in place.
///
/// Boost's fibers unwind by exceptions, which generated code cannot pass, so this uses the layer below them.
class ThreadStacks {
 public:
  ThreadStacks() = default;
  ThreadStacks(const ThreadStacks&) = delete;
  ~ThreadStacks() { dropOwnStacks(); }

  /// Abandons all suspended threads. Fails when there is no room for the stack.
  Status bind(abi::RunThread* entry, abi::Block* block, uint32_t threads, bool recurses);

  /// Runs each of the lanes in ascending order, until it ends or suspends. One that ends hands the stack straight on.
  void start(uint32_t warp, uint32_t lanes);
  void resume(uint32_t warp, uint32_t lanes);

  /// Under a debugger each thread has a place of its own on the stack, which gives its frames their identity. This puts
  /// the suspended ones back there after another block's turn, to be looked at.
  void layOutAll();

  /// The thread that runs, or that ran last.
  uint32_t current() const { return current_; }
  /// The saved stacks, one after another.
  std::string contents() const;

  // For the running thread to call:
  void suspend();
  /// Ends this thread on the spot.
  [[noreturn]] void abandon();
  /// The other lanes of this `start` or `resume` shall not run.
  void skipRest() { pending_ = 0; }

 private:
  using Context = boost::context::detail::fcontext_t;

  /// Its stack, from the saved context to the top, is in one of two places.
  struct Suspended {
    std::span<std::byte> inPlace;
    std::vector<std::byte> copy;
  };

  [[noreturn]] static void runPending(boost::context::detail::transfer_t from);
  std::byte* topOf(uint32_t thread) const { return top_ - thread * spacing_; }
  void takeNext();
  /// `ownTop` is null for a thread on the worker's stack.
  void enter(Context context, std::byte* ownTop);
  void makeOwnStacks(size_t frameBytes);
  void dropOwnStacks();

  abi::RunThread* entry_ = nullptr;
  abi::Block* block_ = nullptr;
  std::byte* top_ = nullptr;
  size_t spacing_ = 0;
  Context scheduler_ = nullptr;
  uint32_t warp_ = 0;
  uint32_t pending_ = 0;
  uint32_t current_ = 0;
  bool isStarting_ = false;
  bool mayOwnStacks_ = false;
  std::span<std::byte> ownStacks_;
  std::vector<Suspended> threads_;
};

}  // namespace heddle::device
