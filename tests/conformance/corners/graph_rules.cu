// Graph rules: conditional bodies, graph memory reuse, captured attributes and edges, branches side by side
#include "probe.h"

__global__ void nothing() {}
__global__ void touch(char* p) { *p = 1; }
__global__ void waits(volatile int* flag, int* saw) {
  for (int i = 0; i < 2000000 && !*flag; ++i) __nanosleep(100);
  *saw = *flag;
}
__global__ void sets(volatile int* flag) { *flag = 1; }
void hostWork(void*) { printf("the host node ran\n"); }
int main() {
  apart("a host node in a conditional body", [] {
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    cudaGraphConditionalHandle h;
    cudaGraphConditionalHandleCreate(&h, g, 1, cudaGraphCondAssignDefault);
    cudaGraphNodeParams p = {};
    p.type = cudaGraphNodeTypeConditional;
    p.conditional.handle = h;
    p.conditional.type = cudaGraphCondTypeIf;
    p.conditional.size = 1;
    cudaGraphNode_t n, inner;
    SHOW(cudaGraphAddNode(&n, g, nullptr, nullptr, 0, &p));
    cudaHostNodeParams host = {hostWork, nullptr};
    SHOW(cudaGraphAddHostNode(&inner, p.conditional.phGraph_out[0], nullptr, 0, &host));
    cudaGraphExec_t x = nullptr;
    SHOW(cudaGraphInstantiate(&x, g));
    if (x) {
      SHOW(cudaGraphLaunch(x, 0));
      SHOW(cudaDeviceSynchronize());
    }
  });
  apart("200 times 1 GiB, each freed before the next, in one graph", [] {
    cudaStream_t s;
    cudaStreamCreate(&s);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    char *first = nullptr, *p = nullptr;
    int same = 0, failed = 0;
    for (int i = 0; i < 200; ++i) {
      if (cudaMallocAsync(&p, size_t(1) << 30, s) != cudaSuccess) {
        failed = 1;
        break;
      }
      if (i == 0)
        first = p;
      else
        same += p == first;
      touch<<<1, 1, 0, s>>>(p);
      cudaFreeAsync(p, s);
    }
    printf("an allocation failed: %d; addresses reused: %d\n", failed, same > 0);
    cudaGetLastError();
    cudaGraph_t g;
    SHOW(cudaStreamEndCapture(s, &g));
    cudaGraphExec_t x;
    SHOW(cudaGraphInstantiate(&x, g));
    SHOW(cudaGraphLaunch(x, s));
    SHOW(cudaStreamSynchronize(s));
  });
  apart("attributes of captured launches", [] {
    cudaStream_t s;
    cudaStreamCreateWithPriority(&s, 0, -2);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    nothing<<<1, 1, 0, s>>>();
    cudaLaunchAttribute a[2] = {};
    a[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    a[0].val.programmaticStreamSerializationAllowed = 1;
    a[1].id = cudaLaunchAttributePriority;
    a[1].val.priority = -3;
    cudaLaunchConfig_t c = {};
    c.gridDim = 1;
    c.blockDim = 1;
    c.stream = s;
    c.attrs = a;
    c.numAttrs = 2;
    SHOW(cudaLaunchKernelEx(&c, nothing));
    cudaGraph_t g;
    cudaStreamEndCapture(s, &g);
    cudaGraphNode_t from, to;
    cudaGraphEdgeData edge = {};
    size_t n = 1;
    SHOW(cudaGraphGetEdges(g, &from, &to, &edge, &n));
    printf("edge type %d, port %d\n", edge.type, edge.from_port);
    for (cudaGraphNode_t node : {from, to}) {
      cudaLaunchAttributeValue v = {};
      cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributePriority, &v);
      printf("priority %d\n", v.priority);
    }
  });
  apart("two root kernels, of which the first waits for the second", [] {
    int* f = device<int>(2);
    int* saw = f + 1;
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    cudaGraphNode_t a, b;
    cudaFuncAttributes fa;
    cudaFuncGetAttributes(&fa, sets);
    void* args[] = {&f, &saw};
    cudaKernelNodeParams p = {(void*)waits, 1, 1, 0, args, nullptr};
    cudaGraphAddKernelNode(&a, g, nullptr, 0, &p);
    p.func = (void*)sets;
    cudaGraphAddKernelNode(&b, g, nullptr, 0, &p);
    cudaGraphExec_t x;
    cudaGraphInstantiate(&x, g);
    SHOW(cudaGraphLaunch(x, 0));
    int h = -1;
    SHOW(cudaMemcpy(&h, saw, 4, cudaMemcpyDeviceToHost));
    printf("saw the flag: %d\n", h);
  });
  apart("structure", [] {
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    cudaGraphNode_t a, b, c;
    cudaGraphExec_t x;
    cudaGraphAddEmptyNode(&a, g, nullptr, 0);
    cudaGraphAddEmptyNode(&b, g, &a, 1);
    cudaGraphNode_t twice[] = {a, a};
    SHOW(cudaGraphAddEmptyNode(&c, g, twice, 2));
    SHOW(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&x, g));
    SHOW(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
  });
  apart("a free node that does not follow its allocation", [] {
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    cudaMemAllocNodeParams p = {};
    p.bytesize = 4096;
    p.poolProps.allocType = cudaMemAllocationTypePinned;
    p.poolProps.location.type = cudaMemLocationTypeDevice;
    cudaGraphNode_t a, f;
    SHOW(cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &p));
    SHOW(cudaGraphAddMemFreeNode(&f, g, nullptr, 0, p.dptr));
    cudaGraphExec_t x;
    SHOW(cudaGraphInstantiate(&x, g));
  });
}
