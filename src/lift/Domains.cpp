// Works out the iterations in which each block runs, by pushing sets along the
// edges. A loop's body is first modelled as if the loop never ended, and then
// cut off after the first iteration that takes an exit.

#include "lift/Domains.h"

#include "detect/Instructions.h"
#include "detect/Span.h"

#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostPieces = 12;
/// A value that a size might well have, to tell the usual case from the odd.
constexpr int64_t UsualSize = 1 << 20;

/// One convex piece of a set of parameters: the widest that is easy to find.
isl::set usualPiece(const isl::set &Parameters) {
  isl::set Best = Parameters;
  int BestScore = INT_MIN;
  simplified(Parameters).foreach_basic_set([&](const isl::set &Piece) {
    int Score = 0;
    for (const Poly &Constraint : constraintsOf(hullOf(Piece)))
      Score -= Constraint.substitute([](Symbol) {
                           return Poly(UsualSize);
                         }).constant() < 0
                   ? 100
                   : 1;
    if (Score > BestScore && !Piece.is_empty()) {
      Best = Piece;
      BestScore = Score;
    }
  });
  return Best;
}

/// The constraints that only bound parameters from above.
unsigned capsIn(const isl::set &Parameters) {
  return count_if(constraintsOf(hullOf(Parameters)), [](const Poly &P) {
    return all_of(P.symbols(), [&](Symbol S) { return P.coefficient(S) < 0; });
  });
}

/// The bounds of generated loops have no remainders, so such a loop would go
/// through the whole period, however early the source's ends.
bool endsAtLongRemainder(const isl::set &Runs, const isl::set &Leaving) {
  constexpr int64_t LongestPeriod = 64;
  if (!Runs.involves_locals())
    return false;
  Symbol Count = counter(Runs.tuple_dim() - 1);
  std::optional<int64_t> Last;
  for (const Poly &Bound : constraintsOf(hullOf(Runs))) {
    int64_t Factor = Bound.coefficient(Count);
    if (Factor < 0 && Bound.symbols().size() > 1)
      return false;
    if (Factor < 0)
      Last = Bound.constant() / -Factor;
  }
  return Last > LongestPeriod &&
         !between(Leaving, 0, Count, *Last / 2).is_empty();
}

class Walker {
public:
  Walker(const Clone &C, Symbolic &Values, const DataBranches &Branches,
         isl::ctx Ctx)
      : C(C), Values(Values), Branches(Branches), Ctx(Ctx),
        Order(&C.function()) {}

  Domains run() {
    Arriving[C.body()] = universe(Ctx, "", 0);
    walk(nullptr);
    findContext();
    for (Domains::Block &B : Result.Blocks) {
      if (C.Purpose == ToOptimise)
        B.Iterations = tidied(B.Iterations.intersect_params(Result.Context));
      if (B.Iterations.n_basic_set() > MostPieces)
        throw Refusal{Why::TooLarge, "too many cases in its conditions"};
    }
    return std::move(Result);
  }

private:
  struct Exit {
    BasicBlock *To;
    isl::set Taken;
    /// If false, it is at most taken there.
    bool IsCertain = true;
  };

  /// Visits the blocks of a loop, or of the body, and returns the ways out.
  std::vector<Exit> walk(Loop *L) {
    std::vector<Exit> Exits;
    for (BasicBlock *Block : Order) {
      if (!Arriving.contains(Block) || Result.Index.contains(Block) ||
          (L && !L->contains(Block)))
        continue;
      if (Loop *Inner = C.Loops.getLoopFor(Block); Inner != L) {
        walkLoop(*Inner);
        continue;
      }
      isl::set Here = simplified(Arriving[Block]);
      if (Block->hasNPredecessorsOrMore(2) && !C.Loops.isLoopHeader(Block)) {
        BasicBlock *Above = C.Dominators[Block]->getIDom()->getBlock();
        if (C.Loops.getLoopFor(Above) == L && Here.is_equal(iterations(Above)))
          Here = iterations(Above);
      }
      if (Here.n_basic_set() > 2 * MostPieces)
        throw Refusal{Why::TooLarge, "too many cases in its conditions"};
      Result.Index[Block] = Result.Blocks.size();
      Result.Blocks.push_back({Block, Here});
      if (const Span *S = Branches.openedBy(Block))
        arrive(S->Join, Here);
      for (Exit &E : successorsOf(Result.Blocks.back()))
        if (L && !L->contains(E.To)) {
          E.IsCertain =
              !Branches.around(Block) || isCertainExit(C, Values, *L, Block);
          Exits.push_back(E);
        } else if (!L || E.To != L->getHeader()) {
          follow(Block, E.To, E.Taken);
        }
    }
    return Exits;
  }

