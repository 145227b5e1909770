#include "device/units/tile_unit.h"

#include <algorithm>
#include <cstring>

#include "device/units/matrix_operands.h"
#include "device/units/microkernels.h"
#include "device/units/plain_product.h"

namespace heddle::device {
namespace {

using abi::Matrix;
using abi::MatrixProduct;
using abi::TileStep;

constexpr size_t kRowBytes = 16;
/// The most registers of a B.
constexpr uint32_t kMostWords = 128;

uint64_t pairAt(const WarpTiles& tiles, const uint16_t* words, uint32_t lane = 0) {
  return uint64_t{tiles[words[1]][lane]} << 32 | tiles[words[0]][lane];
}

void loadMatrices(const TileStep& step, const WarpTiles& tiles, const BlockMemory& memory) {
  const auto move = abi::unpack<abi::MatrixMove>(step.form);
  const TileWord& offsets = tiles[step.inputs[0]];
  auto* rows = reinterpret_cast<std::byte*>(&tiles[step.results]);
  const uint64_t base = move.isGeneric != 0 ? pairAt(tiles, &step.inputs[1]) : abi::windowBase(abi::Space::Shared);
  const uint32_t count = 8 * move.count;
  const uint32_t farthest = microkernels().farthestRow(offsets, move.count);
  const std::byte* start = base % kRowBytes == 0 ? memory.generic(base, uint64_t{farthest} + kRowBytes) : nullptr;
  if (start != nullptr) microkernels().fetchRows(start, offsets, move.count, &tiles[step.results]);
  for (size_t lane = 0; start == nullptr && lane < count; ++lane)
    std::memcpy(rows + lane * kRowBytes, memory.genericOrFault(base + offsets[lane], kRowBytes), kRowBytes);
  if (move.isTransposed != 0) microkernels().transpose(&tiles[step.results], move.count);
}

void storeMatrices(const TileStep& step, const WarpTiles& tiles, const BlockMemory& memory) {
  const auto move = abi::unpack<abi::MatrixMove>(step.form);
  for (size_t matrix = 0; matrix < move.count; ++matrix) {
    TileWord word = tiles[step.inputs[1 + matrix]];
    if (move.isTransposed != 0) microkernels().transpose(&word, 1);
    for (size_t row = 0; row < 8; ++row)
      std::memcpy(memory.shared(tiles[step.inputs[0]][8 * matrix + row], kRowBytes, kRowBytes), &word[4 * row],
                  kRowBytes);
  }
}

/// The operands of one warp's product.
class Operands {
 public:
  Operands(const TileStep& step, const WarpTiles& tiles, uint32_t warpInGroup)
      : product(abi::unpack<MatrixProduct>(step.form)),
        inputs_(step.inputs.data()),
        tiles_(tiles),
        warpInGroup_(warpInGroup) {}

  /// Calls `visit(matrix, outerTile, kTile)` for each word of A or B that lies in shared memory.
  void forEachSharedTile(Matrix which, const auto& visit) const {
    if (which == Matrix::A) {
      const SharedMatrix matrix(pairAt(tiles_, inputs_), product.transposesA);
      for (uint32_t word = 0; word < product.kTiles * (product.isSparse ? 1 : 2); ++word)
        visit(matrix, 2 * warpInGroup_ + word % 2, word / 2);
      return;
    }
    const SharedMatrix matrix(pairAt(tiles_, inputs_ + product.words(Matrix::A)), product.transposesB);
    for (uint32_t column = 0; column < product.nTiles; ++column) {
      for (uint32_t kTile = 0; kTile < product.kTiles; ++kTile) visit(matrix, column, kTile);
    }
  }

  /// It lasts until the next call for the same matrix.
  Fragment fragment(Matrix which, const BlockMemory& memory) {
    thread_local std::vector<TileWord> buffers(size_t{3} * kMostWords);
    const bool isA = which == Matrix::A;
    const TileWord** words = isA ? a_.data() : b_.data();
    uint32_t count = 0;
    if (isA ? product.hasSharedA : product.isOfWarpgroup) {
      TileWord* fetched = &buffers[isA ? 0 : kMostWords];
      forEachSharedTile(which, [&](const SharedMatrix& matrix, uint32_t outerTile, uint32_t kTile) {
        matrix.fetch(memory, outerTile, kTile, fetched[count]);
        words[count] = fetched + count, ++count;
      });
      if (isA ? product.transposesA : product.transposesB) microkernels().transpose(fetched, count);
    } else {
      const uint16_t* inputs = inputs_ + (isA ? 0 : product.words(Matrix::A));
      for (const uint32_t end = product.words(which); count < end; ++count) words[count] = &tiles_[inputs[count]];
    }
    if (!isA || !product.isSparse) return words;
    TileWord* dense = &buffers[size_t{2} * kMostWords];
    expandSparse(product, words, other(0), dense);
    for (uint32_t word = 0; word < 2 * count; ++word) words[word] = dense + word;
    return words;
  }

