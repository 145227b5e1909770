// The entry points that make, set and read handles and descriptors.
#include "api/libs/blaslt/descriptors.h"

#include <cuda_runtime_api.h>

#include <cstring>
#include <memory>

#include "api/libs/blaslt/matmul.h"
#include "api/libs/common/rows.h"
#include "api/libs/matrix/status.h"

const heddle::libs::Library heddle::libs::kLibrary = blasLibrary("libcublasLt.so.13", nullptr);

/// It holds nothing, so a cuBLAS handle may stand for one, as it may with NVIDIA's library.
struct cublasLtContext {};

namespace heddle::libs::lt {
namespace {

using Bytes = std::span<std::byte>;

template <class T>
Bytes bytesOf(T& member) {
  return std::as_writable_bytes(std::span(&member, 1));
}

Bytes field(Layout& layout, cublasLtMatrixLayoutAttribute_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE:
      return bytesOf(layout.type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER:
      return bytesOf(layout.order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS:
      return bytesOf(layout.rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS:
      return bytesOf(layout.columns);
    case CUBLASLT_MATRIX_LAYOUT_LD:
      return bytesOf(layout.ld);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
      return bytesOf(layout.batchCount);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
      return bytesOf(layout.batchStride);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_MODE:
      return bytesOf(layout.batchMode);
    default:
      return {};
  }
}

Bytes field(Product& product, cublasLtMatmulDescAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
      return bytesOf(product.compute);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE:
      return bytesOf(product.scale);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE:
      return bytesOf(product.pointerMode);
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return bytesOf(product.opA);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return bytesOf(product.opB);
    case CUBLASLT_MATMUL_DESC_TRANSC:
      return bytesOf(product.opC);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return bytesOf(product.epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return bytesOf(product.bias);
    case CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE:
      return bytesOf(product.biasStride);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
      return bytesOf(product.biasType);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
      return bytesOf(product.aux);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
      return bytesOf(product.auxLd);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
      return bytesOf(product.auxStride);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
      return bytesOf(product.auxType);
    case CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET:
      return bytesOf(product.smCountTarget);
    case CUBLASLT_MATMUL_DESC_A_SCALE_POINTER:
      return bytesOf(product.scaleA);
    case CUBLASLT_MATMUL_DESC_B_SCALE_POINTER:
      return bytesOf(product.scaleB);
    case CUBLASLT_MATMUL_DESC_C_SCALE_POINTER:
      return bytesOf(product.scaleC);
    case CUBLASLT_MATMUL_DESC_D_SCALE_POINTER:
      return bytesOf(product.scaleD);
    case CUBLASLT_MATMUL_DESC_AMAX_D_POINTER:
      return bytesOf(product.largestD);
    case CUBLASLT_MATMUL_DESC_FAST_ACCUM:
      return bytesOf(product.fastAccumulation);
    default:
      return {};
  }
}

Bytes field(Transform& transform, cublasLtMatrixTransformDescAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE:
      return bytesOf(transform.scale);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE:
      return bytesOf(transform.pointerMode);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA:
      return bytesOf(transform.opA);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB:
      return bytesOf(transform.opB);
    default:
      return {};
  }
}

Bytes field(Preference& preference, cublasLtMatmulPreferenceAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE:
      return bytesOf(preference.searchMode);
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
      return bytesOf(preference.workspaceBytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
      return bytesOf(preference.reductionSchemes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
      return bytesOf(preference.alignmentA);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
      return bytesOf(preference.alignmentB);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
      return bytesOf(preference.alignmentC);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
      return bytesOf(preference.alignmentD);
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT:
      return bytesOf(preference.waves);
    case CUBLASLT_MATMUL_PREF_IMPL_MASK:
      return bytesOf(preference.implementations);
    default:
      return {};
  }
}

Result<Bytes> findField(auto* descriptor, auto attribute) {
  if (descriptor == nullptr) return invalidValue("the descriptor is null");
  const Bytes found = field(*contents(descriptor), attribute);
  if (found.empty()) return notSupported("attribute " + std::to_string(attribute));
  return found;
}

Status checkBuffer(const void* buffer, size_t bytes, Bytes member) {
  if (buffer != nullptr && bytes == member.size()) return {};
  return invalidValue("the attribute needs a buffer of " + std::to_string(member.size()) + " bytes");
}

constexpr auto kSetAttribute = [](auto* descriptor, auto attribute, const void* value, size_t bytes) -> Status {
  const Result<Bytes> member = findField(descriptor, attribute);
  HEDDLE_TRY(member);
  HEDDLE_TRY(checkBuffer(value, bytes, *member));
  std::memcpy(member->data(), value, bytes);
  return {};
};

constexpr auto kGetAttribute = [](auto* descriptor, auto attribute, void* value, size_t bytes,
                                  size_t* written) -> Status {
  const Result<Bytes> member = findField(descriptor, attribute);
  HEDDLE_TRY(member);
  if (written != nullptr) *written = member->size();
  if (bytes == 0 && written != nullptr) return {};
  HEDDLE_TRY(checkBuffer(value, bytes, *member));
  std::memcpy(value, member->data(), bytes);
  return {};
};

constexpr auto kInit = [](auto* descriptor, size_t bytes, auto... members) -> Status {
  using Contents = std::remove_pointer_t<decltype(contents(descriptor))>;
  static_assert(sizeof(Contents) <= sizeof *descriptor);
  if (descriptor == nullptr || bytes < sizeof *descriptor) return invalidValue("the descriptor is null or too small");
  new (descriptor) Contents{members...};
  return {};
};

constexpr auto kCreate = []<class Opaque>(Opaque** result, auto... members) -> Status {
  HEDDLE_TRY(give(result, nullptr));
  *result = new Opaque;
  return kInit(*result, sizeof(Opaque), members...);
};

constexpr auto kDestroy = [](auto* object) -> Status {
  delete object;
  return {};
};

Status createHandle(cublasLtHandle_t* handle) {
  HEDDLE_TRY(give(handle, nullptr));
  *handle = new cublasLtContext;
  return {};
}

}  // namespace

#include "heddle/libs/cublasLt.def"

}  // namespace heddle::libs::lt

using namespace heddle::libs;

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return describe(status).name; }
const char* cublasLtGetStatusString(cublasStatus_t status) { return describe(status).meaning; }
