#include "os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>
#include <system_error>

namespace heddle::os {
namespace {

constexpr int kSignalStatusBase = 128;

std::string_view variableName(std::string_view entry) { return entry.substr(0, entry.find('=')); }

std::vector<std::string> changedEnvironment(const std::vector<std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    std::erase_if(entries, [&](const std::string& entry) { return variableName(entry) == variableName(change); });
    if (change.find('=') != std::string::npos) entries.push_back(change);
  }
  return entries;
}

std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void closeDescriptor(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

/// Gives an errno value. `streams` are the child's stdout and stderr, or -1 to inherit all three.
int spawn(pid_t& id, Command command, std::vector<std::string> environment, const std::array<int, 2>& streams,
          int input) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input >= 0) posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (streams[0] >= 0) {
    posix_spawn_file_actions_adddup2(&actions, streams[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[1], STDERR_FILENO);
    if (input < 0) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // The calling thread may block signals, and the child must still answer to Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&id, command[0].c_str(), &actions, &attributes, nullTerminated(command).data(),
                                   nullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

std::atomic<pid_t> foregroundProcess = 0;

/// The terminal sends its own signals to the whole group, so only those from another process are passed on.
void forwardSignal(int signal, siginfo_t* origin, void* /*context*/) {
  if (origin->si_code != SI_KERNEL && foregroundProcess != 0) kill(foregroundProcess, signal);
}

}  // namespace

std::string ProcessResult::signalName() const { return strsignal(signal); }

Result<Process> Process::start(const Command& command, Output output, const std::vector<std::string>& environment,
                               int input) {
  Process process;
  std::array<int, 2> childEnds = {-1, -1};
  int failure = 0;
  for (size_t stream = 0; output == Output::Captured && stream < childEnds.size(); ++stream) {
    std::array<int, 2> ends = {-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) failure = errno;
    process.pipes_[stream] = ends[0];
    childEnds[stream] = ends[1];
  }
  pid_t id = 0;
  if (failure == 0) failure = spawn(id, command, changedEnvironment(environment), childEnds, input);
  for (int& end : childEnds) closeDescriptor(end);
  if (failure != 0) return Error{"cannot start " + command[0] + ": " + std::generic_category().message(failure)};
  process.id_ = id;
  return process;
}

Process::Process(Process&& other) noexcept
    : id_(std::exchange(other.id_, 0)),
      pipes_{std::exchange(other.pipes_[0], -1), std::exchange(other.pipes_[1], -1)},
      result_(std::move(other.result_)) {}

Process::~Process() {
  for (int& pipe : pipes_) closeDescriptor(pipe);
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

/// Reads what has arrived, and says whether both streams have ended.
bool Process::collect(int timeoutMs) {
  const auto ended = [this] { return pipes_[0] < 0 && pipes_[1] < 0; };
  if (ended()) return true;
  std::array<pollfd, 2> streams = {{{pipes_[0], POLLIN, 0}, {pipes_[1], POLLIN, 0}}};
  if (poll(streams.data(), streams.size(), timeoutMs) <= 0) return false;
  for (size_t stream = 0; stream < streams.size(); ++stream) {
    if (streams[stream].revents == 0) continue;
    std::array<char, 16384> buffer;
    const ssize_t count = read(pipes_[stream], buffer.data(), buffer.size());
    if (count > 0) {
      (stream == 0 ? result_.out : result_.err).append(buffer.data(), static_cast<size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      closeDescriptor(pipes_[stream]);
    }
  }
  return ended();
}

bool Process::endsWithin(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!collect(static_cast<int>(limit.count()))) {
    limit = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (limit.count() <= 0) return false;
  }
  return true;
}

ProcessResult Process::wait() {
  while (!collect(-1)) continue;
  // A program that ignores SIGCHLD loses its children's statuses; they then read as success.
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result_.status = result_.signal != 0 ? kSignalStatusBase + result_.signal : WEXITSTATUS(status);
  return std::move(result_);
}

ProcessResult Process::waitInForeground() {
  foregroundProcess = id_;
  struct sigaction forwarding = {};
  forwarding.sa_sigaction = forwardSignal;
  forwarding.sa_flags = SA_SIGINFO;
  std::vector<std::pair<int, struct sigaction>> earlier = {{SIGINT, {}}, {SIGQUIT, {}}, {SIGTERM, {}}, {SIGHUP, {}}};
  for (auto& [signal, action] : earlier) sigaction(signal, &forwarding, &action);
  ProcessResult result = wait();
  for (const auto& [signal, action] : earlier) sigaction(signal, &action, nullptr);
  return result;
}

Error becomeProgram(Command command, const std::string& name) {
  const std::string file = std::exchange(command[0], name);
  execvp(file.c_str(), nullTerminated(command).data());
  return {"cannot start " + name + ": " + std::generic_category().message(errno)};
}

}  // namespace heddle::os
