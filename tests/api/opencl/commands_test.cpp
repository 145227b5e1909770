// Buffers, queues and events.
#include <array>
#include <future>
#include <numeric>

#include "fixture.h"

namespace {

constexpr const char* kAppendDigit = "kernel void k(global int* p, int digit) { *p = *p * 10 + digit; }";

Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

cl_int statusOf(cl_event event) {
  cl_int status = 1;
  EXPECT_OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

cl_event appendDigit(cl_command_queue queue, cl_kernel kernel, int digit, cl_event after) {
  cl_event event = nullptr;
  EXPECT_OK(clSetKernelArg(kernel, 1, sizeof digit, &digit));
  EXPECT_OK(clEnqueueTask(queue, kernel, after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, &event));
  return event;
}

TEST_F(OpenCl, ASubBufferMapsToItsPartOfTheProgramsMemory) {
  Ints memory = counting(64);
  cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, memory.data(), nullptr);
  const auto partAt = [&](cl_buffer_region region) {
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  };
  EXPECT_EQ(partAt({4, 8}), nullptr);
  EXPECT_EQ(code, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(partAt({128, 132}), nullptr);
  cl_mem part = partAt({128, 8});
  bool isDestroyed = false;
  clSetMemObjectDestructorCallback(whole, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &isDestroyed);
  EXPECT_OK(clReleaseMemObject(whole));

  cl_kernel kernel = kernelOf(kAppendDigit);
  setArguments(kernel, part, 7);
  EXPECT_OK(launch(kernel, {1}));
  auto* mapped = static_cast<int*>(
      clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 8, 0, nullptr, nullptr, nullptr));
  ASSERT_EQ(mapped, &memory[32]);
  EXPECT_EQ(mapped[0], 327);
  mapped[1] = -1;
  EXPECT_OK(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(part), (Ints{327, -1}));

  EXPECT_FALSE(isDestroyed);
  EXPECT_OK(clReleaseMemObject(part));
  EXPECT_TRUE(isDestroyed);
  EXPECT_EQ(clReleaseMemObject(part), CL_INVALID_MEM_OBJECT);
}

TEST_F(OpenCl, FillsAndBoxesTouchOnlyTheirBytes) {
  cl_mem buffer = bufferOf(counting(16));
  const std::array pattern = {-1, -2};
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, pattern.data(), 8, 8, 24, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, pattern.data(), 8, 4, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(buffer), (Ints{0, 1, -1, -2, -1, -2, -1, -2, 8, 9, 10, 11, 12, 13, 14, 15}));

  // The rows of the two boxes alternate in memory.
  const auto copyColumns = [&](size_t from, size_t to) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, Sizes{from, 2, 0}.data(), Sizes{to, 2, 0}.data(),
                                   Sizes{8, 2, 1}.data(), 16, 0, 16, 0, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copyColumns(0, 4), CL_MEM_COPY_OVERLAP);
  EXPECT_OK(copyColumns(0, 8));
  Ints column(4);
  const auto readColumn = [&](size_t slices) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, Sizes{12, 0, 0}.data(), Sizes{0, 0, 0}.data(),
                                   Sizes{4, 2, slices}.data(), 16, 32, 0, 0, column.data(), 0, nullptr, nullptr);
  };
  EXPECT_OK(readColumn(2));
  EXPECT_EQ(column, (Ints{-2, -2, 9, 13}));
  EXPECT_EQ(readColumn(3), CL_INVALID_VALUE);
  EXPECT_EQ(readColumn(SIZE_MAX), CL_INVALID_VALUE);
}