  void walkLoop(Loop &L) {
    BasicBlock *Header = L.getHeader(), *Preheader = L.getLoopPreheader();
    if (!Preheader || !L.getLoopLatch())
      throw refusalAt(Header->back(), Why::IrregularControl);
    unsigned Depth = L.getLoopDepth(), First = Result.Blocks.size();
    isl::set Entered = Arriving[Header];
    isl::set Endless =
        whereNonNegative(withDepth(Entered, Depth), counter(Depth - 1));
    Arriving[Header] = Endless;
    std::vector<Exit> Exits = walk(&L);

    isl::set Leaving = isl::set::empty(Endless.space());
    for (const Exit &E : Exits) {
      if (C.Loops.getLoopFor(E.To) != L.getParentLoop())
        throw refusalAt(Header->back(), Why::IrregularControl);
      if (E.IsCertain)
        Leaving = Leaving.unite(E.Taken);
    }
    Headers.push_back(Header);
    bool IsOpaque = Branches.around(Header);
    if (IsOpaque ||
        all_of(Exits, [&](const Exit &E) { return E.To == Exits[0].To; })) {
      for (const Exit &E : Exits)
        if (IsOpaque || &E == Exits.data())
          follow(Header, E.To, Entered);
      if (IsOpaque && none_of(Exits, std::mem_fn(&Exit::IsCertain)))
        return;
      Exits.clear();
    }
    // { [i, c] -> [i, c'] : c < c' }
    isl::map Later =
        sharingOuter(Endless.space().map_from_set().universe_map(), Depth - 1);
    Later = callIsl(isl_map_order_lt, Later, isl_dim_in, Depth - 1, isl_dim_out,
                    Depth - 1);
    isl::set Ends = tidied(withDepth(Leaving, Depth - 1));
    isl::set Runs = tidied(without(Endless.intersect(withDepth(Ends, Depth)),
                                   Leaving.apply(Later)));
    if (C.Purpose == ToOptimise && endsAtLongRemainder(Runs, Leaving))
      throw refusalAt(L.getLoopLatch()->back(), Why::UnknownTripCount);
    Forbidden.emplace_back(Preheader, without(Entered, Ends));

    for (Domains::Block &B : drop_begin(Result.Blocks, First))
      B.Iterations = simplified(
          B.Iterations.intersect(withDepth(Runs, B.Iterations.tuple_dim())));
    for (const Exit &E : Exits)
      arrive(E.To, withDepth(E.Taken.intersect(Runs), Depth - 1));
  }

  std::vector<Exit> successorsOf(Domains::Block &B) {
    auto *Branch = dyn_cast<BranchInst>(B.Source->getTerminator());
    if (!Branch)
      return {};
    if (Branch->isUnconditional()) {
      if (!isSideExit(C, Branch->getSuccessor(0)))
        return {{Branch->getSuccessor(0), B.Iterations}};
      Forbidden.emplace_back(B.Source, B.Iterations);
      return {};
    }
    Value *Condition = Branch->getCondition();
    bool IsAffine = Values.isAffine(Condition, true);
    isl::set IfTrue = B.Iterations, IfFalse = B.Iterations;
    if (IsAffine) {
      Values.addNeedsOf(Condition, B.Needs);
      isl::set True = Values.setOf(Condition, B.Iterations.space());
      IfTrue = B.Iterations.intersect(True);
      IfFalse = without(B.Iterations, True);
      if (Loop *L = C.Loops.getLoopFor(B.Source);
          L && L->isLoopExiting(B.Source)) {
        InBounds.merge(parametersOf(True));
        if (L->isLoopLatch(B.Source) && L->getLoopPreheader()) {
          unsigned Depth = L->getLoopDepth();
          isl::set Before =
              between(True.space().universe_set(), -1, counter(Depth - 1), -1);
          Unguarded.emplace_back(L->getLoopPreheader(),
                                 withDepth(L->contains(Branch->getSuccessor(0))
                                               ? without(Before, True)
                                               : Before.intersect(True),
                                           Depth - 1));
        }
      }
    }
    for (unsigned Side : {0, 1}) {
      if (!isSideExit(C, Branch->getSuccessor(1 - Side)))
        continue;
      if (IsAffine)
        Forbidden.emplace_back(B.Source, Side == 0 ? IfFalse : IfTrue);
      else if (!Values.assume(Condition, Side == 0, B.Needs))
        throw refusalAt(*Branch, Why::UnknownTripCount);
      if (isSideExit(C, Branch->getSuccessor(Side)))
        throw Refusal{Why::NeverRuns};
      return {{Branch->getSuccessor(Side), B.Iterations}};
    }
    // Both sides would run, with nothing to keep them apart.
    if (!IsAffine && C.Purpose == ToOptimise && !Branches.around(B.Source) &&
        !Branches.openedBy(B.Source))
      throw refusalAt(*Branch, Why::ConditionalLoop);
    return {{Branch->getSuccessor(0), IfTrue},
            {Branch->getSuccessor(1), IfFalse}};
  }

