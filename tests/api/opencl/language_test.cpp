// OpenCL C: ranges, arguments, address spaces and built-in functions.
#include "fixture.h"

namespace {

using Longs = std::vector<cl_ulong>;

TEST_F(OpenCl, EachWorkItemKnowsItsPlaceInAnyRange) {
  cl_kernel kernel = kernelOf(R"(
    __attribute__((noinline)) ulong place(uint axis) { return get_global_id(axis); }
    kernel void k(global ulong* last, global uint* count) {
      atomic_inc(count);
      for (uint axis = 0; axis < 4; ++axis) {
        if (place(axis) != get_global_offset(axis) + get_global_size(axis) - 1) return;
      }
      *last++ = get_work_dim();
      for (uint axis = 0; axis < 3; ++axis) {
        *last++ = place(axis);
        *last++ = get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
        *last++ = get_num_groups(axis);
      }
    })");
  const auto run = [&](const Sizes& global, const Sizes& local, const Sizes& offset, int items) {
    cl_mem last = bufferOf(Longs(10));
    cl_mem count = bufferOf(Ints{0});
    setArguments(kernel, last, count);
    EXPECT_OK(launch(kernel, global, local, offset));
    EXPECT_EQ(read(count)[0], items);
    return read<cl_ulong>(last);
  };
  constexpr size_t kFar = size_t{1} << 40;
  EXPECT_EQ(run({6, 4}, {2, 1}, {}, 24), (Longs{2, 5, 5, 3, 3, 3, 4, 0, 0, 1}));
  EXPECT_EQ(run({6, 4, 2}, {2, 1, 1}, {kFar, 7, 0}, 48), (Longs{3, kFar + 5, 5, 3, 10, 3, 4, 1, 1, 2}));
  // More work-groups than a grid has along y.
  EXPECT_EQ(run({2, 70000}, {2, 1}, {}, 140000), (Longs{2, 1, 1, 1, 69999, 69999, 70000, 0, 0, 1}));
}

TEST_F(OpenCl, ArgumentsOfEveryKindArrive) {
  cl_kernel kernel = kernelOf(R"(
    typedef struct { char tag; double weight; } Item;
    kernel void k(global int* out, local char* few, char3 small, local long16* wide, Item item, constant int* table,
                  short narrow, float8 eight, global int* none) {
      local int own;
      own = 5;
      few[2] = small.z;
      wide[0] = table[1];
      barrier(CLK_LOCAL_MEM_FENCE);
      vstore8((int8)(own, few[2], wide[0].s0, item.tag, item.weight, narrow, eight.s7, none == 0), 0, out);
    })");
  struct Item {
    char tag;
    double weight;
  };
  cl_mem out = bufferOf(Ints(8));
  setArguments(kernel, out, LocalBytes{3}, cl_char3{{1, 2, -3}}, LocalBytes{128}, Item{4, 9.0}, bufferOf(Ints{0, 77}),
               cl_short{-6}, cl_float8{{0, 0, 0, 0, 0, 0, 0, 8}}, cl_mem{});
  EXPECT_OK(launch(kernel, {1}));
  EXPECT_EQ(read(out), (Ints{5, -3, 77, 4, 9, -6, 8, 1}));
  EXPECT_GE(ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE), 4 + 3 + 128);
  EXPECT_EQ(text(clGetKernelArgInfo, kernel, 3, CL_KERNEL_ARG_TYPE_NAME), "long16*");
  EXPECT_EQ(text(clGetKernelArgInfo, kernel, 3, CL_KERNEL_ARG_NAME), "wide");
  EXPECT_EQ(ask<cl_uint>(clGetKernelArgInfo, kernel, 5, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_CONSTANT);
}

TEST_F(OpenCl, ConstantsHoldPointersAndKernelsCallKernels) {
  const char* declarations = R"(
    constant int primes[] = {2, 3, 5, 7};
    typedef struct { constant int* first; int count; } Span;
    constant Span spans[] = {{primes, 4}, {primes + 2, 2}};
    __attribute__((noinline)) int lastOf(Span span) { return span.first[span.count - 1]; }
    float expf(float x) { return exp(x) + 1; }
    kernel void norm(global int* out) { out[0] = 9; })";
  EXPECT_EQ(failingLine(declarations, R"(const int zero = zeros[1];
    CHECK(lastOf(spans[zero + 1]) == 7 && spans[zero + 1].first[0] == 5);
    int copy[4] = {1, 2, 3, 4};
    CHECK(copy[zero + 2] == 3 && "text"[zero + 1] == 'e' && all(vload4(zero, primes) == (int4)(2, 3, 5, 7)));
    CHECK(expf(zero) == 2);
    zeros[6] = 42;
    vstore16(vload16(0, (global char*)zeros + 9 + zero), 4, (global char*)zeros + 1);
    CHECK(zeros[20] == 42);
    norm(zeros);
    CHECK(zeros[0] == 9);)",
                        {1}),
            0);
}

