// Which products an H100 has an algorithm for.
#pragma once

#include "api/libs/blaslt/descriptors.h"

namespace heddle::libs::lt {

/// op(A), for the A that a layout describes.
Shape shapeOf(const Layout& layout, cublasOperation_t op = CUBLAS_OP_N);

Status checkLayout(const Layout& layout);
Status checkProduct(const Product& product, const Layout& a, const Layout& b, const Layout& c, const Layout& d);

/// The element type of the bias that goes with factors and a term of these types.
cudaDataType biasType(cudaDataType factors, cudaDataType term);

}  // namespace heddle::libs::lt
