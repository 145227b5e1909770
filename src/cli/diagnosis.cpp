#include "cli/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "api/client/driver.h"
#include "cli/search_paths.h"
#include "os/files.h"
#include "os/this_process.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/bundle.h"
#include "toolchain/cc/compile.h"
#include "toolchain/cc/tools.h"
#include "toolchain/marks.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

/// Its first line says how to restore the files, and each other has the size and the path of one. A build has none.
constexpr const char* kManifest = "manifest.txt";

constexpr const char* kTrialSource = R"(
extern "C" __global__ void answer(int* result) { *result = 42; }
int main() {
  int* result = nullptr;
  cudaError_t status = cudaMallocManaged(&result, sizeof *result);
  if (status == cudaSuccess) answer<<<1, 1>>>(result), status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) fputs(cudaGetErrorName(status), stderr);
  return status != cudaSuccess || *result != 42;
}
)";

Status allPresent(std::initializer_list<const char*> names) {
  for (const fs::path name : names) {
    const fs::path file = toolkitFolder() / name;
    std::error_code failure;
    const bool isEmpty = fs::is_empty(file, failure);
    if (failure || isEmpty) return Error{file.string() + (failure ? " is missing" : " is empty")};
  }
  return {};
}

Status matchesManifest() {
  const Result<std::string> manifest = readFile(toolkitFolder() / kManifest);
  std::istringstream lines(manifest ? *manifest : "");
  std::string name;
  std::getline(lines, name);
  Words faults;
  for (uintmax_t expected = 0; lines >> expected && lines.ignore() && std::getline(lines, name);) {
    const fs::path file = toolkitFolder() / name;
    std::error_code failure;
    const uintmax_t bytes = fs::file_size(file, failure);
    if (bytes == expected) continue;
    faults.push_back(file.string() + (failure ? " is missing" : fmt::format(" has {} bytes, not {}", bytes, expected)));
  }
  if (faults.empty()) return {};
  return Error{faults.front() + (faults.size() > 1 ? fmt::format(" (and {} more)", faults.size() - 1) : "")};
}

std::string complaintOf(const std::string& subject, const ProcessResult& result) {
  const std::string said = result.err.substr(0, result.err.find_last_not_of('\n') + 1);
  if (!said.empty()) return subject + " fails: " + said;
  return subject + " fails " +
         (result.signal != 0 ? "by " + result.signalName() : fmt::format("with status {}", result.status));
}

/// Whatever a program thinks of the option, it has then been loaded with all its libraries.
Status programStarts(const fs::path& program) {
  constexpr int kCannotExecute = 126;
  HEDDLE_LET(result, runProcess({program, "--version"}));
  if (result.status >= kCannotExecute) return Error{complaintOf(program, result)};
  return {};
}

Status libraryLoads(const fs::path& folder, const std::string& name) {
  const Words settings = {"LD_PRELOAD=" + name,
                          "LD_LIBRARY_PATH=" + folder.string() + ":" + os::variable("LD_LIBRARY_PATH")};
  HEDDLE_LET(result, runProcess({homeFolder() / "bin/heddle", "--version"}, Output::Captured, settings));
  if (result.succeeded() && result.err.empty()) return {};
  // The dynamic linker goes on without a library that it cannot use, and gives the reason in brackets.
  const size_t reason = result.err.find('(');
  if (!result.succeeded() || reason == std::string::npos) return Error{complaintOf("loading " + name, result)};
  return Error{name + " cannot be loaded " + result.err.substr(reason, result.err.find(')', reason) + 1 - reason)};
}

/// Compiles the trial with `heddle run`'s options, so that a first program finds its headers precompiled.
Result<fs::path> compileTrial(const ScratchFolder& scratch, const Words& goal) {
  const fs::path source = scratch.path() / "trial.cu", output = scratch.path() / "trial";
  HEDDLE_TRY(writeFile(source, kTrialSource));
  Words arguments = {source, "-o", output, "-O2", "--extended-lambda", "--expt-relaxed-constexpr", "-arch=compute_90"};
  compiler::append(arguments, goal);
  HEDDLE_LET(options, compiler::parseOptions(arguments));
  forgetForeignToolkit();
  std::string log;
  const Result<compiler::Compiled> compiled = compiler::compile(options, {[&](std::string_view text) { log += text; }});
  if (!compiled) return Error{log + compiled.error().message};
  return output;
}

Status tryProgram() {
  HEDDLE_LET(scratch, ScratchFolder::create());
  HEDDLE_LET(program, compileTrial(scratch, {}));
  const Words settings = {"HEDDLE_DEVICE=cpu", "HEDDLE_TOOL", "HEDDLE_CACHE_DIR=" + scratch.path().string()};
  HEDDLE_LET(result, runProcess({program}, Output::Captured, settings));
  if (!result.succeeded()) return Error{complaintOf("the program", result)};
  return {};
}

/// As Python's kernels go: with no host code.
Status tryKernel() {
  HEDDLE_LET(scratch, ScratchFolder::create());
  HEDDLE_LET(file, compileTrial(scratch, {"-ptx"}));
  HEDDLE_LET(text, readFile(file));
  HEDDLE_LET(driver, client::Driver::open(client::Device::Cpu));
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr result = 0;
  void* parameter = &result;
  int answer = 0;
  const bool ran =
      HEDDLE_CALL(driver, cuDevicePrimaryCtxRetain, &context, 0) == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuCtxSetCurrent, context) == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuModuleLoadData, &module, text.c_str()) == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuModuleGetFunction, &kernel, module, "answer") == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuMemAlloc_v2, &result, sizeof answer) == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &parameter, nullptr) == CUDA_SUCCESS &&
      HEDDLE_CALL(driver, cuMemcpyDtoH_v2, &answer, result, sizeof answer) == CUDA_SUCCESS;
  if (!ran || answer != 42) return Error{"the kernel compiles, but does not run"};
  return {};
}

