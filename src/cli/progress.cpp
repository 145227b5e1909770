#include "cli/progress.h"

#include <chrono>
#include <cstdio>

#include "os/files.h"

namespace heddle::cli {

Progress::Progress(const std::string& work) {
  if (os::isTerminal(stderr)) counter_ = std::jthread([this, work](const std::stop_token& stop) { count(stop, work); });
}

Progress::~Progress() {
  counter_ = {};
  erase();
}

compiler::Log Progress::log() {
  compiler::Log log = compiler::Log::standardError();
  log.write = [this, write = log.write](std::string_view text) {
    const std::scoped_lock lock(terminal_);
    erase();
    write(text);
  };
  return log;
}

void Progress::count(const std::stop_token& stop, const std::string& work) {
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any stopped;
  std::unique_lock lock(terminal_);
  for (int seconds = 2;; ++seconds) {
    if (stopped.wait_until(lock, stop, start + std::chrono::seconds(seconds), [&] { return stop.stop_requested(); }))
      return;
    std::fprintf(stderr, "\rheddle: %s (%d s)", work.c_str(), seconds);
    shown_ = true;
  }
}

void Progress::erase() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace heddle::cli
