// What one run of clang leaves for the next on the same source: respelt files, and rules to relax in certain functions.
#pragma once

#include <clang/Basic/SourceManager.h>

#include <string>
#include <vector>

namespace heddle::compiler {

struct Leniency {
  enum class Kind : uint8_t {
    DelayTemplate,  ///< The body is parsed when it is first instantiated, if ever.
    PostponeError,  ///< For a template that clang cannot delay: `error` counts only once it is instantiated.
    IgnoreError,
    BothSides,  ///< A host function is checked as if it were __host__ __device__.
    HostCalls,  ///< On the host side, device code may call anything. It holds for the whole source.
  };

  Kind kind = Kind::DelayTemplate;
  /// Clang's number for the error, and its words.
  unsigned error = 0;
  std::string message;
  /// Lines stay what they are when a file is respelt.
  std::string file;
  unsigned firstLine = 0;
  unsigned lastLine = 0;

  bool covers(const clang::SourceManager& sources, clang::SourceLocation place) const;
};

class Remedies {
 public:
  /// With no folder, there are none and none are kept.
  explicit Remedies(std::string folder);

  const std::vector<Leniency>& leniencies() const { return leniencies_; }
  /// Null if there is none of this kind for the place.
  const Leniency* find(Leniency::Kind kind, const clang::SourceManager& sources, clang::SourceLocation place) const;
  /// Has clang read the respelt text of the file, and says whether there is one.
  bool substitute(clang::SourceManager& sources, clang::FileEntryRef file) const;

  // These ask for another run, unless they bring nothing new.
  void keepText(clang::FileEntryRef file, llvm::StringRef text) const;
  void keep(Leniency leniency, const clang::SourceManager& sources, clang::SourceRange range);

 private:
  void write(const std::string& name, llvm::StringRef bytes) const;

  std::string folder_;
  std::vector<Leniency> leniencies_;
  bool isFirstRun_ = true;
};

}  // namespace heddle::compiler
