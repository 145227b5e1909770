/* NVRTC: compiles CUDA source text to PTX while a program runs. Link with -lnvrtc. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

/* The results, in the order of their values. */
#define HEDDLE_NVRTC_RESULTS(X)                        \
  X(NVRTC_SUCCESS)                                     \
  X(NVRTC_ERROR_OUT_OF_MEMORY)                         \
  X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE)              \
  X(NVRTC_ERROR_INVALID_INPUT)                         \
  X(NVRTC_ERROR_INVALID_PROGRAM)                       \
  X(NVRTC_ERROR_INVALID_OPTION)                        \
  X(NVRTC_ERROR_COMPILATION)                           \
  X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)             \
  X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION) \
  X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)   \
  X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)             \
  X(NVRTC_ERROR_INTERNAL_ERROR)                        \
  X(NVRTC_ERROR_TIME_FILE_WRITE_FAILED)                \
  X(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED)               \
  X(NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED)             \
  X(NVRTC_ERROR_PCH_CREATE)                            \
  X(NVRTC_ERROR_CANCELLED)                             \
  X(NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED)

#define HEDDLE_NVRTC_ENUMERATOR(name) name,
typedef enum { HEDDLE_NVRTC_RESULTS(HEDDLE_NVRTC_ENUMERATOR) } nvrtcResult;
#undef HEDDLE_NVRTC_ENUMERATOR

typedef struct _nvrtcProgram* nvrtcProgram;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

const char* nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int* major, int* minor);
nvrtcResult nvrtcGetNumSupportedArchs(int* count);
nvrtcResult nvrtcGetSupportedArchs(int* architectures);

/* `headers[i]` is the text that `#include` finds under the name `includeNames[i]`. */
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headerCount,
                               const char* const* headers, const char* const* includeNames);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options);
/* The callback is asked before and after the compilation, and cancels it by returning 1. */
nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*callback)(void*, void*), void* payload);

/* An expression names a kernel or the address of a variable, and instantiates it if it is a template. */
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** loweredName);

/* Sizes count the null character at the end. The "cubin" is the PTX, which every driver loads. */
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin);

/* heddle makes neither form, so their size is 0. */
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* code);
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char* code);

/* heddle precompiles its own headers, and never a program's. */
nvrtcResult nvrtcGetPCHHeapSize(size_t* size);
nvrtcResult nvrtcSetPCHHeapSize(size_t size);
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program);
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t* size);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#if defined(__cplusplus) && (!defined(NVRTC_GET_TYPE_NAME) || NVRTC_GET_TYPE_NAME)
#include <cxxabi.h>

#include <string>
#include <typeinfo>

/* The type as source text spells it, for use in a name expression. */
inline nvrtcResult nvrtcGetTypeName(const std::type_info& type, std::string* result) {
  char* name = abi::__cxa_demangle(type.name(), NULL, NULL, NULL);
  if (name == NULL) return NVRTC_ERROR_INTERNAL_ERROR;
  *result = name;
  free(name);
  return NVRTC_SUCCESS;
}

#ifdef __GXX_RTTI
template <class T>
nvrtcResult nvrtcGetTypeName(std::string* result) {
  return nvrtcGetTypeName(typeid(T), result);
}
#endif
#endif

#endif
