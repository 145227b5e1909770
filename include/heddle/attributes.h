// How the functions of these headers are declared. They carry no line information and are always inlined, so that a
// report or a debugger names the line of the program that called them.
#pragma once

#ifdef __CUDA__
#define __HEDDLE_DEVICE __attribute__((device, always_inline, nodebug)) inline
#define __HEDDLE_HOST_DEVICE __attribute__((host, device, always_inline, nodebug)) inline
#else
#define __HEDDLE_HOST_DEVICE inline
#endif

// Marks a function that older programs define for themselves. It is a template, so theirs is preferred to it.
#define __HEDDLE_REPLACEABLE template <int = 0>

namespace __heddle {

// These headers are read before the standard library's, and under NVRTC without them, and so have their own few traits.
template <bool Condition, class Type = void>
struct EnableIf {};
template <class Type>
struct EnableIf<true, Type> {
  using type = Type;
};

template <bool Condition, class IfTrue, class IfFalse>
struct Choice {
  using type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using type = IfFalse;
};
template <bool Condition, class IfTrue, class IfFalse>
using Conditional = typename Choice<Condition, IfTrue, IfFalse>::type;

template <class Type>
struct Plain {
  using type = Type;
};
template <class Type>
struct Plain<const Type> : Plain<Type> {};
template <class Type>
struct Plain<Type&> : Plain<Type> {};
template <class Type>
struct Plain<Type&&> : Plain<Type> {};

/// Keeps a parameter out of template argument deduction, so that its argument converts.
template <class Type>
using NotDeduced = typename EnableIf<sizeof(Type) != 0, Type>::type;

template <class To, class From>
__HEDDLE_HOST_DEVICE To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the types differ in size");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

}  // namespace __heddle
