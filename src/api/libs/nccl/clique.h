// The ranks of a communicator, and messages between them: through a queue within a process, and otherwise through MPI,
// or the mailbox where there is none. Nothing here locks. The caller polls, and holds one lock for all cliques.
#pragma once

#include <nccl.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "api/libs/mpi/pmpi.h"
#include "api/libs/nccl/mailbox.h"
#include "support/error.h"

namespace heddle::libs::nccl {

inline Error invalidUsage(std::string why) { return {std::move(why), ncclInvalidUsage}; }

ncclUniqueId newId();

/// Ranks may order their collectives and their own messages differently, so the two are matched apart.
enum class Channel : uint8_t { Collective, Direct };

struct Message {
  int from, to;
  Channel channel;
  std::span<std::byte> data;
  bool isReceived;
  bool isDone = false;
  MPI_Request request = nullptr;
  uint64_t number = 0;  ///< See Clique::number.
};

class Clique {
 public:
  /// The id's clique in this process, with `rank` as one more member.
  static Result<std::shared_ptr<Clique>> join(const ncclUniqueId& id, int size, int rank);

  int size() const { return static_cast<int>(processes_.size()); }
  /// Whether all ranks have joined.
  Result<bool> pollMembers();
  /// Whether the ranks have joined, from several processes that have no MPI.
  bool usesMailbox() const { return isComplete_ && !tokens_.empty(); }
  /// Those of the mailbox match in the order in which they are numbered, and may be posted and polled in any.
  void number(Message& message);

  /// Messages between two ranks match in the order in which they are posted, and must be polled in that order.
  Status post(Message& message);
  Status poll(Message& message);

  /// Then nothing waits for messages any more.
  bool isAborted = false;

 private:
  friend ncclUniqueId newId();

  /// What an id holds.
  struct Identity {
    uint64_t magic;
    uint64_t token;  ///< Random, and the same for all ids of a process.
    int process;     ///< The maker's rank in MPI_COMM_WORLD.
    int serial;
  };

  Clique(Identity identity, int size);
  bool isMaker() const;
  int greetingTag() const;
  void gatherGreetings();
  void connect();
  Result<bool> pollMailedMembers();
  mailbox::Subject subjectOf(int64_t tag, uint64_t number = 0) const;
  bool isLocal(const Message& message) const;
  int tagOf(const Message& message) const;

  Identity identity_;
  int ownProcess_;
  bool isComplete_ = false;
  /// The process of each rank: in MPI_COMM_WORLD while they join, and then in `network_`.
  std::vector<int> processes_;
  MPI_Comm network_ = nullptr;
  /// The process of each rank, for the mailbox.
  std::vector<mailbox::Token> tokens_;
  /// By tag, and by whether they are received.
  std::map<std::pair<int, bool>, uint64_t> numbered_;
  /// By tag.
  std::map<int, std::deque<std::vector<std::byte>>> queues_;
};

}  // namespace heddle::libs::nccl
