// Which changes an executable graph takes, as a whole and node by node, and how an update pairs the nodes
#include <functional>

#include "probe.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__global__ void store(int* place, int digit) { *place = digit; }
void onHost(void*) {}
void alsoOnHost(void*) {}

char *onDevice, *pinned, *unified, pageable[4096];
cudaArray_t array;
int* words;

struct Builder {
  using Nodes = std::vector<cudaGraphNode_t>;
  Builder() { cudaGraphCreate(&graph, 0); }

  cudaGraphNode_t kept(cudaError_t error) {
    if (error != cudaSuccess) std::printf("adding a node: %s\n", cudaGetErrorName(error));
    nodes.push_back(last);
    return last;
  }
  cudaGraphNode_t kernel(int digit = 1, Nodes after = {}, void (*function)(int*, int) = store, int* place = words) {
    void* arguments[] = {&place, &digit};
    const cudaKernelNodeParams request = {reinterpret_cast<void*>(function), 1, 1, 0, arguments, nullptr};
    return kept(cudaGraphAddKernelNode(&last, graph, after.data(), after.size(), &request));
  }
  void kernelWith(cudaLaunchAttributeID id, int number) {
    cudaLaunchAttributeValue value = {};
    value.priority = number;
    cudaGraphKernelNodeSetAttribute(kernel(), id, &value);
  }
  cudaGraphNode_t empty(Nodes after = {}) {
    return kept(cudaGraphAddEmptyNode(&last, graph, after.data(), after.size()));
  }
  cudaGraphNode_t fill(cudaMemsetParams request, Nodes after = {}) {
    return kept(cudaGraphAddMemsetNode(&last, graph, after.data(), after.size(), &request));
  }
  void copy(cudaMemcpy3DParms request) { kept(cudaGraphAddMemcpyNode(&last, graph, nullptr, 0, &request)); }
  void host(cudaHostFn_t function) {
    const cudaHostNodeParams request = {function, nullptr};
    kept(cudaGraphAddHostNode(&last, graph, nullptr, 0, &request));
  }
  void child(const std::function<void(Builder&)>& build) {
    Builder inner;
    build(inner);
    kept(cudaGraphAddChildGraphNode(&last, graph, nullptr, 0, inner.graph));
  }
  void allocation(size_t bytes) {
    cudaMemAllocNodeParams request = {};
    request.poolProps.allocType = cudaMemAllocationTypePinned;
    request.poolProps.location.type = cudaMemLocationTypeDevice;
    request.bytesize = bytes;
    const cudaGraphNode_t first = kept(cudaGraphAddMemAllocNode(&last, graph, nullptr, 0, &request));
    kept(cudaGraphAddMemFreeNode(&last, graph, &first, 1, request.dptr));
  }
  void edge(int from, int to) { cudaGraphAddDependencies(graph, &nodes[from], &nodes[to], nullptr, 1); }
  int indexOf(cudaGraphNode_t node) const {
    return node == nullptr ? -1 : int(std::find(nodes.begin(), nodes.end(), node) - nodes.begin());
  }

  cudaGraph_t graph;
  cudaGraphNode_t last = nullptr;
  Nodes nodes;
};

using Build = std::function<void(Builder&)>;

cudaGraphExec_t update(const char* title, const Build& before, const Build& after, unsigned long long flags = 0) {
  Builder old, next;
  before(old);
  after(next);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, old.graph, flags);
  cudaGraphExecUpdateResultInfo info = {};
  const cudaError_t error = cudaGraphExecUpdate(executable, next.graph, &info);
  std::printf("%s: %d, result %d, node %d, from %d\n", title, error, info.result, next.indexOf(info.errorNode),
              next.indexOf(info.errorFromNode));
  cudaGetLastError();
  return executable;
}

#define BUILD(...) [&](Builder& g) { __VA_ARGS__; }

cudaMemsetParams line(size_t width, unsigned unit = 1, char* to = onDevice) { return {to, 0, 1, unit, width, 1}; }
cudaMemsetParams plane(size_t width, size_t height, size_t pitch = 64, unsigned unit = 1, char* to = onDevice,
                       unsigned value = 1) {
  return {to, pitch, value, unit, width, height};
}

cudaMemcpy3DParms box(char* to, char* from, size_t width, size_t height = 1, size_t pitch = 64) {
  cudaMemcpy3DParms request = {};
  request.srcPtr = make_cudaPitchedPtr(from, height == 1 ? width : pitch, width, height);
  request.dstPtr = make_cudaPitchedPtr(to, height == 1 ? width : pitch, width, height);
  if (to == nullptr) request.dstArray = array;
  request.extent = make_cudaExtent(width, height, 1);
  request.kind = cudaMemcpyDefault;
  return request;
}

void bothWays(const char* title, cudaMemsetParams before, cudaMemsetParams after) {
  update(title, BUILD(g.fill(before)), BUILD(g.fill(after)));
  Builder g;
  cudaGraphExec_t executable;
  g.fill(before);
  cudaGraphInstantiate(&executable, g.graph);
  showAnswer("  by itself", cudaGraphExecMemsetNodeSetParams(executable, g.last, &after));
}