TEST_F(OpenCl, AUserEventHoldsBackWhatDependsOnIt) {
  cl_kernel kernel = kernelOf(kAppendDigit);
  cl_mem number = bufferOf(Ints{0});
  setArguments(kernel, number);
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_command_queue anyOrder = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event second = appendDigit(queue, kernel, 2, gate);
  cl_event third = appendDigit(queue, kernel, 3, nullptr);
  cl_event fourth = appendDigit(anyOrder, kernel, 4, third);
  cl_event first = appendDigit(anyOrder, kernel, 1, nullptr);
  std::promise<cl_int> told;
  const auto tell = [](cl_event, cl_int status, void* to) {
    static_cast<std::promise<cl_int>*>(to)->set_value(status);
  };
  EXPECT_OK(clSetEventCallback(fourth, CL_COMPLETE, tell, &told));

  EXPECT_OK(clWaitForEvents(1, &first));
  EXPECT_EQ(statusOf(second), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(told.get_future().get(), CL_COMPLETE);
  EXPECT_EQ(read(number)[0], 1234);

  cl_event failing = clCreateUserEvent(context, nullptr);
  cl_event dropped = appendDigit(queue, kernel, 5, failing);
  EXPECT_OK(clSetUserEventStatus(failing, -1));
  EXPECT_EQ(clWaitForEvents(1, &dropped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(statusOf(dropped), 0);
  EXPECT_EQ(read(number)[0], 1234);
}

TEST_F(OpenCl, ProfilingTimesFollowTheOrderOfTheQueue) {
  cl_kernel kernel = kernelOf(kAppendDigit);
  setArguments(kernel, bufferOf(Ints{0}));
  cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl_event> events(100);
  for (cl_event& event : events) event = appendDigit(timed, kernel, 0, nullptr);
  EXPECT_OK(clFinish(timed));
  const auto time = [](cl_event event, cl_uint which) { return ask<cl_ulong>(clGetEventProfilingInfo, event, which); };
  for (size_t at = events.size() - 1; at > 0; --at) {
    EXPECT_LE(time(events[at], CL_PROFILING_COMMAND_QUEUED), time(events[at], CL_PROFILING_COMMAND_SUBMIT));
    EXPECT_LE(time(events[at], CL_PROFILING_COMMAND_SUBMIT), time(events[at], CL_PROFILING_COMMAND_START));
    EXPECT_LE(time(events[at], CL_PROFILING_COMMAND_START), time(events[at], CL_PROFILING_COMMAND_END));
    EXPECT_LE(time(events[at - 1], CL_PROFILING_COMMAND_END), time(events[at], CL_PROFILING_COMMAND_START));
  }
  cl_event untimed = appendDigit(queue, kernel, 0, nullptr);
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(clGetEventProfilingInfo(untimed, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(OpenCl, AKernelFollowsPointersInSharedVirtualMemory) {
  struct Node {
    Node* next;
    int value;
  };
  auto* nodes = static_cast<Node*>(clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * sizeof(Node), 0));
  ASSERT_NE(nodes, nullptr);
  EXPECT_OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, 2 * sizeof(Node), 0, nullptr, nullptr));
  nodes[0] = {nodes + 1, 1};
  nodes[1] = {nullptr, 2};
  EXPECT_OK(clEnqueueSVMUnmap(queue, nodes, 0, nullptr, nullptr));
  cl_kernel kernel = kernelOf(R"(struct Node { global struct Node* next; int value; };
    kernel void k(global struct Node* node) { node->value += node->next->value; })",
                              "-cl-std=CL3.0");
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, nodes));
  EXPECT_OK(launch(kernel, {1}));
  cl_mem view = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof(Node), nodes, nullptr);
  EXPECT_EQ(read<Node>(view)[0].value, 3);
  EXPECT_OK(clReleaseMemObject(view));
  clSVMFree(context, nodes);
}

TEST_F(OpenCl, ABufferServesEachDeviceOfItsContext) {
  cl_context both = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
  if (ask<cl_uint>(clGetContextInfo, both, CL_CONTEXT_NUM_DEVICES) != 2) GTEST_SKIP() << "it needs two devices";
  cl_mem foreign = bufferOf(Ints{0});
  context = both;
  queue = newQueue(0);
  EXPECT_EQ(clEnqueueMigrateMemObjects(queue, 1, &foreign, 0, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
  device = ask<std::array<cl_device_id, 2>>(clGetContextInfo, both, CL_CONTEXT_DEVICES)[1];
  cl_kernel kernel = kernelOf(kAppendDigit);
  cl_mem number = bufferOf(Ints{1});
  setArguments(kernel, number);
  appendDigit(queue, kernel, 4, appendDigit(newQueue(0), kernel, 3, appendDigit(queue, kernel, 2, nullptr)));
  EXPECT_EQ(read(number)[0], 1234);
}

TEST_F(OpenCl, ImagesAreAbsent) {
  EXPECT_EQ(ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT), CL_FALSE);
  const cl_image_format format = {CL_R, CL_FLOAT};
  EXPECT_EQ(clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_OPERATION);
}

}  // namespace
