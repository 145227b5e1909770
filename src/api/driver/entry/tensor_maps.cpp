// Tensor maps, which describe a tensor and the boxes that a kernel copies of it.
#include <fmt/core.h>

#include <cstring>

#include "abi/tensor_map.h"
#include "api/driver/core/enter.h"

namespace heddle::driver {
namespace {

using abi::TensorElement;

constexpr uint32_t kChunkBytes = 16;

/// What both modes are given.
struct Tensor {
  CUtensorMapDataType type;
  uint32_t rank;
  void* address;
  const cuuint64_t *sizes, *strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

Status need(bool holds, const char* rule) { return holds ? Status() : invalidValue(rule); }

Result<TensorElement> elementOf(CUtensorMapDataType type) {
  using enum TensorElement;
  // By the API's numbers.
  constexpr std::array kElements = {U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz};
  HEDDLE_TRY(need(static_cast<uint32_t>(type) < kElements.size(),
                  "there is no such type of element, or it is a packed one of a later GPU"));
  return kElements[type];
}

bool isFloat(TensorElement element) {
  using enum TensorElement;
  return element != U8 && element != U16 && element != U32 && element != S32 && element != U64 && element != S64;
}

uint32_t alignmentOf(const abi::TensorMap& map) {
  return map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : kChunkBytes;
}

Status setAddress(abi::TensorMap& map, void* address) {
  map.address = device::DeviceAddress(address).value();
  return need(map.address % alignmentOf(map) == 0,
              "the tensor's address must be a multiple of 16, or with an interleave of 32 bytes, of 32");
}

Result<abi::TensorMap> describe(const Tensor& tensor) {
  if (model().major < 9)
    return failure(CUDA_ERROR_NOT_SUPPORTED,
                   fmt::format("the {} has no tensor copies; use --model h100", model().name));
  HEDDLE_LET(element, elementOf(tensor.type));
  HEDDLE_TRY(need(tensor.rank >= 1 && tensor.rank <= abi::kMostTensorRank, "a tensor has 1 to 5 dimensions"));
  HEDDLE_TRY(need(tensor.sizes != nullptr && tensor.steps != nullptr && tensor.strides != nullptr,
                  "a list of sizes or strides is null"));
  HEDDLE_TRY(
      need(static_cast<uint32_t>(tensor.interleave) <= CU_TENSOR_MAP_INTERLEAVE_32B, "there is no such interleave"));
  HEDDLE_TRY(need(static_cast<uint32_t>(tensor.swizzle) <= CU_TENSOR_MAP_SWIZZLE_128B,
                  "there is no such swizzle, or it is one of a later GPU"));
  HEDDLE_TRY(need(static_cast<uint32_t>(tensor.promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                  "there is no such promotion"));
  HEDDLE_TRY(need(static_cast<uint32_t>(tensor.fill) <= (isFloat(element) ? 1 : 0),
                  "only a tensor of floats may be filled with NaN"));
  HEDDLE_TRY(need(tensor.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE || tensor.rank >= 3,
                  "an interleave needs at least 3 dimensions"));
  abi::TensorMap map = {.element = element,
                        .rankLessOne = static_cast<uint8_t>(tensor.rank - 1),
                        .interleave = static_cast<uint8_t>(tensor.interleave),
                        .swizzle = static_cast<uint8_t>(tensor.swizzle),
                        .fillsWithNan = static_cast<uint8_t>(tensor.fill)};
  HEDDLE_TRY(setAddress(map, tensor.address));
  for (uint32_t axis = 0; axis < tensor.rank; ++axis) {
    HEDDLE_TRY(need(tensor.sizes[axis] - 1 <= UINT32_MAX, "each of the tensor's sizes must be from 1 to 2^32"));
    HEDDLE_TRY(need(tensor.steps[axis] - 1 < 8, "each element stride must be from 1 to 8"));
    map.sizesLessOne[axis] = tensor.sizes[axis] - 1;
    map.stepsLessOne[axis] = tensor.steps[axis] - 1;
    if (axis == 0) continue;
    const uint64_t stride = map.strides[axis - 1] = tensor.strides[axis - 1];
    HEDDLE_TRY(need(stride % alignmentOf(map) == 0 && stride >> 40 == 0,
                    "each of the tensor's strides must be below 2^40, and aligned as its address"));
  }
  return map;
}

Status finish(CUtensorMap* to, const abi::TensorMap& map, uint64_t rows) {
  HEDDLE_NEED(to);
  HEDDLE_TRY(need(reinterpret_cast<uintptr_t>(to) % 64 == 0, "a CUtensorMap must be aligned to 64 bytes"));
  const uint32_t rowBytes = (map.boxLessOne[0] + 1) * abi::bytesOf(map.element);
  HEDDLE_TRY(need(rowBytes % kChunkBytes == 0, "a row of the box must have a multiple of 16 bytes"));
  HEDDLE_TRY(need(map.interleave != 0 || map.swizzle == 0 || rowBytes <= kChunkBytes << map.swizzle,
                  "a row of the box must fit in the swizzle's span"));
  HEDDLE_TRY(need(rows * rowBytes <= model().sharedBytesPerMultiprocessor, "the box must fit in shared memory"));
  std::memcpy(to, &map, sizeof map);
  return {};
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* to, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return enter([&]() -> Status {
    HEDDLE_NEED(box);
    HEDDLE_LET(map, describe({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill}));
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
      HEDDLE_TRY(need(box[axis] - 1 < 256, "each of the box's sizes must be from 1 to 256"));
      map.boxLessOne[axis] = box[axis] - 1;
      if (axis > 0) rows *= (box[axis] - 1) / steps[axis] + 1;
    }
    return finish(to, map, rows);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* to, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                 const cuuint64_t* sizes, const cuuint64_t* strides, const int* lowerCorner,
                                 const int* upperCorner, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return enter([&]() -> Status {
    HEDDLE_NEED(lowerCorner);
    HEDDLE_NEED(upperCorner);
    HEDDLE_LET(map, describe({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill}));
    HEDDLE_TRY(need(rank >= 3, "im2col needs at least 3 dimensions"));
    HEDDLE_TRY(need(channels - 1 < 256 && pixels - 1 < 1024, "a copy takes 1 to 256 channels of 1 to 1024 pixels"));
    // The axes share 16 bits.
    const int limit = 1 << (16 / (rank - 2) - 1);
    for (uint32_t axis = 0; axis + 2 < rank; ++axis) {
      const int lower = lowerCorner[axis], upper = upperCorner[axis];
      HEDDLE_TRY(need(lower >= -limit && lower < limit && upper >= -limit && upper < limit,
                      "a corner's offset is too large for so many dimensions"));
      HEDDLE_TRY(need(static_cast<int64_t>(sizes[interleave != 0 ? axis : axis + 1]) + upper > lower,
                      "the corners leave no pixel between them"));
      map.lowerCorner[axis] = static_cast<int16_t>(lower);
      map.upperCorner[axis] = static_cast<int16_t>(upper);
    }
    map.isIm2col = 1;
    map.boxLessOne[0] = channels - 1;
    map.pixels = pixels;
    return finish(to, map, pixels);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* to, void* address) {
  return enter([&]() -> Status {
    HEDDLE_NEED(to);
    abi::TensorMap map = {};
    std::memcpy(&map, to, sizeof map);
    HEDDLE_TRY(setAddress(map, address));
    std::memcpy(to, &map, sizeof map);
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
