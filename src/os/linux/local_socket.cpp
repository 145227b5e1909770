#include "os/local_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

namespace heddle::os {
namespace {

/// `attach` is bind or connect.
template <class Attach>
Descriptor socketNamed(const std::string& name, Attach attach) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(attach(made, reinterpret_cast<sockaddr*>(&address), sizeof address)) == 0) return made;
  closeFile(made);
  return -1;
}

bool isOfThisUser(Descriptor socket) {
  ucred peer = {};
  socklen_t bytes = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
}

}  // namespace

Descriptor listenLocally(const std::string& name) {
  const Descriptor listener = socketNamed(name, bind);
  if (listen(listener, SOMAXCONN) == 0) return listener;
  closeFile(listener);
  return -1;
}

Descriptor acceptLocally(Descriptor listener) {
  for (;;) {
    const int accepted = TEMP_FAILURE_RETRY(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
    if (accepted < 0 || isOfThisUser(accepted)) return accepted;
    close(accepted);
  }
}

Descriptor connectLocally(const std::string& name) {
  const Descriptor connected = socketNamed(name, connect);
  if (isOfThisUser(connected)) return connected;
  closeFile(connected);
  return -1;
}

bool sendAll(Descriptor socket, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent <= 0) return false;
    bytes = bytes.subspan(sent);
  }
  return true;
}

bool receiveAll(Descriptor socket, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, bytes.data(), bytes.size(), 0));
    if (received <= 0) return false;
    bytes = bytes.subspan(received);
  }
  return true;
}

}  // namespace heddle::os
