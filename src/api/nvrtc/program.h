// A program of NVRTC: source text in memory, and what compiling it gave.
#pragma once

#include <nvrtc.h>

#include <map>
#include <string>
#include <vector>

namespace heddle::nvrtc {

struct Program {
  std::string name;
  std::string source;
  /// The text of each header, by the name that includes it.
  std::map<std::string, std::string> headers;
  /// The symbol of each name expression, once it is compiled.
  std::map<std::string, std::string> loweredNames;

  bool compiled = false;
  std::string log;
  std::string ptx;
  /// The PTX again, which every driver loads in a cubin's place. Empty unless an sm_ architecture was named.
  std::string cubin;
};

/// Fills in the log, the PTX and the lowered names.
nvrtcResult compileProgram(Program& program, const std::vector<std::string>& options);

}  // namespace heddle::nvrtc
