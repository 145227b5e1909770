#include "api/driver/queue/operation.h"

#include <atomic>

#include "api/driver/code/module.h"
#include "api/driver/core/host_thread.h"
#include "api/driver/core/system.h"
#include "api/driver/graph/graph_memory.h"
#include "api/driver/queue/event.h"
#include "api/driver/queue/host_task.h"

namespace heddle::driver {
namespace {

template <class Word>
void enqueueWait(device::Queue& queue, std::byte* at, Word wanted, unsigned flags) {
  queue.waitUntil([=] {
    const Word value = std::atomic_ref(*reinterpret_cast<Word*>(at)).load(std::memory_order_acquire);
    switch (flags & ~CU_STREAM_WAIT_VALUE_FLUSH) {
      case CU_STREAM_WAIT_VALUE_EQ:
        return value == wanted;
      case CU_STREAM_WAIT_VALUE_AND:
        return (value & wanted) != 0;
      case CU_STREAM_WAIT_VALUE_NOR:
        return static_cast<Word>(~(value | wanted)) != 0;
      default:  // A counter may wrap.
        return static_cast<std::make_signed_t<Word>>(value - wanted) >= 0;
    }
  });
}

template <class Word>
void enqueueWrite(device::Queue& queue, std::byte* at, Word value) {
  if (device::observer() != nullptr) device::observer()->onUnseenWrite(DeviceAddress(at), sizeof value);
  queue.call([=] { std::atomic_ref(*reinterpret_cast<Word*>(at)).store(value, std::memory_order_release); });
}

void enqueueWord(device::Queue& queue, const CUstreamBatchMemOpParams& request, std::byte* at) {
  switch (request.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return enqueueWait(queue, at, request.waitValue.value, request.waitValue.flags);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return enqueueWait(queue, at, request.waitValue.value64, request.waitValue.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return enqueueWrite(queue, at, request.writeValue.value);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return enqueueWrite(queue, at, request.writeValue.value64);
    default:  // Every task ends with a barrier as it is.
      return;
  }
}

Result<std::byte*> locateWord(CUdeviceptr address, size_t bytes) {
  if (address % bytes != 0) return invalidValue("the word is not aligned to its size");
  if (!memory().find(addressOf(address))) return invalidValue("the word lies in no memory that the device can reach");
  return memory().resolve(addressOf(address), bytes);
}

Result<std::byte*> locateWord(const CUstreamBatchMemOpParams& request) {
  switch (request.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      HEDDLE_TRY(checkFlags(request.waitValue.flags, CU_STREAM_WAIT_VALUE_NOR | CU_STREAM_WAIT_VALUE_FLUSH));
      return locateWord(request.waitValue.address, request.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ? 4 : 8);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      HEDDLE_TRY(checkFlags(request.writeValue.flags, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER));
      return locateWord(request.writeValue.address, request.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 ? 4 : 8);
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
    case CU_STREAM_MEM_OP_BARRIER:
      return static_cast<std::byte*>(nullptr);
  }
  return invalidValue("there is no such memory operation");
}

void enqueueHostCall(device::Queue& queue, CUDA_HOST_NODE_PARAMS request) {
  queue.callBack([request](const Status& status) {
    if (!status) return;
    const ScopedFlag inCallback(HostThread::current().isInCallback);
    request.fn(request.userData);
  });
}

}  // namespace

CUgraphNodeType typeOf(const Operation& operation) {
  return std::visit([](const auto& held) { return held.kType; }, operation);
}

void keepAttributes(Operation& next, const Operation& old) {
  auto* kernel = std::get_if<KernelCall>(&next);
  if (kernel == nullptr) return;
  kernel->attributes = std::get<KernelCall>(old).attributes;
  kernel->shape.cooperative = std::get<KernelCall>(old).shape.cooperative;
  kernel->shape.cluster = std::get<KernelCall>(old).shape.cluster;
}

Result<HostCall> makeHostCall(const CUDA_HOST_NODE_PARAMS& request) {
  if (request.fn == nullptr) return nullArgument("the host function");
  return HostCall{request};
}

Result<WordOperations> makeWordOperations(CUcontext context, std::span<const CUstreamBatchMemOpParams> requests) {
  constexpr size_t kMaxRequests = 256;
  if (requests.data() == nullptr || requests.empty() || requests.size() >= kMaxRequests) {
    return invalidValue("a batch has from 1 to 255 memory operations");
  }
  WordOperations batch{context, {requests.begin(), requests.end()}, {}};
  for (const CUstreamBatchMemOpParams& request : requests) {
    HEDDLE_LET(word, locateWord(request));
    batch.words.push_back(word);
  }
  return batch;
}

Status enqueue(const Operation& operation, device::Queue& queue) {
  if (const auto* kernel = std::get_if<KernelCall>(&operation)) {
    return queue.launch(kernel->function->code(), kernel->shape, {.packed = kernel->arguments->bytes});
  }
  if (const auto* transfer = std::get_if<Transfer>(&operation)) queue.copy(transfer->copy);
  if (const auto* memset = std::get_if<Memset>(&operation)) queue.fill(memset->fill);
  if (const auto* call = std::get_if<HostCall>(&operation)) enqueueHostCall(queue, call->request);
  if (const auto* call = std::get_if<LibraryCall>(&operation)) HostTask::enqueue(call->task, queue);
  return {};
}

Status enqueue(const Operation& operation, device::Stream& stream) {
  if (const auto* record = std::get_if<EventRecord>(&operation)) record->event->record(stream);
  if (const auto* wait = std::get_if<EventWait>(&operation)) wait->event->holdBack(stream);
  if (const auto* batch = std::get_if<WordOperations>(&operation)) {
    for (size_t i = 0; i < batch->requests.size(); ++i) enqueueWord(stream, batch->requests[i], batch->words[i]);
  }
  if (const auto* allocation = std::get_if<GraphAllocation>(&operation)) return allocation->memory->beginUse(stream);
  if (const auto* free = std::get_if<GraphFree>(&operation)) return free->memory->endUse(&stream);
  return enqueue(operation, static_cast<device::Queue&>(stream));
}

}  // namespace heddle::driver
