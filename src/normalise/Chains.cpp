// A chain that runs through both inner loops leaves no axis for the lanes. But
// most of the body's work may only feed it, or only be fed by it. Such work
// gets statements of its own, which a strip can run in vectors:
//
//   sum += f(a[i])              =>   t = f(a[i]); sum += t
//   counts[f(a[i])]++           =>   t = f(a[i]); counts[t]++
//   b[i] = f(x); x += step      =>   t = x; b[i] = f(t); x += step
//
// Nothing moves, so this is always legal.

#include "normalise/Steps.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// Less work than this hides behind the chain's latency. A smaller term is not
/// worth its store and its load.
constexpr unsigned LeastWork = 10, LeastTerm = 3;

unsigned workOf(const std::vector<ExprRef> &Roots) {
  unsigned Sum = 0;
  forEachNode(Roots, [&](const ExprRef &E) {
    // Integers mostly test the edges of a grid, and vanish from its interior.
    if (E->Kind == Expr::Op && E->Class != OpClass::Free &&
        E->Type.Kind == ValueType::Float)
      Sum += E->Class >= OpClass::Divide ? LeastWork : 1;
  });
  return Sum;
}

/// Whether the cell stays the same in the last Loops loops of its statement.
bool staysIn(const Statement &S, unsigned Loops) {
  return S.depth() > 0 && S.Target->isPlainCell() && !S.movesIn(Loops);
}

/// Whether its cell goes from one iteration to the next, through both loops.
/// With two more axes, it is a product that has lanes and copies enough.
bool isChain(const Model &M, const Statement &S) {
  return staysIn(S, 2) && rankOf(S.Target->Subscripts) < 2 &&
         std::ranges::any_of(
             M.Statements,
             [&](const Statement &Reader) {
               return isInLoopOf(Reader, S) && Reader.Order <= S.Order &&
                      std::ranges::count(Reader.reads(), S.Target->Id,
                                         &Expr::Id);
             });
}

/// Whether it adds to a cell that the data picks, whatever the two inner
/// counters.
bool scatters(const Statement &S) {
  bool IsByData = false;
  forEachNode(S.Target->Operands,
              [&](const ExprRef &E) { IsByData |= E->Kind == Expr::Cell; });
  return IsByData && !S.Target->IsNominal &&
         std::ranges::count(S.reads(), S.Target->Id, &Expr::Id) &&
         !S.movesIn(2);
}

bool isInnermost(const Model &M, const Statement &S) {
  return S.depth() > 0 &&
         std::ranges::none_of(M.Statements, [&](const Statement &Other) {
           return isInLoopOf(Other, S) && Other.depth() > S.depth();
         });
}

/// The largest parts of the statement that wait for no chain, operands first.
std::vector<ExprRef> termsOf(const Model &M, const Statement &S) {
  std::set<ExprRef> Waiting, Used;
  std::vector<ExprRef> Terms;
  auto IsChained = [&](const Expr &Cell) {
    return std::ranges::any_of(M.Statements, [&](const Statement &Other) {
      return Cell.Kind == Expr::Cell && Cell.Id == Other.Target->Id &&
             isInLoopOf(Other, S) &&
             (scatters(Other) ||
              (isSameCell(Cell, *Other.Target) && isChain(M, Other)));
    });
  };
  forEachNode({S.Value, S.Target}, [&](const ExprRef &E) {
    std::vector<ExprRef> Inputs = E->Operands;
    if (E->When)
      Inputs.push_back(E->When);
    if (IsChained(*E) || std::ranges::any_of(Inputs, [&](const ExprRef &X) {
          return Waiting.contains(X);
        })) {
      Waiting.insert(E);
      Used.insert(Inputs.begin(), Inputs.end());
    }
  });
  forEachNode({S.Value, S.Target}, [&](const ExprRef &E) {
    if (Used.contains(E) && !Waiting.contains(E) && E->Type.fillsCell() &&
        E->Type.Kind != ValueType::Pointer && workOf({E}) >= LeastTerm)
      Terms.push_back(E);
  });
  return Terms;
}

/// LLVM gives a reduction that may be regrouped lanes of its own.
bool isOrderedChain(const Model &M, const Statement &S) {
  return isInnermost(M, S) && !S.hasEffects() && !S.setsErrno() &&
         (scatters(S) || (isChain(M, S) && !S.Value->MayReorder));
}

