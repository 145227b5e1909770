// Products and sums of two sparse matrices. One phase finds the size of the result, and a later one fills its arrays.
#pragma once

#include "api/libs/sparse/creation.h"

struct cusparseSpGEMMDescr {
  int64_t products = 0;
  /// A B, once it has been computed. Queued tasks share it.
  std::shared_ptr<heddle::libs::sparse::Entries> result;
};

namespace heddle::libs::sparse {

using ProductPlan = cusparseSpGEMMDescr;
using ProductAlgorithm = cusparseSpGEMMAlg_t;

inline Status checkSparseProduct(Op opA, Op opB, const Sparse* a, const Sparse* b, const Sparse* c,
                                 const ProductPlan* plan) {
  HEDDLE_TRY(checkPresent(a, b, c, plan));
  if (opA != kPlain || opB != kPlain) return notSupported("a transposed factor");
  for (const Sparse* matrix : {a, b, c}) {
    if (matrix->format != kCsr) return badFormat();
    if (matrix->indexType != a->indexType || matrix->base != a->base)
      return notSupported("a mixture of index types or bases");
    if (matrix->type != a->type || !(isBlasType(a->type) || isNarrowFloat(a->type))) return badTypes();
  }
  HEDDLE_TRY(checkSize("the number of columns of A", a->columns, "the number of rows of B", b->rows));
  HEDDLE_TRY(checkSize("the number of rows of A", a->rows, "that of C", c->rows));
  return checkSize("the number of columns of B", b->columns, "that of C", c->columns);
}

/// The code of a row with factors and a compute type, from that of the row that has none.
auto withFactors(auto phase) {
  return on([=](Handle call, Op opA, Op opB, const void* /*alpha*/, const Sparse* a, const Sparse* b,
                const void* /*beta*/, Sparse* c, cudaDataType compute, auto... rest) -> Status {
    if (a != nullptr && compute != a->type) return badTypes();
    return phase(call, opA, opB, a, b, c, rest...);
  });
}

/// In each phase, a call without a buffer asks for its size.
inline Status estimateWork(Handle call, Op opA, Op opB, const Sparse* a, const Sparse* b, const Sparse* c,
                           ProductAlgorithm /*algorithm*/, ProductPlan* plan, size_t* bytes, const void* buffer) {
  HEDDLE_TRY(checkSparseProduct(opA, opB, a, b, c, plan));
  if (buffer == nullptr) return give(bytes, kBufferBytes);
  const auto body = [](const Sparse& a, const Sparse& b) {
    const IndexArray offsets{b.offsets, b.offsetType, b.base};
    int64_t products = 0;
    for (const Entry& entry : entriesOf(a)) products += offsets[entry.column + 1] - offsets[entry.column];
    return products;
  };
  HEDDLE_LET(products, countBy(call, body, Used{*a, kReadPattern}, Used{*b, kReadPattern}));
  return give(&plan->products, products);
}

inline Status estimateMemory(Handle /*call*/, Op opA, Op opB, const Sparse* a, const Sparse* b, const Sparse* c,
                             ProductAlgorithm /*algorithm*/, const ProductPlan* plan, float /*share*/, size_t* bytes,
                             const void* buffer, size_t* nextBytes) {
  HEDDLE_TRY(checkSparseProduct(opA, opB, a, b, c, plan));
  return give(buffer == nullptr ? bytes : nextBytes, kBufferBytes);
}

inline Status findProduct(Handle call, const Sparse& a, const Sparse& b, Use use, Sparse& c, ProductPlan& plan) {
  const auto result = std::make_shared<Entries>();
  const auto body = [result](const Sparse& a, const Sparse& b) { return std::ssize(*result = productOf(a, b)); };
  HEDDLE_LET(count, countBy(call, body, Used{a, use}, Used{b, use}));
  plan.result = result;
  return give(&c.count, count);
}

inline Status computeProduct(Handle call, Op opA, Op opB, const Sparse* a, const Sparse* b, Sparse* c,
                             ProductAlgorithm /*algorithm*/, ProductPlan* plan, size_t* bytes, const void* buffer) {
  HEDDLE_TRY(checkSparseProduct(opA, opB, a, b, c, plan));
  if (buffer == nullptr) return give(bytes, kBufferBytes);
  return findProduct(call, *a, *b, kReadAll, *c, *plan);
}

inline Status findPattern(Handle call, Op opA, Op opB, const Sparse* a, const Sparse* b, Sparse* c,
                          ProductAlgorithm /*algorithm*/, ProductPlan* plan, size_t* firstBytes, const void* buffer,
                          size_t* secondBytes, const void* /*second*/, size_t* thirdBytes, const void* /*third*/) {
  HEDDLE_TRY(checkSparseProduct(opA, opB, a, b, c, plan));
  if (buffer != nullptr) return findProduct(call, *a, *b, kReadPattern, *c, *plan);
  for (size_t* bytes : {firstBytes, secondBytes, thirdBytes}) HEDDLE_TRY(give(bytes, kBufferBytes));
  return {};
}

inline Status checkComputed(Op opA, Op opB, const Sparse* a, const Sparse* b, const Sparse* c,
                            const ProductPlan* plan) {
  HEDDLE_TRY(checkSparseProduct(opA, opB, a, b, c, plan));
  if (!plan->result) return invalidValue("the phase that finds the size of C has not run with a buffer");
  return {};
}

/// c = alpha product + beta c, where both have one pattern.
inline void storeProduct(ComplexDouble alpha, Entries product, ComplexDouble beta, const Sparse& c) {
  for (Entry& entry : product) {
    entry.value *= alpha;
    if (beta != 0.0 && entry.place < c.count) entry.value += beta * elementOf(valuesOf(c), entry.place);
  }
  store(std::move(product), c);
}

inline Status copyProduct(Handle call, Op opA, Op opB, const void* alpha, const Sparse* a, const Sparse* b,
                          const void* beta, const Sparse* c, cudaDataType compute, ProductAlgorithm /*algorithm*/,
                          const ProductPlan* plan) {
  HEDDLE_TRY(checkComputed(opA, opB, a, b, c, plan));
  const auto body = [result = plan->result](ComplexDouble alpha, ComplexDouble beta, const Sparse& c) {
    storeProduct(alpha, *result, beta, c);
  };
  return queue(call, body, call.scalar(alpha, compute), call.scalar(beta, compute), Used{*c, kWriteAll});
}

inline Status copyPattern(Handle call, Op opA, Op opB, const Sparse* a, const Sparse* b, const Sparse* c,
                          ProductAlgorithm /*algorithm*/, const ProductPlan* plan, size_t* bytes, const void* buffer) {
  HEDDLE_TRY(checkComputed(opA, opB, a, b, c, plan));
  if (buffer == nullptr) return give(bytes, kBufferBytes);
  return queue(call, [result = plan->result](const Sparse& c) { store(*result, c); }, Used{*c, kWritePattern});
}

inline Status recomputeProduct(Handle call, Op opA, Op opB, const void* alpha, const Sparse* a, const Sparse* b,
                               const void* beta, const Sparse* c, cudaDataType compute, ProductAlgorithm /*algorithm*/,
                               const ProductPlan* plan) {
  HEDDLE_TRY(checkComputed(opA, opB, a, b, c, plan));
  if (compute != a->type) return badTypes();
  const auto body = [](ComplexDouble alpha, const Sparse& a, const Sparse& b, ComplexDouble beta, const Sparse& c) {
    storeProduct(alpha, productOf(a, b), beta, c);
  };
  return queue(call, body, call.scalar(alpha, compute), Used{*a}, Used{*b}, call.scalar(beta, compute),
               Used{*c, {0, 0, kWrites}});
}

inline Status countSum(Handle call, int m, int n, const cusparseMatDescr* aboutA, int countA, const int* offsetsA,
                       const int* indicesA, const cusparseMatDescr* aboutB, int countB, const int* offsetsB,
                       const int* indicesB, const cusparseMatDescr* aboutC, const int* offsetsC, int* total,
                       void* /*buffer*/) {
  HEDDLE_LET(a, fromArrays(call, aboutA, m, n, countA, nullptr, offsetsA, indicesA));
  HEDDLE_LET(b, fromArrays(call, aboutB, m, n, countB, nullptr, offsetsB, indicesB));
  HEDDLE_LET(c, fromArrays(call, aboutC, m, n, 0, nullptr, offsetsC, nullptr));
  const auto body = [](const Sparse& a, const Sparse& b, const Sparse& c) {
    const Entries sum = sumOf(1, a, 1, b);
    store(sum, c);
    return double(sum.size());
  };
  return deliver(call, total, CUDA_R_32I, body, Used{a, kReadPattern}, Used{b, kReadPattern}, Used{c, kWriteOffsets});
}

inline Status addSparse(Handle call, int m, int n, const void* alpha, const cusparseMatDescr* aboutA, int countA,
                        const void* valuesA, const int* offsetsA, const int* indicesA, const void* beta,
                        const cusparseMatDescr* aboutB, int countB, const void* valuesB, const int* offsetsB,
                        const int* indicesB, const cusparseMatDescr* aboutC, void* valuesC, const int* offsetsC,
                        const int* indicesC, void* /*buffer*/) {
  HEDDLE_LET(a, fromArrays(call, aboutA, m, n, countA, valuesA, offsetsA, indicesA));
  HEDDLE_LET(b, fromArrays(call, aboutB, m, n, countB, valuesB, offsetsB, indicesB));
  HEDDLE_LET(c, fromUncounted(call, aboutC, m, n, valuesC, offsetsC, indicesC));
  const auto body = [](ComplexDouble alpha, const Sparse& a, ComplexDouble beta, const Sparse& b, const Sparse& c) {
    store(sumOf(alpha, a, beta, b), c);
  };
  return queue(call, body, call.scalar(alpha, call.type), Used{a}, call.scalar(beta, call.type), Used{b},
               Used{c, kWriteAll});
}

}  // namespace heddle::libs::sparse
