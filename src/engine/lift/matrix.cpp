// The products of the tensor cores: `mma` and `wgmma`.
#include "engine/lift/matrix.h"

#include "abi/async.h"

#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

using abi::Matrix;
using abi::MatrixElement;
using abi::MatrixProduct;

MatrixElement matrixElementOf(Type type) {
  using enum MatrixElement;
  constexpr std::pair<Type, MatrixElement> kElements[] = {
      {Type::F16, F16},   {Type::Bf16, Bf16}, {Type::Tf32, Tf32}, {Type::F32, F32}, {Type::F64, F64},
      {Type::E4m3, E4m3}, {Type::E5m2, E5m2}, {Type::S8, S8},     {Type::U8, U8},   {Type::S4, S4},
      {Type::U4, U4},     {Type::B1, B1},     {Type::S32, S32}};
  const auto* found = std::ranges::find(kElements, type, &std::pair<Type, MatrixElement>::first);
  if (found == std::end(kElements)) refuse("a matrix of this type");
  return found->second;
}

bool fitsTogether(MatrixProduct product) {
  using enum MatrixElement;
  const auto isAny = [](MatrixElement element, std::initializer_list<MatrixElement> all) {
    return llvm::is_contained(all, element);
  };
  const auto areAny = [&](MatrixElement one, MatrixElement other, std::initializer_list<MatrixElement> all) {
    return isAny(one, all) && isAny(other, all);
  };
  const bool areFloats =
      areAny(product.a, product.b, {F16, Bf16, Tf32, E4m3, E5m2}) && areAny(product.c, product.d, {F16, F32});
  const bool areIntegers = areAny(product.a, product.b, {S8, U8, S4, U4, B1}) && areAny(product.c, product.d, {S32});
  const bool areDoubles = areAny(product.a, product.b, {F64}) && areAny(product.c, product.d, {F64});
  const bool takesSparse =
      product.m == 16 && (product.kTiles == 2 || product.kTiles == 4) && !isAny(product.a, {B1, F64});
  return (areFloats || areIntegers || areDoubles) && bitsOf(product.a) == bitsOf(product.b) && product.kTiles >= 1 &&
         product.kTiles <= 4 && (takesSparse || !product.isSparse) &&
         abi::arityOf(abi::TileOp::Product, abi::pack(product)).inputs <= abi::TileStep().inputs.size();
}

/// wmma's fragments of halves repeat their registers up to eight.
Values readWords(Lifter& lifter, const Operand& list, MatrixProduct product, Matrix matrix) {
  const bool isDescriptor =
      (matrix == Matrix::A && product.hasSharedA) || (matrix == Matrix::B && product.isOfWarpgroup);
  const unsigned inRegister = isDescriptor || product.element(matrix) == MatrixElement::F64 ? 2 : 1;
  const size_t count = std::max<size_t>(product.words(matrix) / inRegister, elementsOf(list).size());
  Values words;
  for (const Value each : lifter.readAll(list, inRegister == 2 ? Type::B64 : Type::B32, count))
    words.append(split(each, 32));
  words.truncate(product.words(matrix));
  return words;
}

uint8_t readSelector(Lifter& lifter, const Instruction& inst, size_t index) {
  const uint64_t selector = lifter.read(inst, index, Type::U32).constant().value_or(4);
  if (selector > 3) fail("its selector must be a number from 0 to 3");
  return selector;
}

void issueForWarpgroup(Lifter& lifter, const Instruction& inst) {
  const MatrixShape shape = takeShape(inst);
  if (shape.m != 64) fail("it needs a shape such as .m64n8k16");
  MatrixProduct product =
      productOf(inst, {16, shape.n, shape.k}, {inst.type(0), inst.type(1), inst.type(2), inst.type(0)});
  product.isOfWarpgroup = true;
  product.hasSharedA = !inst.operand(1).is(Operand::Kind::List);
  if (!fitsTogether(product) || product.kTiles != (product.isSparse ? 4 : 2))
    fail("its shape and its types do not fit each other");

  Values words = readWords(lifter, inst.operand(1), product, Matrix::A);
  words.append(readWords(lifter, inst.operand(2), product, Matrix::B));
  size_t next = 3;
  if (product.isSparse) {
    words.push_back(lifter.read(inst, next++, Type::B32));
    product.selector = readSelector(lifter, inst, next++);
  }
  words.push_back(lifter.read(inst, next++, Type::Pred).resized(32));
  const auto nextIs = [&](uint32_t value) {
    const std::optional<uint64_t> known = lifter.read(inst, next++, Type::U32).constant();
    if (!known) fail("its scales and transpositions must be numbers");
    return known == value;
  };
  if (product.d != MatrixElement::S32) {
    const bool keepsA = nextIs(1);
    product.negates = keepsA != nextIs(1);
  }
  if (bitsOf(product.a) == 16) {
    product.transposesA = product.hasSharedA && nextIs(1);
    product.transposesB = nextIs(1);
  }
  words.append(readWords(lifter, inst.operand(0), product, Matrix::C));
  lifter.writeAll(inst.operand(0), onTiles(lifter, abi::TileOp::Product, product, words));
}

/// `mma.m8n8k4` of halves: four products at once, each in the lanes 4q to 4q+3 and the four that are 16 higher.
class QuadPairProduct {
 public:
  QuadPairProduct(Lifter& lifter, const Instruction& inst) : lifter_(lifter), inst_(inst), lane_(lifter.lane()) {}

