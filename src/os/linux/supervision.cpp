#include "os/supervision.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "os/threads.h"

namespace heddle::os {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// Programs have no use for it, and it leaves no core file.
constexpr int kTimeoutSignal = SIGVTALRM;
constexpr auto kLastWordsTime = 20s;
constexpr std::array kPassedOnSignals = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};

struct Descendant {
  pid_t id;
  pid_t session;
};

/// Those that live, parents first.
std::vector<Descendant> descendantsOf(pid_t root) {
  std::multimap<pid_t, Descendant> children;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t id = std::atoi(entry.path().filename().c_str());
    std::string text;
    if (id <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), text, '\0')) continue;
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0, group = 0, session = 0;
    if (fields >> state >> parent >> group >> session && state != 'Z') children.insert({parent, {id, session}});
  }
  std::vector<Descendant> found = {{root, 0}};
  for (size_t at = 0; at < found.size(); ++at) {
    while (const auto child = children.extract(found[at].id)) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

/// The root must be this process or stopped, and a subreaper, for none to slip away.
void killDescendantsOf(pid_t root, pid_t spared) {
  for (int round = 0; round < 200; ++round) {
    std::vector<Descendant> left = descendantsOf(root);
    std::erase_if(left, [&](const Descendant& one) { return one.id == spared; });
    if (left.empty()) return;
    for (const Descendant& one : left) kill(one.id, SIGKILL);
    std::this_thread::sleep_for(5ms);
  }
}

/// A process that cleans up if this one is killed. It has a session of its own, so as to outlive the group.
class Janitor {
 public:
  explicit Janitor(const std::vector<std::string>& folders) {
    std::array<int, 2> ends = {-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
    id_ = fork();
    if (id_ == 0) {
      close(ends[1]);
      serve(ends[0], folders);
    }
    close(ends[0]);
    line_ = ends[1];
  }

  Janitor(const Janitor&) = delete;

  ~Janitor() {
    if (id_ > 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
    close(line_);
  }

  pid_t id() const { return id_; }
  void watch(pid_t program) const { std::ignore = id_ > 0 && write(line_, &program, sizeof program) > 0; }

 private:
  [[noreturn]] static void serve(int line, const std::vector<std::string>& folders) {
    setsid();
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    pid_t program = 0;
    while (read(line, &program, sizeof program) > 0) continue;
    if (program > 0 && kill(program, SIGSTOP) == 0) {
      killDescendantsOf(program, 0);
      kill(program, SIGKILL);
      std::this_thread::sleep_for(50ms);
    }
    std::error_code ignored;
    for (const std::string& folder : folders) std::filesystem::remove_all(folder, ignored);
    _exit(0);
  }

  pid_t id_ = -1;
  int line_ = -1;
};

/// While it lives, the signals that `take` gives wait for it.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    sigaddset(&held_, SIGCHLD);
    for (const int signal : kPassedOnSignals) sigaddset(&held_, signal);
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }

  HeldSignals(const HeldSignals&) = delete;

  ~HeldSignals() {
    while (take(0s)) continue;
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  std::optional<siginfo_t> take(std::chrono::duration<double> patience) const {
    const double seconds = std::clamp(patience.count(), 0.0, 0.999);
    const timespec limit = {0, static_cast<long>(seconds * 1e9)};
    siginfo_t info = {};
    return sigtimedwait(&held_, &info, &limit) > 0 ? std::optional(info) : std::nullopt;
  }

 private:
  sigset_t held_, before_;
};

Result<pid_t> startProgram(Command command, const std::string& name) {
  const std::string file = name.empty() ? command[0] : std::exchange(command[0], name);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t id = 0;
  const int failure = posix_spawnp(&id, file.c_str(), nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0) return Error{"cannot start " + file + ": " + std::generic_category().message(failure)};
  return id;
}

/// Servers have sessions of their own, and are spared until the others have had their last words.
void endForTimeout() {
  const auto isInSession = [](const Descendant& one) { return one.session == getsid(0); };
  for (const Descendant& one : descendantsOf(getpid())) {
    if (isInSession(one)) kill(one.id, kTimeoutSignal);
  }
  const auto end = SteadyClock::now() + kLastWordsTime;
  while (SteadyClock::now() < end && std::ranges::any_of(descendantsOf(getpid()), isInSession))
    std::this_thread::sleep_for(20ms);
}

constinit std::atomic<void (*)()> lastWordsOfProgram = nullptr;
constinit std::atomic<bool> hasSpoken = false;

void speakAndEnd(int signal) {
  const auto speak = [](void*) -> void* {
    lastWordsOfProgram.load()();
    hasSpoken = true;
    return nullptr;
  };
  // The handler is off by now, so the same signal again ends the process at once.
  if (startThread(speak, nullptr, size_t{4} << 20)) {
    for (auto left = kLastWordsTime / 2ms; left > 0 && !hasSpoken; --left) poll(nullptr, 0, 2);
  }
  raise(signal);
}

struct sigaction programsInterruptAction = {};
Semaphore* interrupts = nullptr;

void passInterruptOn(int signal, siginfo_t* info, void* context) {
  interrupts->post();
  const struct sigaction& next = programsInterruptAction;
  (next.sa_flags & SA_SIGINFO) != 0 ? next.sa_sigaction(signal, info, context) : next.sa_handler(signal);
}

}  // namespace

Result<SupervisedResult> supervise(Command command, const Supervision& supervision) {
  const HeldSignals signals;
  std::signal(SIGCHLD, SIG_DFL);
  if (supervision.limit || supervision.leavesNothing) prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Janitor janitor(supervision.folders);
  HEDDLE_LET(program, startProgram(std::move(command), supervision.name));
  janitor.watch(program);

  SupervisedResult result;
  const auto start = SteadyClock::now();
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) != program && ended >= 0;) {
    if (ended != 0) continue;
    const std::chrono::duration<double> left =
        supervision.limit ? *supervision.limit - (SteadyClock::now() - start) : 1s;
    if (left <= 0s && !std::exchange(result.ranOutOfTime, true)) {
      endForTimeout();
      killDescendantsOf(getpid(), janitor.id());
    }
    // The terminal sends its own signals to the whole group, so only those from another process are passed on.
    const std::optional<siginfo_t> signal = signals.take(result.ranOutOfTime ? 1s : left);
    if (signal && signal->si_signo != SIGCHLD && signal->si_code != SI_KERNEL) kill(program, signal->si_signo);
  }
  janitor.watch(0);
  if (supervision.leavesNothing) killDescendantsOf(getpid(), janitor.id());
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  result.ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.ending.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

void onEndRequest(EndRequest request, void (*lastWords)()) {
  const int signal = request == EndRequest::Timeout ? kTimeoutSignal : SIGINT;
  struct sigaction action = {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  lastWordsOfProgram = lastWords;
  action.sa_handler = speakAndEnd;
  action.sa_flags = SA_RESETHAND | SA_NODEFER;
  sigaction(signal, &action, nullptr);
}

void overhearInterrupts(void (*listener)()) {
  const auto listen = [](void* function) -> void* {
    for (;;) {
      interrupts->wait();
      reinterpret_cast<void (*)()>(function)();
    }
  };
  static const bool isListening = [&] {
    interrupts = new Semaphore;
    return startThread(listen, reinterpret_cast<void*>(listener), size_t{4} << 20);
  }();
  struct sigaction action = {};
  if (!isListening || sigaction(SIGINT, nullptr, &action) != 0) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || action.sa_sigaction == passInterruptOn) return;
  programsInterruptAction = action;
  action.sa_sigaction = passInterruptOn;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace heddle::os
