// At a wall, a stencil may choose between flat offsets that lie whole rows
// apart:
//
//   a[at + (y == 0 ? 0 : -nx)]   =>   a[at - nx + nx * (y == 0 ? 1 : 0)]
//
// LLVM makes such choices itself where the rows have a constant length.
// The choice then falls in the subscript of the rows, where borders are cut
// off.

#include "canonicalise/Passes.h"
#include "detect/Uses.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostParts = 40;
constexpr int64_t ShortestRow = 8;

/// The use of a number of which the instruction keeps only the low 32 bits.
Use *narrowedBy(Value *V) {
  const APInt *Mask = nullptr;
  if (!V->getType()->isIntegerTy(64) ||
      !(match(V, m_Shl(m_Value(), m_SpecificInt(32))) ||
        (match(V, m_And(m_Value(), m_APInt(Mask))) && Mask->isIntN(32))))
    return nullptr;
  return &cast<User>(V)->getOperandUse(0);
}

/// Below such a cast, LLVM may write an arm's -200 as 2^32 - 200.
void signArms(Clone &C) {
  for (Instruction &I : instructions(C.function())) {
    Use *Wide = narrowedBy(&I);
    auto *Choice = dyn_cast_or_null<SelectInst>(Wide ? Wide->get() : nullptr);
    if (!Choice || none_of(drop_begin(Choice->operand_values()), [](Value *V) {
          const APInt *N = nullptr;
          return match(V, m_Add(m_Value(), m_APInt(N))) && !N->isSignedIntN(32);
        }))
      continue;
    IRBuilder<> B(&I);
    auto Signed = [&](Value *Arm) {
      return B.CreateSExt(B.CreateTrunc(Arm, B.getInt32Ty()), I.getType());
    };
    Value *Then = Signed(Choice->getTrueValue()),
          *Else = Signed(Choice->getFalseValue());
    Wide->set(B.CreateSelect(Choice->getCondition(), Then, Else));
    I.dropPoisonGeneratingFlags();
  }
}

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
        Choice->getType()->getIntegerBitWidth() <= 64 &&
        Values.isAffine(Choice->getCondition(), false))
      Choices.push_back(Choice);
    else if (isa<GetElementPtrInst, CastInst, AddOperator, SubOperator>(
                 Parts[N]) ||
             narrowedBy(Parts[N]) ||
             match(Parts[N], m_AShr(m_Shl(m_Value(), m_Value()), m_Value())))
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
      int64_t Bytes = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
      for (Symbol S : Offset.symbols()) {
        Poly Factor = Offset.factorOf(S);
        if (S.Kind != Symbol::Counter)
          continue;
        if (!Factor.isConstant())
          Strides.insert(Factor.exactQuotient(Factor.content()));
        else if (Factor.content() >= ShortestRow * Bytes)
          Strides.insert(Factor.content() / Bytes);
      }
    }
  return Strides;
}

/// The longest stride of which the gap is a multiple, or else 1.
Poly rowOf(const Poly &Gap, const std::set<Poly> &Strides) {
  auto Length = [](const Poly &P) {
    return std::pair(P.degree(), P.content());
  };
  Poly Row = 1;
  for (const Poly &Stride : Strides)
    if (Length(Stride) > Length(Row) && Gap.quotient(Stride) * Stride == Gap)
      Row = Stride;
  return Row;
}

/// The same value with a choice of rows, or null.
Value *factored(SelectInst &Choice, const std::set<Poly> &Strides,
                Symbolic &Values) {
  Value *One = Choice.getTrueValue(), *Other = Choice.getFalseValue();
  Form Then = Values.formOf(One), Else = Values.formOf(Other);
  Poly Gap = Then.Value - Else.Value, Row = rowOf(Gap, Strides);
  if (Gap.isZero() || Row == Poly(1) || !givesOnlyAddresses(Choice) ||
      (Row.isConstant() ? !Values.isKnown(&Choice)
                        : Gap.has(Symbol::Counter) || Gap.has(Symbol::Atom) ||
                              !Gap.quotient(Row).isAffine() ||
                              !std::ranges::includes(Else.Needs, Then.Needs)))
    return nullptr;
  IRBuilder<> B(&Choice);
  Value *Length = Values.materialise(Row);
  // The form of a quotient keeps the needs that make it exact.
  Value *Rows =
      Row.isConstant()
          ? B.CreateSDiv(B.CreateSExt(B.CreateSub(One, Other), B.getInt64Ty()),
                         Length)
          : Values.materialise(Gap.quotient(Row));
  Rows = B.CreateSelect(Choice.getCondition(), Rows, B.getInt64(0));
  return B.CreateAdd(
      Other, B.CreateTrunc(B.CreateMul(Rows, Length), Choice.getType()));
}

} // namespace

void factorChosenOffsets(Clone &C) {
  signArms(C);
  Symbolic Values(C);
  SetVector<SelectInst *> Choices;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I))
      Choices.insert_range(choicesIn(Address, C, Values));
  if (Choices.empty())
    return;
  std::set<Poly> Strides = stridesOf(C, Values);
  SmallVector<std::pair<SelectInst *, Value *>> Replacements;
  for (SelectInst *Choice : Choices)
    if (Value *Sum = factored(*Choice, Strides, Values))
      Replacements.emplace_back(Choice, Sum);
  for (auto [Choice, Sum] : Replacements)
    Choice->replaceAllUsesWith(Sum);
}

} // namespace facet