void bothWays(const char* title, cudaMemcpy3DParms before, cudaMemcpy3DParms after) {
  update(title, BUILD(g.copy(before)), BUILD(g.copy(after)));
  Builder g;
  cudaGraphExec_t executable;
  g.copy(before);
  cudaGraphInstantiate(&executable, g.graph);
  showAnswer("  by itself", cudaGraphExecMemcpyNodeSetParams(executable, g.last, &after));
}

void parameters() {
  const auto cooperative = cudaLaunchAttributeCooperative, priority = cudaLaunchAttributePriority;
  update("another function", BUILD(g.kernel()), BUILD(g.kernel(2, {}, append)));
  update("plain to cooperative", BUILD(g.kernel()), BUILD(g.kernelWith(cooperative, 1)));
  update("cooperative to plain", BUILD(g.kernelWith(cooperative, 1)), BUILD(g.kernel()));
  update("another priority", BUILD(g.kernel()), BUILD(g.kernelWith(priority, -2)));
  update("a priority that counts", BUILD(g.kernel()), BUILD(g.kernelWith(priority, -2)),
         cudaGraphInstantiateFlagUseNodePriority);
  update("another host function", BUILD(g.host(onHost)), BUILD(g.host(alsoOnHost)));
  update("another allocation", BUILD(g.allocation(256)), BUILD(g.allocation(4096)));

  bothWays("a longer memset", line(16), line(2048));
  bothWays("a memset of words", line(16), line(16, 4));
  bothWays("a memset of pinned memory", line(16), line(16, 1, pinned));
  bothWays("a memset of managed memory", line(16), line(16, 1, unified));
  bothWays("a line to a plane", line(16), plane(16, 4));
  bothWays("a plane to a line", plane(16, 4), line(16));
  bothWays("a plane elsewhere, of another value", plane(16, 4), plane(16, 4, 64, 1, onDevice + 512, 2));
  bothWays("a wider plane", plane(16, 4), plane(32, 4));
  bothWays("a higher plane", plane(16, 4), plane(16, 8));
  bothWays("a plane of another pitch", plane(16, 4), plane(16, 4, 128));
  bothWays("a plane of words", plane(16, 4), plane(16, 4, 64, 4));

  char* const far = onDevice + 2048;
  bothWays("a longer copy", box(onDevice, far, 16), box(onDevice, far, 1024));
  bothWays("from the device to from pinned", box(onDevice, far, 16), box(onDevice, pinned, 16));
  bothWays("from the device to from pageable", box(onDevice, far, 16), box(onDevice, pageable, 16));
  bothWays("from the device to from managed", box(onDevice, far, 16), box(onDevice, unified, 16));
  bothWays("from pinned to from pageable", box(onDevice, pinned, 16), box(onDevice, pageable, 16));
  bothWays("from pinned to from managed", box(onDevice, pinned, 16), box(onDevice, unified, 16));
  bothWays("from pageable to the same", box(onDevice, pageable, 16), box(onDevice, pageable + 16, 32));
  bothWays("the other direction", box(onDevice, pinned, 16), box(pinned, onDevice, 16));
  bothWays("to an array", box(onDevice, far, 16), box(nullptr, far, 16));
  bothWays("to an array both times", box(nullptr, far, 16), box(nullptr, onDevice, 16));
  bothWays("a line to rows", box(onDevice, far, 16), box(onDevice, far, 16, 4));
  bothWays("rows to a line", box(onDevice, far, 16, 4), box(onDevice, far, 16));
  bothWays("the same rows", box(onDevice, far, 16, 4), box(onDevice, far, 16, 4));
  bothWays("rows elsewhere", box(onDevice, far, 16, 4), box(onDevice + 512, far, 16, 4));
  bothWays("wider rows", box(onDevice, far, 16, 4), box(onDevice, far, 32, 4));
  cudaMemcpy3DParms named = box(onDevice, far, 16);
  named.kind = cudaMemcpyDeviceToDevice;
  bothWays("the same copy with its kind named", box(onDevice, far, 16), named);
}

