// A chain that runs through both inner loops leaves no axis for the lanes. But
// most of the body's work may only feed it, or only be fed by it. Such work
// gets statements of its own, which a strip can run in vectors:
//
//   sum += f(a[i])              =>   t = f(a[i]); sum += t
//   b[i] = f(x); x += step      =>   t = x; b[i] = f(t); x += step
//
// Nothing moves, so this is always legal.

#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// Less work than this hides behind the chain's latency. A smaller term is not
/// worth its store and its load.
constexpr unsigned LeastWork = 10, LeastTerm = 3;

unsigned workOf(const std::vector<ExprRef> &Roots) {
  unsigned Sum = 0;
  forEachNode(Roots, [&](const ExprRef &E) {
    if (E->Kind == Expr::Op && E->Class != OpClass::Free)
      Sum += E->Class >= OpClass::Divide ? LeastWork : 1;
  });
  return Sum;
}

/// Whether the cell stays the same in the last Loops loops of its statement.
bool staysIn(const Statement &S, unsigned Loops) {
  return S.depth() > 0 && S.Target->isPlainCell() &&
         std::ranges::none_of(S.Target->Subscripts, [&](const Poly &P) {
           return P.has(Symbol::Counter) && *depthOf(P) + Loops >= S.depth();
         });
}

bool isInLoopOf(const Statement &Inner, const Statement &S) {
  return commonDepth(S, Inner) == S.depth();
}

/// The largest parts of the value that wait for no chain, operands first.
std::vector<ExprRef> termsOf(const Model &M, const Statement &S) {
  std::set<ExprRef> Waiting, Used;
  std::vector<ExprRef> Terms;
  forEachNode({S.Value}, [&](const ExprRef &E) {
    std::vector<ExprRef> Inputs = E->Operands;
    if (E->When)
      Inputs.push_back(E->When);
    if (std::ranges::any_of(
            Inputs, [&](const ExprRef &X) { return Waiting.contains(X); }) ||
        std::ranges::any_of(M.Statements, [&](const Statement &Other) {
          return isInLoopOf(Other, S) && isSameCell(*E, *Other.Target) &&
                 Other.depth() == S.depth() && staysIn(Other, 2);
        })) {
      Waiting.insert(E);
      Used.insert(Inputs.begin(), Inputs.end());
    }
  });
  forEachNode({S.Value}, [&](const ExprRef &E) {
    if (Used.contains(E) && !Waiting.contains(E) && E->Type.fillsCell() &&
        workOf({E}) >= LeastTerm)
      Terms.push_back(E);
  });
  return Terms;
}

/// LLVM gives a reduction that may be regrouped lanes of its own.
bool isOrderedChain(const Model &M, const Statement &S) {
  return staysIn(S, 2) && !S.Value->MayReorder && !S.hasEffects() &&
         !S.setsErrno() &&
         std::ranges::none_of(M.Statements, [&](const Statement &Other) {
           return isInLoopOf(Other, S) && Other.depth() > S.depth();
         });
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

/// Whether the statement steps a scalar from its own last value alone, as a
/// coordinate or a generator of random numbers.
bool isGenerator(const Model &M, const Statement &S) {
  std::vector<ExprRef> Reads = S.reads();
  return M.Arrays[S.Target->Id].isScalar() && staysIn(S, 1) && !Reads.empty() &&
         std::ranges::all_of(
             Reads,
             [&](const ExprRef &E) { return isSameCell(*E, *S.Target); }) &&
         std::ranges::count_if(M.Statements, [&](const Statement &Other) {
           return isInLoopOf(Other, S) && Other.Target->Id == S.Target->Id;
         }) == 1;
}

/// Hands the value to the statements of the loop that come before the step, or
/// to those after it.
void handOn(Model &M, const Statement Step, bool IsAfter) {
  unsigned Depth = Step.depth(), Place = IsAfter ? Step.Order.back() + 1 : 0;
  ArrayId State = Step.Target->Id, Own = M.Arrays.size();
  std::vector<Statement *> Readers;
  std::vector<ExprRef> Work;
  for (Statement &S : M.Statements)
    if (isInLoopOf(S, Step) && S.Order != Step.Order &&
        (S.Order > Step.Order) == IsAfter) {
      Work.push_back(S.Value);
      if (std::ranges::count(S.reads(), State, &Expr::Id))
        Readers.push_back(&S);
    }
  if (workOf(Work) < LeastWork || Readers.empty() ||
      std::ranges::any_of(Readers, [&](const Statement *S) {
        return !withDepth(S->Domain, Depth)
                    .is_subset(callIsl(isl_set_reset_tuple_id, Step.Domain));
      }))
    return;
  ValueType Type = Step.Target->Type;
  M.Arrays.push_back(
      {"t" + std::to_string(Own), Array::Temporary, Type.bytes()});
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
                                                    isGenerator(M, S);
                                           });
          Step != M.Statements.end())
        handOn(M, *Step, IsAfter);
  splitOffFeeders(M);
}

} // namespace facet
