// Graphs and the rules of capture, through the driver API.
// link: -lcuda
#include <atomic>
#include <thread>

#include "driver_check.h"

__global__ void countDown(int* left, cudaGraphConditionalHandle loop) { cudaGraphSetConditional(loop, --*left > 0); }

CUfunction add;

CUgraph newGraph() {
  CUgraph graph = nullptr;
  CHECK_OK(cuGraphCreate(&graph, 0));
  return graph;
}

CUgraphExec instantiate(CUgraph graph, unsigned long long flags = 0) {
  CUgraphExec executable = nullptr;
  CHECK_OK(cuGraphInstantiateWithFlags(&executable, graph, flags));
  return executable;
}

/// The parameters of a node that calls `add`.
struct Adding {
  Adding(CUdeviceptr words, int amount) : words(words), amount(amount) {}

  CUdeviceptr words;
  int amount;
  void* arguments[2] = {&words, &amount};
  CUDA_KERNEL_NODE_PARAMS parameters = {add, 1, 1, 1, 4, 1, 1, 0, arguments};
};

CUgraphNode addNode(CUgraph graph, CUdeviceptr words, int amount, std::vector<CUgraphNode> after = {}) {
  CUgraphNode node = nullptr;
  const Adding adding(words, amount);
  CHECK_OK(cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &adding.parameters));
  return node;
}

