// The exported functions, made from entry_points.def and the public declarations.
#include <tuple>

#include "api/runtime/api.h"
#include "api/runtime/call.h"
#include "cudaProfiler.h"

namespace heddle::runtime {

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(Parameters...)> {
  using Result = Returned;
  template <size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

/// Tools name a launch alike, whichever compiler wrote it.
consteval const char* reportedName(const char* name) { return name[0] == '_' ? name + 2 : name; }

}  // namespace heddle::runtime

using namespace heddle::runtime;

// clang-format off
#define LIST_0(item, name)
#define LIST_1(item, name) item(name, 0)
#define LIST_2(item, name) LIST_1(item, name), item(name, 1)
#define LIST_3(item, name) LIST_2(item, name), item(name, 2)
#define LIST_4(item, name) LIST_3(item, name), item(name, 3)
#define LIST_5(item, name) LIST_4(item, name), item(name, 4)
#define LIST_6(item, name) LIST_5(item, name), item(name, 5)
#define LIST_7(item, name) LIST_6(item, name), item(name, 6)
#define LIST_8(item, name) LIST_7(item, name), item(name, 7)
#define LIST_9(item, name) LIST_8(item, name), item(name, 8)
#define LIST_10(item, name) LIST_9(item, name), item(name, 9)
// clang-format on
#define PARAMETER(name, index) Signature<decltype(::name)>::Parameter<index> argument##index
#define ARGUMENT(name, index) argument##index

// Weak, so that a program's own stand-in for a function that some CUDA version lacks takes precedence.
#define DEFINE(symbol, name, count)                                                                            \
  extern "C" [[gnu::weak, gnu::visibility(HEDDLE_API_VISIBILITY)]] Signature<decltype(::name)>::Result symbol( \
      LIST_##count(PARAMETER, name))

#define ENTRY(symbol, name, count, needs, perThreadStream, work)                                          \
  DEFINE(symbol, name, count) {                                                                           \
    static constexpr Call kCall = {reportedName(#name), Needs::needs, perThreadStream};                   \
    return enter(kCall, __builtin_return_address(0), [&] { return work(LIST_##count(ARGUMENT, name)); }); \
  }
#define ENTRIES(name, count, needs, work, ...) \
  ENTRY(name, name, count, needs, false, work) \
  __VA_OPT__(ENTRY(name##__VA_ARGS__, name, count, needs, true, work))

#define FORWARD(name, count, needs, target, ...) ENTRIES(name, count, needs, DRIVER(target), __VA_ARGS__)
#define SERVE(name, count, needs, ...) ENTRIES(name, count, needs, api::name, __VA_ARGS__)
#define ALIAS(name, count, needs, target, ...) ENTRIES(name, count, needs, api::target, __VA_ARGS__)
#define PLAIN(name, count) \
  DEFINE(name, name, count) { return api::name(LIST_##count(ARGUMENT, name)); }

// A refusal ignores its arguments, so it is declared without them, under a label.
#define REFUSAL(symbol, name)                                                                           \
  [[gnu::weak, gnu::visibility(HEDDLE_API_VISIBILITY)]] cudaError_t refused##symbol() __asm__(#symbol); \
  cudaError_t refused##symbol() { return refuse(#name, __builtin_return_address(0)); }
#define REFUSE(name, ...) REFUSAL(name, name) __VA_OPT__(REFUSAL(name##__VA_ARGS__, name))

#include "api/runtime/entry_points.def"
