#include "toolchain/plugin/assembly.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include <map>

namespace heddle::compiler {
namespace {

/// PTX has no modifiers of operands, so a letter after % opens the name of a register.
std::string respellTemplate(llvm::StringRef text, const std::map<unsigned, std::string>& constants) {
  std::string result;
  while (!text.empty()) {
    llvm::StringRef rest = text.drop_front();
    unsigned operand = 0;
    if (text.consume_front("%%")) {
      result += "%%";
    } else if (text[0] == '%' && !rest.consumeInteger(10, operand) && constants.contains(operand)) {
      for (const char letter : constants.at(operand)) result.append(letter == '%' ? 2 : 1, letter);
      text = rest;
    } else {
      const bool opensRegister = text[0] == '%' && text.size() > 1 && (llvm::isAlpha(text[1]) || text[1] == '_');
      result.append(opensRegister ? 2 : 1, text[0]);
      text = text.drop_front();
    }
  }
  return result;
}

clang::StringLiteral* literalFor(clang::ASTContext& context, llvm::StringRef text, const clang::StringLiteral& old) {
  return clang::StringLiteral::Create(context, text, clang::StringLiteralKind::Ordinary, false,
                                      context.getStringLiteralArrayType(context.CharTy, text.size()),
                                      old.getBeginLoc());
}

class AssemblyReader {
 public:
  AssemblyReader(clang::Sema& sema, clang::FunctionDecl& function) : sema_(sema), function_(function) {}

  clang::Stmt* amended(clang::GCCAsmStmt& old) {
    const clang::Sema::ContextRAII inFunction(sema_, &function_);
    clang::ASTContext& context = sema_.Context;
    llvm::SmallVector<clang::IdentifierInfo*> names;
    llvm::SmallVector<clang::StringLiteral*> constraints, clobbers;
    llvm::SmallVector<clang::Expr*> operands;
    llvm::SmallVector<clang::TargetInfo::ConstraintInfo> outputs;
    for (unsigned at = 0; at < old.getNumOutputs(); ++at) {
      names.push_back(old.getOutputIdentifier(at));
      constraints.push_back(old.getOutputConstraintLiteral(at));
      operands.push_back(old.getOutputExpr(at));
      outputs.emplace_back(old.getOutputConstraint(at), old.getOutputName(at));
      // Clang has complained of it.
      if (!context.getTargetInfo().validateOutputConstraint(outputs.back())) return &old;
    }
    std::map<unsigned, std::string> constants;
    for (unsigned at = 0; at < old.getNumInputs(); ++at) {
      names.push_back(old.getInputIdentifier(at));
      clang::StringLiteral*& constraint = constraints.emplace_back(old.getInputConstraintLiteral(at));
      clang::Expr*& operand = operands.emplace_back(old.getInputExpr(at));
      clang::TargetInfo::ConstraintInfo input(constraint->getString(), old.getInputName(at));
      const bool isConstant = constraint->getString() == "C";
      if (!isConstant && !context.getTargetInfo().validateInputConstraint(outputs, input))
        return refuse(constraint->getBeginLoc(), "invalid input constraint '" + input.getConstraintStr() + "' in asm");
      if (isConstant && operand->getType()->isIncompleteArrayType()) sema_.completeExprArrayBound(operand);
      // Clang stopped converting the operands at the first constraint that it did not know.
      if (!input.allowsMemory()) operand = sema_.DefaultFunctionArrayLvalueConversion(operand).get();
      if (operand == nullptr) return &old;
      if (!isConstant) continue;
      const std::optional<std::string> text = operand->tryEvaluateString(context);
      if (!text) return refuse(operand->getExprLoc(), "the asm constraint 'C' needs a constant array of char");
      constants[operands.size() - 1] = *text;
      constraint = literalFor(context, "n", *constraint);
      operand = sema_.ActOnIntegerConstant(operand->getExprLoc(), 0).get();
    }
    for (unsigned at = 0; at < old.getNumClobbers(); ++at) clobbers.push_back(old.getClobberStringLiteral(at));

    const std::string text = respellTemplate(old.getAsmString()->getString(), constants);
    clang::GCCAsmStmt* result = &old;
    if (text != old.getAsmString()->getString() || !constants.empty()) {
      result = new (context) clang::GCCAsmStmt(context, old.getAsmLoc(), false, old.isVolatile(), old.getNumOutputs(),
                                               old.getNumInputs(), names.data(), constraints.data(), operands.data(),
                                               literalFor(context, text, *old.getAsmString()), clobbers.size(),
                                               clobbers.data(), 0, old.getRParenLoc());
    }
    llvm::SmallVector<clang::GCCAsmStmt::AsmStringPiece> pieces;
    unsigned offset = 0;
    const unsigned problem = result->AnalyzeAsmString(pieces, context, offset);
    if (problem == 0) return result;
    return refuse(old.getAsmString()->getBeginLoc(),
                  context.getDiagnostics().getDiagnosticIDs()->getDescription(problem));
  }

 private:
  clang::Stmt* refuse(clang::SourceLocation place, llvm::StringRef reason) {
    using Builder = clang::Sema::SemaDiagnosticBuilder;
    const bool isCompiled = sema_.getEmissionStatus(&function_) == clang::Sema::FunctionEmissionStatus::Emitted;
    const unsigned error = sema_.Diags.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0");
    std::string words = reason.str();
    if (const size_t at = words.find("%%"); at != std::string::npos) words.erase(at, 1);
    Builder(isCompiled ? Builder::K_Immediate : Builder::K_Deferred, place, error, &function_, sema_) << words;
    return new (sema_.Context) clang::NullStmt(place);
  }

  clang::Sema& sema_;
  clang::FunctionDecl& function_;
};

}  // namespace

void postponeAssemblyErrors(clang::Sema& sema) {
  if (!sema.getLangOpts().CUDAIsDevice) return;
  for (const unsigned error : std::initializer_list<unsigned>{clang::diag::err_asm_invalid_input_constraint,
                                                              clang::diag::err_asm_invalid_operand_number,
                                                              clang::diag::err_asm_invalid_escape}) {
    sema.Diags.setSeverity(error, clang::diag::Severity::Ignored, {});
  }
}

void amendAssembly(clang::Sema& sema, clang::FunctionDecl& function) {
  if (!sema.getLangOpts().CUDAIsDevice || !function.doesThisDeclarationHaveABody() ||
      sema.CUDA().IdentifyTarget(&function) == clang::CUDAFunctionTarget::Host)
    return;
  for (llvm::SmallVector<clang::Stmt*, 64> pending = {function.getBody()}; !pending.empty();) {
    clang::Stmt* parent = pending.pop_back_val();
    // A lambda's body is a function of its own, and may be a template.
    if (parent == nullptr || llvm::isa<clang::LambdaExpr>(parent)) continue;
    for (clang::Stmt*& child : parent->children()) {
      auto* assembly = llvm::dyn_cast_or_null<clang::GCCAsmStmt>(child);
      // Without operands, the text is passed on as it stands.
      if (assembly != nullptr && !assembly->isSimple() && !assembly->isAsmGoto())
        child = AssemblyReader(sema, function).amended(*assembly);
      pending.push_back(child);
    }
  }
}

}  // namespace heddle::compiler
