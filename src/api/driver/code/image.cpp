#include "api/driver/code/image.h"

#include <fmt/format.h>

#include <cstdint>

#include "api/driver/core/system.h"
#include "device/observe/debugger.h"
#include "device/observe/observer.h"
#include "ptx/fatbin.h"
#include "ptx/literal_image.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/hash.h"
#include "toolchain/cc/lower_literal.h"
#include "toolchain/cc/tools.h"

namespace heddle::driver {

namespace {

/// Lowering a large image takes seconds, so its text is kept beside the compiled kernels.
Result<std::string> literalPtx(const ptx::Image& image) {
  HEDDLE_LET(bitcode, ptx::imageBytes(image));
  const std::string name =
      hashOf({bitcode, fileStamp(compiler::lowerProgram()), device::isDebugged() ? "debugged" : ""}) + ".ptx";
  HEDDLE_LET(folder, CacheFolder::open("kernels"));
  if (std::optional<std::string> kept = folder.read(name)) return std::move(*kept);
  const Result<ptx::LiteralImage> lowered = compiler::lowerLiteralImage(image);
  if (!lowered) return failure(CUDA_ERROR_INVALID_IMAGE, lowered.error().message);
  std::string text = ptx::annotatedPtx(*lowered);
  if (device::isDebugged()) text = ptx::withDebugBitcode(std::move(text), lowered->debugBitcode);
  folder.store(name, text);
  return text;
}

}  // namespace

Result<std::string> ptxIn(std::string_view bytes) {
  const auto images = ptx::readImages(bytes);
  if (!images) return failure(CUDA_ERROR_INVALID_IMAGE, images.error().message);
  if (device::observerNeeds().literalImage || device::isDebugged()) {
    if (const ptx::Image* literal = ptx::bestImage(*images, ptx::ImageKind::Literal, architecture())) {
      return literalPtx(*literal);
    }
  }
  Result<std::string> text = ptx::bestPtx(bytes, architecture());
  if (text && text->find(".version") == std::string::npos)
    return failure(CUDA_ERROR_INVALID_IMAGE, "the image is no fat binary, and no PTX, which starts with '.version'");
  if (text) return text;
  const bool hasPtx = ptx::bestImage(*images, ptx::ImageKind::Ptx, architecture()) != nullptr;
  return failure(hasPtx ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_NO_BINARY_FOR_GPU, text.error().message);
}

Result<std::string> ptxAt(const void* image) {
  HEDDLE_NEED(image);
  return ptxIn(ptx::moduleBytes(image));
}

Result<std::string> ptxInFile(const char* path) {
  HEDDLE_NEED(path);
  const Result<std::string> bytes = readFile(path);
  if (!bytes) return failure(CUDA_ERROR_FILE_NOT_FOUND, bytes.error().message);
  return ptxIn(*bytes);
}

Result<JitOptions> JitOptions::read(unsigned count, const CUjit_option* names, void** values) {
  if (count != 0 && (names == nullptr || values == nullptr)) return nullArgument("the list of options");
  JitOptions options;
  for (unsigned i = 0; i < count; ++i) {
    if (names[i] >= CU_JIT_NUM_OPTIONS) return invalidValue("there is no such option of the loader");
    const bool isError = names[i] == CU_JIT_ERROR_LOG_BUFFER || names[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
    Log& log = isError ? options.errors_ : options.information_;
    if (names[i] == CU_JIT_INFO_LOG_BUFFER || names[i] == CU_JIT_ERROR_LOG_BUFFER) {
      log.buffer = static_cast<char*>(values[i]);
    } else if (names[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES || names[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
      log.capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(values[i]));
      log.length = &values[i];
    } else if (names[i] == CU_JIT_WALL_TIME) {
      options.wallTime_ = &values[i];
    }
  }
  return options;
}

void JitOptions::Log::write(std::string_view text) const {
  if (buffer == nullptr || capacity == 0) return;
  const size_t written = text.copy(buffer, capacity - 1);
  buffer[written] = '\0';
  *length = reinterpret_cast<void*>(written);
}

Status JitOptions::report(Status outcome) const {
  information_.write({});
  errors_.write(outcome ? std::string_view() : outcome.error().message);
  offer(wallTime_, nullptr);  // A float of 0: kernels are compiled at their first launch.
  return outcome;
}

}  // namespace heddle::driver
