// nvcc's pragmas for warnings.
#pragma once

#include <functional>

namespace clang {
class Preprocessor;
}

namespace heddle::compiler {

/// Has nv_diag_suppress and its kin act on the warnings of toolchain/warnings.h. `onExecutionCheckDisable` hears of
/// each nv_exec_check_disable and hd_warning_disable, which are for the next function.
void handleNvccPragmas(clang::Preprocessor& preprocessor, const std::function<void()>& onExecutionCheckDisable);

}  // namespace heddle::compiler
