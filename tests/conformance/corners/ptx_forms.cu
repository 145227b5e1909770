// Valid PTX for sm_90 that the documents do not list as refused: constant expressions and rarer forms
// link: -lcuda
#include <cuda.h>

#include "probe.h"

void run(const char* body, const char* top = "") {
  char text[3000];
  snprintf(text, sizeof text,
           ".version 8.5\n.target sm_90\n.address_size 64\n%s\n.visible .entry k(.param .u64 out) { .reg .b64 p, l; "
           ".reg .b32 r, a<8>; .reg .b16 h; .reg .f64 d<4>; .reg .pred q;\n"
           "ld.param.u64 p, [out]; mov.b64 l, 0; mov.b32 r, 0; %s { .reg .b64 w; cvt.u64.u32 w, r; or.b64 l, l, w; } "
           "st.u64 [p], l; ret; }",
           top, body);
  static unsigned long long* o = managed<unsigned long long>(1);
  *o = 0;
  CUmodule m;
  CUfunction f;
  void* args[] = {&o};
  int e = cuModuleLoadData(&m, text);
  if (!e) e = cuModuleGetFunction(&f, m, "k");
  if (!e) e = cuLaunchKernel(f, 1, 1, 1, 32, 1, 1, 0, 0, args, nullptr);
  if (!e) e = cuCtxSynchronize();
  printf("%.90s %.60s -> %d, %llx\n", body, top, e, *o);
}
int main() {
  cudaFree(0);
  run("mov.u64 l, 0xFFFFFFFFFFFFFFFF >> 4;");
  run("mov.u64 l, -16U >> 2;");
  run("mov.u64 l, ~0 >> 60;");
  run("mov.u64 l, 0x8000000000000000 / 2;");
  run("mov.u32 r, -1 < 1U;");
  run("mov.u32 r, -7 % 3;");
  run("mov.u64 l, (.u64)-16 >> 2;");
  run("mov.f64 l, 1.0 / 4.0;");
  run("mov.f32 r, 1.5 + 1.0;");
  run("mov.u32 r, 1.5 < 2.5;");
  run("ld.global.u32 r, [v+4];", ".global .u32 v[2] = {WARP_SZ, WARP_SZ * 2};");
  run("ld.global.u32 r, [v[1]];", ".global .u32 v[2] = {5, 6};");
  run("ld.global.u32 r, v[1];", ".global .u32 v[2] = {5, 6};");
  run("mov.u32 a0, 1; ld.global.u32 r, v[a0];", ".global .u32 v[2] = {5, 6};");
  run("mov.f64 d0, 1.0; mov.f64 d1, 0d3FF0000000000001; mma.sync.aligned.m8n8k4.row.col.rz.f64.f64.f64.f64 {d2, d3}, "
      "{d1}, {d1}, {d0, d0}; mov.b64 l, d2;");
  run("mov.b32 a0, 0x3c003c00; fma.rn.oob.f16x2 r, a0, a0, a0;");
  run("mov.b32 a0, 0x3c003c00; mov.b32 a1, 0; mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f16 {r, a1, a2, a3, a4, a5, "
      "a6, a7}, {a0, a0}, {a0, a0}, {a0, a0, a0, a0};");
  run("barrier.cluster.arrive; barrier.cluster.wait; mov.u32 r, 1;");
  run("mov.u32 a0, s; mapa.shared::cluster.u32 a1, a0, 0; mov.u32 r, 1;", ".shared .u32 s;");
  run("fence.proxy.tensormap::generic.release.gpu; mov.u32 r, 1;");
  run("fence.proxy.tensormap::generic.acquire.gpu [p], 128; mov.u32 r, 1;");
  run("mov.u32 r, %tid.w;");
  run("mov.v4.u32 {r, a0, a1, a2}, %ntid;");
  run("mov.u16 h, %ntid.x; cvt.u32.u16 r, h;");
  run("mov.pred q, %is_explicit_cluster; selp.u32 r, 1, 2, q;");
  run("mov.u32 r, 7; lop3.or.b32 _|q, r, r, r, 0x80, 0; selp.u32 r, 1, 2, q;");
}
