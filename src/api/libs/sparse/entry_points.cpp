#include <cusparse.h>

#include "api/libs/common/rows.h"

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

const char* cusparseGetErrorName(cusparseStatus_t status) { return heddle::libs::kLibrary.nameOf(status); }
const char* cusparseGetErrorString(cusparseStatus_t status) { return cusparseGetErrorName(status); }

namespace heddle::libs::sparse {

#include "heddle/libs/cusparse.def"

}  // namespace heddle::libs::sparse
