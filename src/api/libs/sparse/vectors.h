// The routines on a sparse vector x and a dense vector y.
#pragma once

#include "api/libs/sparse/call.h"

namespace heddle::libs::sparse {

inline Status checkVectors(const Sparse* x, const Dense* y) {
  HEDDLE_TRY(checkPresent(x, y));
  if (x->type != y->type) return notSupported("a pair of vectors whose types differ");
  return checkSize("the size of x", x->rows, "that of y", y->rows);
}

inline cudaDataType factorType(cudaDataType elements) { return isNarrowFloat(elements) ? CUDA_R_32F : elements; }

inline Status gatherVector(Handle call, const Dense* y, const Sparse* x) {
  HEDDLE_TRY(checkVectors(x, y));
  return queue(call, [](const Batch& y, const Sparse& x) { gather(y[0], x); }, dense(*y), Used{*x, kWriteValues});
}

inline Status scatterVector(Handle call, const Sparse* x, const Dense* y) {
  HEDDLE_TRY(checkVectors(x, y));
  return queue(call, [](const Sparse& x, const Batch& y) { scatter(x, y[0]); }, Used{*x}, dense<void>(*y));
}

inline Status axpby(Handle call, const void* alpha, const Sparse* x, const void* beta, const Dense* y) {
  HEDDLE_TRY(checkVectors(x, y));
  const auto body = [](ComplexDouble alpha, const Sparse& x, ComplexDouble beta, const Batch& y) {
    double one = 1;
    multiplyByDense(alpha, kPlain, x, {Shape::of(CUDA_R_64F, 1, 1, 1), &one}, beta, y[0]);
  };
  const cudaDataType type = factorType(x->type);
  return queue(call, body, call.scalar(alpha, type), Used{*x}, call.scalar(beta, type), dense<void>(*y));
}

inline Status rotate(Handle call, const void* c, const void* s, const Sparse* x, const Dense* y) {
  HEDDLE_TRY(checkVectors(x, y));
  const auto body = [](ComplexDouble c, ComplexDouble s, const Sparse& x, const Batch& y) {
    for (const Entry& entry : entriesOf(x)) {
      const ComplexDouble other = elementOf(y[0], entry.row);
      setElement(valuesOf(x), entry.place, 0, c * entry.value + s * other);
      setElement(y[0], entry.row, 0, c * other - s * entry.value);
    }
  };
  const cudaDataType type = factorType(x->type);
  return queue(call, body, call.scalar(c, type), call.scalar(s, type), Used{*x, kWriteValues}, dense<void>(*y));
}

inline Status dot(Handle call, Op op, const Sparse* x, const Dense* y, const void* result, cudaDataType compute,
                  void* /*buffer*/) {
  HEDDLE_TRY(checkVectors(x, y));
  HEDDLE_TRY(checkOp(op, x->type));
  if (x->type == CUDA_R_8I ? !isAmong(compute, {CUDA_R_32I, CUDA_R_32F}) : compute != factorType(x->type))
    return badTypes();
  const auto body = [op](const Sparse& x, const Batch& y) {
    ComplexDouble sum;
    for (const Entry& entry : entriesOf(x))
      sum += (op == kConjugated ? std::conj(entry.value) : entry.value) * elementOf(y[0], entry.row);
    return sum;
  };
  return deliver(call, const_cast<void*>(result), compute, body, Used{*x}, dense(*y));
}

}  // namespace heddle::libs::sparse
