// Copies and fills as tasks. Large ones are cut into pieces that all threads share.
#pragma once

#include "device/memory/transfer.h"
#include "device/queue/task.h"

namespace heddle::device {

Task* makeTask(const Device& device, Copy copy);
Task* makeTask(const Device& device, const Fill& fill);

}  // namespace heddle::device
