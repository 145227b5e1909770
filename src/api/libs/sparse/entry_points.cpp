// cuSPARSE's entry points.
#include <cusparse.h>

#include "api/libs/common/rows.h"
#include "api/libs/sparse/conversions.h"
#include "api/libs/sparse/products.h"
#include "api/libs/sparse/solves.h"
#include "api/libs/sparse/sparse_results.h"
#include "api/libs/sparse/vectors.h"

const heddle::libs::Library heddle::libs::kLibrary = {
    .soname = "libcusparse.so.12",
    .prerequisite = "libnvJitLink.so.13",
    .version = {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH},
    .unavailable = CUSPARSE_STATUS_NOT_INITIALIZED,
    .invalidValue = CUSPARSE_STATUS_INVALID_VALUE,
    .notSupported = CUSPARSE_STATUS_NOT_SUPPORTED,
    .outOfMemory = CUSPARSE_STATUS_ALLOC_FAILED,
    .failed = CUSPARSE_STATUS_EXECUTION_FAILED,
    .nameOf = HEDDLE_NAMES_IN(HEDDLE_SPARSE_STATUSES)};

namespace {

struct StatusWords {
  const char *name, *meaning;
};

StatusWords describe(cusparseStatus_t status) {
#define HEDDLE_STATUS(name, value, meaning) \
  if (status == name) return {#name, meaning};
  HEDDLE_SPARSE_STATUSES(HEDDLE_STATUS)
#undef HEDDLE_STATUS
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

const char* cusparseGetErrorName(cusparseStatus_t status) { return describe(status).name; }
const char* cusparseGetErrorString(cusparseStatus_t status) { return describe(status).meaning; }

namespace heddle::libs::sparse {

#include "heddle/libs/cusparse.def"

// These return the value itself, and no status.
#define HEDDLE_MEMBER(name, member) HEDDLE_ON_CPU(name, decltype(::name), (arguments->member, ...))
HEDDLE_MEMBER(cusparseGetMatType, kind)
HEDDLE_MEMBER(cusparseGetMatFillMode, fill)
HEDDLE_MEMBER(cusparseGetMatDiagType, diagonal)
HEDDLE_MEMBER(cusparseGetMatIndexBase, base)

}  // namespace heddle::libs::sparse
