// Comparisons and selections.
#include "engine/lift/comparison.h"

#include "engine/lift/families.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

using Predicate = llvm::CmpInst::Predicate;

/// The comparison of operands 1 and 2, or of each half of them.
Values compareSources(Lifter& lifter, const Instruction& inst, Type type) {
  const Predicate predicate = takeComparison(inst, type);
  const auto read = [&](size_t index) {
    return isFloat(type) ? readFloats(lifter, inst, index, type) : Values{lifter.read(inst, index, type)};
  };
  Values results = read(1);
  for (const auto& [result, other] : llvm::zip(results, read(2))) result = compare(predicate, result, other);
  return results;
}

/// Combines each result with the predicate in operand 3, where the mnemonic says how.
void combine(Lifter& lifter, const Instruction& inst, Values& results) {
  const std::optional<size_t> operation = inst.take({"and", "or", "xor"});
  if (!operation) return;
  const Value other = lifter.read(inst, 3, Type::Pred);
  for (Value& result : results) {
    if (*operation == 2) {
      result = result ^ other;
    } else {
      result = *operation == 0 ? result & other : result | other;
    }
  }
}

}  // namespace

Predicate takeComparison(const Instruction& inst, Type type) {
  using enum llvm::CmpInst::Predicate;
  if (isFloat(type)) {
    constexpr Predicate kPredicates[] = {FCMP_OEQ, FCMP_ONE, FCMP_OLT, FCMP_OLE, FCMP_OGT, FCMP_OGE, FCMP_UEQ,
                                         FCMP_UNE, FCMP_ULT, FCMP_ULE, FCMP_UGT, FCMP_UGE, FCMP_ORD, FCMP_UNO};
    return kPredicates[inst.require(
        {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"})];
  }
  constexpr Predicate kPredicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SLE, ICMP_SGT,
                                       ICMP_SGE, ICMP_ULT, ICMP_ULE, ICMP_UGT, ICMP_UGE};
  const Predicate predicate = kPredicates[inst.require({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"})];
  return isSigned(type) ? predicate : llvm::ICmpInst::getUnsignedPredicate(predicate);
}

void liftSetPredicate(Lifter& lifter, const Instruction& inst) {
  Values results = compareSources(lifter, inst, inst.type());
  if (results.size() < elementsOf(inst.operand(0)).size()) results.push_back(~results[0]);
  combine(lifter, inst, results);
  lifter.writeAll(inst.operand(0), results);
}

/// True is all ones in an integer, and 1.0 in a float.
void liftSet(Lifter& lifter, const Instruction& inst) {
  const Type target = inst.type(0);
  inst.take({"ftz"});
  Values results = compareSources(lifter, inst, inst.type(1));
  combine(lifter, inst, results);
  const Value one = lifter.wrap(llvm::ConstantFP::get(lifter.builder().getFloatTy(), 1));
  for (Value& result : results) {
    result = isFloat(target) ? select(result, encode(one, elementOf(target), Rounding::Nearest), 0)
                             : result.signResized(bitWidth(target) / results.size());
  }
  lifter.define(inst, results.size() == 1 ? results[0] : concatenate(results));
}

void liftSelect(Lifter& lifter, const Instruction& inst) {
  lifter.define(inst, select(lifter.read(inst, 3, Type::Pred), lifter.read(inst, 1), lifter.read(inst, 2)));
}

void liftSelectBySign(Lifter& lifter, const Instruction& inst) {
  const Value takesFirst = isFloat(inst.type(1)) ? readFloats(lifter, inst, 3, inst.type(1))[0] >= 0
                                                 : ~lifter.read(inst, 3, inst.type(1)).isNegative();
  lifter.define(inst, select(takesFirst, lifter.read(inst, 1), lifter.read(inst, 2)));
}

/// PTX counts zeros as normal.
void liftClassify(Lifter& lifter, const Instruction& inst) {
  const Value size = magnitude(lifter.read(inst, 1).asFloat());
  const Value isFinite = size <= largestOf(inst.type());
  const Value isSubnormal = (size > 0) & (size < (size.width() == 64 ? 0x1p-1022 : 0x1p-126));
  const Value answers[] = {isFinite,    size > largestOf(inst.type()), ~isNan(size),
                           isNan(size), isFinite & ~isSubnormal,       isSubnormal};
  lifter.define(inst, answers[inst.require({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})]);
}

}  // namespace heddle::lift