  /// The end of an opaque span is reached whenever its start is.
  void follow(BasicBlock *From, BasicBlock *To, const isl::set &When) {
    const Span *S = Branches.around(From);
    if (!S)
      S = Branches.openedBy(From);
    if (!S || S->Join != To)
      arrive(To, When);
  }

  void arrive(BasicBlock *Block, const isl::set &When) {
    auto [It, IsNew] = Arriving.try_emplace(Block, When);
    if (!IsNew)
      It->second = It->second.unite(When);
  }

  const isl::set &iterations(BasicBlock *Block) const {
    return Result.Blocks[Result.Index.lookup(Block)].Iterations;
  }

  /// Sizes at which some loop never runs are left to the original. That keeps
  /// the domains convex, and the deepest loops matter most.
  void findContext() {
    isl::set Context = anyParameters(Ctx);
    bool Narrows = C.Purpose == ToOptimise;
    if (!Narrows) {
      Headers.clear();
      Unguarded.clear();
    }
    stable_sort(Headers, [&](BasicBlock *A, BasicBlock *B) {
      return C.Loops.getLoopDepth(A) > C.Loops.getLoopDepth(B);
    });
    for (const auto &[One, Other] : C.Alike)
      if (One && Other && C.isInvariant(One) && C.isInvariant(Other))
        if (Poly Gap = Values.formOf(One).Value - Values.formOf(Other).Value;
            Gap.isAffine() && !Gap.isConstant())
          Context = between(Context, 0, Gap, 0);
    auto Decides = [&](Symbol S) {
      return any_of(Result.Blocks, [&](const Domains::Block &B) {
        return is_contained(parametersOf(B.Iterations), S);
      });
    };
    for (Value *V : C.NonNegative)
      if (Poly P = V ? Values.formOf(V).Value : Poly();
          P.isAffine() && !P.isConstant() && all_of(P.symbols(), Decides))
        Context = whereNonNegative(Context, P);
    // LLVM's copy of a loop for a grid of one row has the least say.
    std::vector<isl::set> Sizes;
    Sizes.reserve(Headers.size());
    for (BasicBlock *Header : Headers)
      Sizes.push_back(
          hullOf(projectOut(iterations(Header).params(),
                            [&](Symbol S) { return !InBounds.contains(S); })));
    std::ranges::stable_partition(
        Sizes, [](const isl::set &Runs) { return capsIn(Runs) == 0; });
    for (const isl::set &Runs : Sizes)
      if (isl::set Both = Context.intersect(Runs); !Both.is_empty())
        Context = Both;
    // A rotated loop runs once whatever its bound, but a test before the region
    // has usually ruled that case out. Assume so, unless that caps a size.
    for (auto &[Block, Points] : reverse(Unguarded)) {
      isl::set Bad = Points.intersect(iterations(Block)).params();
      if (Bad.is_disjoint(Context))
        continue;
      isl::set Rest = usualPiece(without(Context, Bad));
      if (!Rest.is_empty() && capsIn(Rest) <= capsIn(Context))
        Context = Rest;
    }
    for (auto &[Block, Points] : Forbidden) {
      isl::set Bad = Points.intersect(iterations(Block)).params();
      if (!Bad.is_disjoint(Context))
        Context = Narrows ? usualPiece(without(Context, Bad))
                          : simplified(without(Context, Bad));
    }
    if (Context.is_empty())
      throw Refusal{Why::NeverRuns};
    Result.Context = simplified(Context);
  }

  const Clone &C;
  Symbolic &Values;
  const DataBranches &Branches;
  isl::ctx Ctx;
  ReversePostOrderTraversal<Function *> Order;
  DenseMap<BasicBlock *, isl::set> Arriving;

  std::vector<BasicBlock *> Headers;
  /// Iterations of a block that must not happen.
  std::vector<std::pair<BasicBlock *, isl::set>> Forbidden;
  /// Entries to a loop that its own test would have ended an iteration earlier.
  std::vector<std::pair<BasicBlock *, isl::set>> Unguarded;
  /// The parameters in the loops' exit tests.
  std::set<Symbol> InBounds;
  Domains Result;
};

} // namespace

Domains findDomains(const Clone &C, Symbolic &Values,
                    const DataBranches &Branches, isl::ctx Ctx) {
  return Walker(C, Values, Branches, Ctx).run();
}

} // namespace facet
