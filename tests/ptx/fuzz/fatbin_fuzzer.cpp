// Everything that loading a program does with its fat binaries.
#include "ptx/fatbin.h"

using namespace heddle;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  constexpr unsigned kArchitecture = 90;
  const std::string_view bytes(data, size);
  (void)ptx::bestPtx(bytes, kArchitecture);
  for (const std::string_view container : ptx::splitFatBinaries(bytes)) {
    const Result<std::vector<ptx::Image>> images = ptx::readImages(container);
    if (!images) continue;
    for (const ptx::Image& image : *images) (void)imageBytes(image);
  }
  return 0;
}
