// A program that answers the requests of another, and ends with it.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"

namespace heddle::os {

using Message = std::vector<std::string>;

/// One end of the line between the two.
class Channel {
 public:
  /// Starts the program, which must call `ofServer`. It is no child of this process, so that `wait` in the user's code
  /// never meets it, and it has none of this one's streams. `environment` is as for Process::start.
  static Result<Channel> startServer(const Command& command, const std::vector<std::string>& environment);
  /// In the server, before it has threads. From now on it ends as soon as its client does, or closes the channel.
  static Channel ofServer();

  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel&&) = delete;
  ~Channel();

  /// False if the other end has gone, or this program has closed descriptors that it did not open. It allocates
  /// nothing.
  bool send(std::span<const std::string_view> parts) const;
  bool hasMessageWithin(std::chrono::milliseconds limit) const;
  std::optional<Message> receive() const;

 private:
  explicit Channel(int socket);
  bool isIntact() const;

  int socket_;
  uint64_t identity_ = 0;
};

/// In a server: has `last` called, with a few words on the cause and with what was written to stderr, when the process
/// crashes or its time is up. It runs in a signal's handler, and the process ends after it.
void onServerFailure(void (*last)(std::string_view cause, std::string_view errors));
/// The server's time is up after this much more on the CPU. Zero lifts the limit.
void limitServerTime(std::chrono::seconds most);

}  // namespace heddle::os
