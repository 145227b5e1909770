// The checks of a framework's operators, which the CPU computes.
#pragma once

#include "device/observe/observer.h"
#include "tools/check/process.h"

namespace heddle::check {

std::unique_ptr<device::WorkObserver> checkOperator(Process& process, const Work& work,
                                                    const device::Operator& described);

}  // namespace heddle::check
