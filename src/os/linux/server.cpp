#include "os/server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "os/threads.h"

namespace heddle::os {
namespace {

uint64_t inodeOf(int descriptor) {
  struct stat facts = {};
  return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

bool sendAll(int socket, const void* data, size_t bytes) {
  for (const char* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t count = ::send(socket, next, bytes, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) next += count, bytes -= count;
  }
  return true;
}

bool receiveAll(int socket, void* data, size_t bytes) {
  for (char* next = static_cast<char*>(data); bytes > 0;) {
    const ssize_t count = recv(socket, next, bytes, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) next += count, bytes -= count;
  }
  return true;
}

/// A child that the client has forked holds the socket open, so the client's process is watched too.
void* endWithClient(void* /*nothing*/) {
  constexpr int kLookEveryMs = 500;
  ucred client = {};
  socklen_t size = sizeof client;
  getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &client, &size);
  pollfd line = {STDIN_FILENO, POLLRDHUP, 0};
  while (poll(&line, 1, kLookEveryMs) <= 0 && (kill(client.pid, 0) == 0 || errno != ESRCH)) continue;
  _exit(0);
}

void closeInherited() {
  std::vector<int> open;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
}

void (*lastWords)(std::string_view, std::string_view) = nullptr;

void onFatalSignal(int signal) {
  static std::array<char, 2000> errors;
  const ssize_t count = pread(STDERR_FILENO, errors.data(), errors.size(), 0);
  const char* cause = signal == SIGPROF || signal == SIGXCPU ? "ran out of time"
                      : signal == SIGABRT                    ? "aborted"
                                                             : "crashed";
  lastWords(cause, {errors.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))});
  _exit(1);
}

}  // namespace

Channel::Channel(int socket) : socket_(socket), identity_(inodeOf(socket)) {}

Channel::Channel(Channel&& other) noexcept : socket_(std::exchange(other.socket_, -1)), identity_(other.identity_) {}

Channel::~Channel() {
  if (isIntact()) close(socket_);
}

bool Channel::isIntact() const { return socket_ >= 0 && inodeOf(socket_) == identity_; }

Result<Channel> Channel::startServer(const Command& command, const std::vector<std::string>& environment) {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return Error{"cannot start " + command[0] + ": " + std::generic_category().message(errno)};
  // A program that has closed stdout would print into the lowest descriptor.
  Channel ours(fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  close(ends[0]);
  const Channel theirs(ends[1]);
  HEDDLE_LET(process, Process::start(command, Output::Captured, environment, theirs.socket_));
  const ProcessResult result = process.wait();
  if (!result.succeeded()) return Error{result.err.empty() ? command[0] + " ended at once" : result.err};
  return ours;
}

Channel Channel::ofServer() {
  if (const pid_t child = fork(); child != 0) _exit(child > 0 ? 0 : 1);
  setsid();
  closeInherited();
  const int errors = memfd_create("heddle-errors", 0);
  dup2(errors, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  startThread(endWithClient, nullptr, size_t{256} << 10);
  return Channel(STDIN_FILENO);
}

bool Channel::send(std::span<const std::string_view> parts) const {
  const uint64_t count = parts.size();
  if (!isIntact() || !sendAll(socket_, &count, sizeof count)) return false;
  return std::ranges::all_of(parts, [&](std::string_view part) {
    const uint64_t bytes = part.size();
    return sendAll(socket_, &bytes, sizeof bytes) && sendAll(socket_, part.data(), bytes);
  });
}

bool Channel::hasMessageWithin(std::chrono::milliseconds limit) const {
  pollfd line = {socket_, POLLIN, 0};
  return poll(&line, 1, static_cast<int>(limit.count())) > 0;
}

std::optional<Message> Channel::receive() const {
  uint64_t count = 0;
  if (!receiveAll(socket_, &count, sizeof count)) return std::nullopt;
  Message parts(count);
  for (std::string& part : parts) {
    uint64_t bytes = 0;
    if (!receiveAll(socket_, &bytes, sizeof bytes)) return std::nullopt;
    part.resize(bytes);
    if (!receiveAll(socket_, part.data(), bytes)) return std::nullopt;
  }
  return parts;
}

void onServerFailure(void (*last)(std::string_view, std::string_view)) {
  lastWords = last;
  static std::array<char, 64 << 10> room;  // The stack may be what has run out.
  const stack_t stack = {.ss_sp = room.data(), .ss_size = room.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = onFatalSignal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF, SIGXCPU})
    sigaction(signal, &action, nullptr);
}

void limitServerTime(std::chrono::seconds most) {
  const itimerval timer = {.it_value = {.tv_sec = most.count()}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace heddle::os
