#include "os/faults.h"

#include <execinfo.h>

#include <csignal>
#include <memory>
#include <utility>

#include "os/linux/registers.h"

namespace heddle::os {
namespace {

bool (*faultHandler)(const Fault&) = nullptr;
struct sigaction programsFaultAction = {};
struct sigaction programsTrapAction = {};
thread_local constinit std::function<void()>* afterStep = nullptr;

void onFault(int signal, siginfo_t* info, void* context) {
  const bool wasSent = info->si_code <= 0;
  if (!wasSent && faultHandler(Fault(info->si_addr, context))) return;

  const struct sigaction& next = programsFaultAction;
  if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN || (next.sa_flags & SA_RESETHAND) != 0) {
    // The instruction faults again when this returns.
    sigaction(signal, &next, nullptr);
    if (wasSent) raise(signal);
  } else if ((next.sa_flags & SA_SIGINFO) != 0) {
    next.sa_sigaction(signal, info, context);
  } else {
    next.sa_handler(signal);
  }
}

void onStepped(int signal, siginfo_t* /*info*/, void* context) {
  const std::unique_ptr<std::function<void()>> then(std::exchange(afterStep, nullptr));
  if (then == nullptr) {
    sigaction(signal, &programsTrapAction, nullptr);
    raise(signal);
    return;
  }
  setSingleStep(*static_cast<ucontext_t*>(context), false);
  (*then)();
}

}  // namespace

const void* Fault::instruction() const { return programCounter(*static_cast<const ucontext_t*>(context_)); }

bool Fault::isWrite() const { return faultWasWrite(*static_cast<const ucontext_t*>(context_)); }

void Fault::prepareToLeave() const {
  sigprocmask(SIG_SETMASK, &static_cast<ucontext_t*>(context_)->uc_sigmask, nullptr);
}

void Fault::afterInstruction(std::function<void()> then) const {
  auto& context = *static_cast<ucontext_t*>(context_);
  if (afterStep != nullptr || sigismember(&context.uc_sigmask, SIGTRAP) != 0 || !setSingleStep(context, true)) return;
  struct sigaction action = {}, before = {};
  action.sa_sigaction = onStepped;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, &before);
  if (before.sa_sigaction != onStepped) programsTrapAction = before;
  afterStep = new std::function<void()>(std::move(then));
}

void handleFaults(bool (*handler)(const Fault& fault)) {
  faultHandler = handler;
  sigaction(SIGSEGV, nullptr, &programsFaultAction);
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_mask = programsFaultAction.sa_mask;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | (programsFaultAction.sa_flags & SA_NODEFER);
  sigaction(SIGSEGV, &action, nullptr);
}

std::span<void*> walkStack(std::span<void*> room) {
  return room.first(backtrace(room.data(), static_cast<int>(room.size())));
}

}  // namespace heddle::os
