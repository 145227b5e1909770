// Sums, products and triangular solves, by Eigen. One element type serves all, which keeps the build short.
#include <Eigen/SparseCore>
#include <utility>

#include "api/libs/sparse/arithmetic.h"

namespace heddle::libs::sparse {
namespace {

using Compressed = Eigen::SparseMatrix<ComplexDouble, Eigen::RowMajor, int64_t>;
using Triplets = std::vector<Eigen::Triplet<ComplexDouble, int64_t>>;

Compressed compress(int64_t rows, int64_t columns, const Triplets& triplets) {
  Compressed matrix(rows, columns);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

Triplets tripletsOf(const Sparse& a, ComplexDouble factor = 1, Triplets triplets = {}) {
  for (const Entry& entry : entriesOf(a)) triplets.emplace_back(entry.row, entry.column, factor * entry.value);
  return triplets;
}

Entries expand(const Compressed& matrix) {
  Entries entries;
  entries.reserve(matrix.nonZeros());
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    for (Compressed::InnerIterator entry(matrix, row); entry; ++entry)
      entries.push_back({row, entry.col(), std::ssize(entries), entry.value()});
  }
  return entries;
}

}  // namespace

Entries productOf(const Sparse& a, const Sparse& b) {
  return expand(compress(a.rows, a.columns, tripletsOf(a)) * compress(b.rows, b.columns, tripletsOf(b)));
}

Entries sumOf(ComplexDouble alpha, const Sparse& a, ComplexDouble beta, const Sparse& b) {
  return expand(compress(a.rows, a.columns, tripletsOf(b, beta, tripletsOf(a, alpha))));
}

struct Triangle::State {
  /// It has an entry at each place of the diagonal, as Eigen's solver needs.
  Compressed matrix;
  bool isLower = true, isUnit = false, isConjugated = false;
};

Triangle::Triangle() : state_(std::make_unique<State>()) {}
Triangle::~Triangle() = default;

void Triangle::assign(Op op, const Sparse& a) {
  state_->isLower = (a.fill == CUSPARSE_FILL_MODE_LOWER) == (op == kPlain);
  state_->isUnit = a.diagonal == CUSPARSE_DIAG_TYPE_UNIT;
  state_->isConjugated = op == kConjugated;
  Triplets triplets;
  for (int64_t i = 0; i < a.rows; ++i) triplets.emplace_back(i, i, state_->isUnit ? 1 : 0);
  for (Entry entry : entriesOf(a)) {
    if (op != kPlain) std::swap(entry.row, entry.column);
    if (entry.row == entry.column ? !state_->isUnit : (entry.row > entry.column) == state_->isLower)
      triplets.emplace_back(entry.row, entry.column, state_->isConjugated ? std::conj(entry.value) : entry.value);
  }
  state_->matrix = compress(a.rows, a.rows, triplets);
}

void Triangle::setDiagonal(const Matrix& diagonal) {
  for (int64_t i = 0; i < state_->matrix.rows() && !state_->isUnit; ++i)
    state_->matrix.coeffRef(i, i) = state_->isConjugated ? std::conj(elementOf(diagonal, i)) : elementOf(diagonal, i);
}

void Triangle::solve(ComplexDouble alpha, const Matrix& b, const Matrix& x) const {
  if (state_->matrix.rows() != b.rows) throw std::logic_error("the analysis has not run on this matrix");
  std::vector<ComplexDouble> elements = b.load<ComplexDouble>();
  for (ComplexDouble& element : elements) element *= alpha;
  Eigen::Map<Eigen::MatrixXcd> columns(elements.data(), b.rows, b.columns);
  if (state_->isLower) {
    state_->matrix.triangularView<Eigen::Lower>().solveInPlace(columns);
  } else {
    state_->matrix.triangularView<Eigen::Upper>().solveInPlace(columns);
  }
  x.store(elements);
}

}  // namespace heddle::libs::sparse
