// A stopped thread's registers. The folder of each architecture implements this.
#pragma once

#include <ucontext.h>

namespace heddle::os {

const void* programCounter(const ucontext_t& context);
bool faultWasWrite(const ucontext_t& context);
/// Whether the thread gets SIGTRAP after its next instruction. Gives false if the CPU has no such mode.
bool setSingleStep(ucontext_t& context, bool isOn);

}  // namespace heddle::os
