#include "device/units/microkernels.h"

#include "device/units/lane_vectors.h"
#include "os/cpu.h"
#include "support/narrow_floats.h"

namespace heddle::device {
namespace {

using abi::MatrixProduct;
using enum abi::MatrixElement;
using Integers = Vector<int32_t>;

template <size_t kMember>
constexpr size_t memberOfQuad(size_t lane) {
  return lane / 4 * 4 + kMember;
}
constexpr size_t placeInQuad(size_t lane) { return lane % 4; }
/// From the lanes of a column to those of a row: eight places for each k, the even columns first.
constexpr size_t sortedPlace(size_t place) { return (place % 4 * 2 + place / 4 % 2) * 4 + place / 8; }
constexpr size_t transposedPlace(size_t place) { return place % 8 * 8 + place / 8; }
template <size_t kMember, size_t kParity>
constexpr size_t columnOfLane(size_t lane) {
  return (lane % 4 * 2 + kParity) * 4 + kMember;
}

constexpr Words kLanes = []<size_t... kAll>(std::index_sequence<kAll...>) {
  return Words{kAll...};
}(std::make_index_sequence<abi::kWarpSize>());

template <class Vectors>
struct KernelsFor {
  /// From the low 16 bits.
  HEDDLE_INLINE static Floats fromHalves(Words bits) {
    if constexpr (Vectors::kConvertsHalves) {
      return __builtin_convertvector(bitsAs<Vector<_Float16>>(__builtin_convertvector(bits, Vector<uint16_t>)), Floats);
    } else {
      const Floats scaled = bitsAs<Floats>((bits & 0x7fff) << 13 | (bits & 0x8000) << 16) * 0x1p112F;
      return bitsAs<Floats>(bitsAs<Words>(scaled) | (bitsAs<Words>((bits & 0x7c00) == 0x7c00) & 0x7f80'0000));
    }
  }

  HEDDLE_INLINE static Words toHalves(Floats values) {
    if constexpr (Vectors::kConvertsHalves) {
      return __builtin_convertvector(bitsAs<Vector<uint16_t>>(__builtin_convertvector(values, Vector<_Float16>)),
                                     Words);
    } else {
      Words bits;
      for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) bits[lane] = toHalf<float>(values[lane]);
      return bits;
    }
  }

  /// The element in the low bits of each lane. Floats hold the small integers and their sums exactly.
  HEDDLE_INLINE static Floats lowest(abi::MatrixElement element, Words bits) {
    const uint32_t spare = 32 - abi::bitsOf(element);
    switch (element) {
      case F16:
        return fromHalves(bits);
      case Bf16:
        return bitsAs<Floats>(bits << 16);
      case Tf32:
        return bitsAs<Floats>(bits & ~0x1fffU);
      case E5m2:
        return fromHalves(bits << 8);
      case E4m3:
        return fromHalves((bits & 0x80) << 8 | (bits & 0x7f) << 7 | bitsAs<Words>((bits & 0x7f) == 0x7f)) * 0x1p8F;
      case S8:
      case S4:
        return __builtin_convertvector(bitsAs<Integers>(bits << spare) >> spare, Floats);
      default:
        return __builtin_convertvector(bitsAs<Integers>(bits << spare >> spare), Floats);
    }
  }

  HEDDLE_INLINE static void forEachPart(abi::MatrixElement element, Words bits, const auto& visit) {
    // The commonest types get code without a loop.
    if (element == Bf16) return visit(lowest(Bf16, bits)), visit(bitsAs<Floats>(bits & 0xffff'0000));
    if (element == F16) return visit(lowest(F16, bits)), visit(lowest(F16, bits >> 16));
    for (uint32_t shift = 0; shift < 32; shift += abi::bitsOf(element)) visit(lowest(element, bits >> shift));
  }

  HEDDLE_INLINE static void spreadA(MatrixProduct product, Fragment a, TileWord* spread) {
    const uint32_t rowTiles = product.m / 8;
    const uint32_t signs = !product.negates               ? 0
                           : product.a == Tf32            ? 0x8000'0000
                           : abi::bitsOf(product.a) == 16 ? 0x8000'8000
                                                          : 0x8080'8080;
    for (uint32_t rowTile = 0; rowTile < rowTiles; ++rowTile) {
      for (uint32_t kTile = 0; kTile < product.kTiles; ++kTile) {
        forEachPart(product.a, loadAs<Words>(a[kTile * rowTiles + rowTile]) ^ signs,
                    [&](Floats part) __attribute__((always_inline)) {
                      storeAt(spread++, shuffled<memberOfQuad<0>>(part));
                      storeAt(spread++, shuffled<memberOfQuad<1>>(part));
                      storeAt(spread++, shuffled<memberOfQuad<2>>(part));
                      storeAt(spread++, shuffled<memberOfQuad<3>>(part));
                    });
      }
    }
  }

  HEDDLE_INLINE static void sortB(MatrixProduct product, Fragment b, TileWord* sorted) {
    for (uint32_t word = 0; word < product.nTiles * product.kTiles; ++word) {
      forEachPart(product.b, shuffled<sortedPlace>(loadAs<Words>(b[word])),
                  [&](Floats part) __attribute__((always_inline)) { storeAt(sorted++, part); });
    }
  }

  /// Tiles of eight by eight sums, few enough to stay in the CPU's registers.
  template <uint32_t kRowTiles, uint32_t kColumnTiles = 1>
  struct Sums {
    Floats all[kColumnTiles][kRowTiles][2] = {};

    HEDDLE_INLINE void add(const TileWord* spread, const TileWord* sorted, size_t depth) {
      // The products are exact, so a CPU that cannot fuse gives the same sums.
#pragma clang fp contract(fast)
      const auto* quads = reinterpret_cast<const std::array<float, 4>*>(sorted);
      for (size_t first = 0; first < depth; first += 4) {
#pragma unroll
        for (size_t k = 0; k < 4; ++k) {
#pragma unroll
          for (size_t at = 0; at < size_t{2} * kColumnTiles; ++at) {
            const auto* quad = quads + 2 * (at / 2 * depth + first + k) + at % 2;
            const Floats columns = shuffled<placeInQuad>(loadAs<Vector<float, 4>>(quad));
            for (size_t tile = 0; tile < kRowTiles; ++tile)
              all[at / 2][tile][at % 2] += loadAs<Floats>(spread + tile * depth + first + k) * columns;
          }
        }
      }
    }
  };

  template <uint32_t kRowTiles, uint32_t kColumnTiles>
  HEDDLE_INLINE static void accumulateFloats(size_t rowTiles, size_t columnTiles, size_t depth,
                                             std::span<const Factors> terms, TileWord* words, bool addsC) {
    for (size_t column = 0; column < columnTiles; column += kColumnTiles) {
      for (size_t row = 0; row < rowTiles; row += kRowTiles) {
        Sums<kRowTiles, kColumnTiles> sums;
        const auto forEachSum = [&](const auto& visit) __attribute__((always_inline)) {
#pragma unroll
          for (size_t at = 0; at < size_t{2} * kRowTiles * kColumnTiles; ++at) {
            const size_t along = at / 2 / kRowTiles, down = at / 2 % kRowTiles;
            visit(sums.all[along][down][at % 2], words + 2 * ((column + along) * rowTiles + row + down) + at % 2);
          }
        };
        if (addsC)
          forEachSum([](Floats& sum, TileWord* word) __attribute__((always_inline)) { sum = loadAs<Floats>(word); });
        for (const Factors& term : terms) sums.add(term.spread + row * depth, term.sorted + column * depth / 4, depth);
        forEachSum([](Floats& sum, TileWord* word) __attribute__((always_inline)) { storeAt(word, sum); });
      }
    }
  }

  HEDDLE_INLINE static void addIntegers(MatrixProduct product, TileWord* word, Floats sums, bool addsC) {
    const Integers old = addsC ? loadAs<Integers>(word) : Integers{}, more = __builtin_convertvector(sums, Integers);
    storeAt(word, product.mode == abi::MatrixMode::Saturate ? bitsAs<Words>(__builtin_elementwise_add_sat(old, more))
                                                            : bitsAs<Words>(old) + bitsAs<Words>(more));
  }

  /// Where D takes more words than C, the last go first.
  HEDDLE_INLINE static void accumulateOthers(MatrixProduct product, const TileWord* spread, const TileWord* sorted,
                                             TileWord* words, bool addsC) {
    const size_t depth = product.k(), rowTiles = product.m / 8, count = product.nTiles * rowTiles;
    for (size_t step = 0; step < count; ++step) {
      const size_t tile = product.d == F32 ? count - 1 - step : step;
      Sums<1> sums;
      auto& [even, odd] = sums.all[0][0];
      if (addsC && product.c == F16)
        even = fromHalves(loadAs<Words>(words + tile)), odd = fromHalves(loadAs<Words>(words + tile) >> 16);
      if (addsC && product.c == F32)
        even = loadAs<Floats>(words + 2 * tile), odd = loadAs<Floats>(words + 2 * tile + 1);
      sums.add(spread + tile % rowTiles * depth, sorted + tile / rowTiles * depth / 4, depth);
      if (product.d == F16) storeAt(words + tile, toHalves(even) | toHalves(odd) << 16);
      if (product.d == F32) storeAt(words + 2 * tile, even), storeAt(words + 2 * tile + 1, odd);
      if (product.d == S32)
        addIntegers(product, words + 2 * tile, even, addsC), addIntegers(product, words + 2 * tile + 1, odd, addsC);
    }
  }

  HEDDLE_INLINE static void accumulate(MatrixProduct product, std::span<const Factors> terms, TileWord* words,
                                       bool addsC) {
    if (product.c != F32 || product.d != F32)
      return accumulateOthers(product, terms.front().spread, terms.front().sorted, words, addsC);
    constexpr uint32_t kRows = Vectors::kBits >= 512 ? 2 : 1;
    const size_t rowTiles = product.m / 8, depth = product.k();
    // The commonest `mma` gets code without a loop.
    if (rowTiles == 2 && product.nTiles == 1 && depth == 16 && terms.size() == 1)
      return accumulateFloats<kRows, 1>(2, 1, 16, terms.first(1), words, addsC);
    if (kRows == 2 && rowTiles % 2 == 0 && product.nTiles % 2 == 0)
      return accumulateFloats<kRows, kRows>(rowTiles, product.nTiles, depth, terms, words, addsC);
    if (rowTiles % kRows == 0) return accumulateFloats<kRows, 1>(rowTiles, product.nTiles, depth, terms, words, addsC);
    accumulateFloats<1, 1>(rowTiles, product.nTiles, depth, terms, words, addsC);
  }

  using Doubles = Vector<double>;

  HEDDLE_INLINE static Doubles joined(const TileWord* low, const TileWord* high) {
    return bitsAs<Doubles>(__builtin_convertvector(loadAs<Words>(high), Vector<uint64_t>) << 32 |
                           __builtin_convertvector(loadAs<Words>(low), Vector<uint64_t>));
  }

  template <size_t kParity, size_t... kMembers>
  HEDDLE_INLINE static void addDoubles(MatrixProduct product, Fragment a, Fragment b, TileWord* words,
                                       std::index_sequence<kMembers...> /*members*/) {
    Doubles sums = joined(words, words + 1);
    for (uint32_t kTile = 0; kTile < product.kTiles; ++kTile, a += product.m / 4, b += 2) {
      const Doubles rows = joined(a[0], a[1]), columns = joined(b[0], b[1]);
      ((sums = __builtin_elementwise_fma(shuffled<memberOfQuad<kMembers>>(rows),
                                         shuffled<columnOfLane<kMembers, kParity>>(columns), sums)),
       ...);
    }
    storeAt(words, __builtin_convertvector(bitsAs<Vector<uint64_t>>(sums), Words));
    storeAt(words + 1, __builtin_convertvector(bitsAs<Vector<uint64_t>>(sums) >> 32, Words));
  }

  /// Their products have eight columns.
  HEDDLE_INLINE static void multiplyDoubles(MatrixProduct product, Fragment a, Fragment b, TileWord* sums) {
    for (size_t row = 0; row < product.m / 8; ++row) {
      addDoubles<0>(product, a + 2 * row, b, sums + 4 * row, std::make_index_sequence<4>());
      addDoubles<1>(product, a + 2 * row, b, sums + 4 * row + 2, std::make_index_sequence<4>());
    }
  }

  HEDDLE_INLINE static uint32_t farthestRow(const TileWord& offsets, uint32_t count) {
    const Words all = loadAs<Words>(&offsets), marked = all | bitsAs<Words>(all % 16 != 0);
    return __builtin_reduce_max(marked & bitsAs<Words>(kLanes < 8 * count));
  }

  /// Whole registers are stored, since whole ones are soon loaded.
  HEDDLE_INLINE static void fetchRows(const std::byte* start, const TileWord& offsets, uint32_t count,
                                      TileWord* words) {
    for (size_t matrix = 0; matrix < count; ++matrix) {
      const auto row = [&](size_t at) __attribute__((always_inline)) {
        return loadAs<Vector<uint32_t, 4>>(start + offsets[8 * matrix + at]);
      };
      storeAt(words + matrix, joinedTo(joinedTo(joinedTo(row(0), row(1)), joinedTo(row(2), row(3))),
                                       joinedTo(joinedTo(row(4), row(5)), joinedTo(row(6), row(7)))));
    }
  }

  HEDDLE_INLINE static void transpose(TileWord* words, uint32_t count) {
    for (uint32_t word = 0; word < count; ++word)
      storeAt(words + word, shuffled<transposedPlace, 64>(loadAs<Vector<uint16_t, 64>>(words + word)));
  }

  static constexpr Microkernels kAll = {
      Vectors::template call<spreadA, MatrixProduct, Fragment, TileWord*>,
      Vectors::template call<sortB, MatrixProduct, Fragment, TileWord*>,
      Vectors::template call<accumulate, MatrixProduct, std::span<const Factors>, TileWord*, bool>,
      Vectors::template call<multiplyDoubles, MatrixProduct, Fragment, Fragment, TileWord*>,
      Vectors::template call<farthestRow, const TileWord&, uint32_t>,
      Vectors::template call<fetchRows, const std::byte*, const TileWord&, uint32_t, TileWord*>,
      Vectors::template call<transpose, TileWord*, uint32_t>};
};

}  // namespace

const Microkernels& microkernels() {
  static const Microkernels* const chosen =
      os::withWidestVectors([]<class Vectors>(Vectors) { return &KernelsFor<Vectors>::kAll; });
  return *chosen;
}

}  // namespace heddle::device
