// The exported functions, made from entry_points.def and the public declarations.
#include "api/entry/export.h"
#include "api/runtime/api.h"
#include "api/runtime/call.h"
#include "cudaProfiler.h"

namespace heddle::runtime {

/// Tools name a launch alike, whichever compiler wrote it.
consteval const char* reportedName(const char* name) { return name[0] == '_' ? name + 2 : name; }

#define ENTRY(symbol, name, needs, stream, work)                                                                      \
  HEDDLE_EXPORT(symbol, decltype(::name),                                                                             \
                return enter({reportedName(#name), Needs::needs, __builtin_return_address(0), DefaultStream::stream}, \
                             [&] { return work(arguments...); });)
#define ENTRIES(name, needs, work, ...) \
  ENTRY(name, name, needs, Legacy, work) __VA_OPT__(ENTRY(name##__VA_ARGS__, name, needs, PerThread, work))
#define REFUSAL(symbol, name) HEDDLE_EXPORT(symbol, cudaError_t(), return refuse(#name, __builtin_return_address(0));)

#define HEDDLE_FORWARD(name, needs, target, ...) ENTRIES(name, needs, DRIVER(target), __VA_ARGS__)
#define HEDDLE_SERVE(name, needs, ...) ENTRIES(name, needs, api::name, __VA_ARGS__)
#define HEDDLE_ALIAS(name, needs, target, ...) ENTRIES(name, needs, api::target, __VA_ARGS__)
#define HEDDLE_PLAIN(name) HEDDLE_EXPORT(name, decltype(::name), return api::name(arguments...);)
#define HEDDLE_REFUSE(name, ...) REFUSAL(name, name) __VA_OPT__(REFUSAL(name##__VA_ARGS__, name))
#include "api/runtime/entry_points.def"

}  // namespace heddle::runtime
