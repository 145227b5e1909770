// Addresses of accesses that a loop makes only under a test, as a convolution does at the image's edge.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::compiler {

/// Makes such an address a pointer that steps with the loop. Otherwise each copy that ptxas makes of the loop's body
/// works it out anew from the index, since the test hides that the index does not wrap. Like nvcc, this takes it that
/// the index does not pass INT_MAX in the iterations that skip the access.
void addGuardedAddressStep(llvm::PassBuilder& builder);

}  // namespace heddle::compiler
