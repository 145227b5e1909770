// Which pages of a shared mapping have been used. Unlike protecting them, this leaves them fit for system calls.
#pragma once

#include <cstddef>
#include <vector>

namespace heddle::os {

/// A flag for each page, set if it has been used through this mapping since `forgetUse`. A read may set those of the
/// 64 KiB around it too. Empty if the system does not tell.
std::vector<bool> usedPages(const void* start, size_t bytes);

/// Only for a shared mapping, whose contents stay.
void forgetUse(void* start, size_t bytes);

}  // namespace heddle::os
