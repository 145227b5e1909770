#include "toolchain/plugin/vector_casts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

namespace heddle::compiler {
namespace {

/// The variable that the expression names a part of, or points into.
clang::VarDecl* variableUnder(clang::Expr* expression) {
  expression = expression->IgnoreParenImpCasts();
  if (auto* address = llvm::dyn_cast<clang::UnaryOperator>(expression)) return variableUnder(address->getSubExpr());
  if (auto* sum = llvm::dyn_cast<clang::BinaryOperator>(expression)) return variableUnder(sum->getLHS());
  if (auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expression)) return variableUnder(element->getBase());
  if (auto* member = llvm::dyn_cast<clang::MemberExpr>(expression)) return variableUnder(member->getBase());
  auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression);
  return name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

void raiseAlignment(clang::ASTContext& context, clang::VarDecl* variable, clang::CharUnits alignment) {
  if (variable == nullptr || !variable->isLocalVarDecl()) return;
  const clang::QualType type = variable->getType();
  if (type->isPointerType() || type->isReferenceType() || context.getDeclAlign(variable) >= alignment) return;
  auto* bytes = clang::IntegerLiteral::Create(context, llvm::APInt(32, alignment.getQuantity()), context.IntTy, {});
  variable->addAttr(clang::AlignedAttr::CreateImplicit(context, true, bytes));
}

void trustCast(clang::ASTContext& context, clang::ExplicitCastExpr& cast) {
  const bool isOfPointer = cast.getCastKind() == clang::CK_BitCast;
  if ((!isOfPointer && cast.getCastKind() != clang::CK_LValueBitCast) || cast.isInstantiationDependent()) return;
  clang::Expr* operand = cast.getSubExpr();
  const clang::QualType to = isOfPointer ? cast.getType()->getPointeeType() : cast.getType();
  const clang::QualType from = isOfPointer ? operand->getType()->getPointeeType() : operand->getType();
  const auto isUsable = [](clang::QualType type) {
    return !type.isNull() && type->isObjectType() && !type->isIncompleteType();
  };
  if (!isUsable(to) || !isUsable(from) || !to->isRecordType() || cast.containsErrors()) return;
  const clang::CharUnits alignment = context.getTypeAlignInChars(to);
  if (alignment <= context.getTypeAlignInChars(from)) return;
  raiseAlignment(context, variableUnder(operand), alignment);

  const auto converted = [&](clang::Expr* pointer, clang::QualType type) {
    return clang::ImplicitCastExpr::Create(context, type, clang::CK_BitCast, pointer, nullptr, clang::VK_PRValue, {});
  };
  const auto applied = [&](clang::UnaryOperatorKind kind, clang::Expr* input, clang::QualType type) {
    return clang::UnaryOperator::Create(context, input, kind, type,
                                        kind == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue,
                                        clang::OK_Ordinary, cast.getExprLoc(), false, {});
  };
  if (isOfPointer) return cast.setSubExpr(converted(operand, context.VoidPtrTy));
  clang::Expr* address = converted(applied(clang::UO_AddrOf, operand, context.getPointerType(from)), context.VoidPtrTy);
  cast.setSubExpr(applied(clang::UO_Deref, converted(address, context.getPointerType(to)), to));
  cast.setCastKind(clang::CK_NoOp);
}

}  // namespace

void trustVectorCasts(clang::FunctionDecl& function) {
  clang::ASTContext& context = function.getASTContext();
  if (!context.getLangOpts().CUDAIsDevice || !function.doesThisDeclarationHaveABody()) return;
  for (llvm::SmallVector<clang::Stmt*, 64> pending = {function.getBody()}; !pending.empty();) {
    clang::Stmt* statement = pending.pop_back_val();
    if (statement == nullptr) continue;
    llvm::append_range(pending, statement->children());
    if (auto* cast = llvm::dyn_cast<clang::ExplicitCastExpr>(statement)) trustCast(context, *cast);
  }
}

}  // namespace heddle::compiler