class Diagnosis {
 public:
  Status run() {
    const fs::path toolkit = toolkitFolder();
    examine("Headers", allPresent({"include/cuda_runtime.h", "include/heddle/device.h"}), reinstall_);
    examine("Thrust, CUB and libcu++", allPresent({"cccl/thrust", "cccl/cub", "cccl/cuda"}), reinstall_);
    examine("clang", programStarts(compiler::llvmFile("bin/clang++")), cureOfPackage("clang-19"));
    examine("Linker", programStarts(compiler::llvmFile("bin/ld.lld")), cureOfPackage("lld-19"));
    examine("Symbolizer", programStarts(compiler::llvmFile("bin/llvm-symbolizer")), cureOfPackage("llvm-19"));
    examine("Compiler plugin", allPresent({"lib64/heddle-plugin.so"}), reinstall_);
    examine("PTX generator", programStarts(compiler::lowerProgram()), reinstall_);
    examine("Kernel compiler", programStarts(toolkit / "bin/heddle-jit"), reinstall_);
    examine("Math library", allPresent({compiler::kMathLibrary}), reinstall_);
    examine("Runtime", allPresent({"lib64/libcudart_static.a", "lib64/libcudart.so.13"}), reinstall_);
    examine("Driver", probeDriver(), reinstall_);
    examine("Libraries",
            allPresent({"lib64/libcublas.so", "lib64/libcublasLt.so", "lib64/libcufft.so", "lib64/libcurand.so",
                        "lib64/libcusparse.so", "lib64/libnvrtc.so", "lib64/libheddle-opencl.so"}),
            reinstall_);
    examine("OpenBLAS", libraryLoads(toolkit / "bundled", "libopenblas.so.0"), cureOfPackage("libopenblas0"));
    if (os::exists(toolkit / kManifest)) examine("All installed files", matchesManifest(), reinstall_);

    const Status hostCompiler = compiler::requireHostCompiler({});
    printInfoRow("Host compiler", hostCompiler ? compiler::hostCompiler({}, compiler::Language::Cxx) : "none");
    printInfoRow("gdb", findOnPath("gdb").value_or("none; only `heddle debug` needs it"));
    printCache();
    if (cures_.empty()) runTrial(static_cast<bool>(hostCompiler));
    if (!cures_.empty()) return Error{fmt::format("the installation is broken; {}", fmt::join(cures_, ", and "))};
    fmt::print("The installation is sound.\n");
    if (!hostCompiler) fmt::print("It runs Python's kernels. In .cu programs, {}.\n", hostCompiler.error().message);
    return {};
  }

 private:
  static std::string cureOfOwnFiles() {
    const Result<std::string> manifest = readFile(toolkitFolder() / kManifest);
    return manifest ? manifest->substr(0, manifest->find('\n')) : "run `make`, or install heddle again";
  }

  static void printCache() {
    std::error_code ignored;
    fs::create_directories(cacheRoot(), ignored);
    const char* fault = " (cannot be written, so every run compiles; set HEDDLE_CACHE_DIR to another folder)";
    printInfoRow("Cache", cacheRoot().string() + (os::canWrite(cacheRoot()) ? "" : fault));
  }

  std::string cureOfPackage(const std::string& package) const {
    return compiler::bundledLlvmFolder() ? reinstall_ : "run `sudo apt install --reinstall " + package + "`";
  }

  void examine(std::string_view label, const Status& status, const std::string& cure) {
    printInfoRow(label, status ? "ok" : "BROKEN: " + status.error().message);
    if (!status && std::ranges::count(cures_, cure) == 0) cures_.push_back(cure);
  }

  void runTrial(bool hasHostCompiler) {
    const Status outcome = hasHostCompiler ? tryProgram() : tryKernel();
    const auto says = [&](const char* words) {
      return !outcome && outcome.error().message.find(words) != std::string::npos;
    };
    // clang takes the headers of the newest GCC that it finds, and that may have none for C++.
    const bool blamesGcc =
        (says("g++ failed") && !says("clang++ failed")) || (says("' file not found") && !says("'heddle/"));
    examine(hasHostCompiler ? "A trial program" : "A trial kernel", outcome,
            hasHostCompiler && blamesGcc
                ? "install g++ again, in the version of the newest gcc here, as with `sudo apt install --reinstall g++`"
                : "unless the trial's message names another cure, " + reinstall_);
  }

  std::string reinstall_ = cureOfOwnFiles();
  Words cures_;
};

}  // namespace

void printInfoRow(std::string_view label, const std::string& value) { fmt::print("  {:<34}{}\n", label, value); }

Status probeDriver() {
  HEDDLE_TRY(allPresent({"lib64/libheddle-driver.so", "lib64/cpu/libcuda.so.1"}));
  return libraryLoads(toolkitFolder() / "lib64", "libheddle-driver.so");
}

Status diagnoseInstallation() {
  fmt::print("heddle {}, for CUDA {}.{}, in {}\n", version(), compiler::kCudaMajor, compiler::kCudaMinor,
             homeFolder().string());
  return Diagnosis().run();
}

}  // namespace heddle::cli
