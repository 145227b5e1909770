// NCCL's operations. Each is a set of senders and a set of receivers, with a message for every pair.
#pragma once

#include <nccl.h>

#include "support/error.h"

namespace heddle::libs::nccl {

using Type = ncclDataType_t;
using Stream = cudaStream_t;

Status allReduce(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, ncclComm_t comm, Stream stream);
Status reduceTo(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, int root, ncclComm_t comm,
                Stream stream);
Status reduceScatter(const void* in, void* out, size_t count, Type type, ncclRedOp_t op, ncclComm_t comm,
                     Stream stream);
Status broadcast(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream);
Status broadcastInPlace(void* data, size_t count, Type type, int root, ncclComm_t comm, Stream stream);
Status allGather(const void* in, void* out, size_t count, Type type, ncclComm_t comm, Stream stream);
Status allToAll(const void* in, void* out, size_t count, Type type, ncclComm_t comm, Stream stream);
Status gather(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream);
Status scatter(const void* in, void* out, size_t count, Type type, int root, ncclComm_t comm, Stream stream);
Status sendTo(const void* in, size_t count, Type type, int peer, ncclComm_t comm, Stream stream);
Status receiveFrom(void* out, size_t count, Type type, int peer, ncclComm_t comm, Stream stream);

}  // namespace heddle::libs::nccl
