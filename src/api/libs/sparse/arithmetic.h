// What cuSPARSE's tasks compute. All sums are made in double precision, and rounded when they are stored.
#pragma once

#include <memory>
#include <span>

#include "api/libs/sparse/storage.h"

namespace heddle::libs::sparse {

/// c = alpha op(a) b + beta c
void multiplyByDense(ComplexDouble alpha, Op op, const Sparse& a, const Matrix& b, ComplexDouble beta, const Matrix& c);
/// c = alpha a b + beta c, on the pattern of c alone.
void multiplySampled(ComplexDouble alpha, const Matrix& a, const Matrix& b, ComplexDouble beta, const Sparse& c);

/// These keep an entry that cancels, so the pattern does not depend on the values. Results are sorted by rows.
Entries productOf(const Sparse& a, const Sparse& b);
Entries sumOf(ComplexDouble alpha, const Sparse& a, ComplexDouble beta, const Sparse& b);

/// A copy of op(t), where t is the triangle of a matrix that its attributes name.
class Triangle {
 public:
  Triangle();
  Triangle(const Triangle&) = delete;
  Triangle& operator=(const Triangle&) = delete;
  ~Triangle();

  void assign(Op op, const Sparse& a);
  void setDiagonal(const Matrix& diagonal);
  /// op(t) x = alpha b
  void solve(ComplexDouble alpha, const Matrix& b, const Matrix& x) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

constexpr int64_t kNoRow = -1;

/// The first row that has no entry on the diagonal, or kNoRow.
int64_t findMissingPivot(const Sparse& a);

/// Stands in for each pivot of at most this magnitude.
struct Boost {
  double tolerance = -1;
  ComplexDouble pivot;
};

/// Factor a CSR matrix in place, with no fill. They return the first row whose pivot is 0, or kNoRow.
int64_t factorIncompleteLu(const Sparse& a, Boost boost);
int64_t factorIncompleteCholesky(const Sparse& a);

/// Solves for each column of x, in place. `diagonals` go from the lowest to the highest, with an element for each row.
/// They have a column for each of x, or one for all. A singular system gives NaN.
void solveBanded(std::span<const Matrix> diagonals, const Matrix& x);

}  // namespace heddle::libs::sparse
