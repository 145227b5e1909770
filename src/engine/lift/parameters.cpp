#include "engine/lift/parameters.h"

#include "engine/lift/lifter.h"

namespace heddle::lift {

using Kind = Operand::Kind;

Chunks::Chunks(const ptx::Variable& parameter)
    : width(parameter.alignment >= 8 && parameter.bytes > 4 ? 64 : 32),
      count((parameter.bytes * 8 + width - 1) / width) {}

llvm::FunctionType* signatureOf(llvm::LLVMContext& context, const ptx::Function& function, bool returnsExitFlag) {
  llvm::Type* nothing = llvm::Type::getVoidTy(context);
  if (function.isKernel) return llvm::FunctionType::get(nothing, false);
  const auto typesOf = [&](const std::vector<ptx::Variable>& parameters) {
    llvm::SmallVector<llvm::Type*> types;
    for (const ptx::Variable& parameter : parameters) {
      const Chunks chunks(parameter);
      types.append(chunks.count, llvm::Type::getIntNTy(context, chunks.width));
    }
    return types;
  };
  llvm::SmallVector<llvm::Type*> results = typesOf(function.results);
  if (returnsExitFlag) results.push_back(llvm::Type::getInt1Ty(context));
  return llvm::FunctionType::get(results.empty() ? nothing : llvm::StructType::get(context, results),
                                 typesOf(function.parameters), false);
}

Operand Parameters::operandFor(uint32_t index) const {
  return lifter_.body().parameterRegisters[index].value_or(Operand{.kind = Kind::Parameter, .index = index});
}

void Parameters::receive(llvm::Function& function) {
  for (const ptx::Variable& parameter : lifter_.body().parameters) {
    const Chunks chunks(parameter);
    places_.push_back({chunks, registers_.add(chunks.count)});
  }
  const ptx::Function& syntax = lifter_.function();
  const size_t first = syntax.results.size();
  if (syntax.isKernel) {
    for (const auto& [index, slot] : llvm::enumerate(lifter_.program().layout.parameters)) {
      places_[first + index].address = lifter_.word(slot.offset);
    }
    return;
  }
  placeAddressTaken();
  llvm::Argument* next = function.arg_begin();
  for (size_t index = first; index < first + syntax.parameters.size(); ++index) {
    Values chunks;
    while (chunks.size() < places_[index].chunks.count) chunks.push_back(lifter_.wrap(next++));
    scatter(operandFor(index), chunks);
  }
}

void Parameters::placeAddressTaken() {
  for (const ptx::Instruction& instruction : lifter_.body().instructions) {
    if (!ptx::isPure(instruction.opcode)) continue;
    for (const Operand& operand : instruction.operands) {
      if (!operand.is(Kind::Parameter) || isInMemory(operand.index)) continue;
      Place& place = places_[operand.index];
      const uint32_t alignment = std::max(lifter_.body().parameters[operand.index].alignment, place.chunks.width / 8);
      place.address = lifter_.newLocal(place.chunks.count * place.chunks.width / 8, alignment);
      space_ = abi::Space::Local;
    }
  }
}

Values Parameters::results() {
  Values all;
  for (const auto& [index, result] : llvm::enumerate(lifter_.function().results)) {
    all.append(gather(operandFor(index), result));
  }
  return all;
}

Value Parameters::addressOf(uint32_t index) const {
  const std::optional<Value>& address = places_[index].address;
  if (!address) fail("this parameter has no address");
  return *address;
}

Value Parameters::readChunk(const Place& place, unsigned chunk) {
  llvm::Type* type = lifter_.builder().getIntNTy(place.chunks.width);
  if (!place.address) return registers_.read(place.first + chunk, type);
  const Value address = *place.address + chunk * place.chunks.width / 8;
  return lifter_.wrap(ir::load(lifter_.builder(), {.space = space_}, address.get(), type)[0]);
}

void Parameters::writeChunk(const Place& place, unsigned chunk, Value value) {
  if (!place.address) return registers_.write(place.first + chunk, value);
  if (space_ == abi::Space::Parameter) fail("a kernel's parameters cannot be written");
  const Value address = *place.address + chunk * place.chunks.width / 8;
  ir::store(lifter_.builder(), {.space = space_}, address.get(), {value.get()});
}

Value Parameters::load(uint32_t index, uint32_t offset, unsigned width) {
  const Place& place = places_[index];
  const auto [chunkWidth, count] = place.chunks;
  Value result = lifter_.integer(width, 0);
  for (unsigned done = 0; done < width;) {
    const auto [chunk, first] = std::div(int64_t{offset} * 8 + done, int64_t{chunkWidth});
    if (chunk >= count) break;
    result = result | readChunk(place, chunk).field(first, width) << done;
    done += chunkWidth - first;
  }
  return result;
}

void Parameters::store(uint32_t index, uint32_t offset, Value value) {
  const Place& place = places_[index];
  const auto [chunkWidth, count] = place.chunks;
  for (unsigned done = 0; done < value.width();) {
    const auto [chunk, first] = std::div(int64_t{offset} * 8 + done, int64_t{chunkWidth});
    if (chunk >= count) break;
    const unsigned taken = std::min<unsigned>(value.width() - done, chunkWidth - first);
    Value part = value.bits().field(done, chunkWidth) << first;
    if (taken < chunkWidth)
      part = part | (readChunk(place, chunk) & ~(llvm::maskTrailingOnes<uint64_t>(taken) << first));
    writeChunk(place, chunk, part);
    done += taken;
  }
}

Values Parameters::gather(const Operand& operand, const ptx::Variable& formal) {
  const auto [width, count] = Chunks(formal);
  if (!operand.is(Kind::Parameter)) {
    return split(lifter_.read(operand, formal.type).bits().resized(width * std::max(count, 1U)), width);
  }
  Values chunks;
  for (unsigned chunk = 0; chunk < count; ++chunk) chunks.push_back(load(operand.index, chunk * width / 8, width));
  return chunks;
}

void Parameters::scatter(const Operand& operand, llvm::ArrayRef<Value> chunks) {
  if (!operand.is(Kind::Parameter)) return lifter_.write(operand, concatenate(chunks));
  for (const auto& [index, chunk] : llvm::enumerate(chunks)) store(operand.index, index * chunk.width() / 8, chunk);
}

}  // namespace heddle::lift
