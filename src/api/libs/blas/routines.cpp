// The entry points of the table of routines.
#include "api/libs/blas/level1.h"
#include "api/libs/blas/level2.h"
#include "api/libs/blas/mixed.h"
#include "api/libs/blas/products.h"
#include "api/libs/blas/solvers.h"
#include "api/libs/blas/triangles.h"
#include "api/libs/common/rows.h"

namespace heddle::libs::blas {

#define HEDDLE_ROUTINE(name, tag, wide, shape, parameters)                                  \
  HEDDLE_SERVE(cublas##name##tag##wide, [](cublasHandle_t handle, auto... rest) -> Status { \
    HEDDLE_TRY(checkArguments(handle, {faultOf(rest)...}));                                 \
    return shape(Call{*handle, #name}, native(rest)...);                                    \
  })
HEDDLE_BLAS_STANDARD(HEDDLE_ROUTINE)
HEDDLE_BLAS_EXTENSIONS(HEDDLE_ROUTINE)

}  // namespace heddle::libs::blas
