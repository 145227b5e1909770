// Triangular and banded systems, and incomplete factors.
#pragma once

#include "api/libs/sparse/creation.h"

namespace heddle::libs::sparse {

struct SolvePlan {
  /// Null before the analysis, which takes a copy of the matrix. Queued tasks share it.
  std::shared_ptr<Triangle> triangle;
  Sparse matrix{};
  Op op = kPlain;
};

struct FactorPlan {
  /// The first row with no pivot, counted from the index base. Queued tasks share it.
  std::shared_ptr<int64_t> zeroPivot = std::make_shared<int64_t>(kNoRow);
  AnyScalar tolerance{Boost().tolerance}, boostedPivot{0.0};
};

}  // namespace heddle::libs::sparse

struct cusparseSpSVDescr : heddle::libs::sparse::SolvePlan {};
struct cusparseSpSMDescr : heddle::libs::sparse::SolvePlan {};
struct csrilu02Info : heddle::libs::sparse::FactorPlan {};
struct csric02Info : heddle::libs::sparse::FactorPlan {};

namespace heddle::libs::sparse {

inline Status checkSolve(Op opA, Op opB, const Sparse* a, const Dense* b, const Dense* x, cudaDataType compute,
                         const SolvePlan* plan) {
  HEDDLE_TRY(checkPresent(a, b, x, plan));
  if (!isAmong(a->format, {kCsr, kCoo, kSlicedEll})) return badFormat();
  if (!isBlasType(compute) || a->type != compute || b->type != compute || x->type != compute) return badTypes();
  if (opB == kConjugated) return notSupported("the conjugate of B");
  HEDDLE_TRY(checkOp(opA, compute));
  HEDDLE_TRY(checkOp(opB, compute));
  const Shape right = dense(*b, opB).shape();
  HEDDLE_TRY(checkSize("the number of rows of A", a->rows, "that of its columns", a->columns));
  for (const int64_t rows : {right.rows, x->rows})
    HEDDLE_TRY(checkSize("the order of A", a->rows, "the number of rows of a dense operand", rows));
  return checkSize("the number of columns of op(B)", right.columns, "that of the result", x->columns);
}

inline Status copyTriangle(Handle call, const SolvePlan& plan) {
  return queue(
      call, [triangle = plan.triangle, op = plan.op](const Sparse& a) { triangle->assign(op, a); }, Used{plan.matrix});
}

inline Status analyse(Handle call, Op opA, Op opB, const void* /*alpha*/, const Sparse* a, const Dense* b,
                      const Dense* x, cudaDataType compute, int /*algorithm*/, SolvePlan* plan, const void* buffer) {
  HEDDLE_TRY(checkSolve(opA, opB, a, b, x, compute, plan));
  if (call.isDryRun) return {};
  if (buffer == nullptr) return invalidValue("the buffer is null");
  *plan = {std::make_shared<Triangle>(), *a, opA};
  return copyTriangle(call, *plan);
}

inline Status checkAnalysed(const SolvePlan* plan) {
  HEDDLE_TRY(checkPresent(plan));
  if (!plan->triangle) return Error{"the analysis has not run with this descriptor", CUSPARSE_STATUS_NOT_INITIALIZED};
  return {};
}

inline Status solve(Handle call, Op opA, Op opB, const void* alpha, const Sparse* a, const Dense* b, const Dense* x,
                    cudaDataType compute, int /*algorithm*/, const SolvePlan* plan) {
  HEDDLE_TRY(checkSolve(opA, opB, a, b, x, compute, plan));
  HEDDLE_TRY(checkAnalysed(plan));
  if (opA != plan->op) return invalidValue("the analysis was made for another operation");
  const auto body = [triangle = plan->triangle](ComplexDouble alpha, const Batch& b, const Batch& x) {
    triangle->solve(alpha, b[0], x[0]);
  };
  return queue(call, body, call.scalar(alpha, compute), dense(*b, opB), dense<void>(*x));
}

/// A phase of SpSV, from that of SpSM.
auto forVector(auto phase) {
  return [=](Handle call, Op op, auto... rest) { return phase(call, op, kPlain, rest...); };
}

inline Status analyseForMatrix(Handle call, Op opA, Op opB, const void* alpha, const Sparse* a, const Dense* b,
                               const Dense* x, cudaDataType compute, int algorithm, SolvePlan* plan,
                               const void* buffer) {
  HEDDLE_TRY(checkSolve(opA, opB, a, b, x, compute, plan));
  if (a->format == kSlicedEll) return Error{"SpSM fails on Sliced ELL, as on a GPU", CUSPARSE_STATUS_INTERNAL_ERROR};
  return analyse(call, opA, opB, alpha, a, b, x, compute, algorithm, plan, buffer);
}

/// Both enumerations of `part` have the same values.
inline Status updateTriangle(Handle call, SolvePlan* plan, void* values, int part) {
  HEDDLE_TRY(checkAnalysed(plan));
  if (part == CUSPARSE_SPSV_UPDATE_GENERAL) {
    plan->matrix.values = values;
    return copyTriangle(call, *plan);
  }
  if (part != CUSPARSE_SPSV_UPDATE_DIAGONAL) return invalidValue("there is no such kind of update");
  const Sparse& a = plan->matrix;
  return queue(
      call, [triangle = plan->triangle](const Batch& diagonal) { triangle->setDiagonal(diagonal[0]); },
      dense({a.rows, 1, a.rows, values, a.type}));
}

enum class FactorPhase : uint8_t { Analysis, Lu, Cholesky };

template <FactorPhase kPhase>
Status factor(Handle call, int n, int count, const cusparseMatDescr* about, const void* values, const int* offsets,
              const int* indices, const FactorPlan* plan, cusparseSolvePolicy_t /*policy*/, void* /*buffer*/) {
  HEDDLE_TRY(checkPresent(plan));
  HEDDLE_LET(a, fromArrays(call, about, n, n, count, values, offsets, indices));
  const auto body = [zeroPivot = plan->zeroPivot](const Sparse& a, ComplexDouble tolerance, ComplexDouble pivot) {
    const int64_t row = kPhase == FactorPhase::Analysis ? findMissingPivot(a)
                        : kPhase == FactorPhase::Lu     ? factorIncompleteLu(a, {tolerance.real(), pivot})
                                                        : factorIncompleteCholesky(a);
    *zeroPivot = row == kNoRow ? kNoRow : row + a.base;
  };
  return queue(call, body, Used{a, kPhase == FactorPhase::Analysis ? kReadPattern : kWriteValues}, plan->tolerance,
               plan->boostedPivot);
}

inline Status setBoost(Handle call, FactorPlan* plan, int isOn, const double* tolerance, const void* pivot) {
  HEDDLE_TRY(checkPresent(plan));
  plan->tolerance = isOn != 0 ? call.scalar(tolerance, CUDA_R_64F) : AnyScalar(Boost().tolerance);
  plan->boostedPivot = isOn != 0 ? call.scalar(pivot, call.type) : AnyScalar(0.0);
  return {};
}

inline Status getZeroPivot(Handle call, const FactorPlan* plan, int* row) {
  HEDDLE_TRY(checkPresent(plan));
  HEDDLE_TRY(deliver(call, row, CUDA_R_32I, [zeroPivot = plan->zeroPivot] { return double(*zeroPivot); }));
  HEDDLE_TRY(call.wait());
  // It is an answer, and needs no line on stderr.
  if (*plan->zeroPivot != kNoRow) return Error{"", CUSPARSE_STATUS_ZERO_PIVOT};
  return {};
}

/// Each diagonal lies as `layout` does.
template <class... Pointers>
Status queueBanded(Handle call, const Dense& x, Dense layout, Pointers... diagonals) {
  HEDDLE_TRY(loadOpenBlas());
  const auto at = [&](const void* values) {
    layout.values = const_cast<void*>(values);
    return dense(layout);
  };
  const auto body = [](const Batch& x, const auto&... diagonals) { solveBanded(std::array{diagonals[0]...}, x[0]); };
  return queue(call, body, dense<void>(x), at(diagonals)...);
}

inline Status checkBandOrder(int n) {
  if (n < 3) return invalidValue("the order of the system is less than 3");
  return {};
}

inline Status solveTridiagonal(Handle call, int n, int columns, const void* below, const void* diagonal,
                               const void* above, void* x, int ld, void* /*buffer*/) {
  HEDDLE_TRY(checkBandOrder(n));
  return queueBanded(call, {n, columns, ld, x, call.type}, {n, 1, n, nullptr, call.type}, below, diagonal, above);
}

inline Status solveStrided(Handle call, int n, const void* below, const void* diagonal, const void* above, void* x,
                           int count, int stride, void* /*buffer*/) {
  HEDDLE_TRY(checkBandOrder(n));
  const Dense layout{n, count, stride, x, call.type};
  return queueBanded(call, layout, layout, below, diagonal, above);
}

inline Status solveInterleaved(Handle call, int /*algorithm*/, int n, const void* below, const void* diagonal,
                               const void* above, void* x, int count, void* /*buffer*/) {
  const Dense layout{n, count, count, x, call.type, CUSPARSE_ORDER_ROW};
  return queueBanded(call, layout, layout, below, diagonal, above);
}

inline Status solvePentadiagonal(Handle call, int /*algorithm*/, int n, const void* lowest, const void* below,
                                 const void* diagonal, const void* above, const void* highest, void* x, int count,
                                 void* /*buffer*/) {
  const Dense layout{n, count, count, x, call.type, CUSPARSE_ORDER_ROW};
  return queueBanded(call, layout, layout, lowest, below, diagonal, above, highest);
}

}  // namespace heddle::libs::sparse
