#include "tools/check/streams/single_step.h"

#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <utility>

#include "device/observe/debugger.h"

namespace heddle::check {

#if defined(__x86_64__)
namespace {

constexpr long long kTrapFlag = 0x100;
constexpr int kMostHostSteps = 20'000;

thread_local constinit std::function<void()>* afterStep = nullptr;
struct sigaction programsTrapAction = {};

greg_t& flagsIn(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL]; }

void onStepped(int signal, siginfo_t* /*info*/, void* context) {
  const std::unique_ptr<std::function<void()>> then(std::exchange(afterStep, nullptr));
  if (then == nullptr) {
    sigaction(signal, &programsTrapAction, nullptr);
    raise(signal);
    return;
  }
  flagsIn(context) &= ~kTrapFlag;
  (*then)();
}

}  // namespace

void afterInstruction(void* context, std::function<void()> then) {
  static std::atomic<int> steps = 0;
  const bool isBlocked = sigismember(&static_cast<ucontext_t*>(context)->uc_sigmask, SIGTRAP) != 0;
  if (afterStep != nullptr || isBlocked || device::isDebugged() || steps >= kMostHostSteps) return;
  ++steps;
  struct sigaction action = {}, before = {};
  action.sa_sigaction = onStepped;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, &before);
  if (before.sa_sigaction != onStepped) programsTrapAction = before;
  afterStep = new std::function<void()>(std::move(then));
  flagsIn(context) |= kTrapFlag;
}
#else
void afterInstruction(void* /*context*/, std::function<void()> /*then*/) {}
#endif

}  // namespace heddle::check
