// A stencil or an unrolled filter may test each neighbour against the edges:
//
//   s = 4 * u[x];  if (x > 0) s -= u[x - 1];  if (x < n - 1) s -= u[x + 1]
//
// As sets, those branches would give each term a statement and a domain of its
// own. As predicates they leave one statement, from whose interior they vanish
// when its borders are cut off.

#include "canonicalise/Edges.h"

#include "detect/Instructions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether the counter picks the cell of a store, as that of a window does not.
bool followsResult(Symbol Counter, const Loop &Around, Symbolic &Values) {
  const Loop *L = &Around;
  while (L->getLoopDepth() > Counter.Index + 1)
    L = L->getParentLoop();
  return any_of(L->blocks(), [&](BasicBlock *Block) {
    return any_of(*Block, [&](Instruction &I) {
      // The address of a row from a table shows no counter.
      Form Cell = isa<StoreInst>(I) ? Values.formOf(I.getOperand(1)) : Form();
      return Cell.Value.has(Counter) || isa_and_present<LoadInst>(Cell.Base);
    });
  });
}

/// The same test as comparisons of numbers that follow one counter each, or
/// null.
Value *spelledOut(ICmpInst &Test, function_ref<bool(Value *)> IsPlace) {
  IRBuilder<> B(&Test);
  Value *X = Test.getOperand(0), *Masked = nullptr;
  const APInt *Mask = nullptr, *Limit = nullptr;
  if (!match(Test.getOperand(1), m_APInt(Limit)))
    return nullptr;
  bool IsMasked =
      Test.isEquality() && match(X, m_And(m_Value(Masked), m_APInt(Mask)));
  bool IsEqual = Test.getPredicate() == CmpInst::ICMP_EQ;
  // (y & -2) == -4   =>   y + 4 < 2, without a sign
  if (unsigned Bits = IsMasked ? Mask->getActiveBits() : 0;
      Bits >= 32 && Mask->isShiftedMask() && Mask->popcount() > 1 &&
      Limit->isSubsetOf(*Mask) && std::has_single_bit(Bits) && IsPlace(Masked))
    return B.CreateICmp(IsEqual ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGE,
                        B.CreateSub(B.CreateTrunc(Masked, B.getIntNTy(Bits)),
                                    B.getInt(Limit->trunc(Bits))),
                        B.getInt(-Mask->trunc(Bits)));
  // (x | y) < 0   =>   x < 0 || y < 0
  bool IsNegative = !IsEqual;
  Type *Word = X->getType();
  if (IsMasked && *Mask == 1U << 31 && Limit->isZero())
    X = Masked, Word = B.getInt32Ty();
  else if (!isSignBitCheck(Test.getPredicate(), *Limit, IsNegative) ||
           !match(X, m_Or(m_Value(), m_Value())))
    return nullptr;
  SmallVector<Value *, 2> Sides{X};
  if (match(X, m_Or(m_Value(), m_Value())))
    Sides.assign(cast<User>(X)->op_begin(), cast<User>(X)->op_end());
  if (!all_of(Sides, IsPlace))
    return nullptr;
  for (Value *&Side : Sides)
    Side = B.CreateIsNeg(B.CreateTrunc(Side, Word));
  return IsNegative ? B.CreateOr(Sides) : B.CreateNot(B.CreateOr(Sides));
}

} // namespace

void spellOutEdgeTests(Clone &C) {
  Symbolic Values(C);
  auto IsPlace = [&](Value *V) {
    Poly Place = Values.formOf(V).Value;
    return !Place.has(Symbol::Atom) &&
           Place.termsWith(Symbol::Counter).terms().size() == 1;
  };
  SmallVector<std::pair<ICmpInst *, Value *>> Replacements;
  for (Instruction &I : instructions(C.function()))
    if (auto *Test = dyn_cast<ICmpInst>(&I);
        Test && !C.isInvariant(Test) && I.getType()->isIntegerTy())
      if (Value *Plain = spelledOut(*Test, IsPlace))
        Replacements.emplace_back(Test, Plain);
  for (auto [Test, Plain] : Replacements)
    Test->replaceAllUsesWith(Plain);
}

bool onlyTestsEdges(const Span &S, const Clone &C, Symbolic &Values) {
  const Loop *L = C.Loops.getLoopFor(S.Head);
  if (!C.MayReshape || !L)
    return false;
  // A recurrence cannot be cut into pieces, and is better off with sets.
  SmallPtrSet<const Value *, 8> Written;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : *Block)
      if (isa<StoreInst>(I))
        Written.insert(arrayOf(I));
  bool Loads = false;
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm) {
      if (I.mayWriteToMemory() ||
          (isa<LoadInst>(I) && Written.contains(arrayOf(I))))
        return false;
      Loads |= isa<LoadInst>(I);
    }
  auto IsAtEdge = [&](Value *Leaf) {
    if (std::optional<Symbol> Counter = Values.edgeCounterOf(Leaf))
      return followsResult(*Counter, *L, Values);
    return C.isInvariant(Leaf) || !Values.isAffine(Leaf, false);
  };
  auto TestsEdges = [&](BasicBlock *Block) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    return Branch->isUnconditional() ||
           all_of(Symbolic::leavesOf(Branch->getCondition()), IsAtEdge);
  };
  return Loads && TestsEdges(S.Head) && all_of(S.Arms, TestsEdges);
}

} // namespace facet