  void lift() {
    const bool aByRows = inst_.require({"row", "col"}) == 0;
    const bool bByRows = inst_.require({"row", "col"}) == 0;
    const Type type = inst_.type(0);
    if (type != inst_.type(3)) refuse("mma.m8n8k4 whose C and D differ in type");
    const bool isHalf = type == Type::F16;
    Values sums = isHalf ? split(concatenate(lifter_.readAll(inst_.operand(3), Type::B32, 4)), 16)
                         : lifter_.readAll(inst_.operand(3), Type::F32, 8);
    for (auto [index, stored] : llvm::enumerate(sums)) {
      const Value row = (isHalf ? lane_ & 3 : (lane_ & 1) | (index & 2)) | ((lane_ >> 2) & 4);
      const Value column = isHalf ? lane_.like(index) : (lane_ & 2) | (index & 5);
      Value sum = decode(stored, type);
      for (unsigned k = 0; k < 4; ++k) sum = fma(element(1, aByRows, row, k), element(2, !bByRows, column, k), sum);
      stored = encode(sum, type, Rounding::Nearest);
    }
    lifter_.writeAll(inst_.operand(0), isHalf ? split(concatenate(sums), 32) : sums);
  }

 private:
  /// `outer` is A's row or B's column. A lane holds four elements, along k or across it.
  Value element(size_t operand, bool runsAlongK, Value outer, unsigned k) {
    const Value source = (lane_ & 12) | ((outer & 4) << 2) | (runsAlongK ? outer & 3 : outer.like(k));
    const Value position = runsAlongK ? outer.like(k) : outer & 3;
    Values words = lifter_.readAll(inst_.operand(operand), Type::B32, 2);
    for (Value& word : words) word = shuffle(wholeWarp(lifter_), word, source);
    return decode((select(position < 2, words[0], words[1]) >> ((position & 1) << 4)).resized(16), Type::F16);
  }

  Lifter& lifter_;
  const Instruction& inst_;
  Value lane_;
};

}  // namespace

MatrixShape takeShape(const Instruction& inst) {
  llvm::StringRef text = inst.takeNumbered('m');
  MatrixShape shape;
  const auto read = [&](llvm::StringRef letter, unsigned& size, unsigned unit) {
    return text.consume_front(letter) && !text.consumeInteger(10, size) && size != 0 && size <= 256 && size % unit == 0;
  };
  if (!read("m", shape.m, 8) || !read("n", shape.n, 8) || !read("k", shape.k, 4) ||
      !llvm::isPowerOf2_32(shape.m * shape.k))
    fail("it needs a shape such as .m16n8k16");
  return shape;
}

MatrixProduct productOf(const Instruction& inst, MatrixShape shape, std::array<Type, 4> types) {
  if (shape.m > 32) fail("it needs a shape such as .m16n8k16");
  MatrixProduct product{.m = static_cast<uint8_t>(shape.m),
                        .nTiles = static_cast<uint8_t>(shape.n / 8),
                        .a = matrixElementOf(types[1]),
                        .b = matrixElementOf(types[2]),
                        .c = matrixElementOf(types[3]),
                        .d = matrixElementOf(types[0]),
                        .isSparse = inst.has("sp") || inst.has("sp::ordered_metadata")};
  product.kTiles = shape.k / (4 * elementsPerRegister(product.a));
  if (inst.has("satfinite") && product.d == MatrixElement::S32) product.mode = abi::MatrixMode::Saturate;
  if (inst.has("popc") && inst.require({"and", "xor"}) == 1) product.mode = abi::MatrixMode::Xor;
  inst.take({"rn"});
  return product;
}

void multiply(Lifter& lifter, const Instruction& inst, MatrixProduct product) {
  if (!fitsTogether(product) || product.nTiles > 4) fail("its shape and its types do not fit each other");
  Values words = readWords(lifter, inst.operand(1), product, Matrix::A);
  words.append(readWords(lifter, inst.operand(2), product, Matrix::B));
  if (product.isSparse) {
    words.push_back(lifter.read(inst, 4, Type::B32));
    product.selector = readSelector(lifter, inst, 5);
  }
  words.append(readWords(lifter, inst.operand(3), product, Matrix::C));
  Values results = onTiles(lifter, abi::TileOp::Product, product, words);
  if (product.d == MatrixElement::F64) {
    for (size_t index = 0; index < results.size() / 2; ++index)
      results[index] = concatenate({results[2 * index], results[2 * index + 1]});
    results.truncate(results.size() / 2);
  }
  lifter.writeAll(inst.operand(0), results);
}

void liftMatrixProduct(Lifter& lifter, const Instruction& inst) {
  if (inst.take({"kind::f8f6f4", "kind::mxf8f6f4", "kind::mxf4", "kind::mxf4nvf4"}))
    refuse("products of floats of 4 and 6 bits, and block scaling");
  inst.take({"sync"});
  const MatrixShape shape = takeShape(inst);
  if (shape.k == 4 && inst.type(1) == Type::F16) return QuadPairProduct(lifter, inst).lift();
  inst.require({"row"});
  inst.require({"col"});
  multiply(lifter, inst, productOf(inst, shape, {inst.type(0), inst.type(1), inst.type(2), inst.type(3)}));
}

void liftWarpgroupMatrix(Lifter& lifter, const Instruction& inst) {
  inst.require({"sync"});
  const Value products = lifter.form(abi::GroupKind::Products);
  if (inst.has("mma_async")) return issueForWarpgroup(lifter, inst);
  if (inst.has("fence")) return lifter.serve(abi::Service::ProxyFence, {lifter.form(abi::ProxyFence::Products)});
  if (inst.require({"commit_group", "wait_group"}) == 0) return lifter.serve(abi::Service::Commit, {products});
  lifter.serve(abi::Service::WaitGroup, {products, lifter.read(inst, 0, Type::U32), lifter.integer(1, 0)});
}

}  // namespace heddle::lift
