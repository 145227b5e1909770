// NVRTC: options, headers in memory, name expressions, and sources that bring their own typedefs (needs no GPU)
// link: -lnvrtc
#include <nvrtc.h>
#include <string>

#include "probe.h"

const char* plain = "extern \"C\" __global__ void k(int* p) { *p = 1; }";
void run(const char* what, const char* source, std::vector<const char*> options = {}, const char* header = nullptr,
         const char* name = nullptr) {
  nvrtcProgram p;
  const char* text = "#define FROM_HEADER 1\n";
  nvrtcCreateProgram(&p, source, "a.cu", header ? 1 : 0, &text, &header);
  if (name) nvrtcAddNameExpression(p, name);
  nvrtcResult r = nvrtcCompileProgram(p, options.size(), options.data());
  size_t ptx = 0, cubin = 0, lto = 0;
  const char* lowered = "";
  if (!r) {
    nvrtcGetPTXSize(p, &ptx);
    nvrtcGetCUBINSize(p, &cubin);
    nvrtcGetLTOIRSize(p, &lto);
    if (name) nvrtcGetLoweredName(p, name, &lowered);
  }
  printf("%s -> %s; ptx %d, cubin %d, lto %d %s\n", what, nvrtcGetErrorString(r), ptx > 1, cubin > 0, lto > 0, lowered);
  nvrtcDestroyProgram(&p);
}
int main() {
  for (const char* o :
       {"-arch=compute_90", "-arch=sm_90", "-arch=sm_52", "-dlto", "--use-pch=x.pch", "--modify-stack-limit=false",
        "--version-ident=true", "--fdevice-syntax-only", "--device-stack-protector=false",
        "--instantiate-templates-in-pch=true", "-warn-as-error=all-warnings", "--no-such-option", "-O3", "-Wall"})
    run(o, plain, {o});
  run("its own int64_t",
      "typedef long long int int64_t; typedef unsigned long long uint64_t; __global__ void k(int64_t* p) { *p = 1; }");
  run("its own std traits",
      "namespace std { template <class A, class B> struct is_same { static const bool value = false; }; } __global__ "
      "void k(int* p) { *p = std::is_same<int, long>::value; }");
  run("its own INFINITY and FILE",
      "__device__ const float INFINITY = 1e30f; struct FILE { int x; }; __global__ void k(float* p) { *p = INFINITY; "
      "}");
  run("names that the C library has",
      "__device__ float y1, index, time, random; __global__ void k(float* p) { *p = index + time + random; }");
  run("a variable under -default-device",
      "int counter; int next() { return ++counter; } __global__ void k(int* p) { *p = next(); }", {"-default-device"});
  run("a host function", "int f() { return 1; } __global__ void k() {}");
  for (const char* h : {"sub/h.h", "/abs/h.h", "../h.h"})
    run(h, (std::string("#include \"") + h + "\"\n__global__ void k(int* p) { *p = FROM_HEADER; }").c_str(), {}, h);
  run("a header in memory called stdint.h", "#include <stdint.h>\n__global__ void k(int* p) { *p = FROM_HEADER; }", {},
      "stdint.h");
  run("a header in memory called type_traits",
      "#include <type_traits>\n__global__ void k(int* p) { *p = FROM_HEADER; }", {}, "type_traits");
  run("template", "template <class T, int N> __global__ void k(T*) {}", {}, nullptr, "k<float, 3>");
  run("static kernel", "static __global__ void k() {}", {}, nullptr, "&k");
  run("constant", "namespace n { __constant__ int v[4]; }", {}, nullptr, "&n::v");
  run("no such name", plain, {}, nullptr, "nothing");
  setenv("NVCC_APPEND_FLAGS", "-DLEAK", 1);
  run("NVCC_APPEND_FLAGS is not read", "#ifdef LEAK\n#error leak\n#endif\n__global__ void k() {}");
}
