// From the parameters of each type of node to what the node does.
#pragma once

#include "api/driver/graph/graph.h"

namespace heddle::driver {

Result<Work> kernelWork(const CUDA_KERNEL_NODE_PARAMS* request);
Result<Work> copyWork(const CUDA_MEMCPY3D* request);
Result<Work> memsetWork(const CUDA_MEMSET_NODE_PARAMS* request);
Result<Work> hostWork(const CUDA_HOST_NODE_PARAMS* request);
Result<Work> recordWork(CUevent event);
Result<Work> waitWork(CUevent event);
Result<Work> wordWork(const CUDA_BATCH_MEM_OP_NODE_PARAMS* request);
/// Of a copy of the graph.
Result<Work> childWork(CUgraph child);
/// Fills in the address.
Result<Work> allocationWork(CUDA_MEM_ALLOC_NODE_PARAMS* request, const Graph& graph,
                            std::span<const CUgraphNode> after);
Result<Work> freeWork(CUdeviceptr address);

/// `graph` is the one that a new node is for, and null when a node's parameters change.
Result<Work> anyWork(CUgraphNodeParams* request, const Graph* graph, std::span<const CUgraphNode> after = {});

}  // namespace heddle::driver
