// The running process: its identity, its environment and its end.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace heddle::os {

int32_t processId();

/// The last part of the name that the program was started by.
std::string programName();
std::vector<std::string> programArguments();
/// Absolute, with no links. Empty if the system does not tell.
std::string executablePath();

/// Empty if the variable is not set.
std::string variable(const char* name);
/// For the programs that this one starts or becomes. No other thread may read the environment meanwhile.
void setVariable(const std::string& name, const std::string& value);
void unsetVariable(const std::string& name);

/// Has the function called in each child of `fork`.
void callInForkedChild(void (*function)());

/// Has the status that is given to `exit` stored there, before static destructors that were registered earlier run.
void keepExitStatus(int* status);

}  // namespace heddle::os
