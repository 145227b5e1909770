// The parser of one function's body. Private to this folder.
#pragma once

#include <functional>

#include "ptx/body.h"
#include "ptx/declaration.h"

namespace heddle::ptx {

/// Called for each variable that a body declares, with the lexer at its initialiser. Gives its index in the module.
using DeclareVariable = std::function<uint32_t(Declarator&)>;

using SeeInstruction = std::function<void(const Instruction&)>;

/// Checks from the opening brace to the closing one, and stops at that. It keeps no instruction, so that a long body
/// loads in little memory. Throws SyntaxError.
void checkBody(Lexer& lexer, const Module& module, const Function& function, const DeclareVariable& declare,
               const SeeInstruction& see);

}  // namespace heddle::ptx
