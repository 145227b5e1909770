#include "os/linux/registers.h"

namespace heddle::os {

const void* programCounter(const ucontext_t& context) { return reinterpret_cast<const void*>(context.uc_mcontext.pc); }

bool faultWasWrite(const ucontext_t& /*context*/) { return false; }

/// Only a debugger can step this CPU.
bool setSingleStep(ucontext_t& /*context*/, bool /*isOn*/) { return false; }

}  // namespace heddle::os
