// The literal image: device code that keeps every access and every line of the source, for `check` and `debug`.
// A program carries it as bitcode, which becomes PTX only when it is asked for.
#pragma once

#include <string>
#include <vector>

#include "ptx/fatbin.h"
#include "support/error.h"

namespace heddle::ptx {

/// A variable or a temporary that lives in local memory.
struct LocalObject {
  /// Empty for a temporary.
  std::string name;
  std::string file;
  unsigned line = 0;
};

struct LiteralImage {
  /// It has the fast image's kernels and variables. Each local object is a call at the entry of its function to
  ///   .extern .func (.param .b64 address) __heddle_local(.param .b64 size, .param .b32 align, .param .b32 id)
  /// which gives a generic address that is good until that function returns.
  std::string ptx;
  /// Indexed by the id.
  std::vector<LocalObject> locals;
  /// Under -G, the bitcode that `ptx` was made from, with clang's debug metadata: each variable is declared on its
  /// call of __heddle_local. Otherwise empty.
  std::string debugBitcode;
};

/// One object a line, in the order of the ids: the line number, the name and the file, with tabs between.
std::vector<LocalObject> parseLocalTable(const std::string& table);

/// The image's PTX, with its table of local objects in comments at the end, so that both travel as one text.
std::string annotatedPtx(const LiteralImage& image);
bool isAnnotated(std::string_view ptx);
/// Has no name and no line if the text lacks the id.
LocalObject annotatedLocal(std::string_view ptx, uint32_t id);

/// Adds the bitcode as a comment. PTX must carry it, since NVRTC hands a program nothing but text.
std::string withDebugBitcode(std::string ptx, std::string_view debugBitcode);
/// Empty if there is none.
std::string debugBitcodeIn(std::string_view ptx);

}  // namespace heddle::ptx
