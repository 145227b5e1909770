#include "widen/widen.h"

namespace heddle::widen {

Status accepts(const ir::ThreadKernel& /*kernel*/) { return Error{"this build has no warp tier"}; }

ir::LoweredKernel widen(const ir::ThreadKernel& /*kernel*/, llvm::TargetMachine& /*machine*/,
                        const ir::Stages& /*stages*/) {
  llvm::report_fatal_error("this build has no warp tier");
}

}  // namespace heddle::widen
