// A piece of work, checked and ready: what a stream takes, and what a graph's node holds.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "api/driver/core/errors.h"
#include "device/queue/stream.h"

namespace heddle::driver {

class Event;
class Function;
class Graph;
class GraphMemory;
class HostTask;
struct Condition;

using LaunchAttributes = std::map<CUlaunchAttributeID, CUlaunchAttributeValue>;

/// A kernel's arguments, in both of the API's forms.
struct ArgumentBlock {
  std::vector<std::byte> bytes;
  std::vector<void*> pointers;  ///< Into `bytes`.
};

struct Nothing {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_EMPTY;
};

struct KernelCall {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_KERNEL;
  std::shared_ptr<Function> function;
  device::LaunchShape shape;
  std::shared_ptr<ArgumentBlock> arguments;
  LaunchAttributes attributes;
};

struct Transfer {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_MEMCPY;
  CUDA_MEMCPY3D request;
  device::Copy copy;
};

struct Memset {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_MEMSET;
  CUDA_MEMSET_NODE_PARAMS request;
  device::Fill fill;
};

struct HostCall {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_HOST;
  CUDA_HOST_NODE_PARAMS request;
};

/// A library's routine, from the extension table.
struct LibraryCall {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_HOST;
  std::shared_ptr<const HostTask> task;
};

struct EventRecord {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_EVENT_RECORD;
  std::shared_ptr<Event> event;
};

struct EventWait {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_WAIT_EVENT;
  std::shared_ptr<Event> event;
};

/// Writes to words of memory, and waits for their values.
struct WordOperations {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
  CUcontext context;
  std::vector<CUstreamBatchMemOpParams> requests;
  std::vector<std::byte*> words;  ///< One for each request; null for a barrier.
};

struct GraphAllocation {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_MEM_ALLOC;
  std::shared_ptr<GraphMemory> memory;
  CUDA_MEM_ALLOC_NODE_PARAMS request;                      ///< With the address filled in.
  std::shared_ptr<std::vector<CUmemAccessDesc>> accesses;  ///< What `request` points to.
};

struct GraphFree {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_MEM_FREE;
  std::shared_ptr<GraphMemory> memory;
};

/// The node holds the graph.
struct ChildGraph {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_GRAPH;
};

/// The node holds the bodies.
struct Conditional {
  static constexpr auto kType = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  CUgraphConditionalNodeType form;
  std::shared_ptr<Condition> condition;
};

using Operation = std::variant<Nothing, KernelCall, Transfer, Memset, HostCall, LibraryCall, EventRecord, EventWait,
                               WordOperations, GraphAllocation, GraphFree, ChildGraph, Conditional>;

CUgraphNodeType typeOf(const Operation& operation);

/// New parameters for a kernel node leave its attributes as they were.
void keepAttributes(Operation& next, const Operation& old);

Result<HostCall> makeHostCall(const CUDA_HOST_NODE_PARAMS& request);
Result<WordOperations> makeWordOperations(CUcontext context, std::span<const CUstreamBatchMemOpParams> requests);

/// Queues anything but the graphs inside a node, which are an executable graph's business.
Status enqueue(const Operation& operation, device::Stream& stream);
/// The same for the kinds that may stand in the body of a conditional node.
Status enqueue(const Operation& operation, device::Queue& queue);

}  // namespace heddle::driver
