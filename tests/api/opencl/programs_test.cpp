// Building, linking and binaries.
#include "fixture.h"

namespace {

TEST_F(OpenCl, AFailedBuildSaysWhyInItsLog) {
  const auto log = [&](const char* source, const char* options, cl_int expected) {
    cl_program program = programOf(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), expected);
    EXPECT_EQ(clCreateKernel(program, "k", &code), nullptr);
    EXPECT_EQ(code, CL_INVALID_PROGRAM_EXECUTABLE);
    return logOf(program);
  };
  EXPECT_EQ(log("", "-cl-fast", CL_INVALID_BUILD_OPTIONS), "there is no compiler option '-cl-fast'");
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"kernel void k() {\n  x = 1;\n}", "program.cl:2:3: error: use of undeclared identifier 'x'"},
      {"int f();\nkernel void k(global int* p) { *p = f(); }", "program.cl:2: undefined reference to 'f'"},
      {"kernel void k(image2d_t i, global int* p) { *p = get_image_width(i); }", "does not support images"},
      {"kernel void k() { printf(\"%d\"); }", "printf has fewer arguments"},
      {"global int n;\nkernel void k() { ++n; }", "'n' is a program-scope variable"}};
  for (const auto& [source, words] : cases) {
    const std::string found = log(source, "-cl-std=CL2.0", CL_BUILD_PROGRAM_FAILURE);
    EXPECT_NE(found.find(words), std::string::npos) << found;
  }
}

TEST_F(OpenCl, ObjectsLinkThroughALibraryAndSurviveAsABinary) {
  cl_program header = programOf("int scaled(int x);\n#define SCALE 3\n");
  const char* headerName = "lib/scale.h";
  const auto compiled = [&](const char* source) {
    cl_program program = programOf(source);
    EXPECT_OK(clCompileProgram(program, 0, nullptr, "-DBASE=\"4 + 1\"", 1, &header, &headerName, nullptr, nullptr))
        << logOf(program);
    return program;
  };
  const auto linked = [&](std::vector<cl_program> inputs, const char* options) {
    return clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &code);
  };
  cl_program user = compiled("#include <lib/scale.h>\nkernel void k(global int* p) { *p = scaled(BASE); }");
  cl_program alone = linked({user}, "");
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  EXPECT_NE(logOf(alone).find("undefined reference to 'scaled'"), std::string::npos);

  cl_program library =
      linked({compiled("#include \"lib/scale.h\"\nint scaled(int x) { return x * SCALE + get_global_id(0); }")},
             "-create-library");
  EXPECT_EQ(ask<cl_uint>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  cl_program whole = linked({user, library}, "");
  ASSERT_EQ(code, CL_SUCCESS) << logOf(whole);

  const auto size = ask<size_t>(clGetProgramInfo, whole, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> bytes(size);
  const unsigned char* start = bytes.data();
  EXPECT_OK(clGetProgramInfo(whole, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
  cl_program again = clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr);
  EXPECT_OK(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(again, "k", nullptr);
  cl_mem out = bufferOf(Ints{0});
  setArguments(kernel, out);
  EXPECT_OK(launch(kernel, {1}, {1}, {100}));
  EXPECT_EQ(read(out)[0], 115);
  EXPECT_EQ(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);

  bytes[size / 2] ^= 1;
  EXPECT_EQ(clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_BINARY);
}

TEST_F(OpenCl, ACachedBuildKeepsItsWarnings) {
  for (int round = 0; round < 2; ++round) {
    cl_program program = programOf("#warning look\nkernel void a() {}\nkernel void b() {}");
    EXPECT_OK(clBuildProgram(program, 0, nullptr, "-cl-fast-relaxed-math", nullptr, nullptr));
    EXPECT_NE(logOf(program).find("warning: look"), std::string::npos);
    EXPECT_EQ(text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b");
  }
}

}  // namespace