void splitOffFeeders(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    if (!isOrderedChain(M, M.Statements[Id]) ||
        workOf(termsOf(M, M.Statements[Id])) < LeastWork)
      continue;
    for (std::vector<ExprRef> Terms;
         !(Terms = termsOf(M, M.Statements[Id])).empty(); ++Id)
      computeAhead(M, Id, Terms[0], M.Statements[Id].Order.back());
  }
}

/// Whether the statement is the one step of a scalar, from its own last value
/// alone, as of a coordinate; or of one that no loop beside it could vectorise.
/// Running extremes are left to the sieves.
bool isStep(const Model &M, const Statement &S) {
  std::vector<ExprRef> Reads = S.reads();
  size_t Own = std::ranges::count_if(
      Reads, [&](const ExprRef &E) { return isSameCell(*E, *S.Target); });
  return M.Arrays[S.Target->Id].isScalar() && staysIn(S, 1) && Own > 0 &&
         (Own == Reads.size() ||
          (isChain(M, S) && isInnermost(M, S) && !S.Value->Chooses)) &&
         std::ranges::count_if(M.Statements, [&](const Statement &Other) {
           return isInLoopOf(Other, S) && Other.Target->Id == S.Target->Id;
         }) == 1;
}

/// The arrays whose values reach the step from within its loop.
std::set<ArrayId> sourcesOf(const Model &M, const Statement &Step) {
  std::set<ArrayId> Sources{Step.Target->Id};
  for (size_t Before = 0; Before != Sources.size();) {
    Before = Sources.size();
    for (const Statement &S : M.Statements)
      if (isInLoopOf(S, Step) && Sources.contains(S.Target->Id))
        for (const ExprRef &E : S.reads())
          Sources.insert(E->Id);
  }
  return Sources;
}

/// Hands the value to the statements of the loop that come before the step, or
/// to those after it.
void handOn(Model &M, const Statement Step, bool IsAfter) {
  unsigned Depth = Step.depth(), Place = IsAfter ? Step.Order.back() + 1 : 0;
  ArrayId State = Step.Target->Id;
  std::vector<Statement *> Readers;
  std::vector<ExprRef> Work;
  std::set<ArrayId> Sources = sourcesOf(M, Step), Fed{State};
  for (Statement &S : M.Statements) {
    std::vector<ExprRef> Reads = S.reads();
    if (!isInLoopOf(S, Step) || Sources.contains(S.Target->Id) ||
        std::ranges::none_of(
            Reads, [&](const ExprRef &E) { return Fed.contains(E->Id); }))
      continue;
    Fed.insert(S.Target->Id);
    Work.push_back(S.Value);
    if ((S.Order > Step.Order) == IsAfter &&
        std::ranges::count(Reads, State, &Expr::Id))
      Readers.push_back(&S);
  }
  if (workOf(Work) < LeastWork || Readers.empty() ||
      std::ranges::any_of(Readers, [&](const Statement *S) {
        return !withDepth(S->Domain, Depth)
                    .is_subset(callIsl(isl_set_reset_tuple_id, Step.Domain));
      }))
    return;
  ValueType Type = Step.Target->Type;
  ArrayId Own = M.addScalar(Type);
  for (Statement *S : Readers)
    Rewriter([&](const ExprRef &, const ExprRef &E) {
      return E->Kind == Expr::Cell && E->Id == State
                 ? makeCell(Own, Type, {}, S->Domain)
                 : E;
    })(*S);
  Statement Copy = Step;
  Copy.Target = makeCell(Own, Type, {}, Step.Domain);
  Copy.Value = Step.Target;
  Copy.Order.back() = Place;
  Copy.Unit = 0;
  insertInBody(M, Copy);
}

} // namespace

void splitAtChains(Model &M) {
  for (ArrayId A = 0, Count = M.Arrays.size(); A < Count; ++A)
    for (bool IsAfter : {false, true})
      if (auto Step = std::ranges::find_if(M.Statements,
                                           [&](const Statement &S) {
                                             return S.Target->Id == A &&
                                                    isStep(M, S);
                                           });
          Step != M.Statements.end())
        handOn(M, *Step, IsAfter);
  splitOffFeeders(M);
}

} // namespace facet
