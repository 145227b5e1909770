// What one call does for one rank: at once, or with the rest of its group at ncclGroupEnd. Between processes that use
// the mailbox it is a task in its stream. Otherwise the calling thread runs it, since MPI may allow no other.
#pragma once

#include <functional>
#include <mutex>

#include "api/libs/common/entry.h"
#include "api/libs/nccl/clique.h"

struct ncclComm {
  std::shared_ptr<heddle::libs::nccl::Clique> clique;
  int rank;
  int device;
  CUcontext context;
};

namespace heddle::libs::nccl {

/// The lock of all cliques. It also keeps threads from calling MPI at once.
std::mutex& cliqueMutex();

struct Job {
  explicit Job(ncclComm rank) : comm(std::move(rank)) {}
  /// Messages point into `scratch`, so there is no copy.
  Job(Job&&) = default;

  /// Notes that the job uses this device memory, and gives where the CPU finds it.
  Result<std::span<std::byte>> use(const void* address, size_t bytes, unsigned access);
  void send(int to, std::span<std::byte> data);
  void receive(int from, std::span<std::byte> data);

  ncclComm comm;
  const char* name = "";
  /// The work that is queued here must end first.
  std::optional<CUstream> stream;
  Channel channel = Channel::Collective;
  std::vector<HeddleRange> uses;
  std::vector<Message> messages;
  std::vector<std::byte> scratch;
  /// Runs when all ranks have joined and the messages have arrived. It may submit further jobs.
  std::function<Status(Job&)> finish;
};

Status submit(Job job);
Status startGroup();
Status endGroup();

}  // namespace heddle::libs::nccl
