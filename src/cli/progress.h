// A line on the terminal that counts the seconds of work that takes long.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "toolchain/cc/session.h"

namespace heddle::cli {

/// Shows nothing for the first two seconds, nor when stderr is not a terminal. The line goes with the object.
class Progress {
 public:
  explicit Progress(const std::string& work);
  ~Progress();

  /// Writes to stderr around the line.
  compiler::Log log();

 private:
  void count(const std::stop_token& stop, const std::string& work);
  void erase();

  std::mutex terminal_;
  bool shown_ = false;
  std::jthread counter_;
};

}  // namespace heddle::cli
