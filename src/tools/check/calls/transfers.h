// The checks of copies, fills and libraries' routines.
#pragma once

#include "device/observe/observer.h"
#include "tools/check/process.h"

namespace heddle::check {

std::unique_ptr<device::WorkObserver> checkCopy(Process& process, std::shared_ptr<Work> work, const device::Copy& copy);
std::unique_ptr<device::WorkObserver> checkFill(Process& process, std::shared_ptr<Work> work, const device::Fill& fill);
std::unique_ptr<device::WorkObserver> checkRoutine(Process& process, std::shared_ptr<Work> work,
                                                   std::span<const device::UsedRange> ranges);

/// The offsets of a range within the buffer that it starts in.
Interval intervalIn(const Buffer& buffer, uint64_t address, uint64_t bytes);

}  // namespace heddle::check
