#include "os/temporary_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace heddle::os {
namespace {

constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

struct LiveFolder {
  std::string path;
  pid_t owner;
};

/// The process whose thread has the list, or 0. A child that was forked meanwhile finds its parent here.
constinit std::atomic<pid_t> listHolder = 0;
constinit std::vector<LiveFolder>* liveFolders = nullptr;

/// A handler may take this lock, since its holder cannot be interrupted by one.
class ListLock {
 public:
  ListLock() {
    sigset_t ending;
    sigemptyset(&ending);
    for (const int signal : kEndingSignals) sigaddset(&ending, signal);
    pthread_sigmask(SIG_BLOCK, &ending, &before_);
    for (const pid_t self = getpid(); listHolder.exchange(self) == self;) sched_yield();
  }
  ListLock(const ListLock&) = delete;
  ~ListLock() {
    listHolder = 0;
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t before_;
};

/// With system calls alone, which a handler may make. Links are removed, not followed.
void removeTree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  // A compiler that has not ended yet may add a file.
  constexpr int kMostRounds = 8;
  for (int round = 0; round < kMostRounds && unlinkat(parent, name, AT_REMOVEDIR) != 0; ++round) {
    lseek(folder, 0, SEEK_SET);
    alignas(dirent64) std::array<char, 1024> entries;
    for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
      for (ssize_t at = 0; at < bytes;) {
        const auto& entry = *reinterpret_cast<const dirent64*>(entries.data() + at);
        at += entry.d_reclen;
        if (std::strcmp(entry.d_name, ".") != 0 && std::strcmp(entry.d_name, "..") != 0)
          removeTree(folder, entry.d_name);
      }
    }
  }
  close(folder);
}

void removeAllAndEnd(int signal) {
  const ListLock lock;
  // A handler that the program has installed since may pass the signal on to this one.
  struct sigaction current = {};
  if (sigaction(signal, nullptr, &current) != 0 || current.sa_handler != removeAllAndEnd) return;
  for (const LiveFolder& folder : *liveFolders) {
    if (folder.owner == getpid()) removeTree(AT_FDCWD, folder.path.c_str());
  }
  std::signal(signal, SIG_DFL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  raise(signal);
  // The first process of a container outlives that.
  _exit(128 + signal);
}

void swapHandlers(sighandler_t from, sighandler_t to) {
  for (const int signal : kEndingSignals) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != from) continue;
    action = {};
    action.sa_handler = to;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

std::optional<std::string> createTemporaryFolder(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  const ListLock lock;
  if (liveFolders == nullptr) liveFolders = new std::vector<LiveFolder>;
  swapHandlers(SIG_DFL, removeAllAndEnd);
  if (mkdtemp(path.data()) != nullptr) return liveFolders->emplace_back(LiveFolder{path, getpid()}).path;
  if (liveFolders->empty()) swapHandlers(removeAllAndEnd, SIG_DFL);
  return std::nullopt;
}

void removeTemporaryFolder(const std::string& path) {
  removeTree(AT_FDCWD, path.c_str());
  const ListLock lock;
  std::erase_if(*liveFolders, [&](const LiveFolder& folder) { return folder.path == path; });
  if (liveFolders->empty()) swapHandlers(removeAllAndEnd, SIG_DFL);
}

}  // namespace heddle::os