  const TileWord* metadata() const { return product.isSparse ? &other(0) : nullptr; }
  bool addsC() const { return !product.isOfWarpgroup || other(product.isSparse ? 1 : 0)[0] != 0; }

  const MatrixProduct product;

 private:
  const TileWord& other(uint32_t index) const {
    return tiles_[inputs_[product.words(Matrix::A) + product.words(Matrix::B) + index]];
  }

  const uint16_t* inputs_;
  const WarpTiles& tiles_;
  uint32_t warpInGroup_;
  std::array<const TileWord*, 16> a_;
  std::array<const TileWord*, kMostWords> b_;
};

/// The operands of one table's products, as the microkernels take them.
class Prepared {
 public:
  static Prepared& ofThisThread() {
    thread_local Prepared prepared;
    return prepared;
  }

  void forgetA() { spreadNumbers_.fill(-1); }
  void forgetB() { sortedStarts_.assign(1, 0); }

  /// Takes the first product, and any after it that the same microkernel can. Gives how many it took.
  size_t multiply(std::span<const TileStep> steps, const WarpTiles& tiles, uint32_t warpInGroup,
                  const BlockMemory& memory, Numerics numerics) {
    const TileStep& first = steps.front();
    Operands operands(first, tiles, warpInGroup);
    const MatrixProduct product = operands.product;
    TileWord* sums = &tiles[first.results];
    if (numerics == Numerics::Exact || !Microkernels::take(product)) {
      const Fragment a = operands.fragment(Matrix::A, memory), b = operands.fragment(Matrix::B, memory);
      product.a == abi::MatrixElement::F64&& numerics == Numerics::Fast
          ? kernels_.multiplyDoubles(product, a, b, sums)
          : multiplyPlainly(product, a, b, operands.metadata(), sums, operands.addsC());
      return 1;
    }
    prepare(first, operands, memory);
    if (!product.isOfWarpgroup) return multiplyAlongRow(steps, product, tiles, memory);
    size_t count = 1;
    for (; product.d == abi::MatrixElement::F32 && count < std::min(steps.size(), kSlots); ++count) {
      const TileStep& next = steps[count];
      Operands its(next, tiles, warpInGroup);
      if (next.form != first.form || next.results != first.results || next.aNumber != first.aNumber + count ||
          !its.addsC())
        break;
      prepare(next, its, memory);
    }
    std::array<Factors, kSlots> terms;
    for (size_t at = 0; at < count; ++at)
      terms[at] = {spread_[steps[at].aNumber % kSlots].data(), &sorted_[sortedStarts_[steps[at].bNumber]]};
    kernels_.accumulate(product, {terms.data(), count}, sums, operands.addsC());
    return count;
  }

 private:
  static constexpr size_t kSlots = 4, kMostInRow = 16;

  /// Products of one A, whose Bs and sums lie side by side, are one wider product.
  size_t multiplyAlongRow(std::span<const TileStep> steps, MatrixProduct product, const WarpTiles& tiles,
                          const BlockMemory& memory) {
    const TileStep& first = steps.front();
    const size_t sumWords = size_t{product.m} / 4 * product.nTiles, sortedWords = Microkernels::wordsOfB(product);
    const bool isOfFloats = product.c == abi::MatrixElement::F32 && product.d == abi::MatrixElement::F32;
    size_t count = 1;
    for (; isOfFloats && count < std::min(steps.size(), kMostInRow); ++count) {
      const TileStep& next = steps[count];
      if (next.op != first.op || next.form != first.form || next.aNumber != first.aNumber ||
          next.bNumber != first.bNumber + count || &tiles[next.results] != &tiles[first.results] + count * sumWords)
        break;
      if (!isSorted(next)) {
        // Its B may be a sum that this row has yet to make.
        const auto inputs = std::span(next.inputs).subspan(product.words(Matrix::A), product.words(Matrix::B));
        if (std::ranges::any_of(inputs, [&](uint16_t word) { return word >= first.results && word < next.results; }))
          break;
        Operands its(next, tiles, 0);
        prepare(next, its, memory);
      }
      if (sortedStarts_[next.bNumber] != sortedStarts_[first.bNumber] + count * sortedWords) break;
    }
    product.nTiles *= count;
    const Factors term = {spread_[first.aNumber % kSlots].data(), &sorted_[sortedStarts_[first.bNumber]]};
    kernels_.accumulate(product, {&term, 1}, &tiles[first.results], /*addsC=*/true);
    return count;
  }

