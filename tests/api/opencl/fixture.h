// heddle's platform as a program sees it, through the system's loader.
#pragma once

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#define EXPECT_OK(...) EXPECT_EQ((__VA_ARGS__), CL_SUCCESS)

/// As a kernel's argument: this many bytes of local memory.
struct LocalBytes {
  size_t count;
};

using Sizes = std::vector<size_t>;
using Ints = std::vector<int>;

class OpenCl : public testing::Test {
 protected:
  void SetUp() override {
    cl_platform_id platform = nullptr;
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(text(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "heddle");
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr), CL_SUCCESS);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = newQueue(0);
  }

  template <class T, class Query, class... Arguments>
  static T ask(Query query, Arguments... arguments) {
    T value{};
    EXPECT_OK(query(arguments..., sizeof(T), &value, nullptr));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }

  template <class Query, class... Arguments>
  static std::string text(Query query, Arguments... arguments) {
    std::vector<char> characters(1 << 16);
    EXPECT_OK(query(arguments..., characters.size(), characters.data(), nullptr));
    return characters.data();
  }

  cl_command_queue newQueue(cl_command_queue_properties flags) {
    return clCreateCommandQueue(context, device, flags, nullptr);
  }

  cl_program programOf(const char* source) { return clCreateProgramWithSource(context, 1, &source, nullptr, nullptr); }
  std::string logOf(cl_program program) { return text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG); }

  /// The kernel `k` of the source.
  cl_kernel kernelOf(const char* source, const char* options = "") {
    cl_program program = programOf(source);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr)) << logOf(program);
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    EXPECT_OK(clReleaseProgram(program));
    return kernel;
  }

  template <class T>
  cl_mem bufferOf(std::vector<T> values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(), nullptr);
  }

  template <class T = int>
  std::vector<T> read(cl_mem buffer) {
    std::vector<T> values(ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    EXPECT_OK(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0, nullptr, nullptr));
    return values;
  }

  template <class... Arguments>
  static void setArguments(cl_kernel kernel, const Arguments&... arguments) {
    cl_uint index = 0;
    (setArgument(kernel, index++, arguments), ...);
  }

  /// An empty list stands for null.
  cl_int launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {}) {
    const auto data = [](const Sizes& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    return clEnqueueNDRangeKernel(queue, kernel, global.size(), data(offset), data(global), data(local), 0, nullptr,
                                  nullptr);
  }

  /// Runs the body of a kernel, which may use CHECK(condition), and gives the first line on which one failed, or 0.
  int failingLine(const std::string& declarations, const std::string& body, const Sizes& size,
                  const char* options = "") {
    const std::string source = "#define CHECK(...) if (!(__VA_ARGS__)) atomic_cmpxchg(line, 0, __LINE__)\n" +
                               declarations + "\nkernel void k(global int* line, global int* zeros) {\n#line 1\n" +
                               body + "\natomic_inc(line + 1); }";
    cl_kernel kernel = kernelOf(source.c_str(), options);
    cl_mem line = bufferOf(Ints{0, 0});
    setArguments(kernel, line, bufferOf(Ints(256)));
    EXPECT_OK(launch(kernel, size, size));
    const Ints outcome = read(line);
    EXPECT_GT(outcome[1], 0) << "no work-item reached the end";
    return outcome[0];
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_int code = CL_SUCCESS;

 private:
  template <class T>
  static void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
    EXPECT_OK(clSetKernelArg(kernel, index, sizeof(T), &value));  // NOLINT(bugprone-sizeof-expression)
  }

  static void setArgument(cl_kernel kernel, cl_uint index, const LocalBytes& bytes) {
    EXPECT_OK(clSetKernelArg(kernel, index, bytes.count, nullptr));
  }
};