void shapes() {
  const Build chain = BUILD(g.kernel(3, {g.kernel(2, {g.kernel()})}));
  update("another type", chain, BUILD(g.kernel(3, {g.empty({g.kernel()})})));
  update("a node more", chain, BUILD(chain(g); g.kernel()));
  update("a node less", chain, BUILD(g.kernel(2, {g.kernel()})));
  update("an edge more", chain, BUILD(chain(g); g.edge(0, 2)));
  update("an edge less", chain, BUILD(g.kernel(2, {g.kernel()}); g.kernel()));
  update("an edge moved", chain, BUILD(g.kernel(2, {g.kernel()}); g.kernel(3, {g.nodes[0]})));
  update("a chain made backwards", chain, BUILD(g.kernel(); g.kernel(); g.kernel(); g.edge(2, 1); g.edge(1, 0)));
  update("two roots in the other order", BUILD(g.kernel(); g.fill(line(16))), BUILD(g.fill(line(16)); g.kernel()));

  const Build fork = BUILD(g.empty(); g.kernel(1, {g.nodes[0]}); g.fill(line(16), {g.nodes[0]}));
  const Build swapped = BUILD(g.empty(); g.fill(line(16), {g.nodes[0]}); g.kernel(1, {g.nodes[0]}));
  update("a fork in the other order", fork, swapped);
  update("a fork with its edges in the other order", fork,
         BUILD(g.empty(); g.kernel(); g.fill(line(16)); g.edge(0, 2); g.edge(0, 1)));
  update("a fork with its nodes in the other order", fork,
         BUILD(g.empty(); g.fill(line(16)); g.kernel(); g.edge(0, 2); g.edge(0, 1)));
  const Build join = BUILD(fork(g); g.empty({g.nodes[1], g.nodes[2]}));
  update("a diamond in the other order", join, BUILD(swapped(g); g.empty({g.nodes[2], g.nodes[1]})));
  update("a join in the other order", join, BUILD(fork(g); g.empty({g.nodes[2], g.nodes[1]})));
  update("a diamond with its edge moved", BUILD(join(g); g.empty({g.nodes[3], g.nodes[1]})),
         BUILD(join(g); g.empty({g.nodes[3], g.nodes[2]})));
  update("two chains, interleaved", BUILD(g.kernel(2, {g.kernel()}); g.kernel(4, {g.kernel()})),
         BUILD(g.kernel(); g.kernel(); g.kernel(2, {g.nodes[0]}); g.kernel(4, {g.nodes[1]})));
  update("a child with other arguments", BUILD(g.child(BUILD(g.kernel(1)))), BUILD(g.child(BUILD(g.kernel(2)))));
  update("a child of another type", BUILD(g.child(BUILD(g.kernel()))), BUILD(g.child(BUILD(g.empty()))));
  update("a child of another shape", BUILD(g.child(BUILD(g.kernel()))), BUILD(g.child(chain)));
  update("two empty graphs", BUILD((void)g), BUILD((void)g));

  *words = 0;
  const cudaGraphExec_t executable = update(
      "the work of a chain made backwards", chain,
      BUILD(g.kernel(4, {}, append); g.kernel(5, {}, append); g.kernel(6, {}, append); g.edge(2, 1); g.edge(1, 0)));
  cudaGraphLaunch(executable, nullptr);
  showValues("it ran", words, 1);
}

void nodes() {
  Builder g, other;
  const cudaGraphNode_t kernel = g.kernel(), empty = g.empty(), fill = g.fill(line(16));
  g.copy(box(onDevice, pinned, 16));
  const cudaGraphNode_t copy = g.last;
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, g.graph);
  cudaKernelNodeParams launch;
  cudaGraphKernelNodeGetParams(kernel, &launch);
  SHOW(cudaGraphExecKernelNodeSetParams(executable, other.kernel(), &launch));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, g.kernel(), &launch));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, fill, &launch));
  launch.blockDim = 2000;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  SHOW(cudaGraphAddKernelNode(&other.last, other.graph, nullptr, 0, &launch));
  SHOW(cudaGraphNodeSetEnabled(executable, empty, 0));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, onDevice, pinned, 0, cudaMemcpyDefault));
  cudaMemsetParams request = line(0);
  SHOW(cudaGraphExecMemsetNodeSetParams(executable, fill, &request));
  SHOW(cudaGraphAddMemsetNode(&other.last, other.graph, nullptr, 0, &request));
  request = plane(16, 1, 64, 1, onDevice, 0x1234);
  SHOW(cudaGraphAddMemsetNode(&other.last, other.graph, nullptr, 0, &request));
  request = plane(16, 1, 64, 2, onDevice, 0x12345);
  SHOW(cudaGraphAddMemsetNode(&other.last, other.graph, nullptr, 0, &request));
  request = line(16, 1, pageable);
  SHOW(cudaGraphAddMemsetNode(&other.last, other.graph, nullptr, 0, &request));
  SHOW(cudaGraphAddMemcpyNode1D(&other.last, other.graph, nullptr, 0, onDevice, pinned, 0, cudaMemcpyDefault));
  SHOW(cudaGraphInstantiate(&executable, g.graph, cudaGraphInstantiateFlagUpload));
  SHOW(cudaGraphInstantiate(&executable, g.graph, 1 << 10));
}

int main() {
  onDevice = device<char>(4096);
  unified = managed<char>(4096);
  words = managed<int>(4);
  cudaMallocHost(&pinned, 4096);
  const cudaChannelFormatDesc bytes = cudaCreateChannelDesc<char>();
  cudaMallocArray(&array, &bytes, 64, 8);
  parameters();
  shapes();
  nodes();
}
