#include "cli/executable.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>

#include "ptx/fatbin.h"
#include "support/files.h"

namespace heddle::cli {
namespace {

constexpr const char* kRebuild = "; rebuild it with `heddle cc`, or with `nvcc -cudart shared -arch=compute_90`";

bool holds(std::string_view bytes, std::string_view text) {
  return std::search(bytes.begin(), bytes.end(), std::boyer_moore_horspool_searcher(text.begin(), text.end())) !=
         bytes.end();
}

/// Every runtime has the errors' names and opens the driver. Only heddle's knows heddle's variables.
bool hasForeignRuntime(std::string_view bytes) {
  return !holds(bytes, "HEDDLE_DEVICE") && holds(bytes, "cudaErrorInsufficientDriver") &&
         holds(bytes, "libcuda.so.1") && !holds(bytes, "libcudart.so");
}

/// nvcc's link adds machine code with no function in it to every program.
bool hasFunctions(const ptx::Image& image) {
  const Result<std::string> bytes = ptx::imageBytes(image);
  return bytes && holds(*bytes, ".text.");
}

bool hasMachineCodeAlone(std::string_view bytes) {
  std::vector<ptx::Image> all;
  for (const std::string_view container : ptx::splitFatBinaries(bytes)) {
    if (const auto images = ptx::readImages(container)) all.insert(all.end(), images->begin(), images->end());
  }
  return std::ranges::count(all, ptx::ImageKind::Ptx, &ptx::Image::kind) == 0 && std::ranges::any_of(all, hasFunctions);
}

}  // namespace

Status checkRunsOnCpu(const std::filesystem::path& executable) {
  const Result<std::string> bytes = readFile(executable);
  if (!bytes || !bytes->starts_with("\177ELF")) return {};
  const std::string name = executable.lexically_normal();
  if (hasForeignRuntime(*bytes)) {
    return Error{name + " holds NVIDIA's static runtime, which works with NVIDIA's driver alone" + kRebuild};
  }
  if (hasMachineCodeAlone(*bytes))
    return Error{name + " holds its kernels as machine code for a GPU, with no PTX" + kRebuild};
  return {};
}

bool linksOpenMpi(const std::filesystem::path& executable) {
  // The names of the libraries lie near the start.
  std::string start(size_t{1} << 18, '\0');
  std::ifstream(executable, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return holds(start, "libmpi.so.40");
}

}  // namespace heddle::cli
