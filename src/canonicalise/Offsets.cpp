// At a wall, a stencil may choose between flat offsets that lie whole rows
// apart:
//
//   a[at + (y == 0 ? 0 : -nx)]   =>   a[at - nx + nx * (y == 0 ? 1 : 0)]
//
// The choice then falls in the subscript of the rows, where borders are cut
// off.

#include "canonicalise/Passes.h"
#include "detect/Uses.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostParts = 40;

/// The selects on the counters among the terms of a sum.
SmallVector<SelectInst *> choicesIn(Value *Address, const Clone &C,
                                    Symbolic &Values) {
  SmallSetVector<Value *, 16> Parts;
  SmallVector<SelectInst *> Choices;
  Parts.insert(Address);
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N) {
    if (C.isInvariant(Parts[N]))
      continue;
    if (auto *Choice = dyn_cast<SelectInst>(Parts[N]);
        Choice && Choice->getType()->isIntegerTy() &&
        Values.isAffine(Choice->getCondition(), false))
      Choices.push_back(Choice);
    else if (isa<GetElementPtrInst, CastInst, AddOperator, SubOperator>(
                 Parts[N]))
      Parts.insert_range(cast<User>(Parts[N])->operand_values());
  }
  return Choices;
}

/// An arm's flags may not hold on the other side. Addresses are worked out
/// anew, without them.
bool givesOnlyAddresses(Value &Offset) {
  auto Reached = computedFrom(
      Offset, IsaPred<GetElementPtrInst, CastInst, BinaryOperator, SelectInst>);
  return all_of(Reached, [&](Value *V) {
    return all_of(V->users(), [&](User *U) {
      return Reached.contains(U) || isa<LoadInst>(U) ||
             (isa<StoreInst>(U) && U->getOperand(0) != V);
    });
  });
}

/// The strides, in elements, of the accesses with known addresses.
std::set<Poly> stridesOf(Clone &C, Symbolic &Values) {
  std::set<Poly> Strides;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I)) {
      Poly Offset = Values.formOf(Address).Value;
      for (Symbol S : Offset.symbols())
        if (Poly Factor = Offset.factorOf(S);
            S.Kind == Symbol::Counter && !Factor.isConstant())
          Strides.insert(Factor.exactQuotient(Factor.content()));
    }
  return Strides;
}

} // namespace

void factorChosenOffsets(Clone &C) {
  Symbolic Values(C);
  SetVector<SelectInst *> Choices;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I))
      Choices.insert_range(choicesIn(Address, C, Values));
  if (Choices.empty())
    return;
  std::set<Poly> Strides = stridesOf(C, Values);
  SmallVector<std::pair<SelectInst *, Value *>> Replacements;
  for (SelectInst *Choice : Choices) {
    Form Then = Values.formOf(Choice->getTrueValue()),
         Else = Values.formOf(Choice->getFalseValue());
    Poly Gap = Then.Value - Else.Value, Row = 1;
    if (Gap.has(Symbol::Counter) || Gap.has(Symbol::Atom) ||
        !std::ranges::includes(Else.Needs, Then.Needs) ||
        !givesOnlyAddresses(*Choice))
      continue;
    for (const Poly &Stride : Strides)
      if (Stride.degree() > Row.degree() &&
          Gap.quotient(Stride) * Stride == Gap)
        Row = Stride;
    if (Row.isConstant() || !Gap.quotient(Row).isAffine())
      continue;
    IRBuilder<> B(Choice);
    Value *Rows =
        B.CreateSelect(Choice->getCondition(),
                       Values.materialise(Gap.quotient(Row)), B.getInt64(0));
    Replacements.emplace_back(
        Choice,
        B.CreateAdd(Choice->getFalseValue(),
                    B.CreateTrunc(B.CreateMul(Rows, Values.materialise(Row)),
                                  Choice->getType())));
  }
  for (auto [Choice, Sum] : Replacements)
    Choice->replaceAllUsesWith(Sum);
}

} // namespace facet
