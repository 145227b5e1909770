#include <fmt/format.h>

#include "api/driver/code/module.h"
#include "api/driver/graph/graph.h"
#include "api/driver/graph/graph_memory.h"

namespace heddle::driver {
namespace {

/// In the order of CUgraphNodeType.
constexpr const char* kTypeNames[] = {
    "KERNEL",       "MEMCPY",         "MEMSET",       "HOST",      "GRAPH",    "EMPTY",        "EVENT_WAIT",
    "EVENT_RECORD", "EXT_SEM_SIGNAL", "EXT_SEM_WAIT", "MEM_ALLOC", "MEM_FREE", "BATCH_MEM_OP", "CONDITIONAL",
};

std::string details(const Operation& operation) {
  if (const auto* kernel = std::get_if<KernelCall>(&operation)) {
    const auto [grid, block] = std::pair(kernel->shape.grid, kernel->shape.block);
    return fmt::format("\\n<<<({},{},{}),({},{},{}),{}>>>", grid.x, grid.y, grid.z, block.x, block.y, block.z,
                       kernel->shape.dynamicSharedBytes);
  }
  if (const auto* transfer = std::get_if<Transfer>(&operation)) {
    const device::Box& box = transfer->copy.box;
    return fmt::format("\\n{} bytes", box.rowBytes * box.height * box.depth);
  }
  if (const auto* memset = std::get_if<Memset>(&operation)) {
    const CUDA_MEMSET_NODE_PARAMS& request = memset->request;
    return fmt::format("\\n{} x {:#x} at {:#x}", request.width * request.height, request.value, request.dst);
  }
  if (const auto* allocation = std::get_if<GraphAllocation>(&operation)) {
    return fmt::format("\\n{} bytes at {:#x}", allocation->request.bytesize, allocation->request.dptr);
  }
  return {};
}

std::string label(const Node& node, unsigned flags) {
  const Operation& operation = node.work.operation;
  std::string text = kTypeNames[typeOf(operation)];
  if (const auto* kernel = std::get_if<KernelCall>(&operation)) text += "\\n" + kernel->function->code().facts().name;
  if ((flags & ~CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES) != 0) text += details(operation);
  if ((flags & CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES) != 0) text += fmt::format("\\n{}", fmt::ptr(node.handle()));
  return text;
}

void printCluster(const Graph& graph, unsigned flags, unsigned& graphCount, std::string& text) {
  const unsigned number = ++graphCount;
  std::map<const Node*, std::string> names;
  text += fmt::format("subgraph cluster_{0} {{\nlabel=\"graph_{0}\";\n", number);
  for (const auto& node : graph.nodes()) {
    const std::string name = fmt::format("graph_{}_node_{}", number, names.size());
    names[node.get()] = name;
    text += fmt::format("\"{}\" [shape=box, label=\"{}\"];\n", name, label(*node, flags));
    for (const auto& body : node->work.bodies) printCluster(*body, flags, graphCount, text);
  }
  for (const auto& node : graph.nodes()) {
    for (const Dependency& dependency : node->dependencies) {
      text += fmt::format("\"{}\" -> \"{}\";\n", names[dependency.node], names[node.get()]);
    }
  }
  text += "}\n";
}

}  // namespace

std::string dotText(const Graph& graph, unsigned flags) {
  std::string text = "digraph dot {\n";
  unsigned graphCount = 0;
  printCluster(graph, flags, graphCount, text);
  return text + "}\n";
}

}  // namespace heddle::driver
