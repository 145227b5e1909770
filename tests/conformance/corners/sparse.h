// What the programs about cuSPARSE share: small matrices of small integers, in every format and element type.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cusparse.h>

#include <complex>

#include "probe.h"

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using Indices = std::vector<int64_t>;
constexpr auto N = CUSPARSE_OPERATION_NON_TRANSPOSE, T = CUSPARSE_OPERATION_TRANSPOSE,
               H = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto kCsr = CUSPARSE_FORMAT_CSR, kCsc = CUSPARSE_FORMAT_CSC, kCoo = CUSPARSE_FORMAT_COO,
               kBsr = CUSPARSE_FORMAT_BSR, kBlockedEll = CUSPARSE_FORMAT_BLOCKED_ELL,
               kSlicedEll = CUSPARSE_FORMAT_SLICED_ELLPACK;
constexpr auto kRows = CUSPARSE_ORDER_ROW, kColumns = CUSPARSE_ORDER_COL;
constexpr auto kInt32 = CUSPARSE_INDEX_32I, kInt64 = CUSPARSE_INDEX_64I;
constexpr auto kFromZero = CUSPARSE_INDEX_BASE_ZERO, kFromOne = CUSPARSE_INDEX_BASE_ONE;

inline cusparseHandle_t handle;

/// Calls `visit` with a pointer of the type of an element's parts, and the number of those.
template <class Visitor>
void withParts(cudaDataType type, void* values, Visitor visit) {
  if (type == CUDA_R_16F || type == CUDA_C_16F) return visit(static_cast<__half*>(values), type == CUDA_R_16F ? 1 : 2);
  if (type == CUDA_R_16BF) return visit(static_cast<__nv_bfloat16*>(values), 1);
  if (type == CUDA_R_8I) return visit(static_cast<int8_t*>(values), 1);
  if (type == CUDA_R_32I) return visit(static_cast<int*>(values), 1);
  if (type == CUDA_R_32F || type == CUDA_C_32F) return visit(static_cast<float*>(values), type == CUDA_R_32F ? 1 : 2);
  visit(static_cast<double*>(values), type == CUDA_R_64F ? 1 : 2);
}

/// Zeros, from large blocks, since small managed allocations are slow on a GPU.
inline void* scratch(size_t bytes) {
  static char *next, *end;
  bytes = bytes / 256 * 256 + 256;
  if (size_t(end - next) < bytes) end = (next = managed<char>(bytes + (1 << 20))) + bytes + (1 << 20);
  return (next += bytes) - bytes;
}

inline void* stored(const Numbers& numbers, cudaDataType type) {
  void* values = scratch(numbers.size() * sizeof(Number));
  withParts(type, values, [&](auto* parts, int count) {
    for (size_t i = 0; i < numbers.size() * count; ++i)
      parts[i] = float(i % count == 0 ? numbers[i / count].real() : numbers[i / count].imag());
  });
  return values;
}

inline void* storedIndices(const Indices& indices, cusparseIndexType_t type = kInt32, int base = 0) {
  void* values = scratch(indices.size() * 8);
  for (size_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices[i] < 0 ? -1 : indices[i] + base;
    type == kInt64 ? static_cast<int64_t*>(values)[i] = index : static_cast<int*>(values)[i] = int(index);
  }
  return values;
}

inline void showNumbers(const char* title, void* values, cudaDataType type, size_t count) {
  cudaDeviceSynchronize();
  std::vector<double> all;
  withParts(type, values, [&](auto* parts, int each) {
    for (size_t i = 0; i < count * each; ++i) all.push_back(float(parts[i]));
  });
  showValues(title, all.data(), all.size());
}

/// A weighted sum of the elements, or the status in brackets.
inline void showDigest(int status, void* values, cudaDataType type, size_t count) {
  cudaDeviceSynchronize();
  double sum = 0;
  withParts(type, values, [&](auto* parts, int each) {
    for (size_t i = 0; i < count * each; ++i) sum += float(parts[i]) * double(i % 7 + 1);
  });
  status == 0 ? std::printf(" %.1f", sum) : std::printf(" (%d)", status);
}

inline Numbers ramp(size_t count, int seed = 0) {
  Numbers numbers;
  for (size_t i = 0; i < count; ++i) numbers.emplace_back(int(i * 3 + seed) % 5 - 1, int(i + seed) % 3 - 1);
  return numbers;
}

