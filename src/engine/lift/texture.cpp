// Textures and surfaces. The device does the work; abi/texture.h has the words in which it is asked.
#include "abi/texture.h"

#include "engine/lift/families.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

using abi::Geometry;

Geometry takeGeometry(const Instruction& inst) {
  if (inst.has("2dms") || inst.has("a2dms")) refuse("multisample textures");
  return static_cast<Geometry>(inst.require({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}));
}

/// The operands of a service, by their abi::TextureWord.
class Request {
 public:
  /// `place` is `[handle, {layer, x, y, z}]`, with as many coordinates as the geometry has.
  Request(Lifter& lifter, uint64_t operation, const Operand& place, Geometry geometry) : lifter_(lifter) {
    if (!place.is(Operand::Kind::Address) || place.elements.size() < 2)
      fail("it needs a handle and coordinates in brackets");
    if (place.elements.size() > 2) refuse("separate samplers");
    set(abi::kTextureOperation, lifter.integer(64, operation));
    set(abi::kTextureHandle, lifter.read(place.elements[0], Type::B64));
    set(abi::kTextureLayer, lifter.word(0));
    llvm::ArrayRef<Operand> coordinates = elementsOf(place.elements[1]);
    if (abi::isLayered(geometry) && !coordinates.empty()) {
      set(abi::kTextureLayer, lifter.read(coordinates.front(), Type::B32));
      coordinates = coordinates.drop_front();
    }
    setAll(abi::kTextureX, coordinates, coordinateCount(geometry));
  }

  void set(uint32_t word, Value value) {
    if (word >= words_.size()) words_.resize(word + 1, lifter_.word(0));
    words_[word] = value;
  }

  void setAll(uint32_t first, llvm::ArrayRef<Operand> operands, size_t count) {
    if (operands.size() < count) fail("it has too few coordinates");
    for (size_t i = 0; i < count; ++i) set(first + i, lifter_.read(operands[i], Type::B32));
  }

  Values send(abi::Service service, size_t results, unsigned width) {
    const llvm::SmallVector<llvm::Type*> types(results, lifter_.builder().getIntNTy(width));
    return lifter_.wrap(ir::service(lifter_.builder(), service, unwrap(words_), types));
  }

 private:
  Lifter& lifter_;
  Values words_;
};

void writeTexels(Lifter& lifter, const Instruction& inst, Values texels) {
  if (elementOf(inst.type()) == Type::F16) {
    for (Value& texel : texels) texel = encode(texel.asFloat(), Type::F16, Rounding::Nearest);
    if (isPair(inst.type())) texels = split(concatenate(texels), 32);
  }
  const Operand& target = inst.operand(0);
  if (!target.is(Operand::Kind::Pair)) return lifter.writeAll(target, texels);
  // The predicate says that the texels are resident, as they always are.
  lifter.writeAll(target.elements[0], texels);
  lifter.write(target.elements[1], lifter.integer(1, 1));
}

}  // namespace

void liftTexture(Lifter& lifter, const Instruction& inst) {
  inst.take({"v2", "v4"});
  abi::TextureFetch fetch{.geometry = takeGeometry(inst),
                          .mipmap = static_cast<abi::Mipmap>(inst.take({"base", "level", "grad"}).value_or(0)),
                          .integerCoordinates = !isFloat(inst.type(1)),
                          .gathers = inst.is(Opcode::Tld4)};
  if (fetch.gathers) fetch.component = inst.require({"r", "g", "b", "a"});
  // A level is one more operand, and gradients are two.
  const size_t offsetsIndex = 2 + static_cast<size_t>(fetch.mipmap);
  fetch.hasOffsets = inst.operandCount() > offsetsIndex && inst.operand(offsetsIndex).is(Operand::Kind::List);
  if (inst.operandCount() > offsetsIndex + (fetch.hasOffsets ? 1 : 0)) refuse("depth comparisons in textures");

  const uint32_t count = coordinateCount(fetch.geometry);
  Request request(lifter, pack(fetch), inst.operand(1), fetch.geometry);
  if (fetch.mipmap == abi::Mipmap::Level) request.setAll(abi::kTextureLevel, inst.operand(2), 1);
  if (fetch.mipmap == abi::Mipmap::Gradient) {
    request.setAll(abi::kTextureGradientX, elementsOf(inst.operand(2)), count);
    request.setAll(abi::kTextureGradientY, elementsOf(inst.operand(3)), count);
  }
  if (fetch.hasOffsets) request.setAll(abi::kTextureOffsets, elementsOf(inst.operand(offsetsIndex)), count);
  writeTexels(lifter, inst, request.send(abi::Service::Texture, 4, 32));
}

void liftQueryTexture(Lifter& lifter, const Instruction& inst) {
  const std::optional<size_t> query =
      inst.take({"width", "height", "depth", "array_size", "num_mipmap_levels", "normalized_coords", "filter_mode"});
  if (!query) refuse("this query");
  if (!inst.operand(1).is(Operand::Kind::Address)) fail("its handle is not in brackets");
  const Value handle = lifter.read(inst.operand(1).elements.front(), Type::B64);
  const Value level = inst.has("level") ? lifter.read(inst, 2, Type::B32) : lifter.word(0);
  ir::Builder& builder = lifter.builder();
  const ir::Values operands = unwrap({lifter.word(*query), handle, level});
  lifter.define(inst,
                lifter.wrap(ir::service(builder, abi::Service::TextureQuery, operands, {builder.getInt32Ty()})[0]));
}

void liftSurface(Lifter& lifter, const Instruction& inst) {
  if (inst.has("p")) refuse("formatted surface stores");
  inst.require({"b"});
  const unsigned width = bitWidth(inst.type());
  if (width < 8 || width > 64 || inst.vectorSize() > 4) fail("no surface has elements of this size");
  const abi::SurfaceAccess access{
      .geometry = takeGeometry(inst),
      .boundary = static_cast<abi::SurfaceBoundary>(inst.require({"trap", "clamp", "zero"})),
      .elementBytes = static_cast<uint8_t>(width / 8),
      .elements = static_cast<uint8_t>(inst.vectorSize())};
  const bool loads = inst.is(Opcode::Suld);
  Request request(lifter, pack(access), inst.operand(loads ? 1 : 0), access.geometry);
  if (loads)
    return lifter.writeAll(inst.operand(0),
                           request.send(abi::Service::SurfaceLoad, access.elements, std::max(width, 32U)));
  for (const auto& [index, element] : llvm::enumerate(lifter.readAll(inst.operand(1), inst.type(), access.elements))) {
    request.set(abi::kSurfaceValues + index, element.bits().resized(std::max(width, 32U)));
  }
  request.send(abi::Service::SurfaceStore, 0, 32);
}

}  // namespace heddle::lift
