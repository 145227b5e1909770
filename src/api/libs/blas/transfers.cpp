// Copies of vectors and matrices between the host and the device. The addresses tell the direction.
#include "api/libs/blas/context.h"
#include "api/libs/common/rows.h"

namespace heddle::libs::blas {
namespace {

Status copyMatrixAsync(int64_t rows, int64_t columns, int64_t size, const void* a, int64_t lda, void* b, int64_t ldb,
                       cudaStream_t stream) {
  if (rows < 0 || columns < 0 || size <= 0 || lda <= 0 || ldb <= 0)
    return invalidValue("a size or a step is not positive");
  if (rows == 0 || columns == 0) return {};
  if (lda < rows || ldb < rows)
    return Error{"a leading dimension is less than the number of rows", CUBLAS_STATUS_MAPPING_ERROR};
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(a);
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(b);
  copy.srcPitch = lda * size;
  copy.dstPitch = ldb * size;
  copy.WidthInBytes = rows * size;
  copy.Height = columns;
  HEDDLE_TRY(ensureContext());
  const Status copied = HEDDLE_DRIVER(cuMemcpy2DAsync_v2, &copy, stream);
  return copied ? copied : Error{copied.error().message, CUBLAS_STATUS_MAPPING_ERROR};
}

Status copyVectorAsync(int64_t n, int64_t size, const void* x, int64_t incx, void* y, int64_t incy,
                       cudaStream_t stream) {
  if (n > 0 && incx == 1 && incy == 1) return copyMatrixAsync(n, 1, size, x, n, y, n, stream);
  return copyMatrixAsync(1, n, size, x, incx, y, incy, stream);
}

Status copyMatrix(int64_t rows, int64_t columns, int64_t size, const void* a, int64_t lda, void* b, int64_t ldb) {
  HEDDLE_TRY(copyMatrixAsync(rows, columns, size, a, lda, b, ldb, nullptr));
  return HEDDLE_DRIVER(cuStreamSynchronize, nullptr);
}

Status copyVector(int64_t n, int64_t size, const void* x, int64_t incx, void* y, int64_t incy) {
  HEDDLE_TRY(copyVectorAsync(n, size, x, incx, y, incy, nullptr));
  return HEDDLE_DRIVER(cuStreamSynchronize, nullptr);
}

}  // namespace

#define HEDDLE_TRANSFER(name, tag, wide, shape, parameters) HEDDLE_SERVE(cublas##name##wide, shape)
HEDDLE_BLAS_TRANSFERS(HEDDLE_TRANSFER)

}  // namespace heddle::libs::blas