TEST_F(OpenCl, MathFunctionsMeetTheirSpecialCases) {
  EXPECT_EQ(failingLine("", R"(const float z = zeros[0];
    int whole; float part; float3 parts;
    CHECK(remquo(z + 1001, 10.0f, &whole) == 1 && whole == 100);
    CHECK(remquo(z - 7.0, 2.0, &whole) == 1 && whole == -4);
    CHECK(fract(z - 1e-20f, &part) < 1 && part == -1);
    CHECK(all(modf((float3)(1.5f, -2.25f, z), &parts) == (float3)(0.5f, -0.25f, 0)) && parts.y == -2);
    CHECK(lgamma_r(z - 0.5f, &whole) > 1 && whole == -1);
    CHECK(rootn(z - 27, 3) == -3 && isnan(rootn(z - 4, 2)) && rootn(z + 0x1p999, 3) == 0x1p333);
    CHECK(pown(z - 1, 16777217) == -1 && isnan(powr(z, 0.0f)) && pow(z, 0.0f) == 1);
    CHECK(ilogb(z + NAN) == FP_ILOGBNAN && acospi(z - 1) == 1 && tanpi(z + 0.5f) == INFINITY);
    CHECK(exp(z - 100) > 0 && all(ldexp((float2)(1 + z, 3), 2) == (float2)(4, 12)));
    CHECK(convert_uchar_sat_rte(z + 300) == 255 && convert_int_rtn(z - 0.5f) == -1 && clamp(zeros[0], 2, 5) == 2);
    CHECK(ctz(zeros[0]) == 32 && mad_hi(zeros[0] + 0x40000000, 8, 1) == 3 && mad24(zeros[0] - 3, 5, 1) == -14);
    CHECK(length((float2)(3 + z, 4)) == 5 && mul_hi(zeros[0] + 0x40000000, 8) == 2);)",
                        {1}, "-cl-std=CL3.0"),
            0);
}

TEST_F(OpenCl, ThePragmaKeepsAProductApartFromASum) {
  const char* body = "const float x = zeros[0] + 0x1.001p0f; CHECK((x * x - 0x1.002p0f != 0) == FUSED);";
  EXPECT_EQ(failingLine("", body, {1}, "-DFUSED=1"), 0);
  EXPECT_EQ(failingLine("#pragma OPENCL FP_CONTRACT OFF", body, {1}, "-D FUSED=0"), 0);
}

