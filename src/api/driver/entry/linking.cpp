// The linker. Its "cubin" is PTX, which clients pass on to the loader.
#include <filesystem>
#include <functional>

#include "api/driver/code/image.h"
#include "api/driver/core/enter.h"
#include "ptx/link.h"

namespace heddle::driver {
namespace {

class Linker : public Handled<Linker, CUlinkState, Kind::Linker> {
 public:
  explicit Linker(const JitOptions& options) : options_(options) {}

  Status add(CUjitInputType type, const std::function<Result<std::string>()>& read) {
    return options_.report([&]() -> Status {
      if (type >= CU_JIT_NUM_INPUT_TYPES) return invalidValue("there is no such type of input");
      if (type == CU_JIT_INPUT_LIBRARY) return {};  // See below.
      if (type > CU_JIT_INPUT_FATBINARY) return notSupported("linking an object file or NVVM IR, rather than PTX,");
      HEDDLE_LET(ptx, read());
      inputs_.push_back(std::move(ptx));
      return {};
    }());
  }

  /// The one library that clients add is cudadevrt, whose functions the device defines itself. A name that only
  /// another library defines is reported here.
  Status complete(void** image, size_t* bytes) {
    Result<std::string> linked = ptx::link(inputs_);
    if (!linked) return options_.report(failure(CUDA_ERROR_INVALID_PTX, linked.error().message));
    output_ = std::move(*linked);
    offer(bytes, output_.size() + 1);
    return options_.report(answer(image, output_.data()));
  }

 private:
  JitOptions options_;
  std::vector<std::string> inputs_;
  std::string output_;
};

}  // namespace

extern "C" {

CUresult cuLinkCreate_v2(unsigned count, CUjit_option* names, void** values, CUlinkState* state) {
  return enter([&]() -> Status {
    HEDDLE_NEED(state);
    HEDDLE_LET(options, JitOptions::read(count, names, values));
    return answer(state, Linker::create(options).handle());
  });
}

CUresult cuLinkAddData_v2(CUlinkState state, CUjitInputType type, void* data, size_t bytes, const char*, unsigned,
                          CUjit_option*, void**) {
  return enter([&]() -> Status {
    HEDDLE_NEED(data);
    HEDDLE_LET(linker, Linker::find(state));
    return linker->add(type, [&] { return bytes != 0 ? ptxIn({static_cast<const char*>(data), bytes}) : ptxAt(data); });
  });
}

CUresult cuLinkAddFile_v2(CUlinkState state, CUjitInputType type, const char* path, unsigned, CUjit_option*, void**) {
  return enter([&]() -> Status {
    HEDDLE_LET(linker, Linker::find(state));
    HEDDLE_NEED(path);
    // Programs name the toolkit's copy of cudadevrt, which need not be there.
    if (std::error_code ignored;
        !std::filesystem::exists(path, ignored) && !std::string_view(path).ends_with("libcudadevrt.a"))
      return failure(CUDA_ERROR_FILE_NOT_FOUND, std::string("there is no file ") + path);
    return linker->add(type, [&] { return ptxInFile(path); });
  });
}

CUresult cuLinkComplete(CUlinkState state, void** image, size_t* bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(linker, Linker::find(state));
    return linker->complete(image, bytes);
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return enter([&] { return Linker::destroy(state); });
}

}  // extern "C"
}  // namespace heddle::driver
