#include "api/libs/blaslt/matmul.h"

#include <algorithm>
#include <cmath>

#include "api/libs/blaslt/epilogue.h"

namespace heddle::libs::lt {
namespace {

/// op(A), for the A that a layout describes.
Shape shapeOf(const Layout& layout, cublasOperation_t op) {
  const cublasOperation_t order = layout.order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N;
  return Shape::of(layout.type, int64_t(layout.rows), int64_t(layout.columns), layout.ld, order).after(op);
}

template <class T>
Batch batchOf(T* data, const Layout& layout, cublasOperation_t op, int64_t count) {
  const Shape shape = shapeOf(layout, op);
  if (layout.batchMode == CUBLASLT_BATCH_MODE_STRIDED) {
    return Batch::strided(data, shape, layout.batchCount == 1 ? 0 : layout.batchStride, count);
  }
  return Batch::listed(static_cast<T* const*>(static_cast<const void*>(data)), shape, count);
}

Status checkLayouts(const Product& product, const Layout& a, const Layout& b, const Layout& c, const Layout& d) {
  for (const Layout* layout : {&a, &b, &c, &d}) {
    if (layout->order > CUBLASLT_ORDER_ROW) return notSupported("a tiled storage order");
    if (const char* fault = shapeOf(*layout, CUBLAS_OP_N).fault()) return invalidValue(fault);
    if (layout->batchCount != d.batchCount && layout->batchCount != 1) return invalidValue("the batch counts differ");
  }
  const Shape left = shapeOf(a, product.opA), right = shapeOf(b, product.opB), term = shapeOf(c, product.opC);
  const Shape result = shapeOf(d, CUBLAS_OP_N);
  if (left.columns != right.rows || left.rows != result.rows || right.columns != result.columns ||
      term.rows != result.rows || term.columns != result.columns) {
    return invalidValue("the sizes of the matrices do not fit each other");
  }
  return {};
}

Status checkProduct(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                    LayoutHandle c, LayoutHandle d) {
  if (handle == nullptr) return Error{"the handle is null; call cublasLtCreate first", CUBLAS_STATUS_NOT_INITIALIZED};
  if (descriptor == nullptr || a == nullptr || b == nullptr || c == nullptr || d == nullptr)
    return invalidValue("a descriptor is null");
  const Product& product = *contents(descriptor);
  if (product.pointerMode > CUBLASLT_POINTER_MODE_DEVICE) return notSupported("a vector of scaling factors");
  if (!Epilogue(product.epilogue).empty() && isComplex(contents(d)->type)) return notSupported("a complex epilogue");
  HEDDLE_TRY(scaleType(product.compute, contents(a)->type, contents(b)->type, contents(d)->type));
  return checkLayouts(product, *contents(a), *contents(b), *contents(c), *contents(d));
}

/// The matrices of one product of the batch.
struct Operands {
  Matrix a, b, c, d, bias, aux;
};

/// The factors, after those of FP8 inputs have gone into alpha and beta.
struct Factors {
  ComplexDouble alpha, beta;
  float ofResult;
  /// Receives the largest magnitude of the result before it is scaled, unless it is null.
  float* largest;
};

template <class T>
void runProduct(const Epilogue& epilogue, const Factors& factors, const Operands& m) {
  if (m.d.bytes() == 0) return;
  if (epilogue.empty() && factors.ofResult == 1 && factors.largest == nullptr &&
      (factors.beta == 0.0 || m.c.data == m.d.data)) {
    return multiply(factors.alpha, m.a, m.b, factors.beta, m.d);
  }
  std::vector<T> result = factors.beta == 0.0 ? std::vector<T>(m.d.rows * m.d.columns) : m.c.load<T>();
  multiply(factors.alpha, m.a, m.b, factors.beta,
           {Shape::of(kTypeOf<T>, m.d.rows, m.d.columns, m.d.rows), result.data()});
  if constexpr (!kIsComplex<T>) epilogue.apply(result, m.a, m.b, m.bias, m.aux);
  if (factors.largest != nullptr) {
    for (const T& x : result) *factors.largest = std::max(*factors.largest, static_cast<float>(std::abs(x)));
  }
  if (factors.ofResult != 1) {
    for (T& x : result) x *= factors.ofResult;
  }
  m.d.store(result);
}

AnyScalar optionalScale(const float* scale) {
  return scale == nullptr ? AnyScalar(1) : AnyScalar(scale, CUDA_R_32F, Location::Device);
}

}  // namespace

Status matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void* alpha, const void* a,
              LayoutHandle layoutA, const void* b, LayoutHandle layoutB, const void* beta, const void* c,
              LayoutHandle layoutC, void* d, LayoutHandle layoutD, const cublasLtMatmulAlgo_t* /*algorithm*/,
              void* /*workspace*/, size_t /*workspaceBytes*/, cudaStream_t stream) {
  HEDDLE_TRY(checkProduct(handle, descriptor, layoutA, layoutB, layoutC, layoutD));
  HEDDLE_TRY(loadOpenBlas());
  const Product& product = *contents(descriptor);
  const Epilogue epilogue(product.epilogue);
  const Location location = product.pointerMode == CUBLASLT_POINTER_MODE_HOST ? Location::Host : Location::Device;
  const AnyScalar ofTerm(beta, product.scale, location);
  const int64_t count = contents(layoutD)->batchCount;
  const Batch results = batchOf(d, *contents(layoutD), CUBLAS_OP_N, count);

  const auto body = [epilogue](ComplexDouble alpha, ComplexDouble beta, ComplexDouble ofA, ComplexDouble ofB,
                               ComplexDouble ofC, ComplexDouble ofD, float* largest, const Batch& a, const Batch& b,
                               const Batch& c, const Batch& d, const Batch& bias, const Batch& aux) {
    const Factors factors{alpha * ofA * ofB, c.count() == 0 ? 0 : beta * ofC, narrow<float>(ofD), largest};
    if (largest != nullptr) *largest = 0;
    withWorkingType(d.shape().type, [&]<class T>(T) {
      for (int64_t i = 0; i < d.count(); ++i)
        runProduct<T>(epilogue, factors, {a[i], b[i], c[i], d[i], bias[i], aux[i]});
    });
  };
  return launch(stream, body, AnyScalar(alpha, product.scale, location), ofTerm, optionalScale(product.scaleA),
                optionalScale(product.scaleB), optionalScale(product.scaleC), optionalScale(product.scaleD),
                Array(product.largestD, product.largestD == nullptr ? 0 : 1),
                batchOf(a, *contents(layoutA), product.opA, count), batchOf(b, *contents(layoutB), product.opB, count),
                batchOf(c, *contents(layoutC), product.opC, c == nullptr || ofTerm.isKnownZero() ? 0 : count), results,
                epilogue.bias(product, results), epilogue.aux(product, results));
}

Status checkAlgorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                      LayoutHandle c, LayoutHandle d, const cublasLtMatmulAlgo_t* /*algorithm*/,
                      cublasLtMatmulHeuristicResult_t* result) {
  HEDDLE_TRY(checkProduct(handle, descriptor, a, b, c, d));
  return give(result, cublasLtMatmulHeuristicResult_t{.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1});
}

Status chooseAlgorithms(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                        LayoutHandle c, LayoutHandle d, cublasLtMatmulPreference_t /*preference*/, int capacity,
                        cublasLtMatmulHeuristicResult_t* results, int* count) {
  HEDDLE_TRY(give(count, 0));
  if (capacity <= 0) return invalidValue("the number of algorithms asked for is not positive");
  HEDDLE_TRY(checkAlgorithm(handle, descriptor, a, b, c, d, nullptr, results));
  return give(count, 1);
}

}  // namespace heddle::libs::lt