TEST_F(OpenCl, SubGroupsAreWarpsAndTheLastMayBeShort) {
  EXPECT_EQ(failingLine("", R"(const int item = get_local_id(1) * 10 + get_local_id(0), lane = item % 32;
    const int size = item < 32 ? 32 : 8;
    CHECK(get_num_sub_groups() == 2 && get_sub_group_id() == item / 32 && get_sub_group_local_id() == lane);
    CHECK(get_sub_group_size() == size && get_max_sub_group_size() == 32);
    CHECK(sub_group_reduce_add(1) == size);
    CHECK(sub_group_reduce_min(5.0 - lane) == 6 - size);
    CHECK(sub_group_scan_exclusive_add(1L << 40) == (long)lane << 40);
    CHECK(sub_group_scan_inclusive_max((float)lane) == lane);
    CHECK(sub_group_broadcast(item, 3) == item - lane + 3);
    CHECK(sub_group_shuffle_xor(item, 1) == (item ^ 1));
    CHECK(sub_group_any(lane == 7));
    CHECK(!sub_group_all(lane != 7));)",
                        {10, 4}),
            0);
}

TEST_F(OpenCl, AtomicsAndCopiesWorkAcrossAWorkGroup) {
  EXPECT_EQ(failingLine("", R"(local atomic_int count; local int shared[64];
    const int item = get_local_linear_id();
    if (item == 0) atomic_init(&count, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int seen = atomic_load(&count);
    while (!atomic_compare_exchange_weak(&count, &seen, seen + 2)) {}
    atomic_fetch_sub_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    atom_max((global long*)zeros + 100, (long)item << 33);
    zeros[2 * item] = item;
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(atomic_load(&count) == 64 && ((global long*)zeros)[100] == 63L << 33);
    event_t copied = async_work_group_strided_copy(shared, zeros, 64, 2, 0);
    wait_group_events(1, &copied);
    CHECK(shared[63 - item] == 63 - item);)",
                        {64}, "-cl-std=CL3.0"),
            0);
}

TEST_F(OpenCl, PrintfSpellsOutVectors) {
  cl_kernel kernel = kernelOf(R"(kernel void k(int n) {
    printf("%d%% %s %.1v2hlf %v3hhu %#v2lx %5.2f\n", n, "of", (float2)(1, 2), (uchar3)(1, 2, 255), (ulong2)(1L << 32), 0.5f);
  })");
  setArguments(kernel, 7);
  testing::internal::CaptureStdout();
  EXPECT_OK(launch(kernel, {1}));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7% of 1.0,2.0 1,2,255 0x100000000,0x100000000  0.50\n");
}

TEST_F(OpenCl, ABadLaunchIsRefusedAndExplained) {
  std::string heard;
  const auto listen = [](const char* message, const void*, size_t, void* to) {
    *static_cast<std::string*>(to) = message;
  };
  context = clCreateContext(nullptr, 1, &device, listen, &heard, nullptr);
  queue = newQueue(0);
  cl_kernel kernel = kernelOf(
      "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int* out, local int* room) { *out = *room = "
      "1; }");
  cl_mem out = bufferOf(Ints{0});
  EXPECT_EQ(clSetKernelArg(kernel, 0, 4, &out), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(heard, "clSetKernelArg: CL_INVALID_ARG_SIZE: argument 0 of kernel k (int* out) takes 8 bytes, not 4");
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, &heard), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 8, &out), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(launch(kernel, {4}), CL_INVALID_KERNEL_ARGS);
  setArguments(kernel, out, LocalBytes{1 << 20});
  EXPECT_EQ(launch(kernel, {4}), CL_OUT_OF_RESOURCES);
  setArguments(kernel, out, LocalBytes{4});
  EXPECT_EQ(launch(kernel, {8}, {8}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(kernel, {6}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_NE(heard.find("(6,1,1) is not a multiple of the local size (4,1,1)"), std::string::npos);
  EXPECT_EQ(launch(kernel, {4}, {4}, {SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(launch(kernel, {4, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_OK(launch(kernel, {0}));
  EXPECT_EQ(read(out)[0], 0);
  EXPECT_OK(clReleaseMemObject(out));
  EXPECT_EQ(launch(kernel, {4}), CL_INVALID_MEM_OBJECT);
}

}  // namespace