  bool isSorted(const TileStep& step) const { return step.bNumber + size_t{1} < sortedStarts_.size(); }

  void prepare(const TileStep& step, Operands& operands, const BlockMemory& memory) {
    const MatrixProduct product = operands.product;
    const size_t slot = step.aNumber % kSlots;
    if (std::exchange(spreadNumbers_[slot], step.aNumber) != step.aNumber) {
      grow(spread_[slot], Microkernels::wordsOfA(product));
      kernels_.spreadA(product, operands.fragment(Matrix::A, memory), spread_[slot].data());
    }
    if (!isSorted(step)) {
      sortedStarts_.resize(step.bNumber + 1, sortedStarts_.back());
      grow(sorted_, sortedStarts_.emplace_back(sortedStarts_.back() + Microkernels::wordsOfB(product)));
      kernels_.sortB(product, operands.fragment(Matrix::B, memory), &sorted_[sortedStarts_[step.bNumber]]);
    }
  }

  static void grow(std::vector<TileWord>& words, size_t count) {
    if (words.size() < count) words.resize(count);
  }

  const Microkernels& kernels_ = microkernels();
  /// Only the latest are kept, since each takes an eighth of the nearest cache.
  std::array<std::vector<TileWord>, kSlots> spread_;
  std::array<int, kSlots> spreadNumbers_ = {};
  std::vector<TileWord> sorted_;
  std::vector<uint32_t> sortedStarts_;
};

}  // namespace

std::span<const TileStep> stepsAt(uint64_t table) {
  const auto* first = reinterpret_cast<const TileStep*>(table);
  size_t count = 1;
  while (!first[count - 1].isLast) ++count;
  return {first, count};
}

WarpTiles::WarpTiles(const abi::Block& block, const abi::Kernel& kernel, uint32_t warp)
    : transient(reinterpret_cast<TileWord*>(block.tiles)), own(transient + size_t{warp} * kernel.tileWords) {}

void takeSteps(std::span<const TileStep> steps, const WarpTiles& tiles, const BlockMemory& memory, Numerics numerics) {
  Prepared& prepared = Prepared::ofThisThread();
  prepared.forgetA();
  prepared.forgetB();
  while (!steps.empty()) {
    const TileStep& step = steps.front();
    if (step.op == abi::TileOp::Load) loadMatrices(step, tiles, memory);
    if (step.op == abi::TileOp::Store) storeMatrices(step, tiles, memory);
    steps = steps.subspan(step.op == abi::TileOp::Product ? prepared.multiply(steps, tiles, 0, memory, numerics) : 1);
  }
}

/// A warp's sums stay in the nearest cache through all the steps, and B is sorted once for all four.
void takeSteps(std::span<const TileStep> steps, std::span<const WarpTiles, kWarpgroupWarps> warps,
               const BlockMemory& memory, Numerics numerics) {
  Prepared& prepared = Prepared::ofThisThread();
  for (uint32_t warp = 0; warp < kWarpgroupWarps; ++warp) {
    const auto hasOwnB = [&](const TileStep& step) {
      const uint16_t* descriptor = &step.inputs[abi::unpack<MatrixProduct>(step.form).words(Matrix::A)];
      return pairAt(warps[warp], descriptor) != pairAt(warps[warp - 1], descriptor);
    };
    prepared.forgetA();
    if (warp == 0 || std::ranges::any_of(steps, hasOwnB)) prepared.forgetB();
    for (size_t taken = 0; taken < steps.size();)
      taken += prepared.multiply(steps.subspan(taken), warps[warp], warp, memory, numerics);
  }
}

std::vector<Span> spansOf(std::span<const TileStep> steps, std::span<const WarpTiles, kWarpgroupWarps> warps) {
  std::vector<Span> spans;
  const auto add = [&](const SharedMatrix& matrix, uint32_t outerTile, uint32_t kTile) {
    matrix.addSpans(outerTile, kTile, spans);
  };
  for (const TileStep& step : steps) {
    Operands(step, warps[0], 0).forEachSharedTile(Matrix::B, add);
    for (uint32_t warp = 0; warp < kWarpgroupWarps && abi::unpack<MatrixProduct>(step.form).hasSharedA; ++warp)
      Operands(step, warps[warp], warp).forEachSharedTile(Matrix::A, add);
  }
  return spans;
}

}  // namespace heddle::device
