// Messages between the processes of one machine, for ranks that have no MPI, such as those that torchrun starts.
// Threads of its own take in all that arrives, so a sender never waits for its receiver's turn.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "support/error.h"

namespace heddle::libs::nccl::mailbox {

/// Stands for a process, and is random.
using Token = uint64_t;
Token ownToken();

/// Messages with the same subject arrive in order.
struct Subject {
  Token maker;  ///< Of the communicator's id.
  int64_t serial;
  int64_t tag;
  uint64_t number;

  auto operator<=>(const Subject&) const = default;
};

/// Lets others send to this process. `take` does so too.
void open();
Status send(Token to, const Subject& subject, std::span<const std::byte> data);
/// Nothing if no such message has come yet. It fails once `from`, unless that is 0, has ended without sending one.
Result<std::optional<std::vector<std::byte>>> take(Token from, const Subject& subject);

}  // namespace heddle::libs::nccl::mailbox