struct Dense {
  Dense(int rows, int columns, cudaDataType type, cusparseOrder_t order = kColumns, int seed = 0, int batches = 1)
      : type(type) {
    const int ld = (order == kRows ? columns : rows) + 2;
    count = ld * (order == kRows ? rows : columns) * batches;
    values = stored(ramp(count, seed), type);
    cusparseCreateDnMat(&matrix, rows, columns, ld, values, type, order);
    if (batches > 1) cusparseDnMatSetStridedBatch(matrix, batches, count / batches);
    cusparseCreateDnVec(&vector, rows, values, type);
  }
  void showDigest(int status) const { ::showDigest(status, values, type, count); }

  cudaDataType type;
  size_t count;
  void* values;
  cusparseDnMatDescr_t matrix;
  cusparseDnVecDescr_t vector;
};

/// The same matrix in each format. Its diagonal is full, its blocks are 2 by 2, and its slices have two rows.
struct Sparse {
  static Number at(int row, int column) {
    if (row == column) return row % 2 + 1;
    return (row * 2 + column) % 3 == 0 || (row + column) % 4 == 1 ? Number(column - row, row % 2) : 0;
  }

  Sparse(cusparseFormat_t format, int rows, int columns, cudaDataType type, cusparseIndexType_t index = kInt32,
         cusparseIndexBase_t base = kFromZero, cusparseOrder_t blocks = kRows)
      : type(type) {
    Indices starts = {0}, majors, minors;
    Numbers numbers;
    const int block = format == kBsr || format == kBlockedEll ? 2 : 1;
    const int lines = (format == kCsc ? columns : rows) / block, length = (format == kCsc ? rows : columns) / block;
    if (format == kSlicedEll) {
      for (int slice = 0; slice < rows; slice += 2, starts.push_back(minors.size())) {
        int next[2] = {0, 0};
        for (int place = 0; place < 2 * columns; ++place) {
          int& column = next[place % 2];
          while (column < columns && at(slice + place % 2, column) == 0.0) ++column;
          minors.push_back(column < columns ? column : -1);
          numbers.push_back(column < columns ? at(slice + place % 2, column++) : 0);
        }
      }
    }
    for (int major = 0; major < lines && format != kSlicedEll; ++major, starts.push_back(minors.size())) {
      for (int minor = 0; minor < length; ++minor) {
        const Number number = format == kCsc ? at(minor, major) : at(major, minor);
        if (block == 1 && number == 0.0) continue;
        majors.push_back(major);
        minors.push_back(minor);
        if (block == 1) numbers.push_back(number);
        for (int i = 0; i < 4 && format == kBsr; ++i)
          numbers.push_back(blocks == kRows ? at(2 * major + i / 2, 2 * minor + i % 2)
                                            : at(2 * major + i % 2, 2 * minor + i / 2));
      }
    }
    for (int i = 0; i < rows * columns && format == kBlockedEll; ++i) numbers.push_back(at(i / columns, i % columns));

    count = numbers.size();
    values = stored(numbers, type);
    offsets = storedIndices(format == kCoo ? majors : starts, index, base);
    indices = storedIndices(minors, index, base);
    int64_t filled = 0;
    for (const int64_t minor : minors) filled += minor >= 0;
    if (format == kCsr)
      cusparseCreateCsr(&matrix, rows, columns, filled, offsets, indices, values, index, index, base, type);
    if (format == kCsc)
      cusparseCreateCsc(&matrix, rows, columns, filled, offsets, indices, values, index, index, base, type);
    if (format == kCoo) cusparseCreateCoo(&matrix, rows, columns, filled, offsets, indices, values, index, base, type);
    if (format == kBsr)
      cusparseCreateBsr(&matrix, lines, length, filled, 2, 2, offsets, indices, values, index, index, base, type,
                        blocks);
    if (format == kBlockedEll)
      cusparseCreateBlockedEll(&matrix, rows, columns, 2, columns, indices, values, index, base, type);
    if (format == kSlicedEll)
      cusparseCreateSlicedEll(&matrix, rows, columns, filled, count, 2, offsets, indices, values, index, index, base,
                              type);
  }
  void showDigest(int status) const { ::showDigest(status, values, type, count); }

  cudaDataType type;
  size_t count;
  void *offsets, *indices, *values;
  cusparseSpMatDescr_t matrix = nullptr;
};

/// A factor on the host.
struct Factor {
  Factor(Number number, cudaDataType type) { std::memcpy(bytes, stored({number}, type), sizeof bytes); }
  operator const void*() const { return bytes; }
  alignas(16) char bytes[16];
};
