// The part of Symbolic that sees through PHIs: counters, the values that they
// end with, and merges of equal values.

#include "symbolic/Symbolic.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// LLVM widens a running int that an inner loop steps, but passes it through 32
/// bits again on each entry to that loop.
SmallVector<Value *> narrowCastsOf(PHINode &Phi) {
  SmallVector<Value *> Casts;
  for (User *Shifted : Phi.users())
    for (User *Back : Shifted->users())
      if (Phi.getType()->isIntegerTy(64) &&
          match(Back, m_AShr(m_Shl(m_Specific(&Phi), m_SpecificInt(32)),
                             m_SpecificInt(32))) &&
          any_of(Back->users(), IsaPred<PHINode>))
        Casts.push_back(Back);
  return Casts;
}

} // namespace

bool Symbolic::isInduction(PHINode &Phi) {
  if (!Phi.getType()->isIntOrPtrTy())
    return false;
  Form F = formOf(&Phi);
  if (Phi.getType()->isPointerTy() && !F.Base)
    return false;
  return all_of(F.Value.symbols(), [&](Symbol S) {
    return S.Kind != Symbol::Atom || atom(S).Source != &Phi;
  });
}

std::optional<Form> Symbolic::merge(PHINode &Phi) {
  Loop *L = C.Loops.getLoopFor(Phi.getParent());
  if (L && L->getHeader() == Phi.getParent())
    return induction(Phi, *L);
  if (std::optional<Form> After = IsQuadratic ? skippedLoop(Phi) : std::nullopt)
    return After;
  // LLVM folds what it knows on an edge: on that of i == 0, i * n becomes 0.
  std::optional<Form> F;
  for (Value *Incoming : Phi.incoming_values())
    if (!F || formOf(Incoming).Value.terms().size() > F->Value.terms().size() ||
        (F->Value.isConstant() && !formOf(Incoming).Value.isConstant()))
      F = formOf(Incoming);
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    Form Next = formOf(Incoming);
    if (F->Base != Next.Base ||
        (F->Value != Next.Value &&
         !isZeroOnEdge(F->Value - Next.Value, From, Phi.getParent(), F->Needs)))
      return std::nullopt;
    F->IsSigned &= Next.IsSigned;
    F->IsUnsigned &= Next.IsUnsigned;
    F->addNeeds(Next);
  }
  if (Loop *Left = C.Loops.getLoopFor(Phi.getIncomingBlock(0));
      Phi.getNumIncomingValues() == 1 && Left && !Left->contains(&Phi))
    substituteLastCount(*F, *Left);
  // The counters and atoms of a loop mean nothing once it has ended.
  unsigned Depth = L ? L->getLoopDepth() : 0;
  auto IsOutOfReach = [&](Value *V) {
    if (!V || C.isInvariant(V))
      return false;
    auto *Source = cast<Instruction>(V);
    Loop *Home = C.Loops.getLoopFor(Source->getParent());
    return (Home && !Home->contains(&Phi)) ||
           !C.Dominators.dominates(Source, &Phi);
  };
  auto IsGone = [&](Symbol S) {
    if (S.Kind != Symbol::Atom)
      return S.Kind == Symbol::Counter && S.Index >= Depth;
    if (atom(S).Kind == Atom::Pairs)
      return deepestCounterOf(atom(S).Left).Index >= Depth;
    return IsOutOfReach(atom(S).Source);
  };
  if (!F || IsOutOfReach(F->Base) || any_of(F->Value.symbols(), IsGone) ||
      any_of(F->Needs,
             [&](const Need &N) { return any_of(N.Value.symbols(), IsGone); }))
    return std::nullopt;
  return F;
}

