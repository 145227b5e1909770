// How a row of an API's table becomes an exported function. All tables use these words, and say what follows the name:
//
//   HEDDLE_SERVE      heddle's own code does the work
//   HEDDLE_ALIAS      the code of another entry point does
//   HEDDLE_FORWARD    one call of the driver, with the same arguments, does
//   HEDDLE_PLAIN      as HEDDLE_SERVE, but outside the frame: no tool hears of it
//   HEDDLE_UNLISTED   served, but not exported
//   HEDDLE_REFUSE     it links, says that it is not supported, and returns the API's code for that
//
// scripts/compatibility.py reads the tables too.
#pragma once

#include <type_traits>

#ifndef HEDDLE_API_VISIBILITY
#define HEDDLE_API_VISIBILITY "default"
#endif

/// Defines the symbol as a function of this type, without its parameters being spelled again. In the statements that
/// follow, they are `Parameters... arguments`, and its result is a `Returned`.
///
/// A friend that a class template defines is an ordinary function, whose parameters can still be a pack. It is inline,
/// so the symbol is weak: a program's own stand-in for a function that some CUDA version lacks takes precedence.
#define HEDDLE_EXPORT(symbol, Type, ...)                                                                   \
  [[gnu::visibility(HEDDLE_API_VISIBILITY)]] std::type_identity_t<Type> exported##symbol __asm__(#symbol); \
  template <class>                                                                                         \
  struct Export##symbol;                                                                                   \
  template <class Returned, class... Parameters>                                                           \
  struct Export##symbol<Returned(Parameters...)> {                                                         \
    friend Returned exported##symbol([[maybe_unused]] Parameters... arguments) { __VA_ARGS__ }             \
  };                                                                                                       \
  template struct Export##symbol<Type>;                                                                    \
  [[gnu::used]] constexpr auto kExported##symbol = &exported##symbol;
