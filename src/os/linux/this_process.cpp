#include "os/this_process.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "os/library.h"

namespace heddle::os {

int32_t processId() { return getpid(); }

std::string programName() { return program_invocation_short_name; }

std::vector<std::string> programArguments() {
  std::vector<std::string> words;
  std::ifstream input("/proc/self/cmdline");
  for (std::string word; std::getline(input, word, '\0');) words.push_back(word);
  return words;
}

std::string executablePath() { return LoadedFile{.isExecutable = true}.path(); }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void setVariable(const std::string& name, const std::string& value) { setenv(name.c_str(), value.c_str(), 1); }

void unsetVariable(const std::string& name) { unsetenv(name.c_str()); }

void callInForkedChild(void (*function)()) { pthread_atfork(nullptr, nullptr, function); }

void keepExitStatus(int* status) {
  on_exit([](int given, void* kept) { *static_cast<int*>(kept) = given; }, status);
}

}  // namespace heddle::os