void edgesDecideTheOrder() {
  const CUdeviceptr words = zeroedWords();
  CUgraph graph = newGraph();
  const CUDA_MEMSET_NODE_PARAMS fill = {words, 0, 100, 4, 4, 1};
  CUcontext context;
  CUgraphNode later = addNode(graph, words, 1), earlier, twin;
  CHECK_OK(cuCtxGetCurrent(&context));
  CHECK_OK(cuGraphAddMemsetNode(&earlier, graph, nullptr, 0, &fill, context));
  CHECK_OK(cuGraphAddDependencies(graph, &earlier, &later, nullptr, 1));
  CHECK_FAILS(INVALID_VALUE, cuGraphAddDependencies(graph, &earlier, &later, nullptr, 1));

  CUgraph clone;
  CUDA_KERNEL_NODE_PARAMS kept;
  CHECK_OK(cuGraphClone(&clone, graph));
  CHECK_OK(cuGraphNodeFindInClone(&twin, later, clone));
  CHECK_OK(cuGraphKernelNodeGetParams(twin, &kept));
  CHECK_EQ(*static_cast<int*>(kept.kernelParams[1]), 1);
  CHECK_OK(cuGraphLaunch(instantiate(clone), nullptr));
  CHECK_EQ(wordAt(words), 101);

  CUgraphExec cyclic;
  CHECK_OK(cuGraphAddDependencies(graph, &later, &earlier, nullptr, 1));
  CHECK_FAILS(INVALID_VALUE, cuGraphInstantiateWithFlags(&cyclic, graph, 0));
  size_t edges = 9;
  CHECK_OK(cuGraphDestroyNode(earlier));
  CHECK_OK(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  CHECK_EQ(edges, 0);
}

void anExecutableChangesAlone() {
  const CUdeviceptr words = zeroedWords();
  CUgraph graph = newGraph(), child = newGraph(), sameShape = newGraph();
  CUgraphNode first = addNode(graph, words, 1), inner;
  addNode(child, words, 10);
  CHECK_OK(cuGraphAddChildGraphNode(&inner, graph, &first, 1, child));
  CUgraphExec executable = instantiate(graph);
  const auto sumAfterLaunch = [&] {
    CHECK_OK(cuMemsetD32(words, 0, 4));
    CHECK_OK(cuGraphLaunch(executable, nullptr));
    return wordAt(words);
  };
  const Adding two(words, 2), three(words, 3);
  CHECK_OK(cuGraphKernelNodeSetParams(first, &two.parameters));
  CHECK_EQ(sumAfterLaunch(), 11);
  CHECK_OK(cuGraphExecKernelNodeSetParams(executable, first, &three.parameters));
  CHECK_EQ(sumAfterLaunch(), 13);
  CHECK_OK(cuGraphNodeSetEnabled(executable, first, 0));
  CHECK_EQ(sumAfterLaunch(), 10);
  CHECK_OK(cuGraphNodeSetEnabled(executable, first, 1));

  CUgraphExecUpdateResultInfo info;
  CUgraphNode other = addNode(sameShape, words, 5);
  CHECK_FAILS(GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate(executable, sameShape, &info));
  CHECK_EQ(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
  CHECK_OK(cuGraphAddChildGraphNode(&inner, sameShape, &other, 1, child));
  CHECK_OK(cuGraphExecUpdate(executable, sameShape, &info));
  CHECK_EQ(sumAfterLaunch(), 15);
}

/// `misuse` gets a stream that is capturing, and must spoil the capture.
template <class Misuse>
void checkSpoils(const Misuse& misuse) {
  CUstream stream = newStream();
  CUgraph graph = nullptr;
  CUstreamCaptureStatus status;
  CHECK_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  misuse(stream);
  CHECK_OK(cuStreamIsCapturing(stream, &status));
  CHECK_EQ(status, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
  CHECK_FAILS(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &graph));
  CHECK(graph == nullptr);
  CHECK_OK(cuStreamSynchronize(stream));
}

void captureHasRules() {
  const CUdeviceptr words = zeroedWords();
  CUstream stream = newStream(), side = newStream();
  CUevent outside = newEvent(), inside = newEvent();
  CUdeviceptr address;
  CUgraph graph;
  CHECK_OK(cuEventRecord(outside, side));
  checkSpoils([](CUstream s) { CHECK_FAILS(STREAM_CAPTURE_UNSUPPORTED, cuStreamSynchronize(s)); });
  checkSpoils([](CUstream) { CHECK_FAILS(STREAM_CAPTURE_UNSUPPORTED, cuCtxSynchronize()); });
  checkSpoils([&](CUstream) { CHECK_FAILS(STREAM_CAPTURE_UNSUPPORTED, cuMemAlloc(&address, 4)); });
  checkSpoils([&](CUstream) { CHECK_FAILS(STREAM_CAPTURE_IMPLICIT, launchAdd(add, words, 1)); });
  checkSpoils([&](CUstream s) { CHECK_FAILS(STREAM_CAPTURE_ISOLATION, cuStreamWaitEvent(s, outside, 0)); });
  checkSpoils([&](CUstream s) {
    CHECK_OK(cuEventRecord(inside, s));
    CHECK_FAILS(CAPTURED_EVENT, cuEventQuery(inside));
  });
  CHECK_FAILS(STREAM_CAPTURE_UNSUPPORTED, cuStreamBeginCapture(CU_STREAM_LEGACY, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CHECK_FAILS(ILLEGAL_STATE, cuStreamEndCapture(stream, &graph));

  CHECK_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  CHECK_OK(cuMemAlloc(&address, 4));
  CHECK_OK(cuEventRecord(inside, stream));
  CHECK_OK(cuStreamWaitEvent(side, inside, 0));
  CHECK_OK(launchAdd(add, words, 1, side));
  CHECK_FAILS(STREAM_CAPTURE_UNJOINED, cuStreamEndCapture(stream, &graph));
  CHECK_EQ(wordAt(words), 0);
}

void aGraphAllocates() {
  CUstream stream = newStream();
  CUdeviceptr words = 0;
  CUgraph graph, clone;
  CHECK_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CHECK_OK(cuMemAllocAsync(&words, 16, stream));
  CHECK_OK(cuMemsetD32Async(words, 7, 4, stream));
  CHECK_OK(cuStreamEndCapture(stream, &graph));
  CHECK_FAILS(NOT_SUPPORTED, cuGraphClone(&clone, graph));
  CUgraphExec executable = instantiate(graph);
  CHECK_OK(cuGraphLaunch(executable, stream));
  CHECK_FAILS(INVALID_VALUE, cuGraphLaunch(executable, stream));
  CHECK_OK(cuMemFreeAsync(words, stream));
  CHECK_OK(cuGraphLaunch(executable, stream));
  CHECK_OK(cuGraphExecDestroy(executable));
  CHECK_OK(cuGraphDestroy(graph));
  CHECK_EQ(wordAt(words), 7);
  CHECK_OK(cuMemFree(words));
}

/// A graph of one conditional node. `fill` gets the handle and the bodies.
template <class Fill>
void runConditional(CUgraphConditionalNodeType type, unsigned bodies, unsigned value, const Fill& fill) {
  CUgraph graph = newGraph();
  CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  CUDA_CONDITIONAL_NODE_PARAMS& conditional = parameters.conditional;
  CUgraphNode node;
  conditional.type = type, conditional.size = bodies;
  CHECK_OK(cuCtxGetCurrent(&conditional.ctx));
  CHECK_OK(
      cuGraphConditionalHandleCreate(&conditional.handle, graph, conditional.ctx, value, CU_GRAPH_COND_ASSIGN_DEFAULT));
  CHECK_OK(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
  fill(conditional.handle, conditional.phGraph_out);
  CUgraphExec executable = instantiate(graph);
  CHECK_OK(cuGraphLaunch(executable, nullptr));
  CHECK_OK(cuGraphExecDestroy(executable));
  CHECK_OK(cuGraphDestroy(graph));
}

void conditionsChooseAndLoop() {
  const CUdeviceptr words = zeroedWords(), left = zeroedWords();
  const auto twoBodies = [&](CUgraphConditionalHandle, CUgraph* bodies) {
    addNode(bodies[0], words, 1);
    addNode(bodies[1], words, 10);
  };
  runConditional(CU_GRAPH_COND_TYPE_IF, 2, 0, twoBodies);
  CHECK_EQ(wordAt(words), 10);
  runConditional(CU_GRAPH_COND_TYPE_SWITCH, 2, 0, twoBodies);
  runConditional(CU_GRAPH_COND_TYPE_SWITCH, 2, 2, twoBodies);
  CHECK_EQ(wordAt(words), 11);
  CHECK_OK(cuMemsetD32(left, 5, 1));
  runConditional(CU_GRAPH_COND_TYPE_WHILE, 1, 1, [&](CUgraphConditionalHandle loop, CUgraph* bodies) {
    CUstream stream = newStream();
    CHECK_OK(cuStreamBeginCaptureToGraph(stream, bodies[0], nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_RELAXED));
    CHECK_OK(launchAdd(add, words, 100, stream));
    countDown<<<1, 1, 0, stream>>>(reinterpret_cast<int*>(left), loop);
    CHECK_OK(cuStreamEndCapture(stream, nullptr));
  });
  CHECK_EQ(wordAt(words), 511);
}

void anExecutableKeepsUserObjects() {
  static std::atomic<int> ends = 0;
  CUgraph graph = newGraph();
  CUuserObject object;
  CHECK_OK(cuUserObjectCreate(&object, &ends, [](void*) { ++ends; }, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  CHECK_OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  CUgraphExec executable = instantiate(graph);
  CHECK_OK(cuGraphDestroy(graph));
  CHECK_EQ(ends, 0);
  CHECK_OK(cuGraphExecDestroy(executable));
  while (ends == 0) std::this_thread::yield();  // A GPU's driver calls the destructor from a thread of its own.
}

int main() {
  add = startDriver();
  edgesDecideTheOrder();
  anExecutableChangesAlone();
  captureHasRules();
  aGraphAllocates();
  conditionsChooseAndLoop();
  anExecutableKeepsUserObjects();
  return finish();
}
