// The driver API: look-up by version, contexts, modules and the linker
// link: -lcuda
#include <cuda.h>

#include "probe.h"

const char* head = ".version 8.0\n.target sm_90\n.address_size 64\n";
CUresult load(const char* top, const char* body) {
  char text[2000];
  snprintf(text, sizeof text, "%s%s", top, body);
  CUmodule m;
  return cuModuleLoadData(&m, text);
}
void look(const char* name, int version) {
  void* f = nullptr;
  CUdriverProcAddressQueryResult q = (CUdriverProcAddressQueryResult)9;
  int r = cuGetProcAddress(name, &f, version, 0, &q);
  printf("%s at %d -> %d, found %d, status %d\n", name, version, r, f != nullptr, (int)q);
}
int main() {
  int n;
  SHOW(cuDeviceGetCount(&n));
  SHOW(cuInit(0));
  look("cuMemAlloc", 13000);
  look("cuMemAlloc", 99000);
  look("cuMemAlloc", 3000);
  look("cuMemAlloc_v2", 13000);
  look("cuGraphLaunch", 9000);
  look("cuNothing", 13000);
  look("cuTensorMapEncodeTiled", 12000);
  void* f;
  cudaDriverEntryPointQueryResult q;
  SHOW(cudaGetDriverEntryPointByVersion("cuMemAlloc", &f, 99000, 0, &q));
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &f, 13000, 0, &q));
  CUdeviceptr p;
  CUcontext c, c2;
  SHOW(cuMemAlloc(&p, 16));
  SHOW(cuCtxCreate(&c, nullptr, 0, 0));
  unsigned flags;
  cuCtxGetFlags(&flags);
  printf("flags %u\n", flags);
  SHOW(cuMemAlloc(&p, 0));
  SHOW(cuMemFree(0));
  void* h;
  SHOW(cuMemAllocHost(&h, 0));
  SHOW(cuMemFreeHost(nullptr));
  size_t pitch;
  SHOW(cuMemAllocPitch(&p, &pitch, 100, 4, 2));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
  SHOW(cuCtxSetFlags(CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD));
  cuMemAlloc(&p, 4096);
  SHOW(cuMemsetD32(p + 2, 0, 4));
  SHOW(cuMemsetD2D32(p, 18, 0, 4, 2));
  SHOW(cuMemcpyHtoD(p, &n, 0));
  SHOW(load(head, ".entry k() { ret; }"));
  SHOW(load(".version 99.0\n.target sm_90\n.address_size 64\n", ".entry k() { ret; }"));
  SHOW(load(".version 8.8\n.target sm_100\n.address_size 64\n", ".entry k() { ret; }"));
  SHOW(load(head, ".const .b8 big[70000]; .entry k() { .reg .b32 r; ld.const.u32 r, [big]; ret; }"));
  SHOW(load(head,
            ".entry k(.param .u32 i) { .shared .align 4 .b8 s[50000]; .reg .b32 r; ld.param.u32 r, [i]; st.volatile"
            ".shared.u32 [s+49000], r; ret; }"));
  SHOW(load(head, ".extern .func f(); .entry k() { call f; ret; }"));
  SHOW(load(head, ".entry k() { .reg .b32 r; .reg .b64 w; add.s32 r, w, w; ret; }"));
  SHOW(load(head, ".entry k() { .reg .f32 r; div.f32 r, r, r; ret; }"));
  SHOW(load("", "not ptx"));
  CUlinkState link;
  cuLinkCreate(0, nullptr, nullptr, &link);
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, "no-such-file.a", 0, nullptr, nullptr));
  cuLinkDestroy(link);
  char text[400];
  snprintf(text, sizeof text, "%s.visible .entry k(.param .u64 a, .param .u32 b) { ret; }", head);
  CUmodule m;
  CUfunction k;
  cuModuleLoadData(&m, text);
  cuModuleGetFunction(&k, m, "k");
  char buffer[64] = {};
  size_t bytes;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  for (size_t each : {8, 12, 16, 64}) {
    bytes = each;
    printf("%zu bytes of arguments for 12 -> %d\n", each,
           (int)cuLaunchKernel(k, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra));
  }
  SHOW(cuLaunchKernel(k, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr));
  SHOW(cuCtxCreate(&c2, nullptr, 0, 0));
  SHOW(cuLaunchKernel(k, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxDestroy(c2));
  SHOW(cuCtxSynchronize());
}
