// A GPU's arithmetic on floats gives one NaN, 0x7fffffff. A CPU's passes payloads on, and x86 makes a negative one.
#pragma once

#include <llvm/IR/Function.h>

namespace heddle::lift {

/// Mends the NaN of a computed float where its bits could show: when it is stored or widened, or its bits are tested.
/// Other arithmetic need not know, so loops pay nothing. A value that may also have been loaded keeps its bits.
///   s = a + b;  store s   =>   s = a + b;  store isnan(s) ? 0x7fffffff : s
void canonicalizeShownNans(llvm::Function& function);

}  // namespace heddle::lift
