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

isl::set withDepth(const isl::set &S, unsigned Depth) {
  unsigned Has = S.tuple_dim();
  return Has <= Depth
             ? callIsl(isl_set_add_dims, S, isl_dim_set, Depth - Has)
             : callIsl(isl_set_project_out, S, isl_dim_set, Depth, Has - Depth);
}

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

class Walker {
public:
  Walker(const Clone &C, Symbolic &Values, isl::ctx Ctx)
      : C(C), Values(Values), Ctx(Ctx), Order(&C.function()) {}

  Domains run() {
    Arriving[C.body()] = universe(Ctx, "", 0);
    walk(nullptr);
    findContext();
    for (Domains::Block &B : Result.Blocks) {
      B.Iterations = simplified(B.Iterations.intersect_params(Result.Context));
      if (B.Iterations.n_basic_set() > MostPieces)
        throw Refusal{Why::TooLarge, "too many cases in its conditions"};
    }
    return std::move(Result);
  }

private:
  struct Exit {
    BasicBlock *To;
    isl::set Taken;
  };

  /// Visits the blocks of a loop, or of the body, and returns the ways out.
  std::vector<Exit> walk(Loop *L) {
    std::vector<Exit> Exits;
    for (BasicBlock *Block : Order) {
      if (!Arriving.contains(Block) || Index.contains(Block) ||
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
      Index[Block] = Result.Blocks.size();
      Result.Blocks.push_back({Block, Here});
      for (auto &[Next, Taken] : successorsOf(Result.Blocks.back()))
        if (L && !L->contains(Next))
          Exits.push_back({Next, Taken});
        else if (!L || Next != L->getHeader())
          arrive(Next, Taken);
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
      Leaving = Leaving.unite(E.Taken);
    }
    // { [i, c] -> [i, c'] : c < c' }
    isl::map Later = Endless.space().map_from_set().universe_map();
    for (unsigned D = 0; D + 1 < Depth; ++D)
      Later = callIsl(isl_map_equate, Later, isl_dim_in, D, isl_dim_out, D);
    Later = callIsl(isl_map_order_lt, Later, isl_dim_in, Depth - 1, isl_dim_out,
                    Depth - 1);
    isl::set Ends = withDepth(Leaving, Depth - 1);
    isl::set Runs = simplified(Endless.intersect(withDepth(Ends, Depth))
                                   .subtract(Leaving.apply(Later)));
    Forbidden.emplace_back(Preheader, Entered.subtract(Ends));
    Headers.push_back(Header);

    for (Domains::Block &B : drop_begin(Result.Blocks, First))
      B.Iterations = simplified(
          B.Iterations.intersect(withDepth(Runs, B.Iterations.tuple_dim())));
    for (const Exit &E : Exits)
      arrive(E.To, Exits.size() == 1
                       ? Entered
                       : withDepth(E.Taken.intersect(Runs), Depth - 1));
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
    isl::set IfTrue, IfFalse;
    if (IsAffine) {
      Values.addNeedsOf(Condition, B.Needs);
      isl::set True = Values.setOf(Condition, B.Iterations.space());
      IfTrue = B.Iterations.intersect(True);
      IfFalse = B.Iterations.subtract(True);
      if (Loop *L = C.Loops.getLoopFor(B.Source);
          L && L->isLoopExiting(B.Source)) {
        InBounds.merge(parametersOf(True));
        if (L->isLoopLatch(B.Source) && L->getLoopPreheader()) {
          unsigned Depth = L->getLoopDepth();
          isl::set Before =
              between(True.space().universe_set(), -1, counter(Depth - 1), -1);
          Unguarded.emplace_back(L->getLoopPreheader(),
                                 withDepth(L->contains(Branch->getSuccessor(0))
                                               ? Before.subtract(True)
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
    return {{Branch->getSuccessor(0), IfTrue},
            {Branch->getSuccessor(1), IfFalse}};
  }

  void arrive(BasicBlock *Block, const isl::set &When) {
    auto [It, IsNew] = Arriving.try_emplace(Block, When);
    if (!IsNew)
      It->second = It->second.unite(When);
  }

  const isl::set &iterations(BasicBlock *Block) const {
    return Result.Blocks[Index.lookup(Block)].Iterations;
  }

  /// Sizes at which some loop never runs are left to the original. That keeps
  /// the domains convex, and the deepest loops matter most.
  void findContext() {
    isl::set Context = anyParameters(Ctx);
    stable_sort(Headers, [&](BasicBlock *A, BasicBlock *B) {
      return C.Loops.getLoopDepth(A) > C.Loops.getLoopDepth(B);
    });
    for (BasicBlock *Header : Headers) {
      isl::set Runs = Context.intersect(
          hullOf(projectOut(iterations(Header).params(),
                            [&](Symbol S) { return !InBounds.contains(S); })));
      if (!Runs.is_empty())
        Context = Runs;
    }
    // A rotated loop runs once whatever its bound, but a test before the region
    // has usually ruled that case out. Assume so, unless that caps a size.
    for (auto &[Block, Points] : reverse(Unguarded)) {
      isl::set Bad = Points.intersect(iterations(Block)).params();
      if (Bad.is_disjoint(Context))
        continue;
      isl::set Rest = usualPiece(Context.subtract(Bad));
      if (!Rest.is_empty() && capsIn(Rest) <= capsIn(Context))
        Context = Rest;
    }
    for (auto &[Block, Points] : Forbidden) {
      isl::set Bad = Points.intersect(iterations(Block)).params();
      if (!Bad.is_disjoint(Context))
        Context = usualPiece(Context.subtract(Bad));
    }
    if (Context.is_empty())
      throw Refusal{Why::NeverRuns};
    Result.Context = simplified(Context);
  }

  const Clone &C;
  Symbolic &Values;
  isl::ctx Ctx;
  ReversePostOrderTraversal<Function *> Order;
  DenseMap<BasicBlock *, isl::set> Arriving;
  DenseMap<BasicBlock *, unsigned> Index;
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

Domains findDomains(const Clone &C, Symbolic &Values, isl::ctx Ctx) {
  return Walker(C, Values, Ctx).run();
}

} // namespace facet