/// A running index after a loop that may be empty: it has travelled by the trip
/// count in both cases, as long as that count is not negative.
std::optional<Form> Symbolic::skippedLoop(PHINode &Phi) {
  BasicBlock *Head = C.Dominators[Phi.getParent()]->getIDom()->getBlock();
  auto *Branch = dyn_cast<BranchInst>(Head->getTerminator());
  int Skip = Phi.getBasicBlockIndex(Head);
  if (Phi.getNumIncomingValues() != 2 || Skip < 0 || !Branch ||
      C.Loops.getLoopFor(Head) != C.Loops.getLoopFor(Phi.getParent()) ||
      Head->getUniqueSuccessor() || !isa<ICmpInst>(Branch->getCondition()))
    return std::nullopt;
  auto *Compare = cast<ICmpInst>(Branch->getCondition());
  std::optional<Comparison> Sides = comparison(*Compare);
  if (!Sides || Sides->WrapsBelowZero)
    return std::nullopt;
  CmpInst::Predicate Test = Branch->getSuccessor(0) == Phi.getParent()
                                ? Compare->getPredicate()
                                : Compare->getInversePredicate();
  // The loop is skipped where this is at most 0.
  Poly Trips = Sides->Left.Value - Sides->Right.Value;
  if (ICmpInst::isGT(Test) || ICmpInst::isGE(Test))
    Trips = -Trips;
  Trips += CmpInst::isStrictPredicate(Test);
  Form Before = formOf(Phi.getIncomingValue(Skip)),
       After = formOf(Phi.getIncomingValue(1 - Skip));
  Poly Travel = After.Value - Before.Value;
  if (Test == CmpInst::ICMP_EQ && Travel.isAffine() && Trips.content() &&
      Travel * Trips.content() == -Trips * Travel.content())
    Trips = -Trips;
  if (Test == CmpInst::ICMP_NE || Before.Base != After.Base ||
      Trips.isConstant() || Travel.isZero() || Trips.has(Symbol::Atom) ||
      Travel != Trips * Travel.content())
    return std::nullopt;
  After.Needs.erase({Trips - 1, 0});
  After.Needs.insert({Trips, 0});
  After.addNeeds(Before);
  addNeedsOf(Compare, After.Needs);
  After.IsSigned &= Before.IsSigned;
  After.IsUnsigned &= Before.IsUnsigned;
  return After;
}

/// After a loop with one test, such as "i + 1 < n", its counter is n - 1.
void Symbolic::substituteLastCount(Form &F, Loop &L) {
  BasicBlock *Exiting = L.getExitingBlock();
  Symbol Count = counter(L.getLoopDepth() - 1);
  auto *Branch =
      Exiting ? dyn_cast<BranchInst>(Exiting->getTerminator()) : nullptr;
  if (!Branch || !F.Value.has(Count) ||
      !(Exiting == L.getLoopLatch() ||
        (C.MayReshape && L.getLoopLatch() &&
         C.Loops.getLoopFor(Exiting) == &L &&
         C.Dominators.dominates(Exiting, L.getLoopLatch()))))
    return;
  auto *Compare = dyn_cast<ICmpInst>(Branch->getCondition());
  std::optional<Comparison> Sides =
      Compare ? comparison(*Compare) : std::nullopt;
  if (!Sides || Sides->WrapsBelowZero)
    return;
  CmpInst::Predicate Leaves = L.contains(Branch->getSuccessor(0))
                                  ? Compare->getInversePredicate()
                                  : Compare->getPredicate();
  // The loop ends when this reaches 0, from below unless the test is "==".
  Poly Gap = Sides->Left.Value - Sides->Right.Value;
  if (ICmpInst::isLT(Leaves) || ICmpInst::isLE(Leaves))
    Gap = -Gap;
  Gap -= CmpInst::isStrictPredicate(Leaves);
  int64_t Step = Gap.coefficient(Count);
  if (Step == 0 || Gap.content() % Step || Gap.has(Symbol::Atom) ||
      Leaves == CmpInst::ICMP_NE || (Leaves != CmpInst::ICMP_EQ && Step < 0))
    return;
  Poly Last = Poly(Count) - Gap.exactQuotient(Step);
  std::optional<Poly> Travel = product(F.Value.factorOf(Count), Last);
  if (!Travel)
    return;
  F.Value = F.Value.substitute(Count, 0) + *Travel;
  // The domains check these only for a test that is affine in plain forms.
  if (IsQuadratic) {
    F.addNeeds(Sides->Left);
    F.addNeeds(Sides->Right);
  }
  std::set<Need> Needs{{Last, 0}};
  for (const Need &N : F.Needs) {
    // What is linear in the counter holds throughout if it does at both ends.
    if (N.Value.has(Symbol::Atom) || !product(N.Value.factorOf(Count), Last)) {
      Needs.insert(N);
      continue;
    }
    for (const Poly &End : {Poly(), Last})
      Needs.insert({N.Value.substitute(Count, End), N.Min, N.Max});
  }
  F.Needs = std::move(Needs);
}

