#include "os/linux/registers.h"

namespace heddle::os {

const void* programCounter(const ucontext_t& context) {
  return reinterpret_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
}

bool faultWasWrite(const ucontext_t& context) {
  constexpr greg_t kWriteBit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0;
}

bool setSingleStep(ucontext_t& context, bool isOn) {
  constexpr greg_t kTrapFlag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = isOn ? flags | kTrapFlag : flags & ~kTrapFlag;
  return true;
}

}  // namespace heddle::os
