// The function that runs one group from its start, or from a site, until its lanes have returned or are suspended.
#pragma once

#include "engine/widen/analysis/sites.h"
#include "engine/widen/emit/saved.h"

namespace heddle::widen {

struct Body {
  /// It takes each `Parameter`. If the kernel reduces to loops it gives the point that it reached, or 0 at the end, and
  /// otherwise what an abi::ResumeWarp does.
  llvm::Function* function;
  unsigned savedBytes;
  unsigned exchangeWords;
  /// Some of its stores are not ordered until a fence.
  bool streams;
  StandIns standIns;
  /// The stand-in for its deferred additions, or null.
  llvm::GlobalVariable* tallies;
};

Body emitBody(const ir::ThreadKernel& kernel, const Divergence& divergence, const Sites& sites,
              const Geometry& geometry, const Target& target);

}  // namespace heddle::widen
