// Runs thread-tier threads, which may stop in the middle.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <string>
#include <vector>

#include "abi/frame.h"
#include "support/error.h"

namespace heddle::device {

/// All threads run on one large stack that belongs to the worker. A thread that suspends has the part that it uses,
/// mostly a few hundred bytes, copied away until it goes on; nothing points into it meanwhile, since local memory lies
/// elsewhere. So a resident block needs no mapping for each thread, and recursion has room.
///
/// Boost's fibers unwind by exceptions, which generated code cannot pass, so this uses the layer below them.
class ThreadStacks {
 public:
  /// Abandons all suspended threads. Fails when there is no room for the stack.
  Status bind(abi::RunThread* entry, abi::Block* block, uint32_t threads);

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

  [[noreturn]] static void runPending(boost::context::detail::transfer_t from);
  std::byte* topOf(uint32_t thread) const { return top_ - thread * spacing_; }
  void takeNext();
  void enter(Context context);

  abi::RunThread* entry_ = nullptr;
  abi::Block* block_ = nullptr;
  std::byte* top_ = nullptr;
  size_t spacing_ = 0;
  Context scheduler_ = nullptr;
  uint32_t warp_ = 0;
  uint32_t pending_ = 0;
  uint32_t current_ = 0;
  bool isStarting_ = false;
  /// For each thread, its stack from the saved context to the top.
  std::vector<std::vector<std::byte>> saved_;
};

}  // namespace heddle::device
