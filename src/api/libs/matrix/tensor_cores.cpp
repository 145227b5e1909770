#include "api/libs/matrix/tensor_cores.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <future>

#include "os/cpu.h"
#include "os/this_process.h"
#include "support/fused_sum.h"

namespace heddle::libs {
namespace {

/// The terms of one instruction.
constexpr int64_t kStep = 16;
/// A tile of sums stays in the CPU's registers.
constexpr int64_t kTileRows = 32, kTileColumns = 6;
/// One task's columns, and as many terms as keep a tile's rows of A in the first cache.
constexpr int64_t kTaskColumns = 40 * kTileColumns, kPassDepth = 16 * kStep;

/// Tiles of `width` rows of a matrix, each as one term after another in the order of their summing. Zeros fill them up.
class Panels {
 public:
  Panels(const Matrix& matrix, int64_t width)
      : width_(width),
        depth_((matrix.columns + kStep - 1) / kStep * kStep),
        elements_((matrix.rows + width - 1) / width * width * depth_) {
    // It is read along its lines in memory.
    const Matrix stored = {matrix.after(matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N), matrix.data};
    std::vector<float> line(stored.rows);
    for (int64_t outer = 0; outer < stored.columns; ++outer) {
      loadElements(stored.column(outer), stored.type, 1, stored.rows, line.data());
      if (matrix.transposed) {
        float* to = at(outer, 0);
        for (int64_t term = 0; term < stored.rows; ++term) to[placeOf(term) * width] = line[term];
      } else {
        for (int64_t row = 0; row < stored.rows; row += width)
          std::copy_n(&line[row], std::min(width, stored.rows - row), at(row, placeOf(outer)));
      }
    }
  }

  int64_t depth() const { return depth_; }
  float* at(int64_t row, int64_t place) { return &elements_[(row / width_ * depth_ + place) * width_ + row % width_]; }

 private:
  /// The order of device/units/microkernels.cpp: of each eight terms, the even ones come first.
  static constexpr int64_t placeOf(int64_t term) { return term / 8 * 8 + term % 2 * 4 + term % 8 / 2; }

  int64_t width_, depth_;
  std::vector<float> elements_;
};

using Tile = std::array<float, kTileRows * kTileColumns>;

template <class Vectors>
[[gnu::always_inline]] inline void addProducts(const float* left, const float* right, int64_t depth, Tile* tile) {
  // The products are exact, so a CPU that cannot fuse gives the same sums.
#pragma clang fp contract(fast)
  constexpr int64_t kRows = Vectors::kBits / 16;
  using Rows [[gnu::vector_size(kRows * sizeof(float))]] = float;
  for (int64_t row = 0; row < kTileRows; row += kRows) {
    Rows sums[kTileColumns], factors;
    for (int64_t j = 0; j < kTileColumns; ++j) std::memcpy(&sums[j], &(*tile)[j * kTileRows + row], sizeof(Rows));
    for (int64_t k = 0; k < depth; ++k) {
      std::memcpy(&factors, left + k * kTileRows + row, sizeof factors);
      for (int64_t j = 0; j < kTileColumns; ++j) sums[j] += factors * right[k * kTileColumns + j];
    }
    for (int64_t j = 0; j < kTileColumns; ++j) std::memcpy(&(*tile)[j * kTileRows + row], &sums[j], sizeof(Rows));
  }
}

void addExactly(const FusedSum& sum, const float* left, const float* right, Tile& tile) {
  std::array<double, kStep> row, column;
  for (int64_t at = 0; at < std::ssize(tile); ++at) {
    for (int64_t k = 0; k < kStep; ++k)
      row[k] = left[k * kTileRows + at % kTileRows], column[k] = right[k * kTileColumns + at / kTileRows];
    tile[at] = static_cast<float>(sum(row, column, tile[at]));
  }
}

/// Adds some whole steps of terms to a tile.
using Adder = std::function<void(const float* left, const float* right, int64_t depth, Tile& tile)>;

Adder adderFor(cudaDataType factors, bool sumsAreHalves) {
  static const bool isExact = os::variable("HEDDLE_NUMERICS") == "exact";
  const auto quickly = os::withWidestVectors([]<class Vectors>(Vectors) {
    return &Vectors::template call<addProducts<Vectors>, const float*, const float*, int64_t, Tile*>;
  });
  const int least = factors == CUDA_R_16F ? FusedSum::kLeastOfHalf : FusedSum::kLeastOfFloat;
  return [=](const float* left, const float* right, int64_t depth, Tile& tile) {
    if (!isExact && !sumsAreHalves) return quickly(left, right, depth, &tile);
    for (int64_t k = 0; k < depth; k += kStep, left += kStep * kTileRows, right += kStep * kTileColumns) {
      if (isExact) {
        addExactly({least, least, sumsAreHalves}, left, right, tile);
      } else {
        quickly(left, right, kStep, &tile);
        roundToHalf(tile);
      }
    }
  };
}

/// On as many threads as OpenBLAS would take.
void runTasks(int64_t count, const std::function<void(int64_t)>& task) {
  static const int threads = Routine("openblas_get_num_threads").call<int>();
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    for (int64_t index = next++; index < count; index = next++) task(index);
  };
  std::vector<std::future<void>> helpers;
  while (std::ssize(helpers) + 1 < std::min<int64_t>(threads, count))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

std::vector<float> sumAsTensorCores(const Matrix& a, const Matrix& b, bool sumsAreHalves) {
  const int64_t m = a.rows, n = b.columns;
  Panels left(a, kTileRows), right({b.after(CUBLAS_OP_T), b.data}, kTileColumns);
  const Adder add = adderFor(a.type, sumsAreHalves);
  std::vector<float> sums(m * n);
  runTasks((n + kTaskColumns - 1) / kTaskColumns, [&](int64_t task) {
    const int64_t first = task * kTaskColumns, columns = std::min(kTaskColumns, n - first);
    std::vector<Tile> tiles;
    for (int64_t row = 0; row < m; row += kTileRows) {
      tiles.assign((columns + kTileColumns - 1) / kTileColumns, {});
      for (int64_t k = 0; k < left.depth(); k += kPassDepth) {
        for (int64_t j = 0; j < columns; j += kTileColumns)
          add(left.at(row, k), right.at(first + j, k), std::min(kPassDepth, left.depth() - k), tiles[j / kTileColumns]);
      }
      for (int64_t j = 0; j < columns; ++j) {
        std::copy_n(&tiles[j / kTileColumns][j % kTileColumns * kTileRows], std::min(kTileRows, m - row),
                    &sums[(first + j) * m + row]);
      }
    }
  });
  return sums;
}

}  // namespace heddle::libs
