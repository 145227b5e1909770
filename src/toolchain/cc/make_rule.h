// The rules for make that compilers write with -MD.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/cc/options.h"

namespace heddle::compiler {

struct MakeRule {
  /// As make spells it.
  std::string target;
  /// Plain paths, each once. The first is the source file.
  Words prerequisites;

  /// Adds the prerequisites of the rule in `text`, and takes its target.
  void merge(std::string_view text);

  /// With `phonyTargets`, each header gets an empty rule, so that make goes on when one is deleted.
  std::string text(bool phonyTargets) const;
};

}  // namespace heddle::compiler
