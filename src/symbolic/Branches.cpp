#include "symbolic/Branches.h"

#include "detect/Instructions.h"

using namespace llvm;

namespace facet {

const Span *DataBranches::around(BasicBlock *Block) const {
  auto It =
      find_if(Opaque, [&](const Span &S) { return S.Arms.contains(Block); });
  return It == Opaque.end() ? nullptr : &*It;
}

const Span *DataBranches::openedBy(const BasicBlock *Block) const {
  auto It = std::ranges::find(Opaque, Block, &Span::Head);
  return It == Opaque.end() ? nullptr : &*It;
}

DataBranches findDataBranches(const Clone &C, Symbolic &Values,
                              const Options &Opts) {
  DataBranches Result;
  Spans Body(C);
  for (BasicBlock *Block : Body.Blocks) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || Branch->isUnconditional() ||
        any_of(Branch->successors(),
               [&](BasicBlock *Next) { return isSideExit(C, Next); }) ||
        Values.isAffine(Branch->getCondition(), true))
      continue;
    std::optional<Span> S = Body.around(Block);
    Loop *L = C.Loops.getLoopFor(Block);
    bool EndsLoop = L && L->isLoopExiting(Block);
    if (S && !Opts.AllowNonaffine)
      throw refusalAt(*Branch, Why::NonAffine,
                      EndsLoop ? "a loop's bound" : "a branch");
    if (S && S->Height == 0 && C.Purpose == ToOptimise)
      continue;
    // The test before a loop is no obstacle of its own if the loop's end is.
    if (!Result.Obstacle ||
        (EndsLoop && Result.Obstacle->Reason != Why::UnknownTripCount))
      Result.Obstacle = refusalAt(*Branch, EndsLoop ? Why::UnknownTripCount
                                                    : Why::ConditionalLoop);
    if (!S && !Result.Unheld)
      Result.Unheld = Block;
    if (!S || Result.around(S->Head) || Result.openedBy(S->Head))
      continue;
    std::erase_if(Result.Opaque, [&](const Span &Other) {
      return S->Arms.contains(Other.Head);
    });
    Result.Opaque.push_back(std::move(*S));
  }
  return Result;
}

bool isCertainExit(const Clone &C, Symbolic &Values, const Loop &L,
                   BasicBlock *Block) {
  auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  return Branch && Branch->isConditional() && C.Loops.getLoopFor(Block) == &L &&
         L.isLoopExiting(Block) && L.getLoopLatch() &&
         C.Dominators.dominates(Block, L.getLoopLatch()) &&
         !C.isInvariant(Branch->getCondition()) &&
         Values.isAffine(Branch->getCondition(), true);
}

Symbolic::LoopSet findEndlessLoops(Clone &C, const DataBranches &Branches) {
  Symbolic::LoopSet Endless;
  // An endless loop's counter is data to the loops inside it.
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    if (!Branches.around(L->getHeader()))
      continue;
    Symbolic Values(C, Endless);
    if (none_of(L->blocks(), [&](BasicBlock *Block) {
          return isCertainExit(C, Values, *L, Block);
        }))
      Endless.insert(L);
  }
  return Endless;
}

std::optional<Poly> tripsOf(const Loop &L, Symbolic &Values) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->getOperand(0)->getType()->isIntegerTy())
    return std::nullopt;
  Poly Gap = Values.formOf(Test->getOperand(0)).Value -
             Values.formOf(Test->getOperand(1)).Value;
  Symbol Count = counter(L.getLoopDepth() - 1);
  int64_t Step = Gap.coefficient(Count);
  Poly Trips = 1 - Gap.substitute(Count, 0) * Step;
  if (std::abs(Step) != 1 || Trips.has(Symbol::Counter) ||
      Trips.has(Symbol::Atom))
    return std::nullopt;
  return Trips;
}

} // namespace facet
