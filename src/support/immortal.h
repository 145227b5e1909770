// State that outlives the program's static destructors, which may still call CUDA.
#pragma once

namespace heddle {

/// The process's one T. It is made at the first call, and never destroyed.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace heddle
