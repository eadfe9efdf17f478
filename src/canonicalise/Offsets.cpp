// At a wall, a stencil may choose between flat offsets that lie whole rows
// apart:
//
//   a[at + (y == 0 ? 0 : -nx)]   =>   a[at - nx + nx * (y == 0 ? 1 : 0)]
//
// LLVM makes such choices itself where the rows have a constant length.
// The choice then falls in the subscript of the rows, where borders are cut
// off.

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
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
      int64_t Bytes = bytesOf(I);
      for (Symbol S : Offset.symbols()) {
        Poly Factor = Offset.factorOf(S);
        if (S.Kind != Symbol::Counter)
          continue;
        if (!Factor.isConstant())
          Strides.insert(Factor.exactQuotient(Factor.content()));
        else if (Factor.content() >= ShortestGridRow * Bytes)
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
    if (Length(Stride) > Length(Row) && Gap.isMultipleOf(Stride))
      Row = Stride;
  return Row;
}

/// A choice whose arms lie a multiple of Row apart.
struct Rows {
  SelectInst *Choice;
  Poly Gap, Row;
  /// Whether the gap is invariant, and rests on no need of the first arm alone.
  bool IsFixed;
};

std::vector<Rows> findRows(Clone &C, Symbolic &Values) {
  SetVector<SelectInst *> Choices;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I))
      Choices.insert_range(choicesIn(Address, C, Values));
  if (Choices.empty())
    return {};
  std::set<Poly> Strides = stridesOf(C, Values);
  std::vector<Rows> Found;
  for (SelectInst *Choice : Choices) {
    Form Then = Values.formOf(Choice->getTrueValue()),
         Else = Values.formOf(Choice->getFalseValue());
    Poly Gap = Then.Value - Else.Value, Row = rowOf(Gap, Strides);
    bool IsFixed = !Gap.has(Symbol::Counter) && !Gap.has(Symbol::Atom) &&
                   Gap.quotient(Row).isAffine() &&
                   std::ranges::includes(Else.Needs, Then.Needs);
    if (!Gap.isZero() && Row != Poly(1) && givesOnlyAddresses(*Choice) &&
        (IsFixed || (Row.isConstant() && Values.isKnown(Choice))))
      Found.push_back({Choice, Gap, Row, IsFixed});
  }
  return Found;
}

/// A gap that the code computes needs both arms, whichever is chosen. Returns
/// whether some had flags that may hold only on their own side.
bool dropFlagsOfArms(SelectInst &Choice, const Clone &C) {
  SmallSetVector<Value *, 16> Parts(from_range,
                                    drop_begin(Choice.operand_values()));
  bool HadFlags = false;
  for (unsigned N = 0; N < Parts.size(); ++N) {
    auto *I = dyn_cast<Instruction>(Parts[N]);
    // A loop relies on its counter's step in any case.
    if (!I || C.isInvariant(I) || isa<PHINode, LoadInst>(I) ||
        any_of(I->users(), [&](User *U) {
          return isa<PHINode>(U) && is_contained(I->operand_values(), U);
        }))
      continue;
    HadFlags |= I->hasPoisonGeneratingAnnotations();
    I->dropPoisonGeneratingAnnotations();
    Parts.insert_range(I->operand_values());
  }
  return HadFlags;
}

Value *factored(const Rows &Apart, Symbolic &Values) {
  SelectInst &Choice = *Apart.Choice;
  Value *Other = Choice.getFalseValue(),
        *Length = Values.materialise(Apart.Row);
  IRBuilder<> B(&Choice);
  // The form of a quotient keeps the needs that make it exact.
  Value *Count =
      Apart.IsFixed
          ? Values.materialise(Apart.Gap.quotient(Apart.Row))
          : B.CreateSDiv(B.CreateSExt(B.CreateSub(Choice.getTrueValue(), Other),
                                      B.getInt64Ty()),
                         Length);
  Count = B.CreateSelect(Choice.getCondition(), Count, B.getInt64(0));
  return B.CreateAdd(
      Other, B.CreateTrunc(B.CreateMul(Count, Length), Choice.getType()));
}

} // namespace

void factorChosenOffsets(Clone &C) {
  signArms(C);
  std::optional<Symbolic> Values;
  std::vector<Rows> All;
  for (bool IsStale = true; std::exchange(IsStale, false);) {
    All = findRows(C, Values.emplace(C));
    for (const Rows &Apart : All)
      IsStale |= !Apart.IsFixed && dropFlagsOfArms(*Apart.Choice, C);
  }
  SmallVector<std::pair<SelectInst *, Value *>> Replacements;
  for (const Rows &Apart : All)
    Replacements.emplace_back(Apart.Choice, factored(Apart, *Values));
  for (auto [Choice, Sum] : Replacements)
    Choice->replaceAllUsesWith(Sum);
}

} // namespace facet
