#include "api/libs/blaslt/matmul.h"

#include <algorithm>
#include <cmath>

#include "api/libs/blaslt/epilogue.h"
#include "api/libs/blaslt/rules.h"
#include "api/libs/matrix/arithmetic.h"

namespace heddle::libs::lt {
namespace {

template <class T>
Batch batchOf(T* data, const Layout& layout, cublasOperation_t op, int64_t count) {
  const Shape shape = shapeOf(layout, op);
  if (layout.batchMode == CUBLASLT_BATCH_MODE_STRIDED) {
    return Batch::strided(data, shape, layout.batchCount == 1 ? 0 : layout.batchStride, count);
  }
  return Batch::listed(static_cast<T* const*>(static_cast<const void*>(data)), shape, count);
}

Status checkHandles(cublasLtHandle_t handle, std::initializer_list<const void*> descriptors) {
  if (handle == nullptr) return Error{"the handle is null; call cublasLtCreate first", CUBLAS_STATUS_NOT_INITIALIZED};
  if (std::ranges::count(descriptors, nullptr) != 0) return invalidValue("a descriptor is null");
  return loadOpenBlas();
}

Status checkCall(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, LayoutHandle a, LayoutHandle b, LayoutHandle c,
                 LayoutHandle d) {
  HEDDLE_TRY(checkHandles(handle, {product, a, b, c, d}));
  return checkProduct(*contents(product), *contents(a), *contents(b), *contents(c), *contents(d));
}

Location locationOf(cublasLtPointerMode_t mode) {
  return mode == CUBLASLT_POINTER_MODE_HOST ? Location::Host : Location::Device;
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
  Precision precision;
};

template <class T>
void runProduct(const Epilogue& epilogue, const Factors& factors, const Operands& m) {
  if (m.d.bytes() == 0) return;
  if (epilogue.empty() && factors.ofResult == 1 && factors.largest == nullptr &&
      (factors.beta == 0.0 || m.c.data == m.d.data)) {
    return multiply(factors.alpha, m.a, m.b, factors.beta, m.d, factors.precision);
  }
  std::vector<T> result = factors.beta == 0.0 ? std::vector<T>(m.d.rows * m.d.columns) : m.c.load<T>();
  multiply(factors.alpha, m.a, m.b, factors.beta,
           {Shape::of(kTypeOf<T>, m.d.rows, m.d.columns, m.d.rows), result.data()}, factors.precision);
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
  HEDDLE_TRY(checkCall(handle, descriptor, layoutA, layoutB, layoutC, layoutD));
  const Product& product = *contents(descriptor);
  const Epilogue epilogue(product.epilogue);
  if ((epilogue.usesBias() && product.bias == nullptr) || (epilogue.has(Epilogue::kAux) && product.aux == nullptr))
    return invalidValue("the epilogue needs a pointer that the descriptor was not given");
  const cudaDataType factorType = contents(layoutA)->type;
  const Precision precision = precisionOf(product.compute, factorType);
  const Location location = locationOf(product.pointerMode);
  const AnyScalar ofTerm(beta, product.scale, location);
  const int64_t count = contents(layoutD)->batchCount;
  const Batch results = batchOf(d, *contents(layoutD), CUBLAS_OP_N, count);

  const auto body = [epilogue, precision](ComplexDouble alpha, ComplexDouble beta, ComplexDouble ofA, ComplexDouble ofB,
                                          ComplexDouble ofC, ComplexDouble ofD, float* largest, const Batch& a,
                                          const Batch& b, const Batch& c, const Batch& d, const Batch& bias,
                                          const Batch& aux) {
    const Factors factors{alpha * ofA * ofB, c.count() == 0 ? 0 : beta * ofC, narrow<float>(ofD), largest, precision};
    if (largest != nullptr) *largest = 0;
    withWorkingType(d.shape().type, [&]<class T>(T) {
      for (int64_t i = 0; i < d.count(); ++i)
        runProduct<T>(epilogue, factors, {a[i], b[i], c[i], d[i], bias[i], aux[i]});
    });
  };
  describeProduct(batchOf(a, *contents(layoutA), product.opA, count).shape(), results.shape(), count);
  return launch(stream, body, AnyScalar(alpha, product.scale, location), ofTerm, optionalScale(product.scaleA),
                optionalScale(product.scaleB), optionalScale(product.scaleC), optionalScale(product.scaleD),
                Array(product.largestD, product.largestD == nullptr ? 0 : 1),
                batchOf(a, *contents(layoutA), product.opA, count), batchOf(b, *contents(layoutB), product.opB, count),
                batchOf(c, *contents(layoutC), CUBLAS_OP_N, c == nullptr || ofTerm.isKnownZero() ? 0 : count), results,
                epilogue.bias(product, biasType(factorType, contents(layoutC)->type), results),
                epilogue.aux(product, results));
}

Status transform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t descriptor, const void* alpha, const void* a,
                 LayoutHandle layoutA, const void* beta, const void* b, LayoutHandle layoutB, void* c,
                 LayoutHandle layoutC, cudaStream_t stream) {
  // A term that is absent needs no layout and no factor.
  HEDDLE_TRY(
      checkHandles(handle, {descriptor, layoutC, a == nullptr ? layoutC : layoutA, b == nullptr ? layoutC : layoutB}));
  const Transform& how = *contents(descriptor);
  if (how.pointerMode > CUBLASLT_POINTER_MODE_DEVICE) return notSupported("a vector of scaling factors");
  HEDDLE_TRY(checkLayout(*contents(layoutC)));
  const Batch sum = batchOf(c, *contents(layoutC), CUBLAS_OP_N, contents(layoutC)->batchCount);
  const auto term = [&](const void* first, LayoutHandle layout, cublasOperation_t op) -> Result<Batch> {
    if (first == nullptr) return sum.unused();
    HEDDLE_TRY(checkLayout(*contents(layout)));
    const Batch batch = batchOf(first, *contents(layout), op, sum.count());
    if (batch.shape().rows == sum.shape().rows && batch.shape().columns == sum.shape().columns) return batch;
    return invalidValue("the sizes of the matrices do not fit each other");
  };
  const Result<Batch> first = term(a, layoutA, how.opA), second = term(b, layoutB, how.opB);
  HEDDLE_TRY(first);
  HEDDLE_TRY(second);
  const auto factor = [&](const void* value, const void* matrix) {
    return matrix == nullptr ? AnyScalar(0) : AnyScalar(value, how.scale, locationOf(how.pointerMode));
  };
  const auto body = [](ComplexDouble alpha, const Batch& a, ComplexDouble beta, const Batch& b, const Batch& c) {
    for (int64_t i = 0; i < c.count(); ++i) addScaled(alpha, a[i], beta, b[i], c[i]);
  };
  return launch(stream, body, factor(alpha, a), *first, factor(beta, b), *second, sum);
}

Status checkAlgorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, LayoutHandle a, LayoutHandle b,
                      LayoutHandle c, LayoutHandle d, const cublasLtMatmulAlgo_t* /*algorithm*/,
                      cublasLtMatmulHeuristicResult_t* result) {
  HEDDLE_TRY(checkCall(handle, descriptor, a, b, c, d));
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
