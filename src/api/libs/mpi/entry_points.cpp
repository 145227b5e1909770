// The MPI functions that take buffers. `heddle run` loads these ahead of MPI's own, which they then call.
#include <numeric>

#include "api/libs/mpi/call.h"

namespace heddle::libs::mpi {
namespace {

bool joinsTwoGroups(MPI_Comm comm) {
  int answer = 0;
  HEDDLE_PMPI(MPI_Comm_test_inter)(comm, &answer);
  return answer != 0;
}

int ownRank(MPI_Comm comm) {
  int rank = 0;
  HEDDLE_PMPI(MPI_Comm_rank)(comm, &rank);
  return rank;
}

int ownSize(MPI_Comm comm) {
  int size = 0;
  HEDDLE_PMPI(MPI_Comm_size)(comm, &size);
  return size;
}

int peerCount(MPI_Comm comm) {
  int size = 0;
  (joinsTwoGroups(comm) ? HEDDLE_PMPI(MPI_Comm_remote_size) : HEDDLE_PMPI(MPI_Comm_size))(comm, &size);
  return size;
}

bool isRoot(int root, MPI_Comm comm) { return joinsTwoGroups(comm) ? root == MPI_ROOT : root == ownRank(comm); }

Pieces one(int64_t count) { return {{0, count}}; }
Pieces withPeer(int peer, int count) { return one(peer == MPI_PROC_NULL ? 0 : count); }
Pieces forEachPeer(int count, MPI_Comm comm) { return one(int64_t{count} * peerCount(comm)); }

Pieces varied(const int* counts, const int* offsets, MPI_Comm comm) {
  Pieces pieces(peerCount(comm));
  for (size_t peer = 0; peer < pieces.size(); ++peer) pieces[peer] = {offsets[peer], counts[peer]};
  return pieces;
}

}  // namespace

// The rows below name their parameters alike, so that a few macros describe all buffers.
#define READS(address, type, ...) call.buffer(address, Access::Read, type, [&] { return __VA_ARGS__; })
#define WRITES(address, type, ...) call.buffer(address, Access::Write, type, [&] { return __VA_ARGS__; })
#define AT_ROOT(...) isRoot(root, comm) ? __VA_ARGS__ : Pieces()
#define IF_TAKING_PART(count) one(root >= 0 ? count : 0)
/// For a buffer whose layout is not worked out: it is neither bounded nor watched.
#define UNKNOWN(address) WRITES(address, nullptr, Pieces())
#define SPREAD(...) __VA_ARGS__

#define ENTRY(name, parameters, ...)                              \
  extern "C" [[gnu::visibility("default")]] int name parameters { \
    Call call(#name, __builtin_return_address(0));                \
    const auto theirs = HEDDLE_PMPI(name);                        \
    return __VA_ARGS__;                                           \
  }
#define BLOCKING(name, parameters, ...) ENTRY(name, parameters, call.run(theirs, __VA_ARGS__))
#define STARTING(name, parameters, ...) BLOCKING(name, (SPREAD parameters, MPI_Request * request), __VA_ARGS__, request)
#define PERSISTENT(name, parameters, ...) \
  ENTRY(name, (SPREAD parameters, MPI_Request * request), call.prepare(theirs, __VA_ARGS__, request))
#define BOTH(name, starter, parameters, ...) \
  BLOCKING(name, parameters, __VA_ARGS__) STARTING(starter, parameters, __VA_ARGS__)

// clang-format off
#define MESSAGE(Pointer) Pointer data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define MESSAGE_ARGUMENTS(USES) USES(data, type, withPeer(peer, count)), count, type, peer, tag, comm
#define SENDS(name, starter) \
  BOTH(name, starter, (MESSAGE(const void*)), MESSAGE_ARGUMENTS(READS)) \
  PERSISTENT(name##_init, (MESSAGE(const void*)), MESSAGE_ARGUMENTS(READS))
SENDS(MPI_Send, MPI_Isend)
SENDS(MPI_Bsend, MPI_Ibsend)
SENDS(MPI_Ssend, MPI_Issend)
SENDS(MPI_Rsend, MPI_Irsend)
BLOCKING(MPI_Recv, (MESSAGE(void*), MPI_Status* status), MESSAGE_ARGUMENTS(WRITES), status)
STARTING(MPI_Irecv, (MESSAGE(void*)), MESSAGE_ARGUMENTS(WRITES))
PERSISTENT(MPI_Recv_init, (MESSAGE(void*)), MESSAGE_ARGUMENTS(WRITES))
BLOCKING(MPI_Mrecv, (void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* status),
         WRITES(data, type, one(count)), count, type, message, status)
STARTING(MPI_Imrecv, (void* data, int count, MPI_Datatype type, MPI_Message* message),
         WRITES(data, type, one(count)), count, type, message)
BLOCKING(MPI_Sendrecv, (const void* in, int inCount, MPI_Datatype inType, int to, int toTag, MESSAGE(void*), MPI_Status* status),
         READS(in, inType, withPeer(to, inCount)), inCount, inType, to, toTag, MESSAGE_ARGUMENTS(WRITES), status)
BLOCKING(MPI_Sendrecv_replace,
         (void* data, int count, MPI_Datatype type, int to, int toTag, int from, int tag, MPI_Comm comm, MPI_Status* status),
         WRITES(data, type, one(count)), count, type, to, toTag, from, tag, comm, status)

#define IN const void* in, int inCount, MPI_Datatype inType
#define OUT void* out, int outCount, MPI_Datatype outType
#define IN_VARIED const void* in, const int* inCounts, const int* inOffsets, MPI_Datatype inType
#define OUT_VARIED void* out, const int* outCounts, const int* outOffsets, MPI_Datatype outType
#define GIVES(...) READS(in, inType, __VA_ARGS__), inCount, inType
#define GETS(...) WRITES(out, outType, __VA_ARGS__), outCount, outType
#define GIVES_VARIED(...) READS(in, inType, __VA_ARGS__), inCounts, inOffsets, inType
#define GETS_VARIED(...) WRITES(out, outType, __VA_ARGS__), outCounts, outOffsets, outType
BOTH(MPI_Bcast, MPI_Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm),
     call.buffer(data, isRoot(root, comm) ? Access::Read : Access::Write, type, [&] { return withPeer(root, count); }),
     count, type, root, comm)
BOTH(MPI_Gather, MPI_Igather, (IN, OUT, int root, MPI_Comm comm),
     GIVES(IF_TAKING_PART(inCount)), GETS(AT_ROOT(forEachPeer(outCount, comm))), root, comm)
BOTH(MPI_Gatherv, MPI_Igatherv, (IN, OUT_VARIED, int root, MPI_Comm comm),
     GIVES(IF_TAKING_PART(inCount)), GETS_VARIED(AT_ROOT(varied(outCounts, outOffsets, comm))), root, comm)
BOTH(MPI_Scatter, MPI_Iscatter, (IN, OUT, int root, MPI_Comm comm),
     GIVES(AT_ROOT(forEachPeer(inCount, comm))), GETS(IF_TAKING_PART(outCount)), root, comm)
BOTH(MPI_Scatterv, MPI_Iscatterv, (IN_VARIED, OUT, int root, MPI_Comm comm),
     GIVES_VARIED(AT_ROOT(varied(inCounts, inOffsets, comm))), GETS(IF_TAKING_PART(outCount)), root, comm)
BOTH(MPI_Allgather, MPI_Iallgather, (IN, OUT, MPI_Comm comm), GIVES(one(inCount)), GETS(forEachPeer(outCount, comm)), comm)
BOTH(MPI_Allgatherv, MPI_Iallgatherv, (IN, OUT_VARIED, MPI_Comm comm),
     GIVES(one(inCount)), GETS_VARIED(varied(outCounts, outOffsets, comm)), comm)
BOTH(MPI_Alltoall, MPI_Ialltoall, (IN, OUT, MPI_Comm comm),
     GIVES(forEachPeer(inCount, comm)), GETS(forEachPeer(outCount, comm)), comm)
BOTH(MPI_Alltoallv, MPI_Ialltoallv, (IN_VARIED, OUT_VARIED, MPI_Comm comm),
     GIVES_VARIED(varied(inCounts, inOffsets, comm)), GETS_VARIED(varied(outCounts, outOffsets, comm)), comm)
BOTH(MPI_Alltoallw, MPI_Ialltoallw,
     (const void* in, const int* inCounts, const int* inOffsets, const MPI_Datatype* inTypes,
      void* out, const int* outCounts, const int* outOffsets, const MPI_Datatype* outTypes, MPI_Comm comm),
     UNKNOWN(in), inCounts, inOffsets, inTypes, UNKNOWN(out), outCounts, outOffsets, outTypes, comm)
BOTH(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, (IN, OUT, MPI_Comm comm), GIVES(one(inCount)), GETS(Pieces()), comm)
BOTH(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, (IN, OUT_VARIED, MPI_Comm comm),
     GIVES(one(inCount)), GETS_VARIED(Pieces()), comm)
BOTH(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, (IN, OUT, MPI_Comm comm), GIVES(Pieces()), GETS(Pieces()), comm)
BOTH(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, (IN_VARIED, OUT_VARIED, MPI_Comm comm),
     GIVES_VARIED(Pieces()), GETS_VARIED(Pieces()), comm)
BOTH(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw,
     (const void* in, const int* inCounts, const MPI_Aint* inOffsets, const MPI_Datatype* inTypes,
      void* out, const int* outCounts, const MPI_Aint* outOffsets, const MPI_Datatype* outTypes, MPI_Comm comm),
     UNKNOWN(in), inCounts, inOffsets, inTypes, UNKNOWN(out), outCounts, outOffsets, outTypes, comm)

#define REDUCTION const void* in, void* out, int count, MPI_Datatype type, MPI_Op op
#define REDUCES(inPieces, outPieces) READS(in, type, inPieces), WRITES(out, type, outPieces), count, type, op
BOTH(MPI_Reduce, MPI_Ireduce, (REDUCTION, int root, MPI_Comm comm),
     REDUCES(IF_TAKING_PART(count), AT_ROOT(one(count))), root, comm)
BOTH(MPI_Allreduce, MPI_Iallreduce, (REDUCTION, MPI_Comm comm), REDUCES(one(count), one(count)), comm)
BOTH(MPI_Scan, MPI_Iscan, (REDUCTION, MPI_Comm comm), REDUCES(one(count), one(count)), comm)
BOTH(MPI_Exscan, MPI_Iexscan, (REDUCTION, MPI_Comm comm), REDUCES(one(count), one(ownRank(comm) > 0 ? count : 0)), comm)
BOTH(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, (REDUCTION, MPI_Comm comm),
     REDUCES(one(int64_t{count} * ownSize(comm)), one(count)), comm)
BOTH(MPI_Reduce_scatter, MPI_Ireduce_scatter,
     (const void* in, void* out, const int* count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     REDUCES(one(std::accumulate(count, count + ownSize(comm), int64_t{0})), one(count[ownRank(comm)])), comm)
BLOCKING(MPI_Reduce_local, (REDUCTION), REDUCES(one(count), one(count)))

BLOCKING(MPI_Pack, (IN, void* packed, int bytes, int* position, MPI_Comm comm),
         GIVES(one(inCount)), UNKNOWN(packed), bytes, position, comm)
BLOCKING(MPI_Unpack, (const void* packed, int bytes, int* position, OUT, MPI_Comm comm),
         UNKNOWN(packed), bytes, position, GETS(one(outCount)), comm)
BLOCKING(MPI_Get_address, (const void* data, MPI_Aint* address), UNKNOWN(data), address)

#define TARGET int peer, MPI_Aint offset, int count, MPI_Datatype type
BLOCKING(MPI_Win_create, (void* data, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* window),
         WRITES(data, MPI_BYTE, one(bytes)), bytes, unit, info, comm, window)
BOTH(MPI_Put, MPI_Rput, (IN, TARGET, MPI_Win window), GIVES(withPeer(peer, inCount)), peer, offset, count, type, window)
BOTH(MPI_Get, MPI_Rget, (OUT, TARGET, MPI_Win window), GETS(withPeer(peer, outCount)), peer, offset, count, type, window)
BOTH(MPI_Accumulate, MPI_Raccumulate, (IN, TARGET, MPI_Op op, MPI_Win window),
     GIVES(withPeer(peer, inCount)), peer, offset, count, type, op, window)

#define COMPLETES(name, count, parameters, ...) ENTRY(name, parameters, call.complete(requests, count, theirs, __VA_ARGS__))
COMPLETES(MPI_Wait, 1, (MPI_Request* requests, MPI_Status* status), requests, status)
COMPLETES(MPI_Test, 1, (MPI_Request* requests, int* flag, MPI_Status* status), requests, flag, status)
COMPLETES(MPI_Waitall, n, (int n, MPI_Request* requests, MPI_Status* status), n, requests, status)
COMPLETES(MPI_Testall, n, (int n, MPI_Request* requests, int* flag, MPI_Status* status), n, requests, flag, status)
COMPLETES(MPI_Waitany, n, (int n, MPI_Request* requests, int* which, MPI_Status* status), n, requests, which, status)
COMPLETES(MPI_Testany, n, (int n, MPI_Request* requests, int* which, int* flag, MPI_Status* status),
          n, requests, which, flag, status)
COMPLETES(MPI_Waitsome, n, (int n, MPI_Request* requests, int* done, int* which, MPI_Status* status),
          n, requests, done, which, status)
COMPLETES(MPI_Testsome, n, (int n, MPI_Request* requests, int* done, int* which, MPI_Status* status),
          n, requests, done, which, status)
ENTRY(MPI_Start, (MPI_Request* request), call.start({request, request != nullptr}), theirs(request))
ENTRY(MPI_Startall, (int n, MPI_Request* requests),
      call.start({requests, requests != nullptr && n > 0 ? static_cast<size_t>(n) : 0}), theirs(n, requests))
ENTRY(MPI_Request_free, (MPI_Request* request), Call::forget(request != nullptr ? *request : nullptr), theirs(request))
// clang-format on

extern "C" [[gnu::visibility("default")]] int MPIX_Query_cuda_support() { return 1; }

}  // namespace heddle::libs::mpi