/// What one iteration adds to the PHI, if that is invariant or, for a quadratic
/// form, grows evenly. The PHI stands in for itself meanwhile, and what is
/// worked out from that is then forgotten.
std::optional<Form> Symbolic::stepOf(PHINode &Phi, Value *Next,
                                     const Form &Start) {
  Form Self = Forms[&Phi];
  Self.Base = Start.Base ? &Phi : nullptr;
  Self.IsSigned = Start.IsSigned;
  Self.IsUnsigned = Start.IsUnsigned;
  for (;;) {
    size_t Known = InOrder.size();
    for (Value *Cast : narrowCastsOf(Phi)) {
      Forms[Cast] = {Self.Value, nullptr, true};
      InOrder.push_back(Cast);
    }
    Form Unknown = std::exchange(Forms[&Phi], Self), Step = formOf(Next);
    Forms[&Phi] = Unknown;
    Step.Value -= Self.Value;
    auto Varies = [&](Poly P) {
      Symbol Count = counter(C.Loops.getLoopDepth(Phi.getParent()) - 1);
      if (IsQuadratic)
        P -= Poly(Count) * P.coefficient(Count);
      return P.has(Symbol::Counter) || P.has(Symbol::Atom);
    };
    bool IsData =
        Step.Base != Self.Base || Varies(Step.Value) ||
        any_of(Step.Needs, [&](const Need &N) { return Varies(N.Value); });
    // What was data beside the stand-in is data beside the PHI, if that is data
    // too. Asking again would double the work with each variable of the loop.
    auto Forgets = [&](Value *V) {
      auto *Other = dyn_cast<PHINode>(V);
      return !(IsData && Other && C.Loops.isLoopHeader(Other->getParent()) &&
               !isInduction(*Other)) &&
             Forms.erase(V);
    };
    InOrder.erase(
        std::remove_if(InOrder.begin() + Known, InOrder.end(), Forgets),
        InOrder.end());
    AffineConditions.clear();
    if (IsData)
      return std::nullopt;
    // Exactness holds by induction only if the step keeps all that it assumed.
    if (Step.IsSigned >= Self.IsSigned && Step.IsUnsigned >= Self.IsUnsigned) {
      Step.IsSigned = Self.IsSigned;
      Step.IsUnsigned = Self.IsUnsigned;
      return Step;
    }
    Self.IsSigned &= Step.IsSigned;
    Self.IsUnsigned &= Step.IsUnsigned;
  }
}

std::optional<Form> Symbolic::induction(PHINode &Phi, Loop &L) {
  if (!L.getLoopPreheader() || !L.getLoopLatch() || Endless.contains(&L))
    return std::nullopt;
  Symbol Count = counter(L.getLoopDepth() - 1);
  Form F = formOf(Phi.getIncomingValueForBlock(L.getLoopPreheader()));
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  if (Phi.getType()->isPointerTy() && !F.Base)
    return std::nullopt;
  if (std::optional<Form> Step = stepOf(Phi, Next, F)) {
    std::optional<Poly> Travel =
        product(Step->Value.substitute(Count, 0), Count);
    if (!Travel)
      return std::nullopt;
    Poly Start = std::exchange(F.Value, F.Value + *Travel);
    if (Step->Value.has(Count))
      F.Value += pairsOf(Count) * Step->Value.coefficient(Count);
    // What is linear in the counter holds throughout if it does at both ends.
    for (const Need &N : Step->Needs)
      F.Needs.insert({N.Value.substitute(Count, 0), N.Min, N.Max});
    // The casts change nothing while it moves one way, and both ends fit.
    if (!narrowCastsOf(Phi).empty()) {
      if (F.Base || hasAtom(F.Value, Atom::Data))
        return std::nullopt;
      boundParameters(F.Value, F.Needs);
      for (const Poly &At : {Poly(), Poly(Count)})
        if (Step->Value.has(Count))
          F.Needs.insert({Step->Value.substitute(Count, At), 0});
      F.Needs.insert({Start, INT32_MIN, INT32_MAX});
      F.Needs.insert({F.Value, INT32_MIN, INT32_MAX});
    }
    F.IsSigned &= Step->IsSigned;
    F.IsUnsigned &= Step->IsUnsigned;
    F.addNeeds(*Step);
    return F;
  }
  // The value that another induction had one iteration ago.
  Form Later = formOf(Next);
  Poly Earlier = Later.Value.substitute(Count, Poly(Count) - 1);
  if (Later.Value.has(Symbol::Atom) || Later.Base != F.Base ||
      Earlier.substitute(Count, 0) != F.Value)
    return std::nullopt;
  F.Value = Earlier;
  F.IsSigned &= Later.IsSigned;
  F.IsUnsigned &= Later.IsUnsigned;
  for (Need N : Later.Needs) {
    if (N.Value.has(Symbol::Atom))
      return std::nullopt;
    N.Value = N.Value.substitute(Count, Poly(Count) - 1);
    F.Needs.insert(N);
  }
  return F;
}

} // namespace facet
