#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "api/entry/export.h"
#include "api/entry/frame.h"
#include "api/nvrtc/program.h"
#include "toolchain/cc/tools.h"

struct _nvrtcProgram : heddle::nvrtc::Program {
  int (*flowCallback)(void*, void*) = nullptr;
  void* flowPayload = nullptr;

  bool isCancelled() const { return flowCallback != nullptr && flowCallback(flowPayload, nullptr) == 1; }
};

namespace heddle::nvrtc {
namespace {

std::atomic<size_t> precompiledHeapBytes = size_t{256} << 20;

/// NVRTC's part in the frame. It uses no driver, so no tool hears of it.
struct Call {
  const char* name;

  static const void* caller() { return nullptr; }
  static const HeddleExtension* watcher() { return nullptr; }
  static nvrtcResult conclude(nvrtcResult result) { return result; }
  static nvrtcResult conclude(const Status& status) {
    if (status) return NVRTC_SUCCESS;
    return status.error().code == CUDA_ERROR_OUT_OF_MEMORY ? NVRTC_ERROR_OUT_OF_MEMORY : NVRTC_ERROR_INTERNAL_ERROR;
  }
  static int resultOf(nvrtcResult /*result*/) { return CUDA_ERROR_UNKNOWN; }
  static const char* nameOf(nvrtcResult result) { return ::nvrtcGetErrorString(result); }
};

template <class T>
nvrtcResult give(T* to, T value) {
  if (to == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *to = value;
  return NVRTC_SUCCESS;
}

nvrtcResult giveSize(nvrtcProgram program, std::string Program::* text, size_t* size) {
  return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : give(size, (program->*text).size() + 1);
}

nvrtcResult giveText(nvrtcProgram program, std::string Program::* text, char* to) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (to == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::memcpy(to, (program->*text).c_str(), (program->*text).size() + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult giveNoSize(nvrtcProgram program, size_t* size) {
  return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : give(size, size_t{0});
}

bool areStrings(int count, const char* const* strings) {
  return count == 0 || (count > 0 && strings != nullptr && std::count(strings, strings + count, nullptr) == 0);
}

namespace served {

const char* nvrtcGetErrorString(nvrtcResult result) {
#define HEDDLE_NVRTC_NAME(name) #name,
  static constexpr std::array kNames = {HEDDLE_NVRTC_RESULTS(HEDDLE_NVRTC_NAME)};
#undef HEDDLE_NVRTC_NAME
  return static_cast<size_t>(result) < kNames.size() ? kNames[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (give<int>(major, compiler::kCudaMajor) != NVRTC_SUCCESS) return NVRTC_ERROR_INVALID_INPUT;
  return give<int>(minor, compiler::kCudaMinor);
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  return give(count, static_cast<int>(compiler::currentArchitectures().size()));
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(compiler::currentArchitectures(), architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headerCount,
                               const char* const* headers, const char* const* includeNames) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || !areStrings(headerCount, headers) || !areStrings(headerCount, includeNames)) {
    return NVRTC_ERROR_INVALID_INPUT;
  }
  Program made{name != nullptr && *name != '\0' ? name : "default_program", source};
  for (int index = 0; index < headerCount; ++index) made.headers.emplace(includeNames[index], headers[index]);
  return give(program, new _nvrtcProgram{std::move(made)});
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete std::exchange(*program, nullptr);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!areStrings(optionCount, options)) return NVRTC_ERROR_INVALID_INPUT;
  if (program->isCancelled()) return NVRTC_ERROR_CANCELLED;
  const nvrtcResult result = compileProgram(*program, std::vector<std::string>(options, options + optionCount));
  return program->isCancelled() ? NVRTC_ERROR_CANCELLED : result;
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*callback)(void*, void*), void* payload) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (callback == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  program->flowCallback = callback;
  program->flowPayload = payload;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (program->compiled) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  program->loweredNames.try_emplace(expression);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** loweredName) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (!program->compiled) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  const auto found = program->loweredNames.find(expression);
  return found == program->loweredNames.end() ? NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID
                                              : give(loweredName, found->second.c_str());
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return giveSize(program, &Program::log, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return giveText(program, &Program::log, log); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) { return giveSize(program, &Program::ptx, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return giveText(program, &Program::ptx, ptx); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return program != nullptr && program->cubin.empty() ? giveNoSize(program, size)
                                                      : giveSize(program, &Program::cubin, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  return program != nullptr && program->cubin.empty() ? NVRTC_SUCCESS : giveText(program, &Program::cubin, cubin);
}

nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* size) { return giveNoSize(program, size); }
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char*) {
  return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t* size) { return giveNoSize(program, size); }
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char* code) { return served::nvrtcGetLTOIR(program, code); }

nvrtcResult nvrtcGetPCHHeapSize(size_t* size) { return give(size, precompiledHeapBytes.load()); }

nvrtcResult nvrtcSetPCHHeapSize(size_t size) {
  precompiledHeapBytes = size;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program) {
  return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED;
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t* size) { return giveNoSize(program, size); }

}  // namespace served
}  // namespace

#define HEDDLE_PLAIN(name) HEDDLE_EXPORT(name, decltype(::name), return served::name(arguments...);)
#define HEDDLE_SERVE(name) \
  HEDDLE_EXPORT(name, decltype(::name), return entry::frame(Call{#name}, [&] { return served::name(arguments...); });)
#include "api/nvrtc/entry_points.def"

}  // namespace heddle::nvrtc
