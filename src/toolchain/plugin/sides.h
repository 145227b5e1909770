// Where nvcc lets host code and device code name each other, and clang does not.
#pragma once

namespace clang {
class FunctionDecl;
class Sema;
class TagDecl;
}  // namespace clang

namespace heddle::compiler {

/// As with nvcc, the host side does not read the bodies of kernels and device functions, where it can do without.
bool isLeftToDevice(clang::Sema& sema, const clang::FunctionDecl& function);
/// Clang makes a kernel's host stub only if it has a body.
void restoreKernelBody(clang::FunctionDecl& function);

/// Before a function's body: has clang set aside its complaints about sides, as it does for an inline function.
void deferComplaints(clang::FunctionDecl& function);

enum class HostCalls : unsigned char { Warn, Silent };

/// After the body of a function that is no template: withdraws the complaints that nvcc does not make, and puts what
/// they were about in kOtherSideSection.
/// - A function of both sides may call a host function, with a warning.
/// - Host code may take the address of a device function, and device code that of a kernel.
void reviewComplaints(clang::Sema& sema, clang::FunctionDecl& function, HostCalls hostCalls);

/// A constructor or destructor that does nothing serves both sides, so that its class may be __shared__.
void shareEmptySpecialMember(clang::Sema& sema, clang::FunctionDecl& function);

/// If this is an instantiation of host_defines.h's __heddle_lambda_traits, sets its enumerators.
void answerLambdaTraits(clang::TagDecl& traits);

}  // namespace heddle::compiler
