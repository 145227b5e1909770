#include "api/libs/blaslt/rules.h"

#include "api/libs/blaslt/epilogue.h"

namespace heddle::libs::lt {
namespace {

using enum Epilogue::Step;

/// The operands of D = op(A) op(B) + C.
struct Shapes {
  Shape a, b, c, d;
};

Status checkFp8Types(const Shapes& m) {
  const bool hasE5M2 = m.a.type == CUDA_R_8F_E5M2 || m.b.type == CUDA_R_8F_E5M2;
  if (m.a.type == CUDA_R_8F_E5M2 && m.b.type == CUDA_R_8F_E5M2) return notSupported("a product of two E5M2 matrices");
  const bool narrows = isNarrowFloat(m.c.type) && (m.d.type == CUDA_R_8F_E4M3 || (hasE5M2 && isFp8(m.d.type)));
  if (!isFp8(m.c.type) && (m.c.type == m.d.type || narrows)) return {};
  return notSupported("this pair of types for C and D in a product of 8-bit floats");
}

Status checkElementTypes(const Product& product, const Shapes& m) {
  const Result<cudaDataType> scale = scaleType(product.compute, m.a.type, m.d.type);
  HEDDLE_TRY(scale);
  if (product.scale != *scale)
    return invalidValue("the scale type does not fit the compute type and the element types");
  const bool isFp8Product = isFp8(m.a.type) && isFp8(m.b.type);
  if (!isFp8Product && (m.a.type != m.b.type || m.c.type != m.d.type))
    return invalidValue("A and B, or C and D, differ in type");
  if (!isFp8Product && (product.scaleA != nullptr || product.scaleB != nullptr || product.scaleC != nullptr))
    return invalidValue("only a product of 8-bit floats takes the scales of its matrices");
  if (!isFp8(m.d.type) && (product.scaleD != nullptr || product.largestD != nullptr))
    return invalidValue("only a result of 8-bit floats has a scale and a largest element");
  return isFp8Product ? checkFp8Types(m) : Status{};
}

Status checkSizesFit(const Shapes& m) {
  if (m.c.transposed != m.d.transposed) return invalidValue("C and D differ in storage order");
  if (m.a.columns != m.b.rows || m.a.rows != m.d.rows || m.b.columns != m.d.columns || m.c.rows != m.d.rows ||
      m.c.columns != m.d.columns) {
    return invalidValue("the sizes of the matrices do not fit each other");
  }
  return {};
}

/// Whether the leading dimension, and if `whole` each stored column too, is a multiple of this many bytes.
bool isInUnits(const Shape& shape, int64_t bytes, bool whole = true) {
  const int64_t length = !whole ? 0 : shape.transposed ? shape.columns : shape.rows;
  return (length | shape.ld) * int64_t(sizeOf(shape.type)) % bytes == 0;
}

Status checkNarrowLayouts(const Shapes& m) {
  if (isFp8(m.a.type)) {
    if (!m.a.transposed || m.b.transposed) return notSupported("a product of 8-bit floats other than A' B");
    if (!isInUnits(m.a, 16) || !isInUnits(m.b, 16) || !isInUnits(m.c, 16) || !isInUnits(m.d, 16))
      return notSupported("a product of 8-bit floats whose columns are not multiples of 16 bytes");
  } else if (m.a.type == CUDA_R_8I && m.d.type != CUDA_R_32F) {
    const bool whole = m.d.type == CUDA_R_8I;
    if (!isInUnits(m.a, 4, whole) || !isInUnits(m.b, 4, whole) || !isInUnits(m.c, 4, whole))
      return notSupported("a product of 8-bit integers whose columns are not multiples of 4 bytes");
  }
  return {};
}

Status checkEpilogueOperands(const Product& product, const Shapes& m) {
  const Epilogue epilogue(product.epilogue);
  if (!epilogue.exists()) return invalidValue("there is no such epilogue");
  if (epilogue.usesBias() && product.biasType != kDefaultType && product.biasType != biasType(m.a.type, m.c.type)) {
    return isFp8(m.a.type) ? notSupported("a bias of this type")
                           : invalidValue("the type of the bias is not that of the result");
  }
  if (epilogue.has(kAux) && product.auxLd < m.d.rows)
    return invalidValue("the auxiliary matrix's leading dimension is less than the number of rows");
  if (epilogue.has(kAux) && epilogue.has(kRelu | kReluGradient) && product.auxLd % 128 != 0)
    return invalidValue("the leading dimension of ReLU's mask is not a multiple of 128");
  return {};
}

Status checkEpilogue(const Product& product, const Shapes& m) {
  HEDDLE_TRY(checkEpilogueOperands(product, m));
  const Epilogue epilogue(product.epilogue);
  if (epilogue.empty()) return {};
  if (isComplex(m.d.type) || m.d.type == CUDA_R_32I) return notSupported("an epilogue on a result of this type");
  if (m.d.transposed && (epilogue.usesBias() || epilogue.has(kAux)))
    return notSupported("a bias or an auxiliary matrix with a result that is stored by rows");
  if ((epilogue.has(kSumOfA) && m.a.transposed) || (epilogue.has(kSumOfB) && !m.b.transposed))
    return notSupported("the sum of A if it is transposed, or of B if it is not,");
  if (isFp8(m.d.type) && epilogue.has(kReluGradient | kGeluGradient))
    return notSupported("a gradient whose result is of 8-bit floats");
  if (isFp8(m.a.type) && m.d.type == CUDA_R_32F &&
      (epilogue.has(kBiasGradient) || product.epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS)) {
    return notSupported("this epilogue on floats from a product of 8-bit floats");
  }
  return {};
}

}  // namespace

Shape shapeOf(const Layout& layout, cublasOperation_t op) {
  const cublasOperation_t order = layout.order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N;
  return Shape::of(layout.type, int64_t(layout.rows), int64_t(layout.columns), layout.ld, order).after(op);
}

Status checkLayout(const Layout& layout) {
  if (layout.order > CUBLASLT_ORDER_ROW) return notSupported("a tiled storage order");
  if (const char* fault = shapeOf(layout).fault()) return invalidValue(fault);
  return {};
}

Status checkProduct(const Product& product, const Layout& a, const Layout& b, const Layout& c, const Layout& d) {
  if (product.pointerMode > CUBLASLT_POINTER_MODE_DEVICE) return notSupported("a vector of scaling factors");
  const Shapes shapes{shapeOf(a, product.opA), shapeOf(b, product.opB), shapeOf(c), shapeOf(d)};
  HEDDLE_TRY(checkElementTypes(product, shapes));
  for (const Layout* layout : {&a, &b, &c, &d}) {
    HEDDLE_TRY(checkLayout(*layout));
    if (layout->batchCount != d.batchCount && layout->batchCount != 1) return invalidValue("the batch counts differ");
  }
  if (product.opC != CUBLAS_OP_N) return notSupported("a transposed C");
  HEDDLE_TRY(checkSizesFit(shapes));
  HEDDLE_TRY(checkEpilogue(product, shapes));
  return checkNarrowLayouts(shapes);
}

cudaDataType biasType(cudaDataType factors, cudaDataType term) {
  if (isFp8(factors)) return term == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF;
  return term == CUDA_R_8I ? CUDA_R_32F : term;
}

}  // namespace heddle::libs::lt
