// The words in which a warp and the device pass operands and results.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

class Exchange {
 public:
  /// Finds how many words the kernel's operations need.
  explicit Exchange(Group& group);

  unsigned words() const { return words_; }
  /// Writes the operands of the active lanes.
  void send(const ir::Operation& operation);
  /// A vector for each result.
  ir::Values receive(const ir::Operation& operation);
  /// Sends the operands, calls Host::serve or Host::collect, and receives the results.
  ir::Values call(const ir::Operation& operation);

 private:
  llvm::Value* word(unsigned index);

  Group& group_;
  unsigned words_ = 0;
};

}  // namespace heddle::widen
