#include "api/libs/nccl/mailbox.h"

#include <nccl.h>

#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "os/local_socket.h"
#include "support/immortal.h"

namespace heddle::libs::nccl::mailbox {
namespace {

struct Envelope {
  Subject subject;
  uint64_t bytes;
};

std::string socketNameOf(Token token) { return "heddle-nccl-" + std::to_string(token); }

template <class T>
bool receiveValue(os::Descriptor socket, T& value) {
  return os::receiveAll(socket, std::as_writable_bytes(std::span(&value, 1)));
}

template <class T>
bool sendValue(os::Descriptor socket, const T& value) {
  return os::sendAll(socket, std::as_bytes(std::span(&value, 1)));
}

struct Inbox {
  const os::Descriptor listener = os::listenLocally(socketNameOf(ownToken()));
  std::once_flag started;
  std::mutex mutex;
  std::multimap<Subject, std::vector<std::byte>> messages;
  std::set<Token> ended;  ///< The processes that have connected, and whose last message is in.

  void deliver(const Subject& subject, std::vector<std::byte> data) {
    const std::lock_guard lock(mutex);
    messages.emplace(subject, std::move(data));
  }

  void read(os::Descriptor socket, Token sender) {
    for (Envelope envelope{}; receiveValue(socket, envelope);) {
      std::vector<std::byte> data(envelope.bytes);
      if (!os::receiveAll(socket, data)) break;
      deliver(envelope.subject, std::move(data));
    }
    os::closeFile(socket);
    const std::lock_guard lock(mutex);
    ended.insert(sender);
  }

  void accept() {
    for (os::Descriptor socket = 0; (socket = os::acceptLocally(listener)) >= 0;) {
      Token sender = 0;
      receiveValue(socket, sender);
      std::thread(&Inbox::read, this, socket, sender).detach();
    }
  }
};

struct Outbox {
  std::mutex mutex;
  std::map<Token, os::Descriptor> sockets;
};

Error remoteFailure() {
  return {
      "the process of another rank has ended, or is on another machine; on the CPU device, ranks on several machines "
      "talk through Open MPI, which must start before ncclGetUniqueId",
      ncclRemoteError};
}

}  // namespace

Token ownToken() {
  static const Token token = uint64_t{std::random_device()()} << 32 | std::random_device()() | 1;
  return token;
}

void open() { immortal<Inbox>(); }

Status send(Token to, const Subject& subject, std::span<const std::byte> data) {
  if (to == ownToken()) {
    immortal<Inbox>().deliver(subject, {data.begin(), data.end()});
    return {};
  }
  auto& outbox = immortal<Outbox>();
  const std::lock_guard lock(outbox.mutex);
  const auto [entry, isNew] = outbox.sockets.try_emplace(to);
  os::Descriptor& socket = entry->second;
  if (isNew) sendValue(socket = os::connectLocally(socketNameOf(to)), ownToken());
  if (sendValue(socket, Envelope{subject, data.size()}) && os::sendAll(socket, data)) return {};
  return remoteFailure();
}

Result<std::optional<std::vector<std::byte>>> take(Token from, const Subject& subject) {
  auto& inbox = immortal<Inbox>();
  std::call_once(inbox.started, [&] { std::thread(&Inbox::accept, &inbox).detach(); });
  const std::lock_guard lock(inbox.mutex);
  if (const auto found = inbox.messages.lower_bound(subject);
      found != inbox.messages.end() && found->first == subject) {
    return std::optional(std::move(inbox.messages.extract(found).mapped()));
  }
  if (inbox.ended.contains(from)) return remoteFailure();
  return std::optional<std::vector<std::byte>>();
}

}  // namespace heddle::libs::nccl::mailbox
