// From what a program hands to the loader to PTX, and the options that come with it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "api/driver/core/errors.h"

namespace heddle::driver {

/// The PTX for the modelled device in a fat binary, or bare PTX. Machine code alone is an error that says how to
/// rebuild.
Result<std::string> ptxIn(std::string_view bytes);
Result<std::string> ptxAt(const void* image);
Result<std::string> ptxInFile(const char* path);

/// The options of the loader and the linker. Those that tune ptxas mean nothing on a CPU, which leaves the logs.
class JitOptions {
 public:
  /// The arrays must outlive the object.
  static Result<JitOptions> read(unsigned count, const CUjit_option* names, void** values);

  /// Fills in the options that are results, and passes the outcome on.
  Status report(Status outcome) const;

 private:
  struct Log {
    char* buffer = nullptr;
    size_t capacity = 0;
    void** length = nullptr;

    void write(std::string_view text) const;
  };

  Log information_, errors_;
  void** wallTime_ = nullptr;
};

}  // namespace heddle::driver
