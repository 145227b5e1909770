#include "api/libs/nccl/collectives.h"

#include "api/libs/common/entry.h"
#include "api/libs/nccl/job.h"
#include "api/libs/nccl/reduce.h"

namespace heddle::libs::nccl {
namespace {

struct Operation {
  const void* in;
  void* out;
  size_t count;
  ncclDataType_t type;
  /// The one rank that sends, or that receives. Without it, all do.
  std::optional<int> sender, receiver;
  /// Whether `in` has a part for each receiver.
  bool scatters = false;
  /// Whether a receiver combines what it gets. Otherwise `out` has a part for each sender.
  std::optional<ncclRedOp_t> reduction;
};

Status addSends(Job& job, const Operation& operation, size_t bytes) {
  const int ranks = job.comm.clique->size();
  const Result<std::span<std::byte>> in =
      job.use(operation.in, bytes * (operation.scatters ? ranks : 1), HEDDLE_RANGE_READ);
  HEDDLE_TRY(in);
  for (int to = 0; to < ranks; ++to) {
    if (operation.receiver.value_or(to) == to) job.send(to, in->subspan(operation.scatters ? to * bytes : 0, bytes));
  }
  return {};
}

Status addReceives(Job& job, const Operation& operation, size_t bytes) {
  const int senders = operation.sender ? 1 : job.comm.clique->size();
  const Result<std::span<std::byte>> out =
      job.use(operation.out, bytes * (operation.reduction ? 1 : senders), HEDDLE_RANGE_WRITE);
  HEDDLE_TRY(out);
  std::span<std::byte> parts = *out;
  if (operation.reduction) {
    job.scratch.resize(bytes * senders);
    parts = job.scratch;
    job.finish = [operation, result = *out](Job& done) {
      reduce(done.scratch, operation.type, *operation.reduction, result);
      return Status();
    };
  }
  for (int part = 0; part < senders; ++part)
    job.receive(operation.sender.value_or(part), parts.subspan(part * bytes, bytes));
  return {};
}

enum class Role : uint8_t { ByRank, OnlySends, OnlyReceives };

Status perform(Operation operation, ncclComm_t comm, cudaStream_t stream, Role role = Role::ByRank) {
  if (comm == nullptr) return invalidValue("the communicator is null");
  if (role != Role::ByRank) (role == Role::OnlySends ? operation.sender : operation.receiver) = comm->rank;
  const int ranks = comm->clique->size();
  for (const int rank : {operation.sender.value_or(0), operation.receiver.value_or(0)}) {
    if (rank < 0 || rank >= ranks) return invalidValue("the communicator has no rank " + std::to_string(rank));
  }
  const Result<size_t> width = elementBytes(operation.type);
  HEDDLE_TRY(width);
  if (operation.count > SIZE_MAX / *width / ranks) return invalidValue("the count is larger than the address space");
  if (operation.reduction) HEDDLE_TRY(checkReduction(operation.type, *operation.reduction));

  Job job(*comm);
  job.stream = stream;
  job.channel = role == Role::ByRank ? Channel::Collective : Channel::Direct;
  const size_t bytes = operation.count * *width;
  const auto includesUs = [&](std::optional<int> only) { return only.value_or(comm->rank) == comm->rank; };
  if (role != Role::OnlyReceives && includesUs(operation.sender)) HEDDLE_TRY(addSends(job, operation, bytes));
  if (role != Role::OnlySends && includesUs(operation.receiver)) HEDDLE_TRY(addReceives(job, operation, bytes));
  return submit(std::move(job));
}

}  // namespace

Status allReduce(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .reduction = op}, comm, stream);
}

Status reduceTo(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, int root, ncclComm_t comm,
                Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .receiver = root, .reduction = op}, comm, stream);
}

Status reduceScatter(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, ncclComm_t comm,
                     Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .scatters = true, .reduction = op}, comm, stream);
}

Status broadcast(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .sender = root}, comm, stream);
}

Status broadcastInPlace(void* data, size_t count, Type type, int root, ncclComm_t comm, Stream stream) {
  return broadcast(data, data, count, type, root, comm, stream);
}

Status allGather(const void* in, void* out, size_t count, Type type, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type}, comm, stream);
}

Status allToAll(const void* in, void* out, size_t count, Type type, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .scatters = true}, comm, stream);
}

Status gather(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .receiver = root}, comm, stream);
}

Status scatter(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .out = out, .count = count, .type = type, .sender = root, .scatters = true}, comm, stream);
}

Status sendTo(const void* in, size_t count, Type type, int peer, ncclComm_t comm, Stream stream) {
  return perform({.in = in, .count = count, .type = type, .receiver = peer}, comm, stream, Role::OnlySends);
}

Status receiveFrom(void* out, size_t count, Type type, int peer, ncclComm_t comm, Stream stream) {
  return perform({.out = out, .count = count, .type = type, .sender = peer}, comm, stream, Role::OnlyReceives);
}

}  // namespace heddle::libs::nccl
