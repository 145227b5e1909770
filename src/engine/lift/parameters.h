// The parameters of device functions and of their calls.
//
// PTX treats them as memory. Here each is a row of integer registers, its chunks, which a call passes as arguments and
// returns as the fields of a structure. Only one whose address is taken lies in local memory.
#pragma once

#include <vector>

#include "engine/lift/registers.h"
#include "ptx/body.h"

namespace heddle::lift {

class Lifter;

/// How a parameter is cut: into `count` integers of `width` bits.
struct Chunks {
  explicit Chunks(const ptx::Variable& parameter);

  unsigned width;
  unsigned count;
};

llvm::FunctionType* signatureOf(llvm::LLVMContext& context, const ptx::Function& function, bool returnsExitFlag);

/// An index is one in ptx::Body::parameters.
class Parameters {
 public:
  Parameters(Lifter& lifter, Registers& registers) : lifter_(lifter), registers_(registers) {}

  /// At the function's entry: takes its arguments.
  void receive(llvm::Function& function);
  /// The chunks that the function returns.
  Values results();

  /// Whether it is reached through `addressOf` rather than `load` and `store`.
  bool isInMemory(uint32_t index) const { return places_[index].address.has_value(); }
  /// The space of the addresses that `addressOf` gives in this function.
  abi::Space space() const { return space_; }
  Value addressOf(uint32_t index) const;

  /// Integers of `width` bits. Bytes past the end read as 0.
  Value load(uint32_t index, uint32_t offset, unsigned width);
  void store(uint32_t index, uint32_t offset, Value value);

  /// What `operand`, a parameter or a value, holds, in the chunks of `formal`; and the reverse.
  Values gather(const ptx::Operand& operand, const ptx::Variable& formal);
  void scatter(const ptx::Operand& operand, llvm::ArrayRef<Value> chunks);

 private:
  struct Place {
    Chunks chunks;
    Registers::Id first;
    std::optional<Value> address;
  };

  ptx::Operand operandFor(uint32_t index) const;
  void placeAddressTaken();
  Value readChunk(const Place& place, unsigned chunk);
  void writeChunk(const Place& place, unsigned chunk, Value value);

  Lifter& lifter_;
  Registers& registers_;
  std::vector<Place> places_;
  abi::Space space_ = abi::Space::Parameter;
};

}  // namespace heddle::lift
