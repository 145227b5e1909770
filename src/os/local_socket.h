// Streams of bytes between processes of one user on one machine. Their names are no files, so none is left behind.
#pragma once

#include <span>
#include <string>

#include "os/memory_file.h"

namespace heddle::os {

/// Others can connect from now on, before anyone accepts.
Descriptor listenLocally(const std::string& name);
/// Waits for a connection from a process of this user.
Descriptor acceptLocally(Descriptor listener);
Descriptor connectLocally(const std::string& name);

/// Both give false once the other end has gone, and raise no signal.
bool sendAll(Descriptor socket, std::span<const std::byte> bytes);
bool receiveAll(Descriptor socket, std::span<std::byte> bytes);

}  // namespace heddle::os
