// A stride of a window looks like the length of a row: both multiply a counter.
// What tells it apart is a test for padding, a clipped bound, or the pattern of
// the four loops over the window and the result.

#include "canonicalise/WindowSteps.h"

#include "detect/Instructions.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

bool endsLoop(const Instruction &Test, const Clone &C) {
  return any_of(Test.users(), [&](const User *U) {
    const auto *Branch = dyn_cast<BranchInst>(U);
    const Loop *L = Branch ? C.Loops.getLoopFor(Branch->getParent()) : nullptr;
    return L && L->isLoopExiting(Branch->getParent());
  });
}

/// The steps in tests for padding, and whether each is a stride. That of the
/// outermost counter is; any others are dilations. There are none unless one
/// runs along a row, as channels side by side fill vectors at any stride.
std::map<Symbol, bool> stepsOfPadded(Clone &C, Symbolic &Values) {
  std::map<Symbol, bool> Steps;
  for (Instruction &I : instructions(C.function()))
    if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isIntegerTy() &&
        !C.isInvariant(&I) && !endsLoop(I, C))
      for (Value *Side : I.operand_values()) {
        Poly Tested = Values.formOf(Side).Value;
        if (Tested.termsWith(Symbol::Counter).terms().size() > 1)
          for (auto [N, Entry] : enumerate(factorsIn(Tested, 1)))
            Steps[Entry.second] |= N == 0;
      }
  for (Instruction &I : instructions(C.function()))
    if (isa<LoadInst>(I) && !Steps.empty())
      for (auto [Depth, Step] :
           factorsIn(Values.formOf(I.getOperand(0)).Value, bytesOf(I)))
        if (Steps.contains(Step))
          return Steps;
  return {};
}

/// The strides of a window that is cut off at the edges. Unlike a tile, it does
/// not end one stride on.
std::map<Symbol, bool> stepsOfClipped(Clone &C, Symbolic &Values) {
  std::map<Symbol, bool> Steps;
  for (Instruction &I : instructions(C.function()))
    if (auto *Clip = dyn_cast<MinMaxIntrinsic>(&I); Clip && !C.isInvariant(&I))
      for (Value *Side : Clip->args())
        if (Poly Edge = Values.formOf(Side).Value;
            Edge.termsWith(Symbol::Counter).terms().size() == 1)
          for (auto [Depth, Step] : factorsIn(Edge, 1))
            if (Poly Rest = Edge - Poly(counter(Depth)) * Step;
                Rest.has(Symbol::Param) && !Rest.has(Step) &&
                Depth + WindowLoops < C.depth() && C.depth() >= 2 * WindowLoops)
              Steps[Step] = true;
  return Steps;
}

/// The parameters whose product, in elements, a counter steps by.
std::optional<std::set<Symbol>> stepAt(const Poly &Address, unsigned Depth,
                                       int64_t Bytes) {
  Poly Step = Address.factorOf(counter(Depth));
  std::vector<Symbol> Factors = Step.symbols();
  if (Step.terms().size() != 1 || Step.terms().begin()->second != Bytes ||
      Step.degree() != Factors.size())
    return std::nullopt;
  return std::set(Factors.begin(), Factors.end());
}

/// The same for a window that needs no tests. Two pairs of loops then walk over
/// rows of one length, which no step along a row has for a factor.
std::map<Symbol, bool> stepsInAddress(const Poly &Address, int64_t Bytes,
                                      unsigned Outer, unsigned Inner) {
  std::set<Symbol> Down[2], Along[2];
  for (auto [N, Depth] : enumerate(ArrayRef{Outer, Inner})) {
    auto Rows = stepAt(Address, Depth - 1, Bytes),
         Columns = stepAt(Address, Depth, Bytes);
    if (!Rows || !Columns || Columns->size() > 1 ||
        Rows->size() != Columns->size() + 1)
      return {};
    Down[N] = *Rows;
    Along[N] = *Columns;
  }
  std::set<Symbol> Shared = set_intersection(Down[0], Down[1]);
  if (Shared.size() != 1 || Along[0] == Shared || Along[1] == Shared)
    return {};
  std::map<Symbol, bool> Steps;
  for (unsigned N : {0, 1})
    for (Symbol S : concat<const Symbol>(Down[N], Along[N]))
      if (!Shared.contains(S))
        Steps[S] = N == 0 || Along[0].empty();
  return Steps;
}

std::map<Symbol, bool> stepsOfWhole(Clone &C, Symbolic &Values) {
  for (Instruction &I : instructions(C.function())) {
    unsigned Depth = C.Loops.getLoopDepth(I.getParent());
    if (!isa<LoadInst>(I) || Depth < 2 * WindowLoops)
      continue;
    Poly Address = Values.formOf(I.getOperand(0)).Value;
    for (unsigned Inner = WindowLoops + 1; Inner < Depth; ++Inner)
      for (unsigned Outer = 1; Outer + WindowLoops <= Inner; ++Outer)
        if (auto Steps = stepsInAddress(Address, bytesOf(I), Outer, Inner);
            !Steps.empty())
          return Steps;
  }
  return {};
}

} // namespace

std::map<unsigned, Symbol> factorsIn(const Poly &P, int64_t Unit) {
  std::map<unsigned, Symbol> Factors;
  for (const auto &[M, Factor] : P.terms())
    if (M.size() == 2 && M[0].Kind == Symbol::Counter &&
        M[1].Kind == Symbol::Param && Factor == Unit)
      Factors.emplace(M[0].Index, M[1]);
  return Factors;
}

std::map<Symbol, bool> stepsOfWindows(Clone &C, Symbolic &Values) {
  for (auto *Find : {stepsOfPadded, stepsOfWhole, stepsOfClipped})
    if (std::map<Symbol, bool> Steps = Find(C, Values); !Steps.empty())
      return Steps;
  return {};
}

} // namespace facet
