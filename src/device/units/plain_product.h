// A warp's matrix product, element by element and with an H100's bits. It is the reference for the microkernels.
#pragma once

#include "device/units/fragment.h"

namespace heddle::device {

/// `sums` holds C, which counts only if `addsC`, and gets D. A sparse product has `metadata`.
void multiplyPlainly(abi::MatrixProduct product, Fragment a, Fragment b, const TileWord* metadata, TileWord* sums,
                     bool addsC);

}  // namespace heddle::device
