// The end of a block is a minimum, which the model takes for a parameter:
//
//   end = min(first + side, n)
//   for i >= first + side: for first <= k < end: a[i][j] -= a[i][k] * a[k][j]
//
// Here i and k never meet, but only since end <= first + side. So the context
// gets such facts. LLVM also computes the minimum anew in each width, and from
// counters of its own. Those with the same operands become one parameter.
// Legal whatever wraps, as the guard checks both.

#include "canonicalise/Passes.h"
#include "detect/Uses.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether it is the min(n, 1) with which LLVM counts the elements of a fill or
/// a copy that has replaced one of flang's loops, and serves nothing else.
bool clampsLength(Instruction &I) {
  using namespace PatternMatch;
  return match(&I, m_SMin(m_Value(), m_One())) &&
         all_of(
             computedFrom(I, IsaPred<BinaryOperator, CastInst>), [](Value *V) {
               return all_of(V->users(),
                             IsaPred<BinaryOperator, CastInst, MemIntrinsic>);
             });
}

} // namespace

void relateExtremes(Clone &C) {
  SmallVector<MinMaxIntrinsic *> All;
  for (Instruction &I : instructions(C.function()))
    if (isa<MinMaxIntrinsic>(I) && C.isInvariant(&I) && bitsOf(&I) >= 32 &&
        !I.use_empty())
      All.push_back(cast<MinMaxIntrinsic>(&I));
  Symbolic Values(C);
  std::map<std::pair<bool, std::set<Poly>>, Value *> Seen;
  for (MinMaxIntrinsic *Own : All) {
    if (clampsLength(*Own))
      requireValue(Own, 1, C);
    if (any_of(Own->args(), IsaPred<ConstantInt>))
      continue;
    IRBuilder<> B(C.preambleEnd());
    auto Wide = [&](Value *V) { return B.CreateSExt(V, B.getInt64Ty()); };
    std::set<Poly> Sides;
    for (Value *Side : Own->args()) {
      Sides.insert(Values.formOf(Side).Value);
      // As a signed number, an unsigned operand may be negative.
      if (Own->isSigned())
        C.NonNegative.emplace_back(Own->isMin()
                                       ? B.CreateSub(Wide(Side), Wide(Own))
                                       : B.CreateSub(Wide(Own), Wide(Side)));
    }
    if (Value *First =
            Seen.try_emplace({Own->isMin(), Sides}, Own).first->second;
        First != Own) {
      C.Same[Own] = First;
      C.require(B.CreateICmpEQ(Wide(Own), Wide(First)), true);
    }
  }
  if (!All.empty())
    C.refresh();
}

} // namespace facet
