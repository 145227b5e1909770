// Lets one instruction of the host's through a protected page.
#pragma once

#include <functional>

namespace heddle::check {

/// In a handler of SIGSEGV, whose third argument `context` is: has `then` called once the faulting instruction is done.
/// Does nothing on CPUs that cannot step, under a debugger, and after so many steps that they would slow the program.
void afterInstruction(void* context, std::function<void()> then);

}  // namespace heddle::check
